// SPDX-License-Identifier: GPL-2.0-only
#include "lab/job_options.h"

#include <ctype.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/doc.h"
#include "base/suggest.h"
#include "base/text.h"
#include "fabric/place.h"

#define LONGEST_FILE_NAME 200
/* The kernel's limit on one argument of a program, and ours on their number. */
#define LONGEST_TEXT ((128 << 10) - 1)
#define LONGEST_LIST 16384

void options_fail(struct options *options, const char *format, ...)
{
	g_autofree char *text = FORMATTED(format);

	if (!options->failed)
		error_input(options->error, "%s", text);
	options->failed = true;
}

void options_blame(struct options *options, const char *name)
{
	if (name)
		error_prefix(options->error, "%s: ", name);
	options->failed = true;
}

bool option_is_text(const json_t *value)
{
	return json_is_string(value) &&
	       strlen(json_string_value(value)) == json_string_length(value) &&
	       json_string_length(value) <= LONGEST_TEXT;
}

void options_refuse_unknown(struct options *options, const struct job_option *own,
			    const struct job_option *common)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	struct members given = doc_members(options->json);

	for (const struct job_option *row = own; row->name; row++)
		g_ptr_array_add(names, (void *)row->name);
	for (const struct job_option *row = common; row->name; row++)
		g_ptr_array_add(names, (void *)row->name);
	g_ptr_array_add(names, NULL);
	for (size_t i = 0; i < given.count && !options->failed; i++) {
		const char *key = given.items[i].key;

		if (given.items[i].positional) {
			options_fail(options, "%s takes options by name, as in %s { %s = ... }.",
				     options->kind, options->kind, own->name);
		} else if (!g_strv_contains((const char *const *)names->pdata, key)) {
			options_fail(options, "%s has no option \"%s\".", options->kind, key);
			error_suggest(options->error, key, (const char *const *)names->pdata);
		}
	}
	members_free(&given);
}

/* The first of these names that is given, or NULL. */
static const char *first_given(const struct options *options, const char *names)
{
	g_auto(GStrv) list = g_strsplit(names ?: "", " ", 0);

	for (char **name = list; *name; name++)
		if (json_object_get(options->json, *name))
			return g_intern_string(*name);
	return NULL;
}

static bool is_needed(const struct options *options, const struct job_option *table,
		      const struct job_option *row)
{
	for (; table->name; table++)
		if (table->excludes && strstr(table->excludes, row->name) &&
		    json_object_get(options->json, table->name))
			return false;
	return row->example && (!row->needed_with || first_given(options, row->needed_with));
}

static void read_value(struct options *options, const struct job_option *row, const json_t *json,
		       void *field)
{
	g_autofree char *text = doc_scalar_text(json);
	double value;

	if (!text)
		options_fail(options, "%s takes one value, and not a table.", row->name);
	else if (value_parse(&row->rule, text, &value, options->error))
		options_blame(options, row->name);
	else if (row->rule.type == TYPE_SHARE)
		*(double *)field = value;
	else
		memcpy(field, &(uint64_t){ (uint64_t)value }, row->size);
}

static void read_rate(struct options *options, const struct job_option *row, const json_t *json,
		      struct quantity *rate)
{
	static const struct value_rule rules[] = { { TYPE_SHARE, 0, 1 },
						   { TYPE_RATE, 1000, ROCE_MAX_BPS } };
	g_autofree char *text = doc_scalar_text(json) ?: xstrdup("{...}");
	bool absolute = !quantity_parse(text, DIM_RATE, rate, options->error);

	rate->dim = absolute ? DIM_RATE : DIM_SHARE;
	if (value_parse(&rules[absolute], text, &rate->value, options->error)) {
		options_blame(options, row->name);
		error_append(options->error, " It takes a rate, or a share of the link's.");
	} else if (rate->value == 0) {
		options_fail(options, "%s must be above zero.", row->name);
	}
}

static void read_text(struct options *options, const struct job_option *row, const json_t *json,
		      const char **text)
{
	*text = json_string_value(json);
	if (!option_is_text(json))
		options_fail(options, "%s must be text in quotes, of under 128KiB.", row->name);
	else if (!*text_skip_blanks(*text))
		options_fail(options, "%s is empty.", row->name);
	else if (row->form == FORM_FILE_NAME &&
		 (strchr(*text, '/') || **text == '.' || strlen(*text) > LONGEST_FILE_NAME))
		options_fail(options,
			     "%s = \"%s\" must be a plain file name: no \"/\", no leading "
			     "\".\", and at most %d bytes. The file goes in the output folder.",
			     row->name, *text, LONGEST_FILE_NAME);
}

static char **read_list(struct options *options, const struct job_option *row, json_t *json)
{
	struct members items = doc_members(json);
	g_autoptr(GStrvBuilder) list = g_strv_builder_new();
	bool texts = items.count ? items.count <= LONGEST_LIST : option_is_text(json);

	if (json_is_string(json))
		g_strv_builder_add(list, json_string_value(json));
	for (size_t i = 0; texts && i < items.count; i++) {
		texts = strtoull(items.items[i].key, NULL, 10) == i + 1 &&
			option_is_text(items.items[i].value);
		if (texts)
			g_strv_builder_add(list, json_string_value(items.items[i].value));
	}
	if (!texts)
		options_fail(
			options,
			"%s must be text in quotes, or a list of such: at most %d, each of under 128KiB.",
			row->name, LONGEST_LIST);
	members_free(&items);
	return g_strv_builder_end(list);
}

static void read_place(struct options *options, const struct job_option *row, json_t *json,
		       struct place *place)
{
	g_auto(GStrv) list = read_list(options, row, json);
	g_autofree char *text = g_strjoinv(",", list);

	if (options->failed)
		return;
	if ((row->form == FORM_NICS ? place_parse_nics : place_parse)(options->fabric, text, place,
								      options->error)) {
		*place = (struct place){ 0 };
		options_blame(options, NULL);
	} else if (row->form == FORM_NODE &&
		   (place->kind != PLACE_NODES || place->node_count != 1)) {
		options_fail(options, "%s = \"%s\" must be one node, such as \"%s\".", row->name,
			     place->text, options->fabric->nodes[place->nodes[0]].name);
	}
}

static void read_option(struct options *options, const struct job_option *row, json_t *json,
			void *field)
{
	const char *excluded = first_given(options, row->excludes);

	if (row->form == FORM_VALUE)
		read_value(options, row, json, field);
	else if (row->form == FORM_RATE_OR_SHARE)
		read_rate(options, row, json, field);
	else if (row->form == FORM_TEXT || row->form == FORM_FILE_NAME)
		read_text(options, row, json, field);
	else if (row->form == FORM_LIST)
		*(char ***)field = read_list(options, row, json);
	else if (row->form == FORM_TABLE)
		*(json_t **)field = json;
	else
		read_place(options, row, json, field);

	if (excluded && row->rule.type != TYPE_WORD)
		options_fail(options, "%s with \"%s\" takes no \"%s\". Leave one of them out.",
			     options->kind, row->name, excluded);
	else if (excluded && memcmp(field, &row->initial, row->size) != 0)
		options_fail(options, "%s with %s = \"%s\" takes no \"%s\". Leave one of them out.",
			     options->kind, row->name, json_string_value(json), excluded);
}

void options_read(struct options *options, const struct job_option *table, void *base)
{
	for (const struct job_option *row = table; row->name && !options->failed; row++) {
		json_t *json = json_object_get(options->json, row->name);
		void *field = (char *)base + row->offset;

		if (json)
			read_option(options, row, json, field);
		else if (is_needed(options, table, row))
			options_fail(options, "%s needs \"%s\", as in %s = %s.", options->kind,
				     row->name, row->name, row->example);
		else if (row->initial)
			memcpy(field, &row->initial, row->size);
	}
}

void options_release(const struct job_option *table, void *base)
{
	for (const struct job_option *row = table; row->name; row++) {
		void *field = (char *)base + row->offset;

		if (row->form == FORM_LIST)
			g_strfreev(*(char ***)field);
		else if (row->form >= FORM_PLACE && ((struct place *)field)->text)
			place_free(field);
	}
}

void options_list(const struct options *options, const struct job_option *table, json_t *list)
{
	for (const struct job_option *row = table; row->name; row++) {
		json_t *json = json_object_get(options->json, row->name);
		g_autofree char *text = json ? doc_scalar_text(json) : NULL;

		if (row->form == FORM_VALUE || row->form == FORM_RATE_OR_SHARE ||
		    row->form == FORM_NODE)
			doc_set_text(list, row->name, text);
	}
}
