// SPDX-License-Identifier: GPL-2.0-only
/* rocelab grade: one scenario, run with each settings file of a folder. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/names.h"
#include "cli/run_flags.h"
#include "report/grades.h"
#include "report/run_text.h"
#include "suite/find.h"
#include "suite/folder.h"
#include "suite/pool.h"
#include "suite/roster.h"
#include "suite/worker.h" /* interrupted */
#include "suite/lock.h"

#define DEFAULT_BUDGET_NS 60000000000ULL
#define GRADES_FILE "grades.csv"

struct grading {
	const char *scenario;
	struct run_flags flags;
	struct roster roster; /* empty without one */
	GHashTable *students; /* the names that have a row */
	struct paths files;   /* the submissions; runs point into this */
	struct batch batch;
	double possible;
};

/* Students' folders lie one level down, where no name can clash with the grading's own files. */
static struct run *add_student(struct grading *grading, const char *name,
			       const struct student *listed)
{
	const char *unique = names_claim(grading->students, listed ? listed->name : name, "");
	g_autofree char *plain = folder_name(unique);
	g_autofree char *leaf = xasprintf("students/%s", plain);
	g_autofree char *folder = path_join(grading->batch.folder, leaf);
	struct run_flags flags = grading->flags;

	if (listed) {
		flags.options.has_seed = true;
		flags.options.seed = listed->seed;
	}
	return run_flags_add_seeds(&flags, &grading->batch.runs, unique, grading->scenario, folder);
}

static void refuse(const struct grading *grading, struct run *first, const char *reason)
{
	struct error why, ignored;

	error_input(&why, "%s", reason);
	for (struct run *run = first; run < first + grading->flags.seeds; run++) {
		run_set_error(run, &why);
		if (!folder_claim(run, &ignored))
			folder_save(run, &ignored);
	}
}

static void add_submission(struct grading *grading, char *const *file)
{
	char *name = path_stem(path_base(*file));
	const struct student *listed = roster_find(&grading->roster, name);
	struct run *first = add_student(grading, name, listed);
	struct stat status;

	for (uint64_t i = 0; i < grading->flags.seeds; i++) {
		first[i].options.configs = (const char *const *)file;
		first[i].options.config_count = 1;
	}
	if (grading->roster.count && !listed)
		refuse(grading, first, "The roster has nobody of this name.");
	else if (stat(*file, &status) || !S_ISREG(status.st_mode))
		refuse(grading, first, "This is not a plain file.");
	else if (!status.st_size)
		refuse(grading, first, "The file is empty.");
	free(name);
}

static int list_submissions(struct grading *grading, const char *folder, struct error *err)
{
	struct paths *files = &grading->files;

	if (folder_list(folder, files, err))
		return -1;
	if (!files->count)
		return error_input(err, "there is no file to grade in %s.", folder);
	if ((files->count + grading->roster.count) * grading->flags.seeds > MOST_RUNS)
		return error_input(err, "that is more than the limit of %d runs.", MOST_RUNS);
	for (size_t i = 0; i < files->count; i++) {
		char *path = path_join(folder, files->items[i]);

		free(files->items[i]);
		files->items[i] = path;
	}
	return 0;
}

static void plan(struct grading *grading)
{
	for (size_t i = 0; i < grading->files.count; i++)
		add_submission(grading, &grading->files.items[i]);
	for (size_t i = 0; i < grading->roster.count; i++) {
		const struct student *student = &grading->roster.students[i];

		if (!names_get(grading->students, student->name))
			refuse(grading, add_student(grading, NULL, student),
			       "Nothing was handed in.");
	}
}

/* A scenario or a machine that cannot reach a verdict must not give a whole class zero. */
static int try_unchanged(struct grading *grading, struct error *err)
{
	struct script_options options = grading->flags.options;
	char *folder = path_join(grading->batch.folder, "unchanged");
	struct pool_options pool = { .jobs = 1 };
	struct runs runs = { 0 };
	struct run *run;
	int failed;

	if (options.budget_ns < DEFAULT_BUDGET_NS)
		options.budget_ns = DEFAULT_BUDGET_NS;
	run = runs_add(&runs, "unchanged", grading->scenario, folder, &options);
	failed = pool_run(run, 1, &pool, err);
	grading->possible = grade_possible(run->result);
	if (!failed && run->error) {
		failed = error_input(
			err, "nothing was graded, since the scenario itself has no verdict:\n%s",
			run->error);
		err->status = doc_status(run->result);
	} else if (!failed && grading->possible == 0) {
		failed = error_input(err, "%s has no expect, so there is nothing to score.",
				     grading->scenario);
	}
	runs_free(&runs);
	free(folder);
	return failed;
}

static int publish(const struct grading *grading, const char *csv_path, struct error *err)
{
	const struct batch *batch = &grading->batch;
	struct strbuf out = { 0 };
	int failed;

	grades_print_csv(&out, &batch->runs, grading->possible);
	failed = folder_write(batch->folder, GRADES_FILE, &out, err) ||
		 (csv_path && write_named_file(csv_path, &out, err)) ||
		 batch_write_report(batch, err);
	if (csv_path) {
		strbuf_clear(&out);
		grades_print_text(&out, &batch->runs, grading->possible, text_wants_colour());
		strbuf_printf(&out, "\n%zu graded   %s   %s/" REPORT_FILE "\n",
			      (size_t)g_hash_table_size(grading->students), csv_path,
			      batch->folder);
	}
	text_flush(&out);
	return failed ? -1 : 0;
}

static int grade(struct grading *grading, const struct args *args, struct error *err)
{
	struct runs *runs = &grading->batch.runs;
	struct pool_options pool = { grading->flags.jobs, NULL, run_slim_among, runs };

	if (args_has(args, "roster")) {
		if (args_has(args, "seed"))
			return error_input(err, "--roster and --seed both give seeds. Keep one.");
		if (roster_read(&grading->roster, args_value(args, "roster"), err))
			return -1;
	}
	if (run_flags_check_reusable(&grading->flags, grading->scenario, err) ||
	    list_submissions(grading, args->operands[1], err) ||
	    folder_lock(grading->batch.folder, err) || try_unchanged(grading, err))
		return -1;
	plan(grading);
	if (batch_begin(&grading->batch, err) || pool_run(runs->items, runs->count, &pool, err))
		return -1;
	if (interrupted)
		return error_system(err, "interrupted, so no marks were written.");
	return publish(grading, args_value(args, "csv"), err);
}

static int run(const struct args *args)
{
	struct grading grading = { .scenario = args->operands[0], .students = names_new() };
	char *stem = path_stem(path_base(grading.scenario));
	int status = STATUS_BAD_INPUT;
	struct error err;

	if (run_flags_read(args, &grading.flags)) {
		grading.flags.options.budget_ns =
			grading.flags.options.budget_ns ?: DEFAULT_BUDGET_NS;
		grading.batch.folder = grading.flags.out ?
					       xstrdup(grading.flags.out) :
					       xasprintf(DEFAULT_OUT "/%s-grades", stem);
		status = grade(&grading, args, &err) ? error_print(&err, stderr) : STATUS_PASS;
	}
	free(stem);
	batch_free(&grading.batch);
	paths_free(&grading.files);
	roster_free(&grading.roster);
	g_hash_table_unref(grading.students);
	run_flags_free(&grading.flags);
	return status;
}

static const struct flag flags[] = {
	{ "csv", "FILE", "write the marks here, and print a table in their place", 0, false },
	{ "roster", "FILE", "CSV of students and their seeds", 0, false },
	BATCH_FLAGS,
	{ 0 },
};

const struct command command_grade = {
	.name = "grade",
	.operands = "FILE DIR",
	.summary = "Score a folder of settings files against a scenario",
	.details =
		"Each file is one student's, and is read as settings, never run. It prints CSV, and\n"
		"exits 0 once everybody has a row. A run's budget is 1min unless --budget is given.",
	.flags = flags,
	.min_operands = 2,
	.max_operands = 2,
	.run = run,
};
