// SPDX-License-Identifier: GPL-2.0-only
#include "report/columns.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "report/escape.h"

#define GAP 3
#define MARK_WIDTH 4 /* of "FAIL" and "note", which sit closer to their rows */
#define BELOW_INDENT 8
/* A longer cell pushes its own row along, and no other. */
#define WIDEST_COLUMN 56

struct columns_row {
	char **cells;
	size_t count;
	struct strbuf below;
};

static const struct {
	const char *word;
	const char *colour;
} colours[] = {
	{ "ok", "32" },	  { "pass", "32" },    { "PASS", "1;32" },	 { "FAIL", "1;31" },
	{ "note", "33" }, { "ERROR", "1;35" }, { "NO VERDICT", "1;35" }, { "UNJUDGED", "33" },
};

void print_verdict_word(struct strbuf *out, const char *word, bool colour)
{
	for (size_t i = 0; colour && i < ARRAY_SIZE(colours); i++) {
		if (!strcmp(word, colours[i].word)) {
			strbuf_printf(out, "\033[%sm%s\033[0m", colours[i].colour, word);
			return;
		}
	}
	strbuf_puts(out, word);
}

void columns_row(struct columns *columns)
{
	(void)ARRAY_PUSH(columns->rows, columns->row_count);
}

/* Takes over the text. */
static void print_line(struct strbuf *out, char *text)
{
	escape_line(out, text);
	free(text);
}

void columns_cell(struct columns *columns, const char *format, ...)
{
	struct columns_row *row = &columns->rows[columns->row_count - 1];
	struct strbuf cell = { 0 };

	print_line(&cell, FORMATTED(format));
	*ARRAY_PUSH(row->cells, row->count) = strbuf_take(&cell);
}

void columns_below(struct columns *columns, const char *format, ...)
{
	struct strbuf *below = &columns->rows[columns->row_count - 1].below;

	strbuf_printf(below, "%*s", columns->indent + BELOW_INDENT, "");
	print_line(below, FORMATTED(format));
	strbuf_putc(below, '\n');
}

static int text_width(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

static size_t column_count(const struct columns *columns)
{
	size_t count = 0;

	for (size_t i = 0; i < columns->row_count; i++)
		if (columns->rows[i].count > count)
			count = columns->rows[i].count;
	return count;
}

/* A row's last cell has nothing after it to align. */
static int *measure_widths(const struct columns *columns)
{
	int *widths = xcalloc(column_count(columns), sizeof(*widths));

	for (size_t i = 0; i < columns->row_count; i++) {
		const struct columns_row *row = &columns->rows[i];

		for (size_t j = 0; j + 1 < row->count; j++) {
			int width = text_width(row->cells[j]);

			if (width > widths[j] && width <= WIDEST_COLUMN)
				widths[j] = width;
		}
	}
	return widths;
}

static void release(struct columns *columns)
{
	for (size_t i = 0; i < columns->row_count; i++) {
		for (size_t j = 0; j < columns->rows[i].count; j++)
			free(columns->rows[i].cells[j]);
		free(columns->rows[i].cells);
		strbuf_free(&columns->rows[i].below);
	}
	free(columns->rows);
	columns->rows = NULL;
	columns->row_count = 0;
}

static void print_row(const struct columns *columns, const struct columns_row *row,
		      const int *widths, struct strbuf *out)
{
	int owed = columns->indent;

	for (size_t i = 0; i < row->count; i++) {
		int spare = widths[i] - text_width(row->cells[i]);

		if (*row->cells[i]) {
			strbuf_printf(out, "%*s", owed, "");
			print_verdict_word(out, row->cells[i], columns->colour);
			owed = 0;
		}
		if (widths[i] || *row->cells[i])
			owed += (spare > 0 ? spare : 0) +
				(i || widths[i] > MARK_WIDTH ? GAP : GAP - 1);
	}
	strbuf_printf(out, "\n%s", strbuf_text(&row->below));
}

void columns_print(struct columns *columns, struct strbuf *out)
{
	int *widths = measure_widths(columns);

	for (size_t i = 0; i < columns->row_count; i++)
		print_row(columns, &columns->rows[i], widths, out);
	free(widths);
	release(columns);
}

void columns_print_ruled(struct columns *columns, struct strbuf *out)
{
	size_t count = column_count(columns);
	g_autofree int *widths = xcalloc(count, sizeof(*widths));

	for (size_t i = 0; i < columns->row_count; i++)
		for (size_t j = 0; j < count; j++)
			widths[j] =
				MAX(widths[j], text_width(columns->rows[i].cells[j]) + (i ? 0 : 2));
	for (size_t i = 0; i < columns->row_count; i++) {
		for (size_t j = 0; j < count; j++)
			strbuf_printf(out, "%*s%s",
				      widths[j] - text_width(columns->rows[i].cells[j]) +
					      (j ? 2 : 0),
				      "", columns->rows[i].cells[j]);
		for (size_t j = 0; !i && j < count; j++) {
			g_autofree char *rule = g_strnfill(widths[j], '-');

			strbuf_printf(out, "%s%s", j ? "  " : "\n", rule);
		}
		strbuf_putc(out, '\n');
	}
	release(columns);
}

void columns_print_markdown(struct columns *columns, struct strbuf *out)
{
	size_t count = column_count(columns);

	for (size_t i = 0; i < columns->row_count; i++) {
		for (size_t j = 0; j < count; j++) {
			strbuf_puts(out, "| ");
			if (j < columns->rows[i].count)
				escape_markdown(out, columns->rows[i].cells[j]);
			strbuf_putc(out, ' ');
		}
		strbuf_puts(out, "|\n");
		for (size_t j = 0; !i && j < count; j++)
			strbuf_puts(out, j + 1 < count ? "|---" : "|---|\n");
	}
	release(columns);
}
