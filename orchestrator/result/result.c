// SPDX-License-Identifier: GPL-2.0-only
/* The part of a result that comes from the script, and the verdict. */
#include "result/result.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/doc.h"
#include "base/file.h"
#include "base/names.h"
#include "result/draft.h"
#include "result/verdict.h"

struct result *result_new(const char *scenario, uint64_t seed)
{
	struct result *result = xcalloc(1, sizeof(*result));

	/* Fields keep the order in which they are first set. */
	result->doc = json_pack(
		"{si so sI sn sn sn s[] s{} s[] s{} s[] sn s[] s[] s[] s[] s[] s[] s{} s[]}",
		"format", RESULT_FORMAT, "scenario", doc_new_text(path_base(scenario)), "seed",
		(json_int_t)seed, "verdict", "status", "error", "overrides", "params",
		"expectations", "records", "tables", "points", "failures", "notes", "events",
		"deadlocks", "storms", "drops", "settings", "labs");
	result->record_uses = names_new();
	result->event_counts = names_new();
	return result;
}

void result_free(struct result *result)
{
	if (!result)
		return;
	for (size_t i = 0; i < DRAWN_LABS; i++)
		lab_series_free(&result->series[i]);
	json_decref(result->doc);
	g_hash_table_unref(result->record_uses);
	g_hash_table_unref(result->event_counts);
	free(result);
}

void result_set_seed(struct result *result, uint64_t seed)
{
	json_object_set_new(result->doc, "seed", json_integer((json_int_t)seed));
}

void result_set_error(struct result *result, const struct error *err)
{
	if (!result->has_error)
		result->error = *err;
	result->has_error = true;
}

const struct error *result_error(const struct result *result)
{
	return result->has_error ? &result->error : NULL;
}

static json_t *new_pair(double first, double second)
{
	return json_pack("[oo]", doc_new_number(first), doc_new_number(second));
}

/* An expectation that held comes with no members, but its name tells which ports it is about. */
static void favour_named_places(struct lab_series *series, const char *name)
{
	char *words = xstrdup(name), *rest = words;
	const char *word;

	while ((word = strsep(&rest, " ,")))
		if (strchr(word, '>'))
			lab_series_favour(series, (struct result_names){ &word, 1 },
					  INTEREST_JUDGED);
	free(words);
}

void result_add_expectation(struct result *result, const struct result_expectation *expectation)
{
	unsigned int lab = expectation->lab ?: result_lab_count(result);
	struct lab_series *series = result_series(result, lab);
	json_t *entry = doc_append(result->doc, "expectations");

	doc_set_text(entry, "name", expectation->name);
	doc_set_text(entry, "file", expectation->file ? path_base(expectation->file) : NULL);
	doc_set_number(entry, "line", expectation->line);
	json_object_set_new(entry, "ok", json_boolean(expectation->ok));
	result_set_value(entry, expectation->value);
	doc_set_text(entry, "op", expectation->op);
	json_object_set_new(entry, "wanted",
			    doc_is(entry, "op", "in") ? new_pair(expectation->wanted.quantity.value,
								 expectation->wanted_high) :
							result_new_value(expectation->wanted));
	doc_set_text(entry, "hint", expectation->hint);
	if (expectation->points > 0)
		doc_set_number(entry, "points", expectation->points);
	if (lab)
		doc_set_number(entry, "lab", lab);
	if (expectation->to_ns)
		json_object_set_new(
			entry, "span",
			new_pair((double)expectation->from_ns, (double)expectation->to_ns));
	if (expectation->diagnosis.count)
		result_set_names(entry, "diagnosis", expectation->diagnosis);
	if (series)
		favour_named_places(series, expectation->name);
	if (series && expectation->measure)
		lab_series_watch(series, expectation->measure, expectation->members,
				 expectation->ok ? NULL : entry);
}

void result_add_record(struct result *result, const char *name, struct result_value value)
{
	json_t *key = doc_new_text(name);

	result_put_value(result->doc, "records",
			 names_number(result->record_uses, json_string_value(key)), value);
	json_decref(key);
}

void result_add_table(struct result *result, json_t *table)
{
	json_array_append_new(json_object_get(result->doc, "tables"), table);
}

void result_add_override(struct result *result, const char *assignment)
{
	json_array_append_new(json_object_get(result->doc, "overrides"), doc_new_text(assignment));
}

void result_add_param(struct result *result, const char *name, struct result_value value)
{
	result_put_value(result->doc, "params", name, value);
}

void result_add_failure(struct result *result, const struct result_failure *failure)
{
	json_t *entry = doc_append(result->doc, "failures");

	doc_set_text(entry, "kind", failure->kind);
	doc_set_text(entry, "text", failure->text);
	if (failure->line)
		doc_set_number(entry, "line", failure->line);
	if (result->lab)
		doc_set_number(entry, "lab", failure->lab ?: result_lab_count(result));
	if (failure->diagnosis.count)
		result_set_names(entry, "diagnosis", failure->diagnosis);
}

void result_add_note(struct result *result, const char *format, ...)
{
	g_autofree char *text = FORMATTED(format);
	json_t *note = doc_new_text(text);
	const json_t *earlier;

	doc_for_each(earlier, result->doc, "notes") {
		if (json_equal(earlier, note)) {
			json_decref(note);
			return;
		}
	}
	json_array_append_new(json_object_get(result->doc, "notes"), note);
}

static enum verdict judge(const struct result *result)
{
	const json_t *expectation;

	if (result->has_error)
		return VERDICT_ERROR;
	if (doc_count(result->doc, "failures"))
		return VERDICT_FAIL;
	doc_for_each(expectation, result->doc, "expectations")
		if (!doc_true(expectation, "ok"))
			return VERDICT_FAIL;
	return doc_count(result->doc, "expectations") ? VERDICT_PASS : VERDICT_UNJUDGED;
}

static void set_points(struct result *result)
{
	double earned = 0, possible = 0;
	const json_t *expectation;

	doc_for_each(expectation, result->doc, "expectations") {
		possible += doc_number(expectation, "points");
		if (doc_true(expectation, "ok"))
			earned += doc_number(expectation, "points");
	}
	if (result->has_error || doc_count(result->doc, "failures"))
		earned = 0;
	if (possible > 0)
		json_object_set_new(result->doc, "points",
				    json_pack("{soso}", "earned", doc_new_number(earned),
					      "possible", doc_new_number(possible)));
	else
		json_object_del(result->doc, "points");
}

static void set_error(struct result *result)
{
	struct error anywhere = result->error;
	char *text;

	if (!result->has_error) {
		json_object_del(result->doc, "error");
		return;
	}
	snprintf(anywhere.file, sizeof(anywhere.file), "%s", path_base(result->error.file));
	text = error_text(&anywhere);
	doc_set_text(result->doc, "error", text);
	doc_set_number(result->doc, "status", anywhere.status);
	if (anywhere.contradiction)
		json_object_set_new(result->doc, "invalid", json_true());
	free(text);
}

json_t *result_finish(struct result *result)
{
	doc_set_text(result->doc, "verdict", verdict_name(judge(result)));
	set_error(result);
	doc_set_number(result->doc, "status", doc_status(result->doc));
	set_points(result);
	result_finish_labs(result);
	return json_incref(result->doc);
}
