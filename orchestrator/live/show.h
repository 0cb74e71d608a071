/* SPDX-License-Identifier: GPL-2.0-only */
/* The views of `rocelab show`. They read the kernel, so they include what tc and ip changed. */
#ifndef LIVE_SHOW_H
#define LIVE_SHOW_H

#include <jansson.h>
#include <stdio.h>

#include "lab/job.h"

/*
 * Finds the view that the first one or two of these words name, and says how many it took.
 * Returns its full name, or NULL and an error.
 */
const char *show_choose(char *const *words, int *taken, struct error *err);

/* The rows of the view of this name, for a place. */
json_t *show_gather(struct lab *lab, const char *name, const char *where, struct error *err);

/* Prints those rows as text. */
void show_print(FILE *out, const char *name, const json_t *rows);

#endif
