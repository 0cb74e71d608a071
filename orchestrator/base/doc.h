/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading and making JSON: requests, events, a scenario's tables and the lab's own files. Files may
 * have been edited, so a reader takes a missing or mistyped field as empty.
 */
#ifndef BASE_DOC_H
#define BASE_DOC_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/strbuf.h"

/* All that a double is sure to hold, so that 0.2 prints as 0.2. */
#define DOC_DIGITS 15

/* Loops over the list that a field of an object holds. */
#define doc_for_each(item, object, field)                                                     \
	for (size_t item##_index = 0;                                                         \
	     ((item) = json_array_get(json_object_get(object, field), item##_index)) != NULL; \
	     item##_index++)

/* A string from any bytes: what is not UTF-8 becomes U+FFFD. NULL gives NULL. */
json_t *doc_new_text(const char *text);

/* An integer where that is exact, and null for what is not finite. */
json_t *doc_new_number(double number);

/* Set a field. A NULL text sets nothing. */
void doc_set_text(json_t *object, const char *field, const char *text);

void doc_set_number(json_t *object, const char *field, double number);
void doc_set_whole(json_t *object, const char *field, uint64_t number); /* exact past 2^53 */

/* Appends a new object to the list in this field, which is made if need be, and returns it. */
json_t *doc_append(json_t *object, const char *field);

/* A field's text or "", its number or 0, and the length of its list or object. */
const char *doc_text(const json_t *object, const char *field);

double doc_number(const json_t *object, const char *field);

uint64_t doc_whole(const json_t *object, const char *field);
size_t doc_count(const json_t *object, const char *field);

/* Whether a field has this text, and whether it is true. */
bool doc_is(const json_t *object, const char *field, const char *text);

bool doc_true(const json_t *object, const char *field);

/* Appends the document as text, with each object or list of plain values on one line. */
void doc_print(struct strbuf *out, const json_t *doc);

/*
 * The members of a Lua table, which arrives as an array or an object (see fabric/build.h). Integer
 * keys come first, ascending; names follow in alphabetical order.
 */
struct members {
	struct member {
		char *key;
		bool positional; /* the key is an integer */
		json_t *value;
	} * items;
	size_t count;
};

bool doc_is_table(const json_t *value);

/* The fields of an object or an array; none for anything else. The values are borrowed. */
struct members doc_members(json_t *value);
void members_free(struct members *table);

/* A string, number or boolean as a user would write it; otherwise NULL. The caller frees it. */
char *doc_scalar_text(const json_t *value);

#endif
