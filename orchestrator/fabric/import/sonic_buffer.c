// SPDX-License-Identifier: GPL-2.0-only
/*
 * The lab has one pool a switch, which stands for SONiC's lossless ingress pool. A lossless
 * priority takes its limits from its priority group's profile, and a lossy one from its queue's.
 */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/value.h"
#include "fabric/import/sonic_db.h"
#include "fabric/settings/setting_table.h"

#define MOST_BYTES ((long long)ROCE_MAX_BYTES)
#define ABSENT (-100)

/* In the dynamic model the switch works the profile out itself. */
static bool is_computed(const struct sonic_row *group)
{
	const char *profile = sonic_peek(group, "profile");

	return group && (!profile || text_is(profile, "NULL"));
}

bool sonic_has_headroom(struct sonic_db *db)
{
	for (size_t i = 0; i < db->row_count; i++) {
		struct sonic_row *row = &db->rows[i];

		if (!strcmp(row->table, "BUFFER_PG") &&
		    (is_computed(row) ||
		     sonic_peek(sonic_follow(db, row, "profile", "BUFFER_PROFILE"), "xoff")))
			return true;
	}
	return false;
}

static void read_alpha(struct sonic_port *port, int prio, struct sonic_row *row, const char *field)
{
	long long exponent = sonic_number(port->db, row, field, "buffer.alpha", -8, 7, ABSENT);

	if (exponent != ABSENT)
		sonic_emit(port, SETTING_BUFFER_ALPHA, prio, exp2((double)exponent), row, field);
}

static bool read_bytes(struct sonic_port *port, enum setting_id id, int prio, struct sonic_row *row,
		       const char *field)
{
	long long bytes = sonic_number(port->db, row, field, setting_table[id].name,
				       (long long)setting_rule(id).lowest, MOST_BYTES, ABSENT);

	if (bytes != ABSENT)
		sonic_emit(port, id, prio, (double)bytes, row, field);
	return bytes != ABSENT;
}

static void read_computed(struct sonic_port *port, int prio, struct sonic_row *group)
{
	findings_add(
		port->db->notes, FINDING_ASSUMED, "dynamic-buffers", port->db->path, 0,
		"The switch computes the headroom of groups whose profile is NULL, from figures of "
		"its chip. The lab uses its own formula, pfc.headroom = auto.");
	sonic_emit(port, SETTING_PFC_HEADROOM, prio, VALUE_SPECIAL, group, "profile");
	read_alpha(port, prio, sonic_only_row(port->db, "DEFAULT_LOSSLESS_BUFFER_PARAMETER"),
		   "default_dynamic_th");
}

static void read_lossless_profile(struct sonic_port *port, int prio, struct sonic_row *profile)
{
	read_bytes(port, SETTING_PFC_HEADROOM, prio, profile, "xoff");
	read_alpha(port, prio, profile, "dynamic_th");
	if (!read_bytes(port, SETTING_PFC_THRESHOLD, prio, profile, "static_th"))
		sonic_emit(port, SETTING_PFC_THRESHOLD, prio, VALUE_SPECIAL, profile, "dynamic_th");
	if (read_bytes(port, SETTING_PFC_XON, prio, profile, "xon_offset"))
		sonic_assume(profile, "xon",
			     "is below the threshold less xon_offset, so plays no part");
	else
		sonic_assume(profile, "xon",
			     "is a floor, and with no xon_offset the lab's pfc.xon stands");
}

static void read_lossy_queue(struct sonic_port *port, int prio, struct sonic_row *profile)
{
	if (profile && !(port->lossless >> prio & 1) && !strcasestr(profile->key, "lossless"))
		read_alpha(port, prio, profile, "dynamic_th");
}

static void read_missing_group(struct sonic_port *port, int prio, bool file_has_headroom)
{
	if (file_has_headroom) {
		sonic_emit_lack(port, SETTING_PFC_HEADROOM, prio, 0, "BUFFER_PG: no row");
	} else if (port->lossless >> prio & 1 || sonic_has_table(port->db, "BUFFER_PG")) {
		sonic_emit_lack(port, SETTING_PFC_HEADROOM, prio, VALUE_SPECIAL,
				"BUFFER_PG: no row");
		port->sheet.entries[port->sheet.count - 1].guess = true;
	}
}

/* Returns the priority's profile if that is a lossless one. */
static struct sonic_row *read_priority(struct sonic_port *port, int prio, bool file_has_headroom)
{
	struct sonic_db *db = port->db;
	struct sonic_row *group = sonic_port_row(db, "BUFFER_PG", port->name, prio);
	struct sonic_row *queue =
		sonic_port_row(db, "BUFFER_QUEUE", port->name, port->queue_of[prio]);
	struct sonic_row *ingress = sonic_follow(db, group, "profile", "BUFFER_PROFILE");
	struct sonic_row *egress = sonic_follow(db, queue, "profile", "BUFFER_PROFILE");
	const char *type = sonic_peek(ingress, "headroom_type");

	if (sonic_peek(ingress, "xoff")) {
		read_lossless_profile(port, prio, ingress);
		return ingress;
	}
	if (is_computed(group) || (type && text_is(type, "dynamic"))) {
		read_computed(port, prio, group);
		sonic_use(ingress, "headroom_type", NULL);
		read_alpha(port, prio, ingress, "dynamic_th");
		return ingress;
	}
	if (group)
		sonic_emit(port, SETTING_PFC_HEADROOM, prio, 0, ingress ? ingress : group,
			   "(no xoff)");
	else
		read_missing_group(port, prio, file_has_headroom);
	read_lossy_queue(port, prio, egress);
	return NULL;
}

static void read_pool(struct sonic_port *port, struct sonic_row *lossless_profile)
{
	struct sonic_db *db = port->db;
	struct sonic_row *pool = sonic_follow(db, lossless_profile, "pool", "BUFFER_POOL");

	if (!pool)
		pool = sonic_row(db, "BUFFER_POOL", "ingress_lossless_pool");
	if (!pool)
		return;
	sonic_use(pool, "type", NULL);
	sonic_assume(pool, "mode", "agrees with the profiles that use the pool");
	if (!read_bytes(port, SETTING_BUFFER_SIZE, NO_INDEX, pool, "size"))
		findings_add(
			db->notes, FINDING_ASSUMED, "no-pool-size", db->path, 0,
			"%s|%s has no size, since the switch computes it. The lab's buffer.size stands.",
			pool->table, pool->key);
}

void sonic_read_buffers(struct sonic_port *port, bool file_has_headroom)
{
	struct sonic_row *lossless_profile = NULL;

	for (int prio = 0; prio < ROCE_PRIOS; prio++) {
		struct sonic_row *profile = read_priority(port, prio, file_has_headroom);

		if (!lossless_profile)
			lossless_profile = profile;
	}
	read_pool(port, lossless_profile);
}
