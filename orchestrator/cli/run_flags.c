// SPDX-License-Identifier: GPL-2.0-only
#include "cli/run_flags.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/quantity.h"
#include "report/run_table.h"
#include "report/cases.h"

/* Seeds stay exact in every reader of JSON. */
#define LARGEST_SEED ((1ULL << 53) - MOST_RUNS)
#define MOST_JOBS 256
#define LARGEST_SCALE 1000000

static uint64_t usable_cpus(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) ? 1 : (uint64_t)CPU_COUNT(&cpus);
}

static bool read_budget(const struct args *args, uint64_t *budget_ns)
{
	const char *text = args_value(args, "budget");
	struct error err;

	if (!text)
		return true;
	if (quantity_parse_u64(text, DIM_TIME, budget_ns, &err))
		usage_error(args, "--budget %s", err.message);
	else if (!*budget_ns)
		usage_error(args, "--budget \"%s\" leaves no time. Omit it for no limit.", text);
	else
		return true;
	return false;
}

static bool read_numbers(const struct args *args, struct run_flags *flags)
{
	struct script_options *options = &flags->options;
	uint64_t scale = 0;

	if (!args_number(args, "seed", 0, LARGEST_SEED, &options->seed) ||
	    !args_number(args, "seeds", 1, MOST_RUNS, &flags->seeds) ||
	    !args_number(args, "jobs", 0, MOST_JOBS, &flags->jobs) ||
	    !args_number(args, "scale", 1, LARGEST_SCALE, &scale) ||
	    !read_budget(args, &options->budget_ns))
		return false;
	options->scale = scale;
	flags->jobs = flags->jobs ?: usable_cpus();
	return true;
}

bool run_flags_read(const struct args *args, struct run_flags *flags)
{
	struct script_options *options = &flags->options;

	*flags = (struct run_flags){ .seeds = 1, .jobs = 1, .out = args_value(args, "out") };
	options->sets = args_values(args, "set", &options->set_count);
	options->configs = args_values(args, "config", &options->config_count);
	options->captures = args_values(args, "capture", &options->capture_count);
	options->seed = 1;
	options->has_seed = args_has(args, "seed") || args_has(args, "seeds");
	options->strict = args_has(args, "strict");
	options->native = args_has(args, "native");
	options->traceback = args_has(args, "traceback");
	if (!read_numbers(args, flags))
		return false;
	if (options->scale && !options->native) {
		usage_error(args, "--scale slows a native lab's clock. Add --native, or omit it.");
		return false;
	}
	if (options->native && flags->jobs > 1) {
		usage_error(args, "native runs keep real time, so they go one by one. Omit -j.");
		return false;
	}
	return true;
}

void run_flags_free(struct run_flags *flags)
{
	free((void *)flags->options.sets);
	free((void *)flags->options.configs);
	free((void *)flags->options.captures);
}

static int refuse_pipe(const char *path, struct error *err)
{
	struct stat status;

	if (stat(path, &status) || !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
		return 0;
	return error_input(err, "%s is a pipe, and several runs must read it. Save it to a file.",
			   path);
}

int run_flags_check_reusable(const struct run_flags *flags, const char *scenario, struct error *err)
{
	for (size_t i = 0; i < flags->options.config_count; i++)
		if (refuse_pipe(flags->options.configs[i], err))
			return -1;
	return refuse_pipe(scenario, err);
}

struct run *run_flags_add_seeds(const struct run_flags *flags, struct runs *runs, const char *name,
				const char *scenario, const char *folder)
{
	struct script_options options = flags->options;

	for (uint64_t i = 0; i < flags->seeds; i++, options.seed++) {
		char *leaf = xasprintf("seed-%" PRIu64, options.seed);
		char *own = flags->seeds > 1 ? path_join(folder, leaf) : xstrdup(folder);

		runs_add(runs, name, scenario, own, &options);
		free(own);
		free(leaf);
	}
	return &runs->items[runs->count - flags->seeds];
}

int write_named_file(const char *path, const struct strbuf *text, struct error *err)
{
	char *folder = path_folder(path);
	int failed = file_make_folder(folder, err) ||
		     file_replace(path, strbuf_text(text), text->length, err);

	free(folder);
	return failed ? -1 : 0;
}

int write_batch_csv(const char *path, const struct batch *batch, struct error *err)
{
	struct strbuf csv = { 0 };
	struct run_table table;
	int failed;

	if (!path)
		return 0;
	table = table_make(&batch->runs, batch->sweep);
	table_print_csv(&csv, &table);
	failed = write_named_file(path, &csv, err);
	table_free(&table);
	strbuf_free(&csv);
	return failed;
}

int write_junit(const char *path, const struct runs *runs, struct error *err)
{
	struct strbuf xml = { 0 };
	int failed;

	if (!path)
		return 0;
	junit_print(&xml, runs);
	failed = write_named_file(path, &xml, err);
	strbuf_free(&xml);
	return failed;
}

int clear_named_file(const char *path, struct error *err)
{
	const struct strbuf nothing = { 0 };

	return path ? write_named_file(path, &nothing, err) : 0;
}
