// SPDX-License-Identifier: GPL-2.0-only
#include "base/fields.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void field_refuse(struct fields *fields, const char *name, const char *format, ...)
{
	char why[256];
	va_list args;

	if (fields->failed)
		return;
	va_start(args, format);
	vsnprintf(why, sizeof(why), format, args);
	va_end(args);
	fields->failed = true;
	error_input(fields->err, "\"%s\" %s.", name, why);
}

bool field_present(const struct fields *fields, const char *name)
{
	return json_object_get(fields->object, name) != NULL;
}

uint64_t field_item(struct fields *fields, const char *name, const json_t *item, uint64_t lowest,
		    uint64_t highest)
{
	json_int_t value = json_integer_value(item);

	if (json_is_integer(item) && value >= 0 && (uint64_t)value >= lowest &&
	    (uint64_t)value <= highest)
		return (uint64_t)value;
	field_refuse(fields, name, "must be a whole number from %" PRIu64 " to %" PRIu64, lowest,
		     highest);
	return lowest;
}

uint64_t field_number(struct fields *fields, const char *name, uint64_t lowest, uint64_t highest)
{
	return field_item(fields, name, json_object_get(fields->object, name), lowest, highest);
}

uint64_t field_number_or(struct fields *fields, const char *name, uint64_t lowest, uint64_t highest,
			 uint64_t fallback)
{
	return field_present(fields, name) ? field_number(fields, name, lowest, highest) : fallback;
}

double field_share(struct fields *fields, const char *name)
{
	const json_t *value = json_object_get(fields->object, name);
	double share = json_number_value(value);

	if (!value || (json_is_number(value) && share >= 0 && share <= 1))
		return share;
	field_refuse(fields, name, "must be a share from 0 to 1");
	return 0;
}

bool field_flag(struct fields *fields, const char *name)
{
	const json_t *value = json_object_get(fields->object, name);

	if (value && !json_is_boolean(value))
		field_refuse(fields, name, "must be true or false");
	return json_is_true(value);
}

const char *field_text(struct fields *fields, const char *name, size_t longest,
		       const char *fallback)
{
	const json_t *value = json_object_get(fields->object, name);

	if (!value && fallback)
		return fallback;
	if (json_is_string(value) && json_string_length(value) <= longest)
		return json_string_value(value);
	field_refuse(fields, name, "must be text of at most %zu bytes", longest);
	return "";
}

int field_word(struct fields *fields, const char *name, const char *const *words, int fallback)
{
	const char *text = field_text(fields, name, 64, fallback < 0 ? NULL : words[fallback]);

	for (int i = 0; words[i]; i++) {
		if (!strcmp(words[i], text))
			return i;
	}
	field_refuse(fields, name, "cannot be \"%s\"", text);
	return 0;
}

const json_t *field_list(struct fields *fields, const char *name, size_t fewest, size_t most)
{
	const json_t *value = json_object_get(fields->object, name);
	size_t count = json_array_size(value);

	if ((!value || json_is_array(value)) && count >= fewest && count <= most)
		return value;
	field_refuse(fields, name, "must be a list of %zu to %zu items", fewest, most);
	return NULL;
}
