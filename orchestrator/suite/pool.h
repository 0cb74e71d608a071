/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Doing runs. Each gets a worker process of its own (worker.h), so that a crash or a hang costs
 * only that run. The pool keeps a number of workers busy, kills one that outlives its budget, and
 * reports runs in their own order, whichever ends first.
 *
 * A folder must never show a verdict that its latest run did not earn. So before anything starts,
 * every run's folder gets a result.json that says "no verdict" (folder.h), and the real one
 * replaces it last. A batch (batch.h) lists its runs in runs.json, and only those count when it is
 * read back (gather.h). A sweep reuses a run only if nothing that it depends on has changed
 * (resume.h).
 */
#ifndef SUITE_POOL_H
#define SUITE_POOL_H

#include <stdio.h>

#include "report/run.h"

struct pool_options {
	size_t jobs;  /* at a time */
	FILE *output; /* takes what scripts print as it comes; if NULL, each run holds its own */
	/*
	 * Called for every run in order, when it and all before it have their results. May be NULL.
	 */
	void (*done)(struct run *run, void *context);
	void *context;
	bool guards_stdout; /* it is for a program to read, so what scripts write there goes to
			       stderr */
};

/*
 * Gives a result to every run that has none. After an interruption, those that had not started
 * get an error. Fails, with nothing run, only if a run's folder cannot be written.
 */
int pool_run(struct run *runs, size_t count, const struct pool_options *options, struct error *err);

#endif
