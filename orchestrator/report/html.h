/* SPDX-License-Identifier: GPL-2.0-only */
/* report.html: one file that holds its data, its scripts and its styles. */
#ifndef REPORT_HTML_H
#define REPORT_HTML_H

#include "report/run_table.h"

/* Appends the page of one run. */
void html_print_run(struct strbuf *out, const json_t *result, unsigned int batch_depth);

/* Appends the page of several, which will be saved in this folder and links to theirs. */
void html_print_batch(struct strbuf *out, const struct run_table *table, const char *folder);

#endif
