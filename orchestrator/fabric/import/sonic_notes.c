// SPDX-License-Identifier: GPL-2.0-only
/* Accounting for every field of a SONiC file, in a line or two for each table. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/strbuf.h"
#include "fabric/import/sonic_db.h"

#define NO_ROCE "ports that have no QoS rows carry no RoCE"

/* Headings, each with the items listed under it once, all in the order of their arrival. */
struct field_lists {
	struct field_list {
		char *heading;
		enum severity fate;
		struct strbuf items;
	} * lists;
	size_t count;
	GHashTable
		*known; /* "fate heading" to its list's number from 1; "fate heading\nitem" to 1 */
};

static void list_under(struct field_lists *all, enum severity fate, const char *heading,
		       const char *item)
{
	g_autofree char *key = xasprintf("%d %s", fate, heading);
	g_autofree char *item_key = xasprintf("%s\n%s", key, item);
	struct strbuf *items;

	if (!names_get(all->known, key)) {
		*ARRAY_PUSH(all->lists, all->count) = (struct field_list){ xstrdup(heading), fate };
		names_put(all->known, key, all->count);
	}

	if (names_get(all->known, item_key))
		return;
	names_put(all->known, item_key, 1);
	items = &all->lists[names_get(all->known, key) - 1].items;
	strbuf_separate(items, fate == FINDING_ASSUMED && strchr(item, ' ') ? "; " : ", ");
	strbuf_puts(items, item);
}

static void list_field(struct field_lists *lists, const struct sonic_row *row,
		       const struct sonic_field *field)
{
	bool by_port = sonic_is_port_table(row->table) || !strcmp(row->table, "PORT");
	bool of_map = isdigit((unsigned char)field->name[0]) || !strcmp(row->table, "CABLE_LENGTH");
	bool left_out = field->fate == FINDING_NOT_MODELLED;
	const char *name = of_map && !left_out ? row->key : field->name;
	char *heading = left_out && !by_port ? xasprintf("%s|%s", row->table, row->key) :
					       xstrdup(row->table);
	char *item = field->remark ? xasprintf(field->fate == FINDING_USED ? "%s as %s" : "%s %s",
					       name, field->remark) :
				     xstrdup(name);

	list_under(lists, field->fate, heading, item);
	free(heading);
	free(item);
}

static bool holds_profiles(const char *table)
{
	static const char *const tables[] = {
		"DSCP_TO_TC_MAP",
		"TC_TO_QUEUE_MAP",
		"TC_TO_PRIORITY_GROUP_MAP",
		"MAP_PFC_PRIORITY_TO_QUEUE",
		"SCHEDULER",
		"WRED_PROFILE",
		"BUFFER_PROFILE",
		NULL,
	};

	return g_strv_contains(tables, table);
}

static void list_row(struct field_lists *lists, const struct sonic_row *row, bool table_was_read)
{
	char *name = xasprintf("%s|%s", row->table, row->key);

	if (row->reached) {
		for (size_t i = 0; i < row->field_count; i++)
			if (row->fields[i].fate == FINDING_NOT_MODELLED &&
			    !strcmp(row->table, "CABLE_LENGTH"))
				list_under(lists, FINDING_ASSUMED, row->table, NO_ROCE);
			else
				list_field(lists, row, &row->fields[i]);
	} else if (!table_was_read && !holds_profiles(row->table)) {
		list_under(lists, FINDING_NOT_MODELLED, "Whole tables", row->table);
	} else if (!strcmp(row->table, "PORT")) {
		list_under(lists, FINDING_ASSUMED, row->table, NO_ROCE);
	} else if (sonic_is_port_table(row->table)) {
		list_under(lists, FINDING_NOT_MODELLED, row->table,
			   "rows that a later one covers or that are past the eighth queue");
	} else {
		list_under(lists, FINDING_NOT_MODELLED, "Whole rows", name);
	}
	free(name);
}

void sonic_note_fates(const struct sonic_db *db)
{
	struct field_lists all = { .known = names_new() };

	g_autoptr(GHashTable) read = names_new();

	for (size_t i = 0; i < db->row_count; i++)
		if (db->rows[i].reached)
			names_put(read, db->rows[i].table, 1);
	for (size_t i = 0; i < db->row_count; i++)
		list_row(&all, &db->rows[i], names_get(read, db->rows[i].table));
	for (enum severity fate = FINDING_USED; fate <= FINDING_NOT_MODELLED; fate++)
		for (size_t i = 0; i < all.count; i++)
			if (all.lists[i].fate == fate)
				findings_add(db->notes, fate, "sonic-fields", db->path, 0,
					     "%s: %s.", all.lists[i].heading,
					     strbuf_text(&all.lists[i].items));
	for (size_t i = 0; i < all.count; i++) {
		free(all.lists[i].heading);
		strbuf_free(&all.lists[i].items);
	}

	free(all.lists);
	g_hash_table_unref(all.known);
}
