/* SPDX-License-Identifier: GPL-2.0-only */
/* The files that a run leaves in its folder. */
#ifndef SUITE_FOLDER_H
#define SUITE_FOLDER_H

#include <jansson.h>

#include "report/run.h"
#include "result/draft.h"

/* Lists the runs of a suite, a sweep or a grading, in the folder that holds theirs. */
#define MANIFEST_FILE "runs.json"

/* An empty result that names the run's scenario, seed and settings. */
struct result *run_new_result(const struct run *run);

/* Replaces the run's result with one that has only this error. */
void run_set_error(struct run *run, const struct error *err);

/* Removes a run's result, so that its batch shows it as missing. */
void folder_forget(const char *folder);

/* How many folders above a run's is the batch that lists it; 0 if none does. */
unsigned int folder_batch_depth(const char *folder);

/* Makes the run's folder, and replaces any earlier verdict there with "did not finish". */
int folder_claim(const struct run *run, struct error *err);

/* Makes a folder that holds runs' folders, and removes any earlier verdict from it. */
int folder_claim_parent(const char *folder, struct error *err);

/* Writes the run's result and its report. */
int folder_save(const struct run *run, struct error *err);

/* Replaces one file of a folder. The error names a remedy. */
int folder_write(const char *folder, const char *name, const struct strbuf *text,
		 struct error *err);
int folder_write_doc(const char *folder, const char *name, const json_t *doc, struct error *err);

/* Reads a result's file. Fails with status 2. */
json_t *result_load(const char *path, struct error *err);

/* Reads the result in the run's folder, and its cost if that is there. */
int folder_load(struct run *run, struct error *err);

#endif
