// SPDX-License-Identifier: GPL-2.0-only
/* rocelab run: one scenario, or a suite of them. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/doc.h"
#include "base/file.h"
#include "base/names.h"
#include "base/timers.h"
#include "cli/run_flags.h"
#include "report/cases.h"
#include "report/run_text.h"
#include "report/suite_text.h"
#include "suite/find.h"
#include "suite/pool.h"
#include "suite/worker.h" /* interrupted */
#include "suite/lock.h"

enum style {
	STYLE_TEXT,
	STYLE_JSON,
	STYLE_TAP,
};

struct suite {
	struct run_flags flags;
	struct paths scenarios, names;
	struct batch batch;
	enum style style;
	bool colour;
	size_t tap_cases;
};

static void add_scenario(struct suite *suite, GHashTable *taken, char *path, const char *relative)
{
	char *stem = path_stem(relative);

	*ARRAY_PUSH(suite->scenarios.items, suite->scenarios.count) = path;
	*ARRAY_PUSH(suite->names.items, suite->names.count) = xstrdup(names_claim(taken, stem, ""));
	free(stem);
}

static int add_operand(struct suite *suite, GHashTable *taken, const char *operand,
		       struct error *err)
{
	struct paths found = { 0 };
	int failed;

	if (!is_folder(operand)) {
		add_scenario(suite, taken, xstrdup(operand), path_base(operand));
		return 0;
	}
	failed = find_scenarios(operand, &found, err);
	if (!failed && !found.count)
		failed = error_input(err, "there is no scenario (*.lua) in or below %s.", operand);
	for (size_t i = 0; i < found.count; i++)
		add_scenario(suite, taken, path_join(operand, found.items[i]), found.items[i]);
	paths_free(&found);
	return failed;
}

/* One scenario has the batch's folder to itself; several get a folder each. */
static int plan(struct suite *suite, const struct args *args, struct error *err)
{
	const char *out = suite->flags.out;

	g_autoptr(GHashTable) taken = names_new();
	struct batch *batch = &suite->batch;
	int failed = 0;
	bool alone;

	for (int i = 0; !failed && i < args->operand_count; i++)
		failed = add_operand(suite, taken, args->operands[i], err);

	if (failed)
		return -1;
	if (suite->scenarios.count * suite->flags.seeds > MOST_RUNS)
		return error_input(err, "that is more than the limit of %d runs.", MOST_RUNS);
	alone = suite->scenarios.count == 1;
	for (size_t i = 0; (!alone || suite->flags.seeds > 1) && i < suite->scenarios.count; i++)
		if (run_flags_check_reusable(&suite->flags, suite->scenarios.items[i], err))
			return -1;
	batch->folder = alone && !out ? path_join(DEFAULT_OUT, suite->names.items[0]) :
					xstrdup(out ?: DEFAULT_OUT);
	for (size_t i = 0; i < suite->scenarios.count; i++) {
		const char *name = suite->names.items[i];
		char *folder = alone ? xstrdup(batch->folder) : path_join(batch->folder, name);

		run_flags_add_seeds(&suite->flags, &batch->runs, name, suite->scenarios.items[i],
				    folder);
		free(folder);
	}
	return 0;
}

static void print_alone(const struct suite *suite, const struct run *run)
{
	const json_t *result = run->result;
	bool worth_a_body = doc_verdict(result) != VERDICT_ERROR ||
			    doc_count(result, "expectations") || doc_count(result, "records") ||
			    doc_count(result, "failures") || result_virtual_ns(result) > 0;
	struct strbuf out = { 0 };

	if (worth_a_body) {
		text_print_body(&out, result, suite->colour);
		strbuf_putc(&out, '\n');
		text_flush(&out);
	}
	if (run->error)
		fprintf(stderr, "%s\n", run->error);
	if (worth_a_body || doc_status(result) == STATUS_NO_VERDICT)
		text_print_summary(&out, run, run->folder, suite->colour);
	text_flush(&out);
}

static void print_run(struct run *run, void *context)
{
	struct suite *suite = context;
	const struct runs *runs = &suite->batch.runs;
	size_t number = run - runs->items + 1, seeds = suite->flags.seeds;
	struct strbuf out = { 0 };

	if (suite->style == STYLE_JSON) {
		if (runs->count > 1)
			strbuf_puts(&out, number == 1 ? "[\n" : ",\n");
		doc_print(&out, run->result);
	} else if (suite->style == STYLE_TAP) {
		tap_print_run(&out, run, &suite->tap_cases);
	} else if (runs->count == 1) {
		print_alone(suite, run);
	} else if (number % seeds == 0) {
		const struct run *first = run + 1 - seeds;

		/* Scenarios that never began are only counted. */
		if (first->cost || !interrupted)
			suite_print_group(&out, first, seeds, suite->colour);
	}
	text_flush(&out);
	if (suite->style != STYLE_TEXT && run->error)
		fprintf(stderr, "%s\n", run->error);
	run_slim(run, runs->count);
}

static void print_ending(const struct suite *suite, uint64_t wall_ns)
{
	const struct runs *runs = &suite->batch.runs;
	struct strbuf out = { 0 };

	if (suite->style == STYLE_TAP) {
		tap_print_plan(&out, suite->tap_cases);
	} else if (runs->count > 1 && suite->style == STYLE_JSON) {
		strbuf_puts(&out, "]\n");
	} else if (runs->count > 1) {
		if (suite->flags.seeds == 1)
			strbuf_putc(&out, '\n');
		batch_print_summary(&out, &suite->batch, wall_ns, suite->colour);
	}
	text_flush(&out);
}

/* A scenario that does not exist gets no new folder, but an old folder loses its verdict. */
static int check_lone_scenario(const struct suite *suite, struct error *err)
{
	const char *path = suite->scenarios.items[0];

	if (suite->scenarios.count > 1 || suite->flags.out || suite->style != STYLE_TEXT ||
	    is_folder(suite->batch.folder) || !access(path, F_OK))
		return 0;
	return error_input(err, "cannot read %s: %s.", path, strerror(errno));
}

static int run_suite(struct suite *suite, const struct args *args, struct error *err)
{
	const char *junit = args_value(args, "junit");
	struct runs *runs = &suite->batch.runs;
	struct pool_options pool = { suite->flags.jobs, NULL, print_run, suite,
				     suite->style != STYLE_TEXT };
	uint64_t started_ns = clock_ns(CLOCK_MONOTONIC);
	int failed = 0;

	if (clear_named_file(junit, err) || plan(suite, args, err) ||
	    check_lone_scenario(suite, err))
		return -1;
	if (folder_lock(suite->batch.folder, err))
		return error_append(err, " Nothing was run; --out says where results go.");
	if (runs->count == 1)
		pool.output = suite->style == STYLE_TEXT ? stdout : stderr;
	else if (batch_begin(&suite->batch, err))
		return -1;
	if (pool_run(runs->items, runs->count, &pool, err))
		return -1;
	if (runs->count > 1)
		failed = batch_write_report(&suite->batch, err);
	print_ending(suite, clock_ns(CLOCK_MONOTONIC) - started_ns);
	return write_junit(junit, runs, err) ? -1 : failed;
}

static int run(const struct args *args)
{
	struct suite suite = { .colour = text_wants_colour() };
	struct error err;
	int status;

	if (args_has(args, "json") && args_has(args, "tap"))
		return usage_error(args, "--json and --tap both take standard output. Keep one.");
	if (args_has(args, "json"))
		suite.style = STYLE_JSON;
	if (args_has(args, "tap"))
		suite.style = STYLE_TAP;
	if (!run_flags_read(args, &suite.flags))
		status = STATUS_BAD_INPUT;
	else if (run_suite(&suite, args, &err))
		status = error_print(&err, stderr);
	else
		status = runs_status(&suite.batch.runs);
	batch_free(&suite.batch);
	paths_free(&suite.scenarios);
	paths_free(&suite.names);
	run_flags_free(&suite.flags);
	return status;
}

static const struct flag flags[] = {
	SETTINGS_FLAGS,
	BATCH_FLAGS,
	{ "capture", "PLACE", "write the frames at a place to a pcap file", .repeats = true },
	{ "junit", "FILE", "also write JUnit XML", 0, false },
	{ "tap", NULL, "print TAP in place of text", 0, false },
	{ "json", NULL, "print result.json in place of text; a list for several runs", 0, false },
	{ "native", NULL, "run as root on this machine's kernel, in real time", 0, false },
	{ "scale", "N", "with --native, slow the lab's clock this many times", 0, false },
	{ "traceback", NULL, "add Lua's traceback to a script's error", 0, false },
	{ 0 },
};

const struct command command_run = {
	.name = "run",
	.operands = "FILE|DIR...",
	.summary = "Run scenarios and judge them",
	.details = "A folder stands for every *.lua in and below it, but for _*.lua.\n"
		   "One run writes straight into --out; several get a folder each.",
	.flags = flags,
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run,
};
