// SPDX-License-Identifier: GPL-2.0-only
#include "lab/options.h"

#include <ctype.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/strbuf.h"
#include "base/suggest.h"
#include "base/text.h"

#define LONGEST_FILE_NAME 200

bool options_fail(struct options *options, const char *format, ...)
{
	g_autofree char *text = FORMATTED(format);

	if (!options->failed)
		error_input(options->error, "%s", text);
	options->failed = true;
	return false;
}

bool options_blame(struct options *options, const char *name)
{
	if (name)
		error_prefix(options->error, "%s: ", name);
	options->failed = true;
	return false;
}

static bool is_listed(const char *name, const char *const *names)
{
	while (*names && strcmp(*names, name) != 0)
		names++;
	return *names;
}

static void refuse_option(struct options *options, const char *key, const char *const *names,
			  const char *const *more)
{
	const char **all = NULL;
	size_t count = 0;

	if (isdigit((unsigned char)key[0])) {
		options_fail(options, "%s takes options by name, as in %s { %s = ... }.",
			     options->kind, options->kind, names[0]);
		return;
	}
	for (; *names; names++)
		*ARRAY_PUSH(all, count) = *names;
	for (; *more; more++)
		*ARRAY_PUSH(all, count) = *more;
	*ARRAY_PUSH(all, count) = NULL;
	options_fail(options, "%s has no option \"%s\".", options->kind, key);
	error_suggest(options->error, key, all);
	free(all);
}

void options_allow(struct options *options, const char *const *names, const char *const *more)
{
	const char *key, *first = json_array_size(options->json) ? "1" : NULL;
	json_t *value;

	/* A Lua table has no order, so the one to name is the first in the alphabet. */
	json_object_foreach(options->json, key, value)
		if (!is_listed(key, names) && !is_listed(key, more) &&
		    (!first || strcmp(key, first) < 0))
			first = key;
	if (first && !options->failed)
		refuse_option(options, first, names, more);
}

bool option_given(const struct options *options, const char *name)
{
	return json_object_get(options->json, name);
}

/* NULL if it is not given, or after a mistake. */
static json_t *value_of(const struct options *options, const char *name)
{
	return options->failed ? NULL : json_object_get(options->json, name);
}

void option_require(struct options *options, const char *name, const char *example)
{
	if (!option_given(options, name))
		options_fail(options, "%s needs \"%s\", as in %s = %s.", options->kind, name, name,
			     example);
}

void option_excludes(struct options *options, const char *as, const char *const *others)
{
	for (; *others; others++)
		if (option_given(options, *others))
			options_fail(options, "%s with %s takes no \"%s\". Leave one of them out.",
				     options->kind, as, *others);
}

static bool read_quantity(struct options *options, const char *name, enum dimension dim,
			  struct quantity *out)
{
	json_t *value = value_of(options, name);
	int status;

	if (!value)
		return false;
	if (json_is_string(value))
		status = quantity_parse(json_string_value(value), dim, out, options->error);
	else if (json_is_number(value))
		status = quantity_from_number(json_number_value(value), dim, out, options->error);
	else
		return options_fail(options, "%s must be a %s, and not %s.", name,
				    dimension_name(dim),
				    json_is_boolean(value) ? "true or false" : "a table");
	return status ? options_blame(options, name) : true;
}

static bool check_range(struct options *options, const char *name, struct quantity value,
			double lowest, double highest)
{
	if (value.value >= lowest && value.value <= highest)
		return true;
	return options_fail(options, "%s is %s, but must be from %s to %s.", name,
			    quantity_text(value).text,
			    quantity_text((struct quantity){ lowest, value.dim }).text,
			    quantity_text((struct quantity){ highest, value.dim }).text);
}

bool option_whole(struct options *options, const char *name, enum dimension dim, uint64_t lowest,
		  uint64_t highest, uint64_t *out)
{
	struct quantity value = { 0 };

	if (!read_quantity(options, name, dim, &value))
		return false;
	if (dim == DIM_COUNT && value.value != round(value.value))
		return options_fail(options, "%s is %g, but must be a whole number.", name,
				    value.value);
	if (!check_range(options, name, value, (double)lowest, (double)highest))
		return false;
	*out = (uint64_t)round(value.value);
	return true;
}

bool option_share(struct options *options, const char *name, double *out)
{
	struct quantity value = { 0 };

	if (!read_quantity(options, name, DIM_SHARE, &value) ||
	    !check_range(options, name, value, 0, 1))
		return false;
	*out = value.value;
	return true;
}

bool option_rate_or_share(struct options *options, const char *name, uint64_t whole_bps,
			  uint64_t *out)
{
	json_t *value = value_of(options, name);
	struct quantity share = { 0 };
	struct error ignored;

	if (json_is_string(value) &&
	    !quantity_parse(json_string_value(value), DIM_RATE, &share, &ignored))
		return option_whole(options, name, DIM_RATE, 1000, ROCE_MAX_BPS, out);
	if (!value)
		return false;
	if (!option_share(options, name, &share.value)) {
		error_append(options->error, " It takes a rate, or a share of the link's.");
		return false;
	}
	*out = (uint64_t)round(share.value * (double)whole_bps);
	return *out ? true : options_fail(options, "%s must be above zero.", name);
}

bool option_flag(struct options *options, const char *name, bool *out)
{
	static const char *const words[] = { "off", "on", "false", "true", NULL };
	json_t *value = value_of(options, name);
	int word = 0;

	if (json_is_boolean(value))
		word = json_is_true(value);
	else if (value && !json_is_string(value))
		return options_fail(options, "%s must be true or false.", name);
	else if (!option_word(options, name, words, &word))
		return false;
	*out = word % 2;
	return true;
}

static bool is_text(const json_t *value)
{
	return json_is_string(value) &&
	       strlen(json_string_value(value)) == json_string_length(value);
}

bool option_text(struct options *options, const char *name, const char **out)
{
	json_t *value = value_of(options, name);

	if (!value)
		return false;
	if (!is_text(value))
		return options_fail(options, "%s must be text, in quotes.", name);
	if (!*text_skip_blanks(json_string_value(value)))
		return options_fail(options, "%s is empty.", name);
	*out = json_string_value(value);
	return true;
}

bool option_word(struct options *options, const char *name, const char *const *words, int *out)
{
	const char *text = NULL;

	if (!option_text(options, name, &text))
		return false;
	for (*out = 0; words[*out]; ++*out)
		if (text_is(text, words[*out]))
			return true;
	*out = 0;
	options_fail(options, "%s has no %s \"%s\".", options->kind, name, text);
	error_suggest(options->error, text, words);
	return false;
}

/* Item number `index` of a JSON array, or of a Lua list that came as an object. */
static json_t *item_at(json_t *list, size_t index)
{
	char key[24];

	snprintf(key, sizeof(key), "%zu", index + 1);
	return json_is_array(list) ? json_array_get(list, index) : json_object_get(list, key);
}

bool option_list(struct options *options, const char *name, json_t **out)
{
	json_t *value = value_of(options, name);
	size_t count = json_array_size(value) + json_object_size(value);
	bool texts = count > 0;

	if (!value)
		return false;
	for (size_t i = 0; i < count; i++)
		texts &= is_text(item_at(value, i));
	if (!texts && !is_text(value))
		return options_fail(options, "%s must be text in quotes, or a list of such.", name);
	*out = json_array();
	for (size_t i = 0; i < count; i++)
		json_array_append(*out, item_at(value, i));
	if (!count)
		json_array_append(*out, value);
	return true;
}

typedef int place_parser(const struct fabric *fabric, const char *text, struct place *out,
			 struct error *error);

static bool read_place(struct options *options, const char *name, place_parser *parse,
		       struct place *out)
{
	struct strbuf text = { 0 };
	json_t *list = NULL, *item;
	size_t i;

	if (!option_list(options, name, &list))
		return false;
	json_array_foreach(list, i, item)
		strbuf_printf(&text, "%s%s", i ? "," : "", json_string_value(item));
	json_decref(list);
	if (parse(options->fabric, strbuf_text(&text), out, options->error)) {
		*out = (struct place){ 0 };
		options_blame(options, NULL);
	}
	strbuf_free(&text);
	return !options->failed;
}

bool option_place(struct options *options, const char *name, struct place *out)
{
	return read_place(options, name, place_parse, out);
}

bool option_nics(struct options *options, const char *name, struct place *out)
{
	return read_place(options, name, place_parse_nics, out);
}

void option_place_free(struct place *place)
{
	if (place->text)
		place_free(place);
}

bool option_node(struct options *options, const char *name, uint32_t *out)
{
	struct place place = { 0 };

	if (!option_place(options, name, &place))
		return false;
	*out = place.nodes[0];
	if (place.kind != PLACE_NODES || place.node_count != 1)
		options_fail(options, "%s = \"%s\" must be one node, such as \"%s\".", name,
			     place.text, options->fabric->nodes[*out].name);
	place_free(&place);
	return !options->failed;
}

bool option_file_name(struct options *options, const char *name, const char **out)
{
	if (!option_text(options, name, out))
		return false;
	if (strchr(*out, '/') || **out == '.' || strlen(*out) > LONGEST_FILE_NAME)
		return options_fail(
			options,
			"%s = \"%s\" must be a plain file name: no \"/\", no leading "
			"\".\", and at most %d bytes. The file goes in the output folder.",
			name, *out, LONGEST_FILE_NAME);
	return true;
}
