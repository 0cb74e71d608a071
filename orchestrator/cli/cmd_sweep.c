// SPDX-License-Identifier: GPL-2.0-only
/* rocelab sweep: one scenario over a grid of values, or a search for the lowest that passes. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/doc.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/text_file.h"
#include "base/timers.h"
#include "cli/run_flags.h"
#include "report/escape.h"
#include "report/lowest.h"
#include "report/run_text.h"
#include "suite/find.h"
#include "suite/folder.h"
#include "suite/grid.h"
#include "suite/pool.h"
#include "suite/resume.h"
#include "suite/lock.h"

struct sweep {
	const struct args *args;
	const char *scenario;
	struct run_flags flags;
	struct grid_plan grid;
	unsigned long shard, shards; /* shard counts from 0 */
	struct batch batch;
	size_t reused;
	char *doubt; /* why a run that had finished was done again, or NULL */
};

static int read_shard(struct sweep *sweep, struct error *err)
{
	const char *text = args_value(sweep->args, "shard");
	unsigned long number = 0;
	char *end = NULL;

	if (!text)
		return 0;
	if (isdigit((unsigned char)*text))
		number = strtoul(text, &end, 10);
	if (number && *end == '/' && isdigit((unsigned char)end[1])) {
		sweep->shards = strtoul(end + 1, &end, 10);
		sweep->shard = number - 1;
		if (!*end && number <= sweep->shards)
			return 0;
	}
	return error_input(err, "--shard \"%s\": write K/N with K from 1 to N, as in 2/4.", text);
}

static int read_grid(struct sweep *sweep, struct error *err)
{
	const struct args *args = sweep->args;
	const char *lowest = args_value(args, "lowest");
	const char **axes = args_values(args, "over", NULL);
	int failed = 0;

	for (const char **axis = axes; !failed && *axis; axis++)
		failed = grid_add_axis(&sweep->grid, *axis, err);
	free(axes);
	if (failed ||
	    (lowest && grid_set_lowest(&sweep->grid, lowest, args_value(args, "within"), err)))
		return -1;
	if (!lowest && !sweep->grid.axis_count)
		return error_input(err,
				   "say what to vary: --over NAME=A,B,C or --lowest NAME=A..B.");
	if (!lowest && args_has(args, "within"))
		return error_input(err,
				   "--within is the precision of --lowest. Add that, or omit it.");
	if (lowest && args_has(args, "list"))
		return error_input(
			err,
			"--list cannot go with --lowest, where each run decides the next. Use -j or --shard.");
	if (sweep->grid.points * sweep->flags.seeds > MOST_RUNS)
		return error_input(err, "that is more than the limit of %d runs.", MOST_RUNS);
	for (size_t i = 0; i < sweep->flags.options.set_count; i++)
		if (grid_varies(&sweep->grid, sweep->flags.options.sets[i]))
			return error_input(err, "--set \"%s\": that name is also varied. Keep one.",
					   sweep->flags.options.sets[i]);
	return 0;
}

static int digest_file(uint64_t *digest, const char *path, struct error *err)
{
	char *text = text_read(path, err);

	if (!text)
		return -1;
	*digest = hash_name(*digest, text);
	free(text);
	return 0;
}

/* Shards of one sweep agree on this, wherever their files are. */
static int set_plan_digest(struct sweep *sweep, struct error *err)
{
	static const char *const deciding[] = {
		"over", "lowest", "within", "set", "seed", "seeds"
	};
	const struct script_options *options = &sweep->flags.options;
	uint64_t digest = 0;
	char text[17];

	if (digest_file(&digest, sweep->scenario, err))
		return -1;
	for (size_t i = 0; i < options->config_count; i++)
		if (digest_file(&digest, options->configs[i], err))
			return -1;
	for (size_t i = 0; i < ARRAY_SIZE(deciding); i++) {
		const char **values = args_values(sweep->args, deciding[i], NULL);

		for (const char **value = values; *value; value++)
			digest = hash_name(hash_number(digest, i), *value);
		free(values);
	}
	snprintf(text, sizeof(text), "%016" PRIx64, digest);
	doc_set_text(sweep->batch.sweep, "plan", text);
	return 0;
}

static void add_point(struct sweep *sweep, size_t point, const char *probe)
{
	struct paths assignments = { 0 };
	struct strbuf name = { 0 };
	char *leaf, *folder;
	struct run *run;

	grid_assignments(&sweep->grid, point, probe, &assignments);
	for (size_t i = 0; i < assignments.count; i++) {
		strbuf_separate(&name, ",");
		strbuf_puts(&name, assignments.items[i]);
	}
	leaf = folder_name(strbuf_text(&name));
	folder = path_join(sweep->batch.folder, leaf);
	run = run_flags_add_seeds(&sweep->flags, &sweep->batch.runs, strbuf_text(&name),
				  sweep->scenario, folder);
	for (uint64_t seed = 0; seed < sweep->flags.seeds; seed++, run++) {
		run->point = point;
		for (size_t i = 0; i < assignments.count; i++)
			run_add_set(run, assignments.items[i]);
	}
	free(folder);
	free(leaf);
	strbuf_free(&name);
	paths_free(&assignments);
}

static void slim_run(struct run *run, void *context)
{
	const struct sweep *sweep = context;

	run_skip_if_invalid(run);
	run_slim(run, sweep->batch.runs.count);
}

/* Does the runs from this one on, but for those that an earlier sweep finished. */
static int do_runs(struct sweep *sweep, size_t first, struct error *err)
{
	struct pool_options pool = { sweep->flags.jobs, NULL, slim_run, sweep };
	struct runs *runs = &sweep->batch.runs;

	for (size_t i = first; i < runs->count && !args_has(sweep->args, "fresh"); i++) {
		sweep->reused += resume_run(&runs->items[i], &sweep->doubt);
		slim_run(&runs->items[i], sweep);
	}
	return pool_run(runs->items + first, runs->count - first, &pool, err);
}

static bool in_shard(const struct run *run, size_t index, void *context)
{
	const struct sweep *sweep = context;

	(void)run;
	return index % sweep->shards == sweep->shard;
}

/* Whether the folder's manifest is of this very sweep. */
static bool has_same_plan(const struct sweep *sweep)
{
	g_autofree char *path = path_join(sweep->batch.folder, MANIFEST_FILE);
	json_t *manifest = json_load_file(path, 0, NULL);
	bool same = json_equal(json_object_get(manifest, "sweep"), sweep->batch.sweep);

	json_decref(manifest);
	return same;
}

/*
 * A run that this command leaves to others must show as missing until they have done it. Another
 * shard's result stands if it is of the same plan, even where a doubt would keep it from reuse.
 */
static void forget_outdated(struct sweep *sweep, bool same_plan)
{
	for (size_t i = 0; i < sweep->batch.runs.count; i++) {
		struct run *run = &sweep->batch.runs.items[i];
		bool own = in_shard(run, i, sweep);

		if (own ? !args_has(sweep->args, "list") : same_plan)
			continue;
		if ((own && args_has(sweep->args, "fresh")) || !resume_run(run, NULL))
			folder_forget(run->folder);
		run_forget(run);
	}
}

/* The manifest lists every shard's runs, so that a merge knows their order and what it lacks. */
static int plan_grid(struct sweep *sweep, struct error *err)
{
	const char *folder = sweep->batch.folder;
	int first = sweep->shards > 1 ? folder_join(folder, err) : folder_lock(folder, err) ?: 1;
	bool same_plan = has_same_plan(sweep);

	if (first < 0 || (!first && !same_plan))
		return first < 0 ? -1 : folder_refuse(folder, err);
	for (size_t point = 0; point < sweep->grid.points; point++)
		add_point(sweep, point, NULL);
	forget_outdated(sweep, same_plan);
	if (first && batch_begin(&sweep->batch, err))
		return -1;
	if (sweep->shards > 1)
		folder_share(folder);
	runs_keep(&sweep->batch.runs, in_shard, sweep);
	return 0;
}

/* All points move a step at a time, so that their runs share the jobs. */
static int bisect(struct sweep *sweep, struct error *err)
{
	struct runs *runs = &sweep->batch.runs;
	size_t first;

	do {
		const size_t count = first = runs->count;
		struct quantity_text probe;

		for (size_t point = sweep->shard; point < sweep->grid.points;
		     point += sweep->shards) {
			const struct runs done = { runs->items, count };

			if (grid_next_probe(&sweep->grid,
					    lowest_bracket(&done, point, sweep->grid.lowest),
					    &probe))
				add_point(sweep, point, probe.text);
		}
		if (batch_begin(&sweep->batch, err) || do_runs(sweep, first, err))
			return -1;
	} while (runs->count > first);
	lowest_sort(runs, sweep->grid.lowest);
	return 0;
}

static void print_list(const struct runs *runs)
{
	struct strbuf out = { 0 };

	for (size_t i = 0; i < runs->count; i++) {
		run_print_command(&out, &runs->items[i]);
		strbuf_printf(&out, " --out%c", runs->items[i].folder[0] == '-' ? '=' : ' ');
		escape_shell(&out, runs->items[i].folder);
		strbuf_putc(&out, '\n');
		text_flush(&out);
	}
}

/* Returns the exit status, or -1. */
static int report(const struct sweep *sweep, uint64_t started_ns, struct error *err)
{
	const struct batch *batch = &sweep->batch;
	bool colour = text_wants_colour();
	struct strbuf out = { 0 };
	int status;

	if (!batch->runs.count) {
		printf("Shard %lu of %lu has nothing to run.\n", sweep->shard + 1, sweep->shards);
		return STATUS_PASS;
	}
	status = batch_print_table(&out, batch, colour);
	if (sweep->reused)
		strbuf_printf(&out, "%zu finished earlier, and were not run again (see --fresh).\n",
			      sweep->reused);
	if (sweep->doubt)
		strbuf_printf(&out, "Earlier runs of this scenario are not reused, since %s.\n",
			      sweep->doubt);
	if (status == STATUS_PASS && sweep->shards == 1 &&
	    run_is_skipped(runs_worst(batch->runs.items, batch->runs.count)->result))
		status = STATUS_BAD_INPUT;
	if (batch_write_report(batch, err) ||
	    write_batch_csv(args_value(sweep->args, "csv"), batch, err))
		status = -1;
	batch_print_summary(&out, batch, clock_ns(CLOCK_MONOTONIC) - started_ns, colour);
	text_flush(&out);
	return status;
}

/* A bisection adds to runs.json as it goes, so its shards need a folder each. */
static int choose_folder(struct sweep *sweep, struct error *err)
{
	char *stem = path_stem(path_base(sweep->scenario));
	char *root = sweep->flags.out ? xstrdup(sweep->flags.out) :
					xasprintf(DEFAULT_OUT "/%s-sweep", stem);
	int failed = 0;

	sweep->batch.folder = root;
	if (sweep->grid.lowest && sweep->shards > 1) {
		failed = folder_join(root, err) < 0 || folder_claim_parent(root, err);
		folder_share(root);
		sweep->batch.folder =
			xasprintf("%s/shard-%lu-of-%lu", root, sweep->shard + 1, sweep->shards);
		free(root);
	}
	free(stem);
	return failed ? -1 : 0;
}

static int run_sweep(struct sweep *sweep, struct error *err)
{
	uint64_t started_ns = clock_ns(CLOCK_MONOTONIC);

	if (read_shard(sweep, err) || read_grid(sweep, err) ||
	    run_flags_check_reusable(&sweep->flags, sweep->scenario, err))
		return -1;
	sweep->batch.sweep = grid_describe(&sweep->grid);
	if (set_plan_digest(sweep, err) || choose_folder(sweep, err))
		return -1;
	if (!sweep->grid.lowest && plan_grid(sweep, err))
		return -1;
	if (args_has(sweep->args, "list")) {
		print_list(&sweep->batch.runs);
		return STATUS_PASS;
	}
	if (sweep->grid.lowest ? bisect(sweep, err) : do_runs(sweep, 0, err))
		return -1;
	return report(sweep, started_ns, err);
}

static int run(const struct args *args)
{
	struct sweep sweep = {
		.args = args,
		.scenario = args->operands[0],
		.grid.points = 1,
		.shards = 1,
	};
	int status = STATUS_BAD_INPUT;
	struct error err;

	if (run_flags_read(args, &sweep.flags))
		status = run_sweep(&sweep, &err);
	if (status < 0)
		status = error_print(&err, stderr);
	batch_free(&sweep.batch);
	grid_free(&sweep.grid);
	free(sweep.doubt);
	run_flags_free(&sweep.flags);
	return status;
}

static const struct flag flags[] = {
	{ "over", "NAME=A,B,C", "try each value; several of these make a grid", .repeats = true },
	{ "lowest", "NAME=A..B", "bisect for the lowest value that passes", 0, false },
	{ "within", "AMOUNT", "how close --lowest must come (default: 0.1% of its answer)", 0,
	  false },
	{ "csv", "FILE", "also write the table as CSV", 0, false },
	{ "shard", "K/N", "do only part K of N; \"rocelab report\" merges the parts", 0, false },
	{ "list", NULL, "print a command for each run, for GNU parallel, and run none", 0, false },
	{ "fresh", NULL, "repeat runs that an earlier sweep finished", 0, false },
	SETTINGS_FLAGS,
	BATCH_FLAGS,
	{ 0 },
};

const struct command command_sweep = {
	.name = "sweep",
	.operands = "FILE",
	.summary = "Run a scenario over many values, and make a table",
	.details =
		"Every expect and record is a column. The same command resumes a sweep that was\n"
		"interrupted. Write a comma within a value as \"\\,\".",
	.flags = flags,
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
