/* SPDX-License-Identifier: GPL-2.0-only */
/* Text tables drawn from JSON, so that a command's two forms cannot drift apart. */
#ifndef LIVE_VIEW_TABLE_H
#define LIVE_VIEW_TABLE_H

#include <jansson.h>
#include <stdio.h>

enum cell_style {
	CELL_PLAIN, /* a list is joined with commas, and null is N/A */
	CELL_SIZE,
	CELL_TIME,
	CELL_RATE,
};

struct view_column {
	const char *head;
	const char *key;
	enum cell_style style;
	const char *second_key; /* if not NULL, its value follows a slash */
};

/*
 * Prints an array of objects as SONiC does: right-aligned, with dashes under the heads. The
 * columns end with a zeroed one.
 */
void view_table_print(FILE *out, const struct view_column *heads, const json_t *rows);

#endif
