// SPDX-License-Identifier: GPL-2.0-only
#include "report/lowest.h"

#include <stdlib.h>

#include "base/doc.h"
#include "report/escape.h"

struct bracket lowest_bracket(const struct runs *runs, size_t point, const char *name)
{
	struct bracket bracket = { 0 };

	for (size_t first = 0, count; first < runs->count; first += count) {
		const struct run *run = &runs->items[first];
		double value;

		count = runs_group_size(runs, first);
		if (run->point != point)
			continue;
		run = runs_worst(run, count);
		value = run_setting_number(run, name);
		if (doc_verdict(run->result) == VERDICT_PASS) {
			if (!bracket.passes || value < run_setting_number(bracket.passes, name))
				bracket.passes = run;
		} else if (doc_verdict(run->result) == VERDICT_FAIL ||
			   run_is_skipped(run->result)) {
			if (!bracket.fails || value > run_setting_number(bracket.fails, name))
				bracket.fails = run;
		} else {
			bracket.broken = run;
		}
	}
	/* Invalid values lie below those that pass. At the top of the range, one ends the search.
	 */
	if (!bracket.passes && bracket.fails && run_is_skipped(bracket.fails->result))
		bracket.broken = bracket.fails;
	return bracket;
}

static int compare_runs(const void *left, const void *right, void *name)
{
	const struct run *a = left, *b = right;
	double ahead = (double)a->point - (double)b->point;

	if (ahead == 0)
		ahead = run_setting_number(a, name) - run_setting_number(b, name);
	if (ahead == 0)
		ahead = doc_number(a->result, "seed") - doc_number(b->result, "seed");
	return (ahead > 0) - (ahead < 0);
}

void lowest_sort(struct runs *runs, const char *name)
{
	if (runs->count)
		qsort_r(runs->items, runs->count, sizeof(*runs->items), compare_runs, (void *)name);
}

static enum status describe(struct strbuf *line, struct bracket bracket, const char *name)
{
	if (bracket.broken) {
		bool unjudged = doc_verdict(bracket.broken->result) == VERDICT_UNJUDGED;

		strbuf_printf(line, "the search for %s stopped at %s: %s", name,
			      run_setting(bracket.broken, name),
			      unjudged ? "the scenario has no expect to judge by." :
					 run_problem(bracket.broken));
		return unjudged || run_is_skipped(bracket.broken->result) ?
			       STATUS_BAD_INPUT :
			       doc_status(bracket.broken->result);
	}
	if (!bracket.passes) {
		strbuf_printf(line, "no %s passes: it fails at %s, the top of the range", name,
			      run_setting(bracket.fails, name));
		return STATUS_FAIL;
	}
	strbuf_printf(line, "lowest %s = %s", name, run_setting(bracket.passes, name));
	if (bracket.fails)
		strbuf_printf(line, " (%s %s)", run_setting(bracket.fails, name),
			      run_is_skipped(bracket.fails->result) ? "is invalid" : "fails");
	else
		strbuf_puts(line, " (nothing that was tried fails, so less may do)");
	return STATUS_PASS;
}

enum status lowest_print(struct strbuf *out, const struct run_table *table)
{
	const char *name = doc_text(table->sweep, "lowest");
	enum status worst = STATUS_PASS;

	for (size_t i = 0; *name && i < table->runs->count; i++) {
		const struct run *run = &table->runs->items[i];
		struct strbuf line = { 0 };
		enum status status;

		if (i && run[-1].point == run->point)
			continue;
		/* The bisected name is the last axis. */
		for (size_t axis = 0; axis + 1 < table_axis_count(table); axis++)
			strbuf_printf(&line, "%s=%s%s", table_axis(table, axis),
				      run_setting(run, table_axis(table, axis)),
				      axis + 2 < table_axis_count(table) ? ", " : ": ");
		status = describe(&line, lowest_bracket(table->runs, run->point, name), name);
		worst = status > worst ? status : worst;
		escape_line(out, line.data);
		strbuf_putc(out, '\n');
		strbuf_free(&line);
	}
	return worst;
}
