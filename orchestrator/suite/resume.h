/* SPDX-License-Identifier: GPL-2.0-only */
/* Knows whether the result in a folder is the one that a run would give again. */
#ifndef SUITE_RESUME_H
#define SUITE_RESUME_H

#include <jansson.h>

#include "report/run.h"

/* Starts noting the files that this process reads. Returns the object that lists them. */
json_t *resume_watch(const struct run *run);

/* Loads the run's result if it has a verdict and its program, flags and files are unchanged. */
bool resume_run(struct run *run);

#endif
