// SPDX-License-Identifier: GPL-2.0-only
/* Finding rows, reading their fields, and turning a field into a setting. */
#include "fabric/import/sonic_db.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/quantity.h"
#include "base/text.h"
#include "base/value.h"
#include "fabric/settings/setting_table.h"

/* Takes the key. */
static struct sonic_row *look_up(const struct sonic_db *db, char *key)
{
	g_autofree char *lower = g_ascii_strdown(key, -1);
	size_t number = names_get(db->index, lower);

	free(key);
	return number ? &db->rows[number - 1] : NULL;
}

static struct sonic_row *reach(struct sonic_row *row)
{
	if (row)
		row->reached = true;
	return row;
}

bool sonic_has_table(const struct sonic_db *db, const char *table)
{
	return look_up(db, xstrdup(table));
}

struct sonic_row *sonic_row(struct sonic_db *db, const char *table, const char *key)
{
	return reach(look_up(db, xasprintf("%s|%s", table, key)));
}

struct sonic_row *sonic_port_row(struct sonic_db *db, const char *table, const char *port,
				 int index)
{
	return reach(look_up(db, xasprintf("%s|%s|%d", table, port, index)));
}

struct sonic_row *sonic_only_row(struct sonic_db *db, const char *table)
{
	struct sonic_row *last = look_up(db, xstrdup(table));

	for (const struct sonic_row *row = db->rows; last && row < last; row++)
		if (!strcmp(row->table, table))
			return NULL;
	return reach(last);
}

static struct sonic_field *find_field(const struct sonic_row *row, const char *name)
{
	for (size_t i = row ? row->field_count : 0; i--;)
		if (text_is(row->fields[i].name, name))
			return &row->fields[i];
	return NULL;
}

const char *sonic_peek(const struct sonic_row *row, const char *field)
{
	const struct sonic_field *found = find_field(row, field);

	return found ? found->value : NULL;
}

static const char *settle(struct sonic_row *row, const char *field, enum severity fate,
			  const char *remark)
{
	struct sonic_field *found = find_field(row, field);

	if (!found)
		return NULL;
	found->fate = fate;
	found->remark = remark;
	return found->value;
}

const char *sonic_use(struct sonic_row *row, const char *field, const char *became)
{
	return settle(row, field, FINDING_USED, became);
}

const char *sonic_assume(struct sonic_row *row, const char *field, const char *assumption)
{
	return settle(row, field, FINDING_ASSUMED, assumption);
}

long long sonic_number(struct sonic_db *db, struct sonic_row *row, const char *field,
		       const char *became, long long lowest, long long highest, long long fallback)
{
	const char *text = sonic_use(row, field, became);
	struct quantity q;
	struct error err;

	if (!text)
		return fallback;
	if (!quantity_parse(text, DIM_COUNT, &q, &err) && q.value == floor(q.value) &&
	    q.value >= (double)lowest && q.value <= (double)highest)
		return (long long)q.value;
	sonic_refuse(db, row, field, "\"%.80s\" is not a whole number from %lld to %lld.", text,
		     lowest, highest);
	return fallback;
}

struct sonic_row *sonic_follow(struct sonic_db *db, struct sonic_row *row, const char *field,
			       const char *table)
{
	const char *text = sonic_use(row, field, NULL);
	struct sonic_row *target;
	char *key;

	if (!text || !*text || text_is(text, "NULL"))
		return NULL;
	if (text[0] == '[' && strpbrk(text, "|:"))
		text = strpbrk(text, "|:") + 1;
	key = xstrndup(text, strcspn(text, "]"));
	target = sonic_row(db, table, key);
	if (!target)
		sonic_refuse(db, row, field,
			     "it names %s|%.80s, which this file lacks. If that is in "
			     "a companion file, merge the two, as with jq -s add.",
			     table, key);
	free(key);
	return target;
}

void sonic_refuse(struct sonic_db *db, const struct sonic_row *row, const char *field,
		  const char *format, ...)
{
	g_autofree char *text = FORMATTED(format);

	if (db->failed)
		return;
	db->failed = true;
	error_input(db->err, "%s|%.200s%s%s: %s", row->table, row->key, field ? " " : "",
		    field ? field : "", text);
	error_locate(db->err, db->path, 0);
}

void sonic_emit_lack(struct sonic_port *port, enum setting_id id, int index, double value,
		     const char *lack)
{
	struct value_text text = setting_format(id, value);
	char name[64];

	snprintf(name, sizeof(name), index == NO_INDEX ? "%s" : "%s.%d", setting_table[id].name,
		 index);
	sheet_add(&port->sheet,
		  (struct entry){ .place = "switch",
				  .name = name,
				  .value = text.text,
				  .origin = { .file = port->db->path, .key = lack } });
}

void sonic_emit(struct sonic_port *port, enum setting_id id, int index, double value,
		const struct sonic_row *row, const char *field)
{
	char *key = xasprintf("%s|%.80s %s", row->table, row->key, field);

	sonic_emit_lack(port, id, index, value, key);
	free(key);
}
