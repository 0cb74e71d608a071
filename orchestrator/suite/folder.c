// SPDX-License-Identifier: GPL-2.0-only
#include "suite/folder.h"

#include <stdlib.h>
#include <unistd.h>
#include <string.h>

#include "base/doc.h"
#include "base/file.h"
#include "fabric/fabric.h"
#include "report/html.h"
#include "base/alloc.h"

struct result *run_new_result(const struct run *run)
{
	const struct script_options *options = &run->options;
	struct result *result =
		result_new(run->scenario, options->has_seed ? options->seed : DEFAULT_SEED);

	for (size_t i = 0; i < options->set_count; i++)
		result_add_override(result, options->sets[i]);
	return result;
}

static json_t *new_error_result(const struct run *run, const struct error *err)
{
	struct result *result = run_new_result(run);
	json_t *doc;

	result_set_error(result, err);
	doc = result_finish(result);
	result_free(result);
	return doc;
}

void run_set_error(struct run *run, const struct error *err)
{
	json_decref(run->result);
	run->result = new_error_result(run, err);
	free(run->error);
	run->error = error_text(err);
}

int folder_write(const char *folder, const char *name, const struct strbuf *text, struct error *err)
{
	char *path = path_join(folder, name);
	int failed = file_replace(path, strbuf_text(text), text->length, err);

	free(path);
	return failed;
}

int folder_write_doc(const char *folder, const char *name, const json_t *doc, struct error *err)
{
	struct strbuf text = { 0 };
	int failed;

	doc_print(&text, doc);
	failed = folder_write(folder, name, &text, err);
	strbuf_free(&text);
	return failed;
}

static void remove_file(const char *folder, const char *name)
{
	char *path = path_join(folder, name);

	unlink(path);
	free(path);
}

static int make_and_clear(const char *folder, struct error *err)
{
	if (file_make_folder(folder, err))
		return -1;
	remove_file(folder, REPORT_FILE);
	remove_file(folder, COST_FILE);
	remove_file(folder, MANIFEST_FILE);
	return 0;
}

void folder_forget(const char *folder)
{
	remove_file(folder, RESULT_FILE);
	remove_file(folder, REPORT_FILE);
	remove_file(folder, COST_FILE);
}

static bool manifest_lists(const char *folder, const char *within)
{
	g_autofree char *path = path_join(folder, MANIFEST_FILE);
	json_t *manifest = json_load_file(path, 0, NULL);
	const json_t *entry;
	bool listed = false;

	doc_for_each(entry, manifest, "runs")
		listed |= doc_is(entry, "folder", within);
	json_decref(manifest);
	return listed;
}

unsigned int folder_batch_depth(const char *folder)
{
	g_autofree char *whole = realpath(folder, NULL);
	unsigned int depth = 0;

	for (size_t at = whole ? strlen(whole) : 0; at > 1; at--) {
		g_autofree char *above = whole[at - 1] == '/' ? xstrndup(whole, at) : NULL;

		depth += above != NULL;
		if (above && manifest_lists(above, whole + at))
			return depth;
	}
	return 0;
}

int folder_claim_parent(const char *folder, struct error *err)
{
	if (make_and_clear(folder, err))
		return -1;
	remove_file(folder, RESULT_FILE);
	return 0;
}

/* Clearing comes first, since on a full disk it makes the room for the new result. */
int folder_claim(const struct run *run, struct error *err)
{
	struct error unfinished;
	json_t *placeholder;
	int failed;

	if (make_and_clear(run->folder, err))
		return -1;
	error_system(&unfinished, "The run did not finish: it was killed, or is yet to end.");
	placeholder = new_error_result(run, &unfinished);
	failed = folder_write_doc(run->folder, RESULT_FILE, placeholder, err);
	json_decref(placeholder);
	return failed;
}

/* The result comes last, so that a verdict in the folder means that the run is all there. */
int folder_save(const struct run *run, struct error *err)
{
	struct strbuf page = { 0 };
	int failed;

	html_print_run(&page, run->result, run->depth ?: folder_batch_depth(run->folder));
	failed = folder_write(run->folder, REPORT_FILE, &page, err);
	strbuf_free(&page);
	if (!failed)
		failed = folder_write_doc(run->folder, RESULT_FILE, run->result, err);
	if (failed)
		remove_file(run->folder, REPORT_FILE);
	return failed;
}

json_t *result_load(const char *path, struct error *err)
{
	json_t *result = doc_load(path, err);

	if (!result || doc_is(result, "verdict", verdict_name(doc_verdict(result))))
		return result;
	json_decref(result);
	error_input(err, "this has no verdict that rocelab writes. Give a run's " RESULT_FILE
			 ", or its folder.");
	error_locate(err, path, 0);
	return NULL;
}

int folder_load(struct run *run, struct error *err)
{
	char *result = path_join(run->folder, RESULT_FILE);
	char *cost = path_join(run->folder, COST_FILE);

	run_forget(run);
	run->result = result_load(result, err);
	run->cost = run->result ? json_load_file(cost, 0, NULL) : NULL;
	free(result);
	free(cost);
	return run->result ? 0 : -1;
}
