// SPDX-License-Identifier: GPL-2.0-only
#include "base/doc.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/quantity.h"

#define LARGEST_EXACT_INTEGER 0x1p53

#define DUMP_FLAGS (JSON_ENCODE_ANY | JSON_REAL_PRECISION(DOC_DIGITS))

json_t *doc_new_text(const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

	return json_string(valid);
}

json_t *doc_new_number(double number)
{
	if (!isfinite(number))
		return json_null();
	if (number == rint(number) && fabs(number) <= LARGEST_EXACT_INTEGER)
		return json_integer((json_int_t)number);
	return json_real(number);
}

void doc_set_text(json_t *object, const char *field, const char *text)
{
	if (text)
		json_object_set_new(object, field, doc_new_text(text));
}

void doc_set_number(json_t *object, const char *field, double number)
{
	json_object_set_new(object, field, doc_new_number(number));
}

void doc_set_whole(json_t *object, const char *field, uint64_t number)
{
	json_object_set_new(object, field, json_integer((json_int_t)number));
}

json_t *doc_append(json_t *object, const char *field)
{
	json_t *item = json_object();

	if (!json_object_get(object, field))
		json_object_set_new(object, field, json_array());
	json_array_append_new(json_object_get(object, field), item);
	return item;
}

const char *doc_text(const json_t *object, const char *field)
{
	return json_string_value(json_object_get(object, field)) ?: "";
}

double doc_number(const json_t *object, const char *field)
{
	return json_number_value(json_object_get(object, field));
}

uint64_t doc_whole(const json_t *object, const char *field)
{
	return (uint64_t)json_integer_value(json_object_get(object, field));
}

size_t doc_count(const json_t *object, const char *field)
{
	const json_t *items = json_object_get(object, field);

	return json_array_size(items) + json_object_size(items);
}

bool doc_is(const json_t *object, const char *field, const char *text)
{
	return !strcmp(doc_text(object, field), text);
}

bool doc_true(const json_t *object, const char *field)
{
	return json_is_true(json_object_get(object, field));
}

static int add_bytes(const char *bytes, size_t length, void *out)
{
	strbuf_add(out, bytes, length);
	return 0;
}

/* A list's items are all of one kind, so only the first is looked at. */
static bool holds_object(const json_t *value)
{
	const json_t *member;
	const char *key;

	if (json_is_array(value))
		return json_is_object(json_array_get(value, 0));
	json_object_foreach((json_t *)value, key, member)
		if (json_is_object(member) || json_is_object(json_array_get(member, 0)))
			return true;
	return false;
}

static void print_value(struct strbuf *out, const json_t *value, int depth);

static void print_member(struct strbuf *out, size_t index, const char *key, const json_t *value,
			 int depth)
{
	strbuf_printf(out, "%s\n%*s", index ? "," : "", depth, "");
	if (key) {
		json_t *name = json_string(key);

		json_dump_callback(name, add_bytes, out, DUMP_FLAGS);
		strbuf_puts(out, ": ");
		json_decref(name);
	}
	print_value(out, value, depth);
}

static void print_value(struct strbuf *out, const json_t *value, int depth)
{
	const json_t *member;
	size_t index = 0;
	const char *key;

	if (!holds_object(value)) {
		json_dump_callback(value, add_bytes, out, DUMP_FLAGS);
		return;
	}
	strbuf_putc(out, json_is_array(value) ? '[' : '{');
	json_object_foreach((json_t *)value, key, member)
		print_member(out, index++, key, member, depth + 1);
	json_array_foreach(value, index, member)
		print_member(out, index, NULL, member, depth + 1);
	strbuf_printf(out, "\n%*s%c", depth, "", json_is_array(value) ? ']' : '}');
}

void doc_print(struct strbuf *out, const json_t *doc)
{
	print_value(out, doc, 0);
	strbuf_putc(out, '\n');
}

bool doc_is_table(const json_t *value)
{
	return json_is_object(value) || json_is_array(value);
}

static int by_key(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	if (a->positional != b->positional)
		return a->positional ? -1 : 1;
	return strverscmp(a->key, b->key);
}

static void add_field(struct members *table, char *key, json_t *value)
{
	struct member *field = ARRAY_PUSH(table->items, table->count);

	field->key = key;
	field->positional = *key && !key[strspn(key, "0123456789")];
	field->value = value;
}

struct members doc_members(json_t *value)
{
	struct members table = { 0 };
	const char *key;
	json_t *member;
	size_t index;

	json_array_foreach(value, index, member)
		add_field(&table, xasprintf("%zu", index + 1), member);
	json_object_foreach(value, key, member)
		add_field(&table, xstrdup(key), member);
	if (table.count)
		qsort(table.items, table.count, sizeof(*table.items), by_key);
	return table;
}

void members_free(struct members *table)
{
	for (size_t i = 0; i < table->count; i++)
		free(table->items[i].key);
	free(table->items);
	*table = (struct members){ 0 };
}

char *doc_scalar_text(const json_t *value)
{
	if (json_is_string(value))
		return xstrdup(json_string_value(value));
	if (json_is_boolean(value))
		return xstrdup(json_is_true(value) ? "true" : "false");
	if (json_is_integer(value))
		return xasprintf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
	if (json_is_real(value))
		return xstrdup(
			quantity_exact((struct quantity){ json_real_value(value), DIM_COUNT })
				.text);
	return NULL;
}
