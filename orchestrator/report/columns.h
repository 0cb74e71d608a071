/* SPDX-License-Identifier: GPL-2.0-only */
/* The one table printer: rows of text in aligned columns, for a terminal or as Markdown. */
#ifndef REPORT_COLUMNS_H
#define REPORT_COLUMNS_H

#include <stdbool.h>

#include "base/strbuf.h"

/* Starts as { 0 }, or with an indent. */
struct columns {
	int indent;
	bool colour; /* for a first cell that is a verdict */
	struct columns_row *rows;
	size_t row_count;
};

/* Starts a row. */
void columns_row(struct columns *columns);

/* Adds a cell to the row. Control characters in it are spelled out. */
void columns_cell(struct columns *columns, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds a line below the row, which sets no column's width. */
void columns_below(struct columns *columns, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each appends the rows and releases them. In the last two, the first row is the head. */
void columns_print(struct columns *columns, struct strbuf *out);
void columns_print_markdown(struct columns *columns, struct strbuf *out);

void columns_print_ruled(struct columns *columns, struct strbuf *out); /* as SONiC's tables are */

/* Appends a word, in its colour if it is a verdict and colour is wanted. */
void print_verdict_word(struct strbuf *out, const char *word, bool colour);

#endif
