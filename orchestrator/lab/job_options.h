/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A job's options are one table. Each row says how an option is written, its limits, and the field
 * of the job's own struct that gets it. The table is read once, when the script starts the job and
 * also under "rocelab check"; the agent gets the fields and checks nothing again.
 */
#ifndef LAB_JOB_OPTIONS_H
#define LAB_JOB_OPTIONS_H

#include <jansson.h>
#include <math.h>

#include "base/timers.h"
#include "base/value.h"
#include "fabric/fabric.h"

/* No time in a scenario is longer than this: 100 days. */
#define LONGEST_NS (100ULL * 24 * 3600 * NS_PER_S)

/* How an option is written, and the type of its field. */
enum option_form {
	FORM_VALUE, /* by its rule: a double for a share, and otherwise an integer of any width */
	FORM_RATE_OR_SHARE, /* struct quantity; see rate_of() */
	FORM_TEXT,	    /* const char *, which like the next two lasts only through prepare() */
	FORM_FILE_NAME,	    /* the same, for a file in the output folder */
	FORM_TABLE,	    /* json_t *, as it was written */
	FORM_LIST,	    /* char **, from a text or a list of texts */
	FORM_PLACE, /* struct place, from a place or a list of places; zeroed if it is not given */
	FORM_NICS,
	FORM_NODE, /* the same, of exactly one node */
};

/* A table ends with a zeroed row. Lists of options have blanks between their names. */
struct job_option {
	const char *name;
	size_t offset;
	size_t size;
	struct value_rule rule;
	enum option_form form;
	uint64_t initial;	 /* of an integer */
	const char *example;	 /* makes it required, unless an option that excludes it is given */
	const char *needed_with; /* if not NULL, it is required only with one of these */
	const char *excludes;	 /* for a word, only when it is not the initial one */
};

/* A row's offset and size. */
#define FIELD(type, field) offsetof(struct type, field), sizeof(typeof(((struct type *)0)->field))

/* One job's options as they are read. The first mistake is kept. */
struct options {
	const char *kind; /* "flow" */
	json_t *json;
	const struct fabric *fabric;
	const char *folder; /* of the scenario, or NULL */
	struct error *error;
	bool failed;
};

/* Records a mistake. */
void options_fail(struct options *options, const char *format, ...) PRINTF_LIKE(2, 3);

/* Takes the error that another reader left as a mistake in this option, which may be NULL. */
void options_blame(struct options *options, const char *name);

/* Refuses any option that is in neither table. */
void options_refuse_unknown(struct options *options, const struct job_option *own,
			    const struct job_option *common);

/* Fills in the zeroed struct at base. options_release() is due, also after a mistake. */
void options_read(struct options *options, const struct job_option *table, void *base);
void options_release(const struct job_option *table, void *base);

/* Adds the options that are numbers, words or one node, as they were written. Others may name
 * folders. */
void options_list(const struct options *options, const struct job_option *table, json_t *list);

/* Whether a value is text that can be passed to a program. */
bool option_is_text(const json_t *value);

/* What a FORM_RATE_OR_SHARE means on a link of this rate. */
static inline uint64_t rate_of(struct quantity rate, uint64_t link_bps)
{
	return (uint64_t)fmax(
		1, round(rate.dim == DIM_RATE ? rate.value : rate.value * (double)link_bps));
}

#endif
