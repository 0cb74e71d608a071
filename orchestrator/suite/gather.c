// SPDX-License-Identifier: GPL-2.0-only
#include "suite/gather.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/doc.h"
#include "base/file.h"
#include "base/names.h"
#include "report/lowest.h"
#include "suite/folder.h"
#include "suite/resume.h"

#define SEED_PREFIX "seed-"

struct gatherer {
	struct batch *batch;
	const char *source; /* the path being read */
	bool label;	    /* whether runs' names say which path they came from */
	/* A sweep's runs by their folder within it, so that shards fill one another's gaps. */
	GHashTable *places;
	json_t *inputs; /* the digests of the files that its runs have read */
};

static bool has_file(const char *folder, const char *name)
{
	char *path = path_join(folder, name);
	bool found = !access(path, F_OK);

	free(path);
	return found;
}

static struct run *add_run(struct gatherer *gatherer, const char *name, const char *folder)
{
	char *labelled = xasprintf("%s: %s", gatherer->source, name);
	struct run *run = runs_add(&gatherer->batch->runs, gatherer->label ? labelled : name, NULL,
				   folder, NULL);

	free(labelled);
	return run;
}

/* A lone run keeps its series. With several, each is cut down to what tables need. */
static void slim(const struct gatherer *gatherer, struct run *run)
{
	const struct runs *runs = &gatherer->batch->runs;

	if (runs->count > 1) {
		run_slim(runs->items, runs->count);
		run_slim(run, runs->count);
	}
}

/* A run with no manifest goes by its folder below the path, or else by its scenario. */
static char *name_loose_run(const struct gatherer *gatherer, const char *folder,
			    const json_t *result)
{
	const char *within = folder, *last;

	if (!is_folder(gatherer->source))
		within = "";
	else if (strcmp(gatherer->source, ".") != 0 || !strcmp(folder, "."))
		within += strnlen(folder, strlen(gatherer->source));
	within += strspn(within, "/");
	last = path_base(within);
	if (strncmp(last, SEED_PREFIX, strlen(SEED_PREFIX)) != 0 && *within)
		return xstrdup(within);
	return last > within ? xstrndup(within, last - within - 1) :
			       path_stem(doc_text(result, "scenario"));
}

static int adopt_sweep(struct gatherer *gatherer, json_t *sweep, const char *root,
		       struct error *err)
{
	struct batch *batch = gatherer->batch;

	if (!batch->runs.count && !batch->sweep)
		batch->sweep = json_incref(sweep);
	if ((sweep || batch->sweep) && !json_equal(sweep, batch->sweep))
		return error_input(
			err,
			"%s is not part of the same sweep as the folders before it. Shards must have the same scenario and flags.",
			root);
	return 0;
}

/* Takes over the path of the result's file. */
static int gather_result(struct gatherer *gatherer, char *path, struct error *err)
{
	json_t *result = adopt_sweep(gatherer, NULL, path, err) ? NULL : result_load(path, err);
	char *folder = path_folder(path);

	if (result) {
		char *name = name_loose_run(gatherer, folder, result);
		struct run *run = add_run(gatherer, name, folder);

		run->result = result;
		slim(gatherer, run);
		free(name);
	}
	free(folder);
	free(path);
	return result ? 0 : -1;
}

/* Of a sweep's run that is in several shards' folders, the first with a verdict counts. */
static struct run *place_for(struct gatherer *gatherer, const json_t *entry, const char *folder)
{
	struct runs *runs = &gatherer->batch->runs;
	const char *key = doc_text(entry, "folder");

	if (!names_get(gatherer->places, key)) {
		names_put(gatherer->places, key, runs->count + 1);
		runs_add(runs, doc_text(entry, "name"), NULL, folder, NULL)->point =
			(size_t)doc_number(entry, "point");
	}
	return &runs->items[names_get(gatherer->places, key) - 1];
}

static int gather_entry(struct gatherer *gatherer, const char *root, const json_t *entry,
			struct error *err)
{
	char *folder = path_join(root, doc_text(entry, "folder"));
	struct run *run = json_object_get(entry, "point") ?
				  place_for(gatherer, entry, folder) :
				  add_run(gatherer, doc_text(entry, "name"), folder);

	if (doc_verdict(run->result) != VERDICT_ERROR || !has_file(folder, RESULT_FILE)) {
		free(folder);
		return 0;
	}
	free(run->folder);
	run->folder = folder;
	if (folder_load(run, err))
		return -1;
	if (gatherer->batch->sweep) {
		const char *changed = resume_conflict(gatherer->inputs, run->cost);

		if (changed)
			return error_system(
				err,
				"the runs of this sweep did not all read the same %s: %s differs from those before it. Run the sweep again, which redoes only what is out of date.",
				changed, run->folder);
		run_skip_if_invalid(run);
	}
	slim(gatherer, run);
	return 0;
}

static int gather_manifest(struct gatherer *gatherer, const char *root, struct error *err)
{
	char *path = path_join(root, MANIFEST_FILE);
	json_t *manifest = doc_load(path, err);
	int failed =
		!manifest || adopt_sweep(gatherer, json_object_get(manifest, "sweep"), root, err);
	const json_t *entry;

	doc_for_each(entry, manifest, "runs")
		failed = failed || gather_entry(gatherer, root, entry, err);
	json_decref(manifest);
	free(path);
	return failed ? -1 : 0;
}

static int gather_folder(struct gatherer *gatherer, const char *folder, struct error *err)
{
	struct paths names = { 0 };
	int failed;

	if (has_file(folder, RESULT_FILE))
		return gather_result(gatherer, path_join(folder, RESULT_FILE), err);
	if (has_file(folder, MANIFEST_FILE))
		return gather_manifest(gatherer, folder, err);
	failed = folder_list(folder, &names, err);
	for (size_t i = 0; !failed && i < names.count; i++) {
		char *path = path_join(folder, names.items[i]);

		if (is_subfolder(path))
			failed = gather_folder(gatherer, path, err);
		free(path);
	}
	paths_free(&names);
	return failed;
}

static int gather_path(struct gatherer *gatherer, const char *path, struct error *err)
{
	size_t before = gatherer->batch->runs.count;

	gatherer->source = path;
	if (!is_folder(path))
		return gather_result(gatherer, xstrdup(path), err);
	if (gather_folder(gatherer, path, err))
		return -1;
	if (gatherer->batch->runs.count == before && !gatherer->batch->sweep)
		return error_input(err, "there is no " RESULT_FILE " in or below %s.", path);
	return 0;
}

static void take_out_missing(struct runs *runs, struct paths *missing)
{
	for (size_t i = 0; i < runs->count; i++)
		if (!runs->items[i].result)
			*ARRAY_PUSH(missing->items, missing->count) =
				xstrdup(runs->items[i].folder);
	runs_keep(runs, run_has_result, NULL);
}

/* A bisection's runs are not known in advance, so only its points can be missed. */
static void list_missing_points(const struct batch *batch, struct paths *missing)
{
	size_t points = (size_t)doc_number(batch->sweep, "points"), next = 0;

	for (size_t point = 0; point < points && point < MOST_RUNS; point++) {
		if (next == batch->runs.count || batch->runs.items[next].point != point)
			*ARRAY_PUSH(missing->items, missing->count) =
				xasprintf("the search at point %zu of %zu", point + 1, points);
		while (next < batch->runs.count && batch->runs.items[next].point == point)
			next++;
	}
}

int batch_gather(struct batch *batch, char *const *paths, size_t count, struct paths *missing,
		 struct error *err)
{
	struct gatherer gatherer = {
		.batch = batch, .label = count > 1, .places = names_new(), .inputs = json_object()
	};
	int failed = 0;

	for (size_t i = 0; !failed && i < count; i++)
		failed = gather_path(&gatherer, paths[i], err);
	g_hash_table_unref(gatherer.places);
	json_decref(gatherer.inputs);
	if (failed)
		return -1;
	take_out_missing(&batch->runs, missing);
	if (!batch->runs.count)
		return error_input(err, "none of the runs planned in %s has been done.", paths[0]);
	for (size_t i = 0; batch->runs.count > 1 && i < batch->runs.count; i++)
		run_slim(&batch->runs.items[i], batch->runs.count);
	if (*doc_text(batch->sweep, "lowest")) {
		lowest_sort(&batch->runs, doc_text(batch->sweep, "lowest"));
		list_missing_points(batch, missing);
	}
	return 0;
}
