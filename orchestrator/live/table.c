// SPDX-License-Identifier: GPL-2.0-only
#include "live/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/quantity.h"
#include "base/strbuf.h"

static void add_value(struct strbuf *cell, const json_t *value, enum cell_style style)
{
	static const enum dimension dimensions[] = {
		[CELL_SIZE] = DIM_SIZE, [CELL_TIME] = DIM_TIME, [CELL_RATE] = DIM_RATE
	};
	struct quantity quantity = { json_number_value(value), dimensions[style] };

	if (json_is_string(value)) {
		strbuf_puts(cell, json_string_value(value));
	} else if (json_is_array(value)) {
		for (size_t i = 0; i < json_array_size(value); i++) {
			strbuf_separate(cell, ",");
			add_value(cell, json_array_get(value, i), style);
		}
		if (!json_array_size(value))
			strbuf_puts(cell, "none");
	} else if (!json_is_number(value)) {
		strbuf_puts(cell, "N/A");
	} else if (style == CELL_PLAIN) {
		strbuf_printf(cell, "%.15g", quantity.value);
	} else {
		strbuf_puts(cell, quantity_text(quantity).text);
	}
}

static const char *cell_text(struct strbuf *cell, const struct column *column, const json_t *row)
{
	strbuf_clear(cell);
	add_value(cell, json_object_get(row, column->key), column->style);
	if (column->second_key) {
		strbuf_putc(cell, '/');
		add_value(cell, json_object_get(row, column->second_key), column->style);
	}
	return strbuf_text(cell);
}

void table_print_rows(FILE *out, const struct column *columns, const json_t *rows)
{
	struct strbuf cell = { 0 };
	size_t count = 0, i;
	int *widths = NULL;
	json_t *row;

	for (const struct column *column = columns; column->head; column++) {
		size_t width = strlen(column->head) + 2;

		json_array_foreach(rows, i, row) {
			cell_text(&cell, column, row);
			width = MAX(width, cell.length);
		}
		*ARRAY_PUSH(widths, count) = width;
		fprintf(out, "%s%*s", column == columns ? "" : "  ", (int)width, column->head);
	}
	for (size_t c = 0; c < count; c++) {
		fputs(c ? "  " : "\n", out);
		for (int dash = 0; dash < widths[c]; dash++)
			fputc('-', out);
	}
	json_array_foreach(rows, i, row)
		for (size_t c = 0; c < count; c++)
			fprintf(out, "%s%*s", c ? "  " : "\n", widths[c],
				cell_text(&cell, &columns[c], row));
	fputc('\n', out);
	strbuf_free(&cell);
	free(widths);
}
