// SPDX-License-Identifier: GPL-2.0-only
/*
 * SONiC takes a DSCP to a traffic class, and that to an ingress priority group and an egress queue.
 * The lab has one priority for both: the group where PFC is concerned, and otherwise the queue.
 */
#include <stdio.h>

#include "base/text.h"
#include "base/value.h"
#include "fabric/import/sonic_db.h"
#include "fabric/settings/setting_table.h"

#define HIGHEST_CLASS 63
#define NS_PER_MS 1e6
#define LONGEST_MS ((long long)ROCE_MAX_NS / 1000000)

struct maps {
	struct sonic_row *dscp_to_class;
	struct sonic_row *class_to_group;
	struct sonic_row *class_to_queue;
	struct sonic_row *pause_to_queue;
};

/* A file with no PORT_QOS_MAP is a fragment, and its only map is meant. */
static struct sonic_row *find_map(struct sonic_port *port, const char *field, const char *table)
{
	struct sonic_db *db = port->db;
	struct sonic_row *own =
		sonic_follow(db, sonic_row(db, "PORT_QOS_MAP", port->name), field, table);
	struct sonic_row *global =
		sonic_follow(db, sonic_row(db, "PORT_QOS_MAP", "global"), field, table);

	if (!sonic_has_table(db, "PORT_QOS_MAP"))
		return sonic_only_row(db, table);
	return own ? own : global;
}

static int mapped(struct sonic_db *db, struct sonic_row *map, int from, int fallback)
{
	char field[16];

	snprintf(field, sizeof(field), "%d", from);
	return (int)sonic_number(db, map, field, NULL, 0, HIGHEST_CLASS, fallback);
}

static bool is_lossless(const struct sonic_port *port, int prio)
{
	return prio < ROCE_PRIOS && port->lossless >> prio & 1;
}

static int priority_of_class(struct sonic_port *port, const struct maps *maps, int class)
{
	int queue = mapped(port->db, maps->class_to_queue, class, class);
	int group = mapped(port->db, maps->class_to_group, class, maps->class_to_group ? 0 : class);

	if (is_lossless(port, group) && queue < ROCE_PRIOS)
		port->queue_of[group] = queue;
	return is_lossless(port, group) || is_lossless(port, queue) ? group : queue;
}

static void read_lossless(struct sonic_port *port)
{
	struct sonic_row *row = sonic_row(port->db, "PORT_QOS_MAP", port->name);
	const char *list = sonic_use(row, "pfc_enable", "pfc.priorities");
	struct error err;
	double mask = 0;

	if (list && *list && setting_parse(SETTING_PFC_PRIORITIES, list, &mask, &err))
		sonic_refuse(port->db, row, "pfc_enable", "%s", err.message);
	port->lossless = (unsigned int)mask;
	if (row)
		sonic_emit(port, SETTING_PFC_PRIORITIES, NO_INDEX, mask, row, "pfc_enable");
}

static void check_pause_map(struct sonic_port *port, struct sonic_row *map)
{
	for (int prio = 0; prio < ROCE_PRIOS; prio++) {
		int queue = mapped(port->db, map, prio, port->queue_of[prio]);

		if (is_lossless(port, prio) && queue != port->queue_of[prio])
			findings_add(
				port->db->notes, FINDING_WRONG, "pause-map", port->db->path, 0,
				"%s|%s makes a pause of priority %d stop queue %d, but its traffic "
				"is in queue %d. The lab stops the right one; the switch will not.",
				map->table, map->key, prio, queue, port->queue_of[prio]);
	}
}

static void read_dscp(struct sonic_port *port, const struct maps *maps, const int *prio_of,
		      int dscp)
{
	int prio = prio_of[mapped(port->db, maps->dscp_to_class, dscp, 0)];
	char field[16];

	if (prio >= ROCE_PRIOS) {
		findings_add(port->db->notes, FINDING_NOT_MODELLED, "many-queues", port->db->path,
			     0, "Queue %d, since a port has eight. Its traffic is in queue 0.",
			     prio);
		prio = 0;
	}
	snprintf(field, sizeof(field), "%d", dscp);
	sonic_emit(port, SETTING_DSCP, dscp, prio, maps->dscp_to_class, field);
}

static struct sonic_row *guess_dscp_map(struct sonic_db *db)
{
	struct sonic_row *map = sonic_only_row(db, "DSCP_TO_TC_MAP");

	findings_add(
		db->notes, FINDING_RISK, "no-dscp-map", db->path, 0,
		"A port with pfc_enable has no dscp_to_tc_map, so the switch may ignore DSCPs. The lab uses %s.",
		map ? "the file's only map" : "its own map");
	return map;
}

void sonic_read_maps(struct sonic_port *port)
{
	struct maps maps = {
		find_map(port, "dscp_to_tc_map", "DSCP_TO_TC_MAP"),
		find_map(port, "tc_to_pg_map", "TC_TO_PRIORITY_GROUP_MAP"),
		find_map(port, "tc_to_queue_map", "TC_TO_QUEUE_MAP"),
		find_map(port, "pfc_to_queue_map", "MAP_PFC_PRIORITY_TO_QUEUE"),
	};
	int prio_of[HIGHEST_CLASS + 1];

	read_lossless(port);
	if (!maps.dscp_to_class && port->lossless)
		maps.dscp_to_class = guess_dscp_map(port->db);
	for (int prio = 0; prio < ROCE_PRIOS; prio++)
		port->queue_of[prio] = prio;
	for (int class = HIGHEST_CLASS; class >= 0; class --)
		prio_of[class] = priority_of_class(port, &maps, class);
	check_pause_map(port, maps.pause_to_queue);
	for (int dscp = 0; dscp < ROCE_DSCPS && maps.dscp_to_class; dscp++)
		read_dscp(port, &maps, prio_of, dscp);
}

/* The position of a field's value among some words; the fallback if the field is absent. */
static int read_word(struct sonic_db *db, struct sonic_row *row, const char *field,
		     const char *became, const char *const *words, int fallback)
{
	const char *value = sonic_use(row, field, became);

	for (int i = 0; value && words[i]; i++)
		if (text_is(value, words[i]))
			return i;
	if (value)
		sonic_refuse(db, row, field,
			     "\"%.80s\" is not one of SONiC's values, such as %s or %s.", value,
			     words[0], words[1]);
	return fallback;
}

/* ids are kmin, kmax and pmax, of marking or of dropping. */
static void read_ramp(struct sonic_port *port, int prio, struct sonic_row *profile,
		      const enum setting_id ids[3])
{
	static const char *const fields[] = { "green_min_threshold", "green_max_threshold",
					      "green_drop_probability" };
	static const char *const became[] = { "kmin", "kmax", "pmax" };

	for (int i = 0; i < 3; i++) {
		bool share = i == 2;
		long long value =
			sonic_number(port->db, profile, fields[i], became[i], 0,
				     share ? 100 : (long long)ROCE_MAX_BYTES, share ? 100 : -1);

		if (value < 0)
			sonic_refuse(port->db, profile, fields[i],
				     "it is missing, and the profile is on.");
		else
			sonic_emit(port, ids[i], prio, (double)value / (share ? 100 : 1), profile,
				   fields[i]);
	}
}

static void read_wred(struct sonic_port *port, int prio, struct sonic_row *profile)
{
	/* Every packet is green where nothing polices it; the first four mark green packets. */
	static const char *const modes[] = { "ecn_all",	      "ecn_green",	"ecn_green_yellow",
					     "ecn_green_red", "ecn_none",	"ecn_yellow",
					     "ecn_red",	      "ecn_yellow_red", NULL };
	static const char *const flags[] = { "false", "true", NULL };
	static const enum setting_id marking[] = { SETTING_ECN_KMIN, SETTING_ECN_KMAX,
						   SETTING_ECN_PMAX };
	static const enum setting_id dropping[] = { SETTING_WRED_KMIN, SETTING_WRED_KMAX,
						    SETTING_WRED_PMAX };
	bool marks = read_word(port->db, profile, "ecn", "ecn.mode", modes, 4) < 4;
	bool drops = read_word(port->db, profile, "wred_green_enable", "wred.*", flags, 0);

	sonic_emit(port, SETTING_ECN_MODE, prio, marks ? ROCE_ECN_ON : ROCE_ECN_OFF, profile,
		   "ecn");
	if (marks)
		read_ramp(port, prio, profile, marking);
	if (drops)
		read_ramp(port, prio, profile, dropping);
	if (marks && !drops)
		sonic_assume(profile, "wred_green_enable",
			     "is off, but marking goes on; not so on all chips");
}

static void read_scheduler(struct sonic_port *port, int prio, struct sonic_row *scheduler)
{
	static const char *const types[] = { "DWRR", "STRICT", "WRR", NULL };
	int type = read_word(port->db, scheduler, "type", NULL, types, 0);
	long long weight = sonic_number(port->db, scheduler, "weight", "ets.weight", 1, 1000, 1);

	if (type == 2)
		sonic_assume(scheduler, "type", "WRR shares bytes, as DWRR does");
	sonic_emit(port, SETTING_ETS_WEIGHT, prio, type == 1 ? VALUE_SPECIAL : (double)weight,
		   scheduler, type == 1 ? "type" : "weight");
}

void sonic_read_queues(struct sonic_port *port)
{
	struct sonic_db *db = port->db;
	bool fragment = !sonic_has_table(db, "QUEUE");

	for (int prio = 0; prio < ROCE_PRIOS; prio++) {
		struct sonic_row *queue =
			sonic_port_row(db, "QUEUE", port->name, port->queue_of[prio]);
		struct sonic_row *wred =
			fragment ? sonic_only_row(db, "WRED_PROFILE") :
				   sonic_follow(db, queue, "wred_profile", "WRED_PROFILE");
		struct sonic_row *scheduler = sonic_follow(db, queue, "scheduler", "SCHEDULER");

		if (wred)
			read_wred(port, prio, wred);
		else if (!fragment)
			sonic_emit_lack(port, SETTING_ECN_MODE, prio, ROCE_ECN_OFF,
					"QUEUE: no wred_profile");
		if (scheduler)
			read_scheduler(port, prio, scheduler);
		if (wred && fragment)
			findings_add(
				db->notes, FINDING_ASSUMED, "no-queues", db->path, 0,
				"There is no QUEUE table, so the only WRED_PROFILE holds for every queue.");
	}
}

void sonic_read_watchdog(struct sonic_port *port)
{
	static const char *const actions[] = { "drop", "forward", "alert", NULL };
	struct sonic_db *db = port->db;
	struct sonic_row *row = sonic_row(db, "PFC_WD", port->name);
	long long detect_ms, restore_ms;

	sonic_assume(sonic_row(db, "PFC_WD", "GLOBAL"), "poll_interval",
		     "is a tenth of the detection time");
	if (sonic_row(db, "PORT_QOS_MAP", port->name))
		sonic_assume(sonic_row(db, "PORT_QOS_MAP", port->name), "pfcwd_sw_enable",
			     "lists every lossless priority");
	if (!row) {
		if (sonic_has_table(db, "PFC_WD"))
			sonic_emit_lack(port, SETTING_WATCHDOG_ACTION, NO_INDEX, ROCE_WD_OFF,
					"PFC_WD: no row");
		return;
	}
	detect_ms = sonic_number(db, row, "detection_time", "watchdog.detect", 1, LONGEST_MS, 200);
	/* With no restoration time, SONiC never restores. */
	restore_ms = sonic_number(db, row, "restoration_time", "watchdog.restore", 1, LONGEST_MS,
				  LONGEST_MS);
	sonic_emit(port, SETTING_WATCHDOG_ACTION, NO_INDEX,
		   ROCE_WD_DROP + read_word(db, row, "action", "watchdog.action", actions, 0), row,
		   "action");
	sonic_emit(port, SETTING_WATCHDOG_DETECT, NO_INDEX, (double)detect_ms * NS_PER_MS, row,
		   "detection_time");
	sonic_emit(port, SETTING_WATCHDOG_RESTORE, NO_INDEX, (double)restore_ms * NS_PER_MS, row,
		   "restoration_time");
}
