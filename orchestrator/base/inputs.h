/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a run has looked at outside itself, so that its result is reused only while all of that is
 * as it was. Whatever reads on a scenario's behalf says so here.
 */
#ifndef BASE_INPUTS_H
#define BASE_INPUTS_H

#include <jansson.h>
#include <stdbool.h>

enum input_kind {
	INPUT_TEXT,	/* a file, as text_read() gives it */
	INPUT_BYTES,	/* a file as it is, or that there is none */
	INPUT_VARIABLE, /* of the environment */
	INPUT_KINDS,
};

/* By kind, the field of the record that has its digests by name. */
extern const char *const input_fields[INPUT_KINDS];

struct digest {
	char text[17];
};

/* NULL has a digest too. */
struct digest digest_of(const char *text);

/* An input as it is now. One that cannot be read twice alike, such as a pipe, gives "". */
struct digest input_digest(enum input_kind kind, const char *name);

/* From now on, notes go into this object. Until then they are ignored. */
void inputs_record(json_t *record);

void inputs_note(enum input_kind kind, const char *name);
void inputs_note_text(const char *path, const char *text);

/* The run depends on something that cannot be watched: "it runs programs". The first reason stands.
 */
void inputs_doubt(const char *why);

/* Whether there is such a file. If not, that is noted, since its coming would change the run. */
bool input_exists(const char *path);

#endif
