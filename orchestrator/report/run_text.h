/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs as text for a terminal. Each function appends. */
#ifndef REPORT_RUN_TEXT_H
#define REPORT_RUN_TEXT_H

#include "report/columns.h"
#include "report/run.h"

/* Whether standard output is a terminal that wants colour. */
bool text_wants_colour(void);

/* "PASS", "FAIL", "UNJUDGED", "ERROR" for bad input, or "NO VERDICT". */
const char *verdict_word(const json_t *result);

/* "1 of 3 failed", with the points if there are any. */
void text_print_tally(struct strbuf *out, const json_t *result);

/* The fabric, and the scenario with its fabric, each up to where the seed goes. */
void text_print_fabric(struct strbuf *out, const json_t *result);
void text_print_title(struct strbuf *out, const json_t *result);

/* A run's title, expectations, records, tables, timeline and notes. */
void text_print_body(struct strbuf *out, const json_t *result, bool colour);

/* The last line: verdict, tally, time, and the report if this folder has one. */
void text_print_summary(struct strbuf *out, const struct run *run, const char *folder, bool colour);

/* Adds the rows of one expectation or failure, with what explains it. aside may be NULL. */
void text_add_expectation(struct columns *rows, const json_t *result, const json_t *expectation,
			  const char *aside);
void text_add_failure(struct columns *rows, const json_t *result, const json_t *failure);

/* Adds the rows of all that failed, and of the notes. */
void text_add_notes(struct columns *rows, const json_t *result);
void text_add_failures(struct columns *rows, const json_t *result);

/* Writes the text to standard output at once, and empties it. */
void text_flush(struct strbuf *out);

/* "lab 2, NAME" for an entry that is of one of several labs, or else NULL. The caller frees it. */
char *text_lab_name(const json_t *result, const json_t *entry);

#endif
