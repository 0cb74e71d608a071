/* SPDX-License-Identifier: GPL-2.0-only */
/* A stored result: loading it, and what its verdict means. */

#ifndef RESULT_VERDICT_H
#define RESULT_VERDICT_H

#include <jansson.h>
#include <stdint.h>
#include <stdbool.h>

#include "base/error.h"

/* From the mildest to the worst. */
enum verdict {
	VERDICT_PASS,
	VERDICT_UNJUDGED,
	VERDICT_FAIL,
	VERDICT_ERROR,
};

/* A result's verdict. Anything unknown is an error. */
enum verdict doc_verdict(const json_t *result);
const char *verdict_name(enum verdict verdict);

/* Whether a sweep has passed over it, as a point whose settings contradict one another. */
bool run_is_skipped(const json_t *result);

/* The exit status that a result stands for. */
enum status doc_status(const json_t *result);

/* Reads one of the lab's own files and checks its format. Fails with status 2. */
json_t *doc_load(const char *path, struct error *err);

#endif
