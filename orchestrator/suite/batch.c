// SPDX-License-Identifier: GPL-2.0-only
#include "suite/batch.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/doc.h"
#include "base/file.h"
#include "report/columns.h"
#include "report/escape.h"
#include "report/html.h"
#include "report/lowest.h"
#include "report/suite_text.h"
#include "report/run_table.h"
#include "report/figure.h"
#include "suite/folder.h"
#include "suite/lock.h"

void batch_free(struct batch *batch)
{
	free(batch->folder);
	runs_free(&batch->runs);
	json_decref(batch->sweep);
}

static const char *folder_within(const struct batch *batch, const struct run *run)
{
	char *prefix = path_join(batch->folder, "");
	size_t length = strlen(prefix);

	free(prefix);
	return run->folder + length;
}

int batch_begin(struct batch *batch, struct error *err)
{
	json_t *manifest =
		json_pack("{sisO*s[]}", "format", RESULT_FORMAT, "sweep", batch->sweep, "runs");
	int failed;

	for (size_t i = 0; i < batch->runs.count; i++) {
		struct run *run = &batch->runs.items[i];
		json_t *entry = doc_append(manifest, "runs");

		run->depth = 1;
		for (const char *c = folder_within(batch, run); *c; c++)
			run->depth += *c == '/';

		doc_set_text(entry, "name", run->name);
		doc_set_text(entry, "folder", folder_within(batch, run));
		if (batch->sweep)
			doc_set_number(entry, "point", (double)run->point);
	}
	failed = folder_lock(batch->folder, err) || folder_claim_parent(batch->folder, err) ||
		 folder_write_doc(batch->folder, MANIFEST_FILE, manifest, err);
	json_decref(manifest);
	return failed ? -1 : 0;
}

int batch_write_report(const struct batch *batch, struct error *err)
{
	struct run_table table = table_make(&batch->runs, batch->sweep);
	struct strbuf page = { 0 };
	int failed;

	html_print_batch(&page, &table, batch->folder);
	table_free(&table);
	failed = folder_write(batch->folder, REPORT_FILE, &page, err);
	strbuf_free(&page);
	return failed;
}

enum status batch_print_table(struct strbuf *out, const struct batch *batch, bool colour)
{
	struct run_table table = table_make(&batch->runs, batch->sweep);
	enum status status = runs_status(&batch->runs);

	if (table.one_scenario)
		table_print_text(out, &table, colour);
	for (size_t first = 0, count; !table.one_scenario && first < batch->runs.count;
	     first += count) {
		count = runs_group_size(&batch->runs, first);
		suite_print_group(out, &batch->runs.items[first], count, colour);
	}
	strbuf_putc(out, '\n');
	if (*doc_text(batch->sweep, "lowest"))
		status = lowest_print(out, &table);
	table_free(&table);
	return status;
}

void batch_print_summary(struct strbuf *out, const struct batch *batch, uint64_t wall_ns,
			 bool colour)
{
	char *report = path_join(batch->folder, REPORT_FILE);

	if (*doc_text(batch->sweep, "lowest")) {
		strbuf_printf(out, "%zu runs", batch->runs.count);
	} else {
		print_verdict_word(out, runs_verdict_word(&batch->runs), colour);
		strbuf_puts(out, "  ");
		suite_print_tally(out, &batch->runs);
	}
	if (wall_ns)
		strbuf_printf(out, "   %s wall", wall_text((double)wall_ns).text);
	if (!access(report, F_OK)) {
		strbuf_puts(out, "   ");
		escape_line(out, report);
	}
	strbuf_putc(out, '\n');
	free(report);
}
