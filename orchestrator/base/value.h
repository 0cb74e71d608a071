/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one reader and writer of typed values: settings, the options of fabrics and jobs, and tc's.
 */
#ifndef BASE_VALUE_H
#define BASE_VALUE_H

#include "base/quantity.h"
#include "uapi/roce_params.h"

/* What a number holds when it was given as its word: "auto", "dynamic", "off", "strict". */
#define VALUE_SPECIAL (-1.0)

/* What may be written. Numbers are in base units, and both ends are included. */
struct value_rule {
	enum value_type type;
	double lowest;
	double highest;
	const char *words; /* the choices, with blanks between; or a number's one word; or NULL */
};

struct value_text {
	char text[96];
};

/* The dimension of a type's numbers; DIM_COUNT for words and flags. */
enum dimension value_dimension(enum value_type type);

/*
 * Reads a value and checks its range. A word gives its position, and a list a bit for each item.
 * Put the option's name before the message with error_prefix().
 */
int value_parse(const struct value_rule *rule, const char *text, double *value, struct error *err);

/* A value as a user would write it; value_parse() reads it back. */
struct value_text value_format(const struct value_rule *rule, double value);

/* "0B..4GB, or auto", "any of 0..7, or none" and so on. The caller frees it. */
char *value_choices(const struct value_rule *rule);

#endif
