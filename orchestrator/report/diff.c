// SPDX-License-Identifier: GPL-2.0-only
#include "report/diff.h"

#include <glib.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <ctype.h>

#include "base/alloc.h"
#include "base/doc.h"
#include "report/change.h"
#include "report/escape.h"
#include "report/run_text.h"
#include "report/run_table.h"
#include "report/figure.h"
#include "base/text.h"

#define INDENT 2
#define SHOWN_SETTINGS 20

/* The seeds of one scenario on one side. There may be none. */
struct group {
	const struct run *runs;
	size_t count;
};

struct diff {
	struct strbuf *out;
	struct diff_style style;
	size_t with[CHANGE_REAL + 1];
	size_t broken, mended, unpaired;
	enum status status;
};

static void raise_status(struct diff *diff, enum status status)
{
	if (status > diff->status)
		diff->status = status;
}

static PRINTF_LIKE(3, 4) void print_line(struct diff *diff, const char *markdown_mark,
					 const char *format, ...)
{
	struct strbuf line = { 0 };
	g_autofree char *text = FORMATTED(format);

	strbuf_puts(&line, text);
	if (diff->style.markdown) {
		strbuf_puts(diff->out, markdown_mark);
		escape_markdown(diff->out, strbuf_text(&line));
	} else {
		escape_line(diff->out, strbuf_text(&line));
	}
	strbuf_putc(diff->out, '\n');
	strbuf_free(&line);
}

static void add_head(struct columns *rows, const char *subject)
{
	if (rows->row_count)
		return;
	columns_row(rows);
	columns_cell(rows, "%s", subject);
	columns_cell(rows, "A");
	columns_cell(rows, "B");
}

static void print_rows(struct diff *diff, struct columns *rows)
{
	if (!rows->row_count)
		return;
	strbuf_putc(diff->out, '\n');
	if (diff->style.markdown)
		columns_print_markdown(rows, diff->out);
	else
		columns_print(rows, diff->out);
}

/* A tool that rewrote a result may have turned 1 into 1.0. */
static bool same_value(const json_t *a, const json_t *b)
{
	const json_t *before = json_object_get(a, "value"), *after = json_object_get(b, "value");

	if (json_is_number(before) && json_is_number(after))
		return json_number_value(before) == json_number_value(after);
	return json_equal(before, after);
}

/* What differs between the first results of two sides, in one of their fields. */
struct setting_change {
	const char *name;
	const json_t *a, *b; /* NULL on the side that lacks it */
};

static void add_value_cell(const struct diff *diff, struct columns *rows, const json_t *value,
			   const char *shown)
{
	const char *text = json_string_value(json_object_get(value, "value"));

	if (text && diff->style.all)
		columns_cell(rows, "\"%s\"", text);
	else
		columns_cell(rows, "%s", value ? shown : "-");
}

static void add_setting(const struct diff *diff, struct columns *rows,
			const struct setting_change *change)
{
	size_t most = diff->style.all ? SIZE_MAX : SHOWN_SETTINGS + 1;

	if (rows->row_count > most)
		return;
	add_head(rows, "setting");
	columns_row(rows);
	if (rows->row_count > most) {
		columns_cell(rows, "and more: see --all");
		return;
	}
	columns_cell(rows, "%s", change->name);
	add_value_cell(diff, rows, change->a, measured_text(change->a).text);
	add_value_cell(diff, rows, change->b, measured_text(change->b).text);
}

static void find_changes(GArray *changes, const char *field, struct group a, struct group b)
{
	json_t *before = json_object_get(a.runs->result, field);
	json_t *after = json_object_get(b.runs->result, field);
	const json_t *value;
	const char *name;

	/* A run that ended before it had a fabric has none to compare. */
	if (!json_object_size(before) || !json_object_size(after))
		return;
	json_object_foreach(before, name, value)
		if (!same_value(value, json_object_get(after, name)))
			g_array_append_vals(changes,
					    &(struct setting_change){
						    name, value, json_object_get(after, name) },
					    1);
	json_object_foreach(after, name, value)
		if (!json_object_get(before, name))
			g_array_append_vals(changes, &(struct setting_change){ name, NULL, value },
					    1);
}

/* Whether a name such as "leaf:ecn.kmin.3" is the plain one for a place or a priority. */
static bool narrows(const char *name, const char *plain)
{
	const char *colon = strrchr(name, ':'), *rest = colon ? colon + 1 : name;

	if (!text_starts(rest, plain))
		return false;
	rest += strlen(plain);
	return *rest ? *rest == '.' && isdigit((unsigned char)rest[1]) : colon != NULL;
}

/*
 * One change can show under two names: as a param and as the setting that it was given to, or as a
 * place's value and as the commonest one. The first takes over from the second what it lacks.
 */
static bool absorbs(struct setting_change *first, const struct setting_change *second)
{
	if (first == second || !first->name ||
	    (strcmp(first->name, second->name) != 0 && !narrows(first->name, second->name)))
		return false;
	if ((first->a && !same_value(first->a, second->a)) ||
	    (first->b && !same_value(first->b, second->b)))
		return false;
	first->a = first->a ?: second->a;
	first->b = first->b ?: second->b;
	return true;
}

static void add_settings(const struct diff *diff, struct columns *rows, struct group a,
			 struct group b)
{
	g_autoptr(GArray) list = g_array_new(false, false, sizeof(struct setting_change));
	struct setting_change *changes;

	find_changes(list, "params", a, b);
	find_changes(list, "settings", a, b);
	changes = (struct setting_change *)list->data;
	for (size_t i = list->len; i-- > 0;)
		for (size_t n = 0; n < list->len && changes[i].name; n++)
			if (absorbs(&changes[n], &changes[i]))
				changes[i].name = NULL;
	for (size_t i = 0; i < list->len; i++)
		if (changes[i].name)
			add_setting(diff, rows, &changes[i]);
}

static size_t collect_numbers(const struct measure_column *column, size_t first, size_t count,
			      double *numbers)
{
	size_t found = 0;

	for (size_t row = first; row < first + count; row++)
		if (json_is_number(json_object_get(column->cells[row], "value")))
			numbers[found++] = doc_number(column->cells[row], "value");
	return found;
}

/* Text has no spread to reckon with: it is the same throughout, or it changed. */
static enum change text_change(const struct measure_column *column, size_t a_count, size_t b_count)
{
	for (size_t i = 0; i < a_count || i < b_count; i++)
		if (!same_value(column->cells[i % a_count], column->cells[a_count + i % b_count]))
			return CHANGE_UNCLEAR;
	return CHANGE_NONE;
}

static enum change column_change(const struct measure_column *column, size_t a_count,
				 size_t b_count)
{
	double *numbers = xcalloc(a_count + b_count, sizeof(*numbers));
	struct sample a = { numbers, collect_numbers(column, 0, a_count, numbers) };
	struct sample b = { numbers + a.count,
			    collect_numbers(column, a_count, b_count, numbers + a.count) };
	enum change change =
		a.count && b.count ? change_between(a, b) : text_change(column, a_count, b_count);

	free(numbers);
	return change;
}

static void add_side_cell(const struct diff *diff, struct columns *rows,
			  const struct measure_column *column, struct measure_spread spread)
{
	if (!spread.present)
		columns_cell(rows, "-");
	else if (spread.low < spread.high)
		columns_cell(rows, "%s (%s)", number_text(spread.mean, column->unit).text,
			     spread_text(spread.low, spread.high, column->unit).text);
	else
		add_value_cell(diff, rows, column->cells[spread.worst],
			       judged_text(column->cells[spread.worst]).text);
}

static void add_step_cell(struct columns *rows, const char *unit, struct measure_spread a,
			  struct measure_spread b)
{
	double step = b.mean - a.mean, percent = 100 * step / fabs(a.mean);

	if (!a.numbers || !b.numbers || step == 0)
		columns_cell(rows, "-");
	else if (fabs(percent) >= 0.1 && fabs(percent) < 1000)
		columns_cell(rows, "%+.*f%%", fabs(percent) < 10, percent);
	else
		columns_cell(rows, "%c%s", step < 0 ? '-' : '+',
			     number_text(fabs(step), unit).text);
}

static const char *judge_turn(struct diff *diff, struct measure_spread a, struct measure_spread b)
{
	if (b.failed && !a.failed) {
		diff->broken++;
		raise_status(diff, STATUS_FAIL);
		return ", now fails";
	}
	if (a.failed && !b.failed && b.present) {
		diff->mended++;
		return ", now passes";
	}
	return b.failed ? ", still fails" : "";
}

static void add_measure(struct diff *diff, struct columns *rows,
			const struct measure_column *column, size_t a_count, size_t b_count)
{
	static const char *const readings[] = { "same", "within the spread",
						"differs; too few seeds to tell", "real change" };
	struct measure_spread a = measure_spread(column, 0, a_count);
	struct measure_spread b = measure_spread(column, a_count, b_count);
	enum change change = column_change(column, a_count, b_count);
	const char *turn = judge_turn(diff, a, b);
	const char *reading = readings[change];

	if (a.present && b.present) {
		diff->with[change]++;
	} else {
		reading = a.present ? "only in A" : "only in B";
		diff->unpaired++;
	}
	if (change == CHANGE_NONE && !*turn && !diff->style.all)
		return;
	add_head(rows, "measure");
	if (rows->row_count == 1) {
		columns_cell(rows, "change");
		columns_cell(rows, "reading");
	}
	columns_row(rows);
	columns_cell(rows, "%s", column->name);
	add_side_cell(diff, rows, column, a);
	add_side_cell(diff, rows, column, b);
	add_step_cell(rows, column->unit, a, b);
	columns_cell(rows, "%s%s", reading, turn);
}

static void add_measures(struct diff *diff, struct columns *rows, struct group a, struct group b)
{
	struct run *both = xcalloc(a.count + b.count, sizeof(*both));
	struct measures measures;

	memcpy(both, a.runs, a.count * sizeof(*both));
	memcpy(both + a.count, b.runs, b.count * sizeof(*both));
	measures = measures_align(both, a.count + b.count);
	for (size_t i = 0; i < measures.count; i++)
		add_measure(diff, rows, &measures.items[i], a.count, b.count);
	measures_free(&measures);
	free(both);
}

static void print_pair(struct diff *diff, struct group a, struct group b)
{
	const struct run *before = runs_worst(a.runs, a.count);
	const struct run *after = runs_worst(b.runs, b.count);
	struct columns rows = { .indent = INDENT };

	strbuf_putc(diff->out, '\n');
	print_line(diff, "### ", "%s: %s in A (%zu seed%s), %s in B (%zu seed%s)", after->name,
		   verdict_word(before->result), a.count, a.count == 1 ? "" : "s",
		   verdict_word(after->result), b.count, b.count == 1 ? "" : "s");
	if (*run_problem(before))
		print_line(diff, "- ", "A: %s", run_problem(before));
	if (*run_problem(after))
		print_line(diff, "- ", "B: %s", run_problem(after));
	if (doc_status(after->result) > STATUS_FAIL)
		raise_status(diff, STATUS_NO_VERDICT);
	else if (doc_count(after->result, "failures") > doc_count(before->result, "failures"))
		raise_status(diff, STATUS_FAIL);
	add_settings(diff, &rows, a, b);
	print_rows(diff, &rows);
	add_measures(diff, &rows, a, b);
	print_rows(diff, &rows);
}

static void print_unpaired(struct diff *diff, struct group group, char side)
{
	const struct run *worst = runs_worst(group.runs, group.count);

	strbuf_putc(diff->out, '\n');
	print_line(diff, "### ", "%s: only in %c, %s", worst->name, side,
		   verdict_word(worst->result));
	diff->unpaired++;
	if (side == 'B' && doc_status(worst->result) != STATUS_PASS)
		raise_status(diff, doc_verdict(worst->result) == VERDICT_FAIL ? STATUS_FAIL :
										STATUS_NO_VERDICT);
}

static struct group group_at(const struct runs *runs, size_t first)
{
	return (struct group){ &runs->items[first], runs_group_size(runs, first) };
}

static struct group group_named(const struct runs *runs, const char *name)
{
	for (size_t i = 0; i < runs->count; i++)
		if (!strcmp(runs->items[i].name, name))
			return group_at(runs, i);
	return (struct group){ 0 };
}

static void print_pairs(struct diff *diff, const struct runs *a, const struct runs *b)
{
	struct group own, other;

	if (group_at(a, 0).count == a->count && group_at(b, 0).count == b->count) {
		print_pair(diff, group_at(a, 0), group_at(b, 0));
		return;
	}
	for (size_t i = 0; i < a->count; i += own.count) {
		own = group_at(a, i);
		other = group_named(b, own.runs->name);
		if (other.count)
			print_pair(diff, own, other);
		else
			print_unpaired(diff, own, 'A');
	}
	for (size_t i = 0; i < b->count; i += own.count) {
		own = group_at(b, i);
		if (!group_named(a, own.runs->name).count)
			print_unpaired(diff, own, 'B');
	}
}

static void add_count(struct strbuf *line, size_t count, const char *what)
{
	if (!count)
		return;
	strbuf_separate(line, ", ");
	strbuf_printf(line, "%zu %s", count, what);
}

enum status diff_print(struct strbuf *out, struct diff_side a, struct diff_side b,
		       struct diff_style style)
{
	struct diff diff = { .out = out, .style = style };
	struct strbuf line = { 0 };

	print_line(&diff, "- ", "A is %s", a.label);
	print_line(&diff, "- ", "B is %s", b.label);
	print_pairs(&diff, a.runs, b.runs);
	add_count(&line, diff.broken, "newly failing");
	add_count(&line, diff.mended, "newly passing");
	add_count(&line, diff.with[CHANGE_REAL], "changed beyond the spread");
	add_count(&line, diff.with[CHANGE_UNCLEAR], "different, with too few seeds to tell");
	add_count(&line, diff.with[CHANGE_WITHIN_SPREAD], "within the spread");
	add_count(&line, diff.unpaired, "on one side only");
	add_count(&line, diff.with[CHANGE_NONE], "the same");
	strbuf_putc(out, '\n');
	print_line(&diff, "", "Measures: %s.%s", line.length ? line.data : "none",
		   diff.with[CHANGE_UNCLEAR] ? " Run both with --seeds 5 or more to tell." : "");
	strbuf_free(&line);
	return diff.status;
}
