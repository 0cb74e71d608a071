// SPDX-License-Identifier: GPL-2.0-only
/* What differs between two configurations of a switch, as its ports would feel it. */
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/doc.h"
#include "base/text.h"
#include "fabric/settings/setting_table.h"
#include "gate/gate.h"

/* Any other setting goes by its name. */
static const char *const titles[SETTING_COUNT] = {
	[SETTING_BUFFER_SIZE] = "The buffer pool",
	[SETTING_BUFFER_SET_ASIDE] = "What is set aside from the pool",
	[SETTING_BUFFER_HEADROOM_POOL] = "The shared headroom pool",
	[SETTING_BUFFER_ALPHA] = "The dynamic threshold (alpha)",
	[SETTING_BUFFER_RESERVED] = "The reserved buffer",
	[SETTING_BUFFER_EGRESS_POOL] = "The egress pool",
	[SETTING_BUFFER_EGRESS_LIMIT] = "The egress queue's limit",
	[SETTING_BUFFER_EGRESS_ALPHA] = "The egress queue's dynamic threshold",
	[SETTING_LINK_MTU] = "The MTU",
	[SETTING_PFC_PRIORITIES] = "The list of priorities with PFC",
	[SETTING_PFC_THRESHOLD] = "The pause threshold",
	[SETTING_PFC_XON] = "The resume offset (xon_offset)",
	[SETTING_PFC_XON_FLOOR] = "The resume level (xon)",
	[SETTING_PFC_HEADROOM] = "The headroom (xoff)",
	[SETTING_ECN_MODE] = "ECN marking",
	[SETTING_ECN_KMIN] = "The queue at which marking starts",
	[SETTING_ECN_KMAX] = "The queue at which all is marked",
	[SETTING_ECN_PMAX] = "The top marking probability",
	[SETTING_WRED_KMIN] = "The queue at which WRED starts to drop",
	[SETTING_WRED_KMAX] = "The queue at which WRED drops all",
	[SETTING_WRED_PMAX] = "The top drop probability",
	[SETTING_WRED_LOSSLESS] = "WRED's dropping of lossless frames",
	[SETTING_ETS_WEIGHT] = "The scheduler's weight",
	[SETTING_WATCHDOG_ACTION] = "The watchdog's action",
	[SETTING_WATCHDOG_DETECT] = "The watchdog's detection time",
	[SETTING_WATCHDOG_RESTORE] = "The watchdog's restoration time",
	[SETTING_WATCHDOG_POLL] = "The watchdog's poll",
	[SETTING_WATCHDOG_PRIORITIES] = "The list of watched priorities",
};

/* One port, before and after. */
struct port_change {
	struct review *review;
	const char *name;
	const struct port_kind *was;
	const struct port_kind *is;
};

static char *list_bits(uint64_t bits)
{
	struct strbuf list = { 0 };

	for (int bit = 0; bit < 64; bit++) {
		if (bits >> bit & 1) {
			strbuf_separate(&list, ",");
			strbuf_printf(&list, "%d", bit);
		}
	}
	return strbuf_take(&list);
}

static double value_of(const struct port_kind *kind, int index, enum setting_id id)
{
	double value = kind_setting(kind, index, id);

	return value < setting_rule(id).lowest ? VALUE_SPECIAL : value;
}

/* A profile's thresholds mean nothing where it is off, and a lossy priority has no pauses. */
static bool matters(const struct port_kind *kind, int index, enum setting_id id)
{
	const char *name = setting_table[id].name;

	if (setting_table[id].level == LEVEL_PRIO && text_starts(name, "pfc."))
		return fabric_lossless(kind->fabric, kind->port->id, index);
	if (text_starts(name, "wred.") && id != SETTING_WRED_LOSSLESS)
		return !fabric_lossless(kind->fabric, kind->port->id, index);
	if (text_starts(name, "ecn.") && id != SETTING_ECN_MODE)
		return kind_setting(kind, index, SETTING_ECN_MODE) != ROCE_ECN_OFF;
	return !text_starts(name, "watchdog.") || id == SETTING_WATCHDOG_ACTION ||
	       kind_setting(kind, 0, SETTING_WATCHDOG_ACTION) != ROCE_WD_OFF;
}

static void say_change(const struct port_change *port, enum setting_id id, uint64_t indices,
		       double was, double is)
{
	enum setting_level level = setting_table[id].level;
	struct value_text before = setting_format(id, was), after = setting_format(id, is);
	g_autofree char *list = list_bits(indices);

	if (level == LEVEL_DSCP)
		review_add(port->review, REMARK_CHANGED, port->name,
			   "DSCP %s moves from priority %s to %s.", list, before.text, after.text);
	else
		review_add(port->review, REMARK_CHANGED, level == LEVEL_NODE ? NULL : port->name,
			   "%s%s%s goes from %s to %s.", titles[id] ?: setting_table[id].name,
			   level == LEVEL_PRIO ? " of priority " : "",
			   level == LEVEL_PRIO ? list : "", before.text, after.text);
}

/* The priorities or the DSCPs that change alike share a remark. */
static void compare_setting(const struct port_change *port, enum setting_id id)
{
	enum setting_level level = setting_table[id].level;
	int count = level == LEVEL_DSCP ? ROCE_DSCPS : level == LEVEL_PRIO ? ROCE_PRIOS : 1;
	uint64_t said = 0;

	for (int first = 0; first < count; first++) {
		double was = value_of(port->was, first, id), is = value_of(port->is, first, id);
		uint64_t alike = 0;

		for (int index = first; index < count && was != is; index++)
			if (value_of(port->was, index, id) == was &&
			    value_of(port->is, index, id) == is && matters(port->was, index, id) &&
			    matters(port->is, index, id))
				alike |= 1ULL << index;
		if (alike & ~said)
			say_change(port, id, alike, was, is);
		said |= alike;
	}
}

static bool is_watched(const struct port_kind *kind, int dscp)
{
	unsigned int watched = (unsigned int)kind_setting(kind, 0, SETTING_WATCHDOG_PRIORITIES);

	return fabric_watchdog_acts(kind->fabric, kind->port->id) &&
	       watched >> (int)kind_setting(kind, dscp, SETTING_DSCP) & 1;
}

/* Traffic that is no longer lossless has lost PFC, and no more need be said of it. */
static void find_loss(const struct port_change *port, const char *what,
		      bool (*has)(const struct port_kind *kind, int dscp))
{
	g_autofree char *list = NULL;
	uint64_t lost = 0;

	for (int dscp = 0; dscp < ROCE_DSCPS; dscp++)
		if (kind_is_lossless(port->was, dscp) && has(port->was, dscp) &&
		    !has(port->is, dscp) &&
		    (has == kind_is_lossless || kind_is_lossless(port->is, dscp)))
			lost |= 1ULL << dscp;
	list = list_bits(lost);
	if (lost)
		review_add(port->review, REMARK_WRONG, port->name,
			   "The port has lost %s for DSCP %s.", what, list);
}

static void compare_kinds(const struct port_change *port)
{
	if (strcmp(kind_medium(port->was).text, kind_medium(port->is).text) != 0)
		review_add(port->review, REMARK_CHANGED, port->name,
			   "The rate and the cable go from %s to %s.", kind_medium(port->was).text,
			   kind_medium(port->is).text);
	for (enum setting_id id = 0; id < SETTING_COUNT; id++)
		compare_setting(port, id);
	find_loss(port, "PFC", kind_is_lossless);
	find_loss(port, "ECN", kind_marks);
	find_loss(port, "its watchdog", is_watched);
}

static const struct switch_port *port_named(const struct whole_switch *whole, const char *name)
{
	for (size_t i = 0; i < whole->file.port_count; i++)
		if (text_is(whole->file.ports[i].name, name))
			return &whole->file.ports[i];
	return NULL;
}

/* Where the files have no PORT table, a port that lost its rows is not known to be gone. */
static void compare_port(const struct whole_switch *whole, const struct whole_switch *base,
			 const struct switch_port *was, struct review *review)
{
	const struct switch_port *is = port_named(whole, was->name);
	struct port_change port = { review, was->name, whole_switch_kind(base, was),
				    whole_switch_kind(whole, is) };

	if (!is && (was->listed || !was->lossless))
		review_add(review, REMARK_CHANGED, was->name, "The port is gone.");
	else if (is && was->up != is->up)
		review_add(review, REMARK_CHANGED, was->name, "The port is now %s.",
			   is->up ? "up" : "down");
	else if (was->up && was->lossless && !(is && is->lossless))
		review_add(review, REMARK_WRONG, was->name, "The port has lost PFC.");
	else if (!was->lossless && is->lossless)
		review_add(review, REMARK_CHANGED, was->name, "The port now has PFC.");
	else if (port.was && port.is && was->up)
		compare_kinds(&port);
}

static void compare_unmodelled(json_t *was, json_t *is, struct review *review)
{
	static const char format[] = "%s goes from %s to %s. It bears on RoCE, and has no model.";
	const char *name;
	json_t *value;

	json_object_foreach(was, name, value)
		if (!json_equal(value, json_object_get(is, name)))
			review_add(review, REMARK_UNTESTED, NULL, format, name,
				   json_string_value(value),
				   json_string_value(json_object_get(is, name)) ?: "nothing");
	json_object_foreach(is, name, value)
		if (!json_object_get(was, name))
			review_add(review, REMARK_UNTESTED, NULL, format, name, "nothing",
				   json_string_value(value));
}

void gate_changes(const struct whole_switch *whole, const struct whole_switch *base,
		  struct review *review)
{
	size_t before = review->count;

	for (size_t i = 0; i < base->file.port_count; i++)
		compare_port(whole, base, &base->file.ports[i], review);
	for (size_t i = 0; i < whole->file.port_count; i++)
		if (!port_named(base, whole->file.ports[i].name))
			review_add(review, REMARK_CHANGED, whole->file.ports[i].name,
				   "The port is new.");
	compare_unmodelled(base->file.unmodelled, whole->file.unmodelled, review);
	if (review->count == before)
		review_add(review, REMARK_PASSED, NULL,
			   "Nothing that bears on RoCE differs from the base.");
}
