/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading the fields of a message. The first fault is kept, so a run of reads needs one check. */
#ifndef BASE_FIELDS_H
#define BASE_FIELDS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

#define FIELD_MAX ((uint64_t)INT64_MAX)

struct fields {
	const json_t *object;
	struct error *err;
	bool failed;
};

static inline struct fields fields_of(const json_t *object, struct error *err)
{
	return (struct fields){ object, err, false };
}

/* -1 if a read failed. Until this says 0, use what was read as no more than a value in range. */
static inline int fields_status(const struct fields *fields)
{
	return fields->failed ? -1 : 0;
}

bool field_present(const struct fields *fields, const char *name);

/* A whole number in a range. A fault gives lowest. */
uint64_t field_number(struct fields *fields, const char *name, uint64_t lowest, uint64_t highest);
uint64_t field_number_or(struct fields *fields, const char *name, uint64_t lowest, uint64_t highest,
			 uint64_t fallback);

/* The same for an item of a list; name words the fault. */
uint64_t field_item(struct fields *fields, const char *name, const json_t *item, uint64_t lowest,
		    uint64_t highest);

/* From 0 to 1; 0 if absent. */
double field_share(struct fields *fields, const char *name);

/* False if absent. */
bool field_flag(struct fields *fields, const char *name);

/* Text of at most this many bytes. With a NULL fallback it is required. A fault gives "". */
const char *field_text(struct fields *fields, const char *name, size_t longest,
		       const char *fallback);

/* A position in a NULL-terminated list of words. With a fallback below 0 it is required. */
int field_word(struct fields *fields, const char *name, const char *const *words, int fallback);

/* A list with a number of items in this range. A fault, or an allowed absence, gives NULL. */
const json_t *field_list(struct fields *fields, const char *name, size_t fewest, size_t most);

/* Records a fault that the caller found. */
void field_refuse(struct fields *fields, const char *name, const char *format, ...)
	PRINTF_LIKE(3, 4);

#endif
