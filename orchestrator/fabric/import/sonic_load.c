// SPDX-License-Identifier: GPL-2.0-only
/* From JSON to rows. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/doc.h"
#include "base/limits.h"
#include "base/names.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "fabric/import/sonic_db.h"

#define HIGHEST_INDEX 63

static char *in_case(const char *text, int (*convert)(int))
{
	char *copy = xstrdup(text), *trimmed = xstrdup(text_trim(copy));

	for (char *at = trimmed; *at; at++)
		*at = (char)convert((unsigned char)*at);
	free(copy);
	return trimmed;
}

/* Takes the key. */
static void index_row(struct sonic_db *db, char *key)
{
	char *lower = in_case(key, tolower);

	names_put(db->index, lower, db->row_count);
	free(lower);
	free(key);
}

bool sonic_is_port_table(const char *table)
{
	static const char *const tables[] = { "PORT_QOS_MAP", "QUEUE",	"BUFFER_PG",
					      "BUFFER_QUEUE", "PFC_WD", NULL };

	return g_strv_contains(tables, table);
}

/* "3" or "3-4". */
static bool read_indices(const char *text, long *first, long *last)
{
	char *end;

	*first = *last = strtol(text, &end, 10);
	if (end != text && *text_skip_blanks(end) == '-')
		*last = strtol(text_skip_blanks(end) + 1, &end, 10);
	return end != text && !*text_skip_blanks(end) && *first >= 0 && *first <= *last &&
	       *last <= HIGHEST_INDEX;
}

static void index_port(struct sonic_db *db, const char *table, const char *port, long first,
		       long last)
{
	char *lower = in_case(port, tolower);

	if (strcmp(lower, "global") != 0 && !g_hash_table_contains(db->ports, lower))
		g_hash_table_insert(db->ports, xstrdup(lower), xstrdup(port));
	index_row(db, xasprintf("%s|%s", table, port));
	for (long index = first; index <= last && index < ROCE_PRIOS; index++)
		index_row(db, xasprintf("%s|%s|%ld", table, port, index));
	free(lower);
}

/* A key may be "Ethernet0,Ethernet4|3-4". */
static void index_ports(struct sonic_db *db, const struct sonic_row *row)
{
	bool indexed = strstr(row->table, "QUEUE") || !strcmp(row->table, "BUFFER_PG");
	char *copy = xstrdup(row->key), *ports = copy, *bar = strrchr(copy, '|');
	long first = 0, last = -1;

	if (indexed && (!bar || !read_indices(bar + 1, &first, &last)))
		sonic_refuse(db, row, NULL,
			     "a key here is a port and its queues or priority groups, "
			     "as in Ethernet0|3-4.");
	if (indexed && bar)
		*bar = '\0';
	while (ports && !db->failed) {
		index_port(db, row->table, text_trim(strsep(&ports, ",")), first, last);
		if (g_hash_table_size(db->ports) > LIMIT_SWITCH_FILE_PORTS)
			sonic_refuse(db, row, NULL,
				     "this file has more than the limit of %d ports.",
				     LIMIT_SWITCH_FILE_PORTS);
	}
	free(copy);
}

/* A list becomes its items with commas between them, as Redis holds it. */
static char *value_text(json_t *value)
{
	struct strbuf text = { 0 };
	json_t *item;
	size_t index;

	if (!json_is_array(value)) {
		char *scalar = doc_scalar_text(value);
		char *trimmed = xstrdup(scalar ? text_trim(scalar) : "NULL");

		free(scalar);
		return trimmed;
	}
	json_array_foreach(value, index, item) {
		char *part = value_text(item);

		strbuf_separate(&text, ",");
		strbuf_puts(&text, part);
		free(part);
	}
	return strbuf_take(&text);
}

static void add_row(struct sonic_db *db, const char *table, const char *key, json_t *fields)
{
	struct sonic_row *row = ARRAY_PUSH(db->rows, db->row_count);
	const char *name;
	json_t *value;

	row->table = in_case(table, toupper);
	row->key = xstrdup(key);
	if (json_is_object(json_object_get(fields, "value")) && json_object_get(fields, "type"))
		fields = json_object_get(fields, "value");
	json_object_foreach(fields, name, value)
		*ARRAY_PUSH(row->fields, row->field_count) = (struct sonic_field){
			in_case(name, tolower),
			value_text(value),
			FINDING_NOT_MODELLED,
			NULL,
		};
	index_row(db, xstrdup(row->table));
	if (!sonic_is_port_table(row->table))
		index_row(db, xasprintf("%s|%s", row->table, text_skip_blanks(key)));
	else if (json_is_object(fields))
		index_ports(db, row);
	else
		sonic_refuse(db, row, NULL, "a row holds named fields, in braces.");
}

static void add_table(struct sonic_db *db, const char *name, json_t *rows)
{
	const char *bar = strchr(name, '|'), *key;
	json_t *fields;

	if (bar) {
		char *table = xstrndup(name, (size_t)(bar - name));

		add_row(db, table, bar + 1, rows);
		free(table);
	} else if (!json_is_object(rows)) {
		add_row(db, name, "", NULL);
	} else {
		json_object_foreach(rows, key, fields)
			if (!db->failed)
				add_row(db, name, key, fields);
	}
}

static const char *json_advice(const char *text, const json_error_t *problem)
{
	const char *near = strstr(problem->text, "near '");

	if (strstr(text, "{%") || strstr(text, "{{"))
		return "It looks like a Jinja template: give the file that sonic-cfggen makes of it.";
	if (json_error_code(problem) == json_error_premature_end_of_input)
		return "The file is cut short, or a brace is missing.";
	if (near && strchr("#/", near[strlen("near '")]))
		return "JSON has no comments, and SONiC would refuse them too.";
	if (json_error_code(problem) == json_error_end_of_input_expected)
		return "Remove the trailing text after the last brace.";
	return "Look for a missing or extra comma or quote.";
}

static json_t *parse(struct sonic_db *db, const char *text)
{
	json_error_t problem;
	json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &problem);

	if (!root && json_error_code(&problem) == json_error_duplicate_key) {
		findings_add(db->notes, FINDING_ASSUMED, "duplicate-key", db->path, problem.line,
			     "Where a key is given twice, as here, the last one holds.");
		root = json_loads(text, 0, &problem);
	}
	if (!root) {
		error_input(db->err, "this is not valid JSON: %s. %s", problem.text,
			    json_advice(text, &problem));
		error_locate(db->err, db->path, problem.line > 0 ? problem.line : 0);
	}
	return root;
}

int sonic_db_load(struct sonic_db *db, const char *text)
{
	json_t *root = parse(db, text), *rows;
	const char *name;

	db->index = names_new();
	db->ports = g_hash_table_new_full(g_str_hash, g_str_equal, free, free);
	db->failed = !root;
	json_object_foreach(root, name, rows)
		if (!db->failed)
			add_table(db, name, rows);
	json_decref(root);
	return db->failed ? -1 : 0;
}

void sonic_db_free(struct sonic_db *db)
{
	for (struct sonic_row *row = db->rows; row && row < db->rows + db->row_count; row++) {
		for (size_t i = 0; i < row->field_count; i++) {
			free(row->fields[i].name);
			free(row->fields[i].value);
		}
		free(row->fields);
		free(row->table);
		free(row->key);
	}
	free(db->rows);
	g_hash_table_unref(db->index);
	g_hash_table_unref(db->ports);
}
