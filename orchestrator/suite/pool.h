/* SPDX-License-Identifier: GPL-2.0-only */
/* Does runs, each in a process of its own, so that a crash or a hang costs only that run. */
#ifndef SUITE_POOL_H
#define SUITE_POOL_H

#include <stdio.h>

#include "report/run.h"

struct pool_options {
	size_t jobs;  /* at a time */
	FILE *output; /* takes what scripts print as it comes; if NULL, each run holds its own */
	/* Called for every run in order, when it and all before it have their results. May be NULL.
	 */
	void (*done)(struct run *run, void *context);
	void *context;
};

/*
 * Gives a result to every run that has none. After an interruption, those that had not started
 * get an error. Fails, with nothing run, only if a run's folder cannot be written.
 */
int pool_run(struct run *runs, size_t count, const struct pool_options *options, struct error *err);

#endif
