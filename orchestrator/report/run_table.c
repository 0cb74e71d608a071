// SPDX-License-Identifier: GPL-2.0-only
#include "report/run_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/doc.h"
#include "base/names.h"
#include "base/quantity.h"
#include "report/figure.h"
#include "report/run_text.h"

#define INDENT 2
/* Past this many characters of measures' names, the head has numbers and a key follows. */
#define WIDEST_HEAD 80

const char *run_setting(const struct run *run, const char *name)
{
	size_t length = strlen(name);
	const char *value = "";
	const json_t *override;

	doc_for_each(override, run->result, "overrides") {
		const char *text = json_string_value(override) ?: "";

		if (!strncmp(text, name, length) && text[length] == '=')
			value = text + length + 1;
	}
	return value;
}

double run_setting_number(const struct run *run, const char *name)
{
	struct quantity quantity;
	struct error ignored;

	return quantity_parse(run_setting(run, name), DIM_ANY, &quantity, &ignored) ?
		       NAN :
		       quantity.value;
}

char *run_setting_shown(const struct run *run, const char *name, double *number)
{
	const json_t *entry = json_object_get(json_object_get(run->result, "params"), name);
	const json_t *value;

	*number = run_setting_number(run, name);
	if (*run_setting(run, name))
		return xstrdup(run_setting(run, name));
	entry = entry ?: json_object_get(json_object_get(run->result, "settings"), name);
	/* A place that was given no value has the commonest one. */
	if (!entry && strrchr(name, ':'))
		entry = json_object_get(json_object_get(run->result, "settings"),
					strrchr(name, ':') + 1);
	value = json_object_get(entry, "value");
	if (json_is_number(value))
		*number = json_number_value(value);
	if (!value)
		return xstrdup("(default)");
	return xasprintf("%s (default)", json_string_value(value) ?: measured_text(entry).text);
}

const char *run_problem(const struct run *run)
{
	if (doc_verdict(run->result) == VERDICT_ERROR)
		return doc_text(run->result, "error");
	return doc_text(json_array_get(json_object_get(run->result, "failures"), 0), "text");
}

static bool varies(const struct runs *runs, const char *name)
{
	for (size_t i = 1; i < runs->count; i++)
		if (strcmp(run_setting(&runs->items[i], name), run_setting(runs->items, name)) != 0)
			return true;
	return false;
}

static json_t *find_axes(const struct runs *runs)
{
	g_autoptr(GHashTable) seen = names_new();
	json_t *axes = json_array();
	const json_t *override;

	for (size_t i = 0; i < runs->count; i++) {
		doc_for_each(override, runs->items[i].result, "overrides") {
			const char *text = json_string_value(override) ?: "";
			g_autofree char *name = xstrndup(text, strcspn(text, "="));

			if (!names_get(seen, name) && varies(runs, name))
				json_array_append_new(axes, json_string(name));
			names_put(seen, name, 1);
		}
	}

	return axes;
}

struct run_table table_make(const struct runs *runs, const json_t *sweep)
{
	struct run_table table = {
		.runs = runs,
		.sweep = sweep,
		.axes = sweep ? json_incref(json_object_get(sweep, "axes")) : find_axes(runs),
		.one_scenario = true,
		.measures = measures_align(runs->items, runs->count),
	};

	for (size_t i = 1; i < runs->count; i++)
		if (!doc_is(runs->items[i].result, "scenario",
			    doc_text(runs->items->result, "scenario")))
			table.one_scenario = false;
	return table;
}

void table_free(struct run_table *table)
{
	json_decref(table->axes);
	measures_free(&table->measures);
}

size_t table_axis_count(const struct run_table *table)
{
	return json_array_size(table->axes);
}

const char *table_axis(const struct run_table *table, size_t axis)
{
	return json_string_value(json_array_get(table->axes, axis)) ?: "";
}

static void add_text_head(struct columns *rows, const struct run_table *table, bool numbered)
{
	columns_row(rows);
	if (!table->sweep)
		columns_cell(rows, "run");
	for (size_t i = 0; i < table_axis_count(table); i++)
		columns_cell(rows, "%s", table_axis(table, i));
	columns_cell(rows, "verdict");
	for (size_t i = 0; i < table->measures.count; i++) {
		const char *name = table->measures.items[i].name;

		if (numbered)
			columns_cell(rows, "%.*s [%zu]", (int)strcspn(name, " ,"), name, i + 1);
		else
			columns_cell(rows, "%s", name);
	}
}

/* Returns whether the cell is of an expectation that failed. */
static bool add_measure_cell(struct columns *rows, const struct measure_column *column,
			     size_t first, size_t count)
{
	struct measure_spread spread = measure_spread(column, first, count);
	const json_t *worst = column->cells[spread.worst];
	const char *mark = spread.failed ? " !" : "";

	if (!spread.present)
		columns_cell(rows, "-");
	else if (spread.low < spread.high)
		columns_cell(rows, "%s%s",
			     spread_text(spread.low, spread.high, doc_text(worst, "unit")).text,
			     mark);
	else
		columns_cell(rows, "%s%s", judged_text(worst).text, mark);
	return spread.failed;
}

static bool add_text_row(struct columns *rows, const struct run_table *table, size_t first,
			 size_t count)
{
	const struct run *worst = runs_worst(&table->runs->items[first], count);
	bool marked = false;

	columns_row(rows);
	if (!table->sweep)
		columns_cell(rows, "%s", worst->name);
	for (size_t i = 0; i < table_axis_count(table); i++) {
		g_autofree char *text =
			run_setting_shown(worst, table_axis(table, i), &(double){ 0 });

		columns_cell(rows, "%s", text);
	}
	columns_cell(rows, "%s", verdict_word(worst->result));
	for (size_t i = 0; i < table->measures.count; i++)
		marked |= add_measure_cell(rows, &table->measures.items[i], first, count);
	if (*run_problem(worst))
		columns_below(rows, "%s", run_problem(worst));
	return marked;
}

void table_print_text(struct strbuf *out, const struct run_table *table, bool colour)
{
	struct columns rows = { .indent = INDENT, .colour = colour };
	bool marked = false;
	size_t head = 0;

	for (size_t i = 0; i < table->measures.count; i++)
		head += strlen(table->measures.items[i].name);
	add_text_head(&rows, table, head > WIDEST_HEAD);
	for (size_t first = 0, count; first < table->runs->count; first += count) {
		count = runs_group_size(table->runs, first);
		marked |= add_text_row(&rows, table, first, count);
	}
	columns_print(&rows, out);
	for (size_t i = 0; head > WIDEST_HEAD && i < table->measures.count; i++) {
		columns_row(&rows);
		columns_cell(&rows, "[%zu] %s", i + 1, table->measures.items[i].name);
	}
	if (marked) {
		columns_row(&rows);
		columns_cell(&rows, "! marks an expectation that failed");
	}
	if (rows.row_count)
		strbuf_putc(out, '\n');
	columns_print(&rows, out);
}
