/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Runs that belong together, in one folder. Its manifest lists them, so that what earlier batches
 * left there is ignored, and a run that is missing shows.
 */
#ifndef SUITE_BATCH_H
#define SUITE_BATCH_H

#include <jansson.h>

#include "report/run.h"

/* Starts as { 0 }, and owns all that it points to. */
struct batch {
	char *folder; /* every run's folder is below it */
	struct runs runs;
	json_t *sweep; /* NULL unless it is one: "axes", "points", "lowest" if it bisects, "plan" */
};

void batch_free(struct batch *batch);

/* Makes and locks the folder, removes any earlier verdict from it, and writes the manifest. */
int batch_begin(struct batch *batch, struct error *err);

/* Writes the page that lists and compares the runs. */
int batch_write_report(const struct batch *batch, struct error *err);

/* Appends the table of the runs, and what a bisection found. Returns the exit status. */
enum status batch_print_table(struct strbuf *out, const struct batch *batch, bool colour);

/* Appends the last line: verdict, tally, wall time if it is not 0, and report. */
void batch_print_summary(struct strbuf *out, const struct batch *batch, uint64_t wall_ns,
			 bool colour);

#endif
