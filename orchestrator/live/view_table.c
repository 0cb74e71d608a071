// SPDX-License-Identifier: GPL-2.0-only
#include "live/view_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/quantity.h"
#include "base/strbuf.h"
#include "report/columns.h"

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

void view_table_print(FILE *out, const struct view_column *heads, const json_t *rows)
{
	struct columns columns = { 0 };
	struct strbuf text = { 0 };

	columns_row(&columns);
	for (const struct view_column *column = heads; column->head; column++)
		columns_cell(&columns, "%s", column->head);
	for (size_t i = 0; i < json_array_size(rows); i++) {
		columns_row(&columns);
		for (const struct view_column *column = heads; column->head; column++) {
			add_value(&text, json_object_get(json_array_get(rows, i), column->key),
				  column->style);
			if (column->second_key) {
				strbuf_putc(&text, '/');
				add_value(&text,
					  json_object_get(json_array_get(rows, i),
							  column->second_key),
					  column->style);
			}
			columns_cell(&columns, "%s", strbuf_text(&text));
			strbuf_clear(&text);
		}
	}
	columns_print_ruled(&columns, &text);
	fputs(strbuf_text(&text), out);
	strbuf_free(&text);
}
