// SPDX-License-Identifier: GPL-2.0-only
#include "report/cases.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/doc.h"
#include "report/escape.h"
#include "report/run_text.h"
#include "report/figure.h"
#include "base/names.h"

struct test_case {
	const char *name;
	enum verdict verdict;
	int line;
	char *message;	       /* one line */
	struct strbuf details; /* whole lines */
};

struct cases {
	struct test_case *items;
	size_t count;
	size_t with[VERDICT_ERROR + 1];
	GHashTable *names; /* CI servers keep only one case of a name */
};

/* Takes over the message, and prints the rows as the details. */
static void add_case(struct cases *cases, const struct run *run, struct test_case added,
		     struct columns *rows)
{
	added.name = names_number(cases->names, added.name);
	columns_print(rows, &added.details);
	if (added.verdict >= VERDICT_FAIL && run->scenario) {
		strbuf_puts(&added.details, "replay: ");
		run_print_command(&added.details, run);
		strbuf_putc(&added.details, '\n');
	}
	*ARRAY_PUSH(cases->items, cases->count) = added;
	cases->with[added.verdict]++;
}

static void add_expectation(struct cases *cases, const struct run *run, const json_t *expectation)
{
	struct columns rows = { 0 };
	struct test_case added = {
		.name = doc_text(expectation, "name"),
		.verdict = doc_true(expectation, "ok") ? VERDICT_PASS : VERDICT_FAIL,
		.line = (int)doc_number(expectation, "line"),
		.message = xasprintf("got %s, wanted %s", judged_text(expectation).text,
				     wanted_text(expectation).text),
	};

	if (added.verdict == VERDICT_FAIL)
		text_add_expectation(&rows, run->result, expectation, NULL);
	add_case(cases, run, added, &rows);
}

static void add_failure(struct cases *cases, const struct run *run, const json_t *failure)
{
	struct columns rows = { 0 };
	struct test_case added = {
		.name = doc_text(failure, "kind"),
		.verdict = VERDICT_FAIL,
		.line = (int)doc_number(failure, "line"),
		.message = xstrdup(doc_text(failure, "text")),
	};

	text_add_failure(&rows, run->result, failure);
	add_case(cases, run, added, &rows);
}

static struct cases list_cases(const struct run *run)
{
	struct test_case whole = { .name = "run", .verdict = doc_verdict(run->result) };
	struct columns no_rows = { 0 };
	struct cases cases = { .names = names_new() };
	const json_t *entry;

	doc_for_each(entry, run->result, "expectations")
		add_expectation(&cases, run, entry);
	doc_for_each(entry, run->result, "failures")
		add_failure(&cases, run, entry);
	if (whole.verdict == VERDICT_ERROR)
		whole.message = xstrdup(run->error ?: doc_text(run->result, "error"));
	else if (whole.verdict == VERDICT_UNJUDGED)
		whole.message = xstrdup("the scenario has no expect");
	if (whole.message)
		add_case(&cases, run, whole, &no_rows);
	return cases;
}

static void free_cases(struct cases *cases)
{
	for (size_t i = 0; i < cases->count; i++) {
		free(cases->items[i].message);
		strbuf_free(&cases->items[i].details);
	}
	free(cases->items);
	g_hash_table_unref(cases->names);
}

static char *run_label(const struct run *run)
{
	return xasprintf("%s, seed %.0f", run->name, doc_number(run->result, "seed"));
}

static void print_attribute(struct strbuf *out, const char *name, const char *value)
{
	strbuf_printf(out, " %s=\"", name);
	escape_markup(out, value);
	strbuf_putc(out, '"');
}

static void print_counts(struct strbuf *out, const struct cases *cases, double wall_ns)
{
	strbuf_printf(
		out,
		" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.3f\">\n",
		cases->count, cases->with[VERDICT_FAIL], cases->with[VERDICT_ERROR],
		cases->with[VERDICT_UNJUDGED], wall_ns / 1e9);
}

static void print_junit_case(struct strbuf *out, const struct run *run, const char *label,
			     const struct test_case *test)
{
	static const char *const tags[] = { NULL, "skipped", "failure", "error" };

	strbuf_puts(out, "    <testcase");
	print_attribute(out, "classname", label);
	print_attribute(out, "name", test->name);
	print_attribute(out, "file", run->scenario ?: doc_text(run->result, "scenario"));
	if (test->line)
		strbuf_printf(out, " line=\"%d\"", test->line);
	if (!tags[test->verdict]) {
		strbuf_puts(out, "/>\n");
		return;
	}
	strbuf_printf(out, ">\n      <%s", tags[test->verdict]);
	print_attribute(out, "message", test->message);
	strbuf_putc(out, '>');
	escape_markup(out, strbuf_text(&test->details));
	strbuf_printf(out, "</%s>\n    </testcase>\n", tags[test->verdict]);
}

static void print_junit_suite(struct strbuf *out, const struct run *run, struct cases *totals)
{
	struct cases cases = list_cases(run);
	char *label = run_label(run);

	strbuf_puts(out, "  <testsuite");
	print_attribute(out, "name", label);
	print_counts(out, &cases, doc_number(run->cost, "wall_ns"));
	for (size_t i = 0; i < cases.count; i++) {
		print_junit_case(out, run, label, &cases.items[i]);
		totals->with[cases.items[i].verdict]++;
		totals->count++;
	}
	if (run->output) {
		strbuf_puts(out, "    <system-out>");
		escape_markup(out, run->output);
		strbuf_puts(out, "</system-out>\n");
	}
	strbuf_puts(out, "  </testsuite>\n");
	free(label);
	free_cases(&cases);
}

void junit_print(struct strbuf *out, const struct runs *runs)
{
	struct strbuf suites = { 0 };
	struct cases totals = { 0 };
	double wall_ns = 0;

	for (size_t i = 0; i < runs->count; i++) {
		print_junit_suite(&suites, &runs->items[i], &totals);
		wall_ns += doc_number(runs->items[i].cost, "wall_ns");
	}
	strbuf_puts(out,
		    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"rocelab\"");
	print_counts(out, &totals, wall_ns);
	strbuf_printf(out, "%s</testsuites>\n", strbuf_text(&suites));
	strbuf_free(&suites);
}

/* An unescaped # would start a directive, and "# TODO" turns a failure into a pass. */
static void print_tap_description(struct strbuf *out, const char *text)
{
	struct strbuf line = { 0 };

	escape_line(&line, text);
	for (text = strbuf_text(&line); *text; text++) {
		if (*text == '#' || *text == '\\')
			strbuf_putc(out, '\\');
		strbuf_putc(out, *text);
	}
	strbuf_free(&line);
}

static void print_tap_comments(struct strbuf *out, const char *text)
{
	while (*text) {
		int length = (int)strcspn(text, "\n");

		strbuf_printf(out, "# %.*s\n", length, text);
		text += length + !!text[length];
	}
}

void tap_print_run(struct strbuf *out, const struct run *run, size_t *printed)
{
	struct cases cases = list_cases(run);
	char *label = run_label(run);

	if (!*printed)
		strbuf_puts(out, "TAP version 13\n");
	for (size_t i = 0; i < cases.count; i++) {
		const struct test_case *test = &cases.items[i];

		strbuf_printf(out, "%sok %zu - ", test->verdict >= VERDICT_FAIL ? "not " : "",
			      ++*printed);
		print_tap_description(out, label);
		strbuf_puts(out, ": ");
		print_tap_description(out, test->name);
		if (test->verdict == VERDICT_UNJUDGED)
			strbuf_printf(out, " # SKIP %s", test->message);
		strbuf_putc(out, '\n');
		if (test->verdict == VERDICT_ERROR)
			print_tap_comments(out, test->message);
		print_tap_comments(out, strbuf_text(&test->details));
	}
	free(label);
	free_cases(&cases);
}

void tap_print_plan(struct strbuf *out, size_t printed)
{
	strbuf_printf(out, "1..%zu\n", printed);
}
