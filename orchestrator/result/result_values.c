// SPDX-License-Identifier: GPL-2.0-only
/* How a value or a list of names is written, wherever it stands in a result. */
#include <string.h>

#include "base/alloc.h"
#include "base/doc.h"
#include "result/draft.h"

#define LONGEST_TEXT 65536

json_t *result_new_value(struct result_value value)
{
	char *shortened;
	json_t *string;

	if (!value.text)
		return doc_new_number(value.quantity.value);
	if (strlen(value.text) <= LONGEST_TEXT)
		return doc_new_text(value.text);
	shortened = xasprintf("%.*s...", LONGEST_TEXT, value.text);
	string = doc_new_text(shortened);
	free(shortened);
	return string;
}

void result_set_value(json_t *object, struct result_value value)
{
	json_object_set_new(object, "value", result_new_value(value));
	doc_set_text(object, "unit", value.text ? "text" : dimension_unit(value.quantity.dim));
}

void result_set_names(json_t *object, const char *field, struct result_names names)
{
	json_t *list = json_array();

	for (size_t i = 0; i < names.count; i++)
		json_array_append_new(list, doc_new_text(names.names[i]));
	json_object_set_new(object, field, list);
}

json_t *result_put_value(json_t *object, const char *field, const char *name,
			 struct result_value value)
{
	json_t *key = doc_new_text(name);
	json_t *entry = json_object();

	result_set_value(entry, value);
	json_object_set_new(json_object_get(object, field), json_string_value(key), entry);
	json_decref(key);
	return entry;
}
