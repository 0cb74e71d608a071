/* SPDX-License-Identifier: GPL-2.0-only */
/* What the runs of a bisection say about the lowest value that passes. */
#ifndef REPORT_LOWEST_H
#define REPORT_LOWEST_H

#include "report/run_table.h"

/* Each may be NULL. A value passes if all its seeds do. */
struct bracket {
	const struct run *passes; /* the lowest value that does */
	const struct run *fails;  /* the highest below it that does not */
	const struct run *broken; /* one that neither passed nor failed */
};

/* Over the runs of one point of the grid, in which this name was bisected. */
struct bracket lowest_bracket(const struct runs *runs, size_t point, const char *name);

/* Puts runs in order of point, value and seed. */
void lowest_sort(struct runs *runs, const char *name);

/*
 * Appends a line for each point of a sorted table that bisects, and nothing for any other table.
 * Returns the exit status: 0 if each point has a value that passes.
 */
enum status lowest_print(struct strbuf *out, const struct run_table *table);

#endif
