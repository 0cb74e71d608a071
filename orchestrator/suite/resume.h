/* SPDX-License-Identifier: GPL-2.0-only */
/* Knows whether the result in a folder is the one that a run would give again. */
#ifndef SUITE_RESUME_H
#define SUITE_RESUME_H

#include "report/run.h"

/* Starts noting what this process reads. Returns the object that lists it. */
json_t *resume_watch(const struct run *run);

/*
 * Loads the run's result if it has a verdict, and its programs, flags and inputs are known to be
 * unchanged. If only a doubt stands in the way, *doubt becomes a copy of the reason.
 */
bool resume_run(struct run *run, char **doubt);

/* Adds a run's inputs to those seen in others. Returns the name of one that differs, or NULL. */
const char *resume_conflict(json_t *seen, const json_t *cost);

#endif
