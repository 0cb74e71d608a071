/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reports: text, JUnit, TAP, CSV, HTML and diffs. A struct run is one scenario with one seed and
 * one set of settings: what was asked for, and its result.json and cost.json once it has them.
 *
 * Every report is a function of those documents alone, so it is the same for a run that has just
 * ended and one loaded years later; a field that a stored result lacks reads as empty. measures.h
 * lines several runs up, and run_table.h makes them rows. Users' text reaches an output only
 * through escape.h. Nothing here runs a scenario or writes a file: functions append to a buffer.
 */
#ifndef REPORT_RUN_H
#define REPORT_RUN_H

#include <jansson.h>

#include "base/strbuf.h"
#include "result/verdict.h"
#include "script/script.h"

#define RESULT_FILE "result.json"
#define COST_FILE "cost.json"
#define REPORT_FILE "report.html"

#define MOST_RUNS 100000

/* Beyond this many runs, only what tables need is kept of each, and no series are compared. */
#define COMPARED_RUNS 16

/* It owns its strings, its documents and its options' sets, but not the rest of its options. */
struct run {
	char *name;	/* the same for all seeds of one scenario and settings */
	char *scenario; /* NULL for a run that was read back from its folder */
	char *folder;
	size_t point;	    /* its place in a sweep's grid */
	unsigned int depth; /* how many folders below its batch's it is; 0 if that is not known */
	struct script_options options;

	json_t *result; /* NULL until it has run */
	json_t *cost;
	char *error;  /* as in the result, but with whole paths; or NULL */
	char *output; /* what the script printed, if that was held back; or NULL */
};

/* Starts as { 0 }. */
struct runs {
	struct run *items;
	size_t count;
};

/* Appends a run. scenario and options may be NULL. Earlier runs may move. */
struct run *runs_add(struct runs *runs, const char *name, const char *scenario, const char *folder,
		     const struct script_options *options);
void runs_free(struct runs *runs);

/* Frees all runs but those that pass the test, which keep their order. */
void runs_keep(struct runs *runs, bool (*test)(const struct run *run, size_t index, void *context),
	       void *context);
bool run_has_result(const struct run *run, size_t index, void *context);

/* Drops the run's result and cost. */
void run_forget(struct run *run);

/* Adds a NAME=VALUE to the run's options. */
void run_add_set(struct run *run, const char *assignment);

/* For a run of a sweep. It marks only the copy in memory: by itself, the run is bad input. */
void run_skip_if_invalid(struct run *run);

/* Drops the bulk of a result once it is printed, for a run that is one of this many. */
void run_slim(struct run *run, size_t among);

/* The same as a pool's callback, whose context is the struct runs that it is one of. */
void run_slim_among(struct run *run, void *runs);

/* How many runs from this one on share its name. */
size_t runs_group_size(const struct runs *runs, size_t first);

/* The first run with the worst verdict, and among those the most failures. */
const struct run *runs_worst(const struct run *runs, size_t count);

/* The worst verdict, except that runs with no expect do not spoil others' pass. */
enum verdict runs_verdict(const struct runs *runs);

/* The highest exit status. A run with no result has no verdict. */
enum status runs_status(const struct runs *runs);

/* Failed expectations and other failures. */
size_t result_failure_count(const json_t *result);

/* The time that passed in all of a result's labs. */
double result_virtual_ns(const json_t *result);

/* Append the shell command that repeats this run, and the part of it after the program. */
void run_print_arguments(struct strbuf *out, const struct run *run);
void run_print_command(struct strbuf *out, const struct run *run);

#endif
