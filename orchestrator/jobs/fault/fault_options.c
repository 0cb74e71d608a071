// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/fault/fault_options.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/strbuf.h"

/* netem keeps its jitter in 31 bits of nanoseconds. */
#define LONGEST_JITTER_NS 2000000000ULL

/* A reordered frame is by default held this long, or for this many frames if that is longer. */
#define REORDER_NS 10000
#define REORDER_FRAMES 4

/* Takes the place's ports, and with `both_ends` also their peers. */
static void take_ports(struct fault *fault, const struct fabric *fabric, const struct place *place,
		       bool both_ends)
{
	bool *taken = xcalloc(fabric->port_count, sizeof(*taken));

	for (uint32_t i = 0; i < place->port_count; i++) {
		taken[place->ports[i]] = true;
		taken[fabric->ports[place->ports[i]].peer] |= both_ends;
	}
	for (uint32_t port = 0; port < fabric->port_count; port++)
		if (taken[port])
			*ARRAY_PUSH(fault->ports, fault->port_count) = port;
	free(taken);
}

static void read_picking(struct fault *fault, struct options *options)
{
	uint64_t one_in = 0;

	if (option_whole(options, "one_in", DIM_COUNT, 1, UINT32_MAX, &one_in)) {
		option_excludes(options, "\"one_in\"", (const char *const[]){ "share", NULL });
		fault->one_in = (uint32_t)one_in;
		fault->share = 1;
	} else if (!option_share(options, "share", &fault->share)) {
		options_fail(options,
			     "%s needs share = \"0.1%%\" for frames at random, or one_in = 256 "
			     "for every 256th.",
			     options->kind);
	}
}

static void read_reordering(struct fault *fault, struct options *options)
{
	const struct fabric *fabric = options->fabric;

	if (fault->one_in ? fault->one_in == 1 : fault->share == 1)
		options_fail(options, "Holding back every frame reorders none. Give a smaller "
				      "share, or use fault.delay.");
	fault->by_ns = REORDER_NS;
	for (size_t i = 0; i < fault->port_count; i++) {
		uint64_t ns = REORDER_FRAMES * 8000000000ULL * fabric_largest_frame(fabric) /
			      fabric->ports[fault->ports[i]].rate_bps;

		fault->by_ns = ns > fault->by_ns ? ns : fault->by_ns;
	}
	option_whole(options, "by", DIM_TIME, 1, ROCE_MAX_NS, &fault->by_ns);
}

static void read_cable_fault(struct fault *fault, struct place *place, struct options *options)
{
	option_require(options, "at", "\"leaf1-spine1\"");
	if (!option_place(options, "at", place))
		return;
	if (place->prio != PRIO_ROCE)
		options_fail(options, "\"%s\": %s strikes every priority. Leave the \"#\" out.",
			     place->text, options->kind);
	take_ports(fault, options->fabric, place,
		   fault->kind == FAULT_DOWN || place->kind != PLACE_PORTS);
	option_flag(options, "control", &fault->control);
	if (fault->kind == FAULT_DELAY) {
		option_require(options, "by", "\"10us\"");
		option_whole(options, "by", DIM_TIME, 1, ROCE_MAX_NS, &fault->by_ns);
		option_whole(options, "jitter", DIM_TIME, 0,
			     fault->by_ns < LONGEST_JITTER_NS ? fault->by_ns : LONGEST_JITTER_NS,
			     &fault->jitter_ns);
	} else if (fault->kind != FAULT_DOWN) {
		read_picking(fault, options);
	}
	if (fault->kind == FAULT_REORDER)
		read_reordering(fault, options);
}

static void read_storm(struct fault *fault, struct place *place, struct options *options)
{
	option_require(options, "at", "\"h1\"");
	if (!option_place(options, "at", place))
		return;
	if (place->kind == PLACE_CABLES)
		options_fail(options,
			     "\"%s\" is a cable. Name the host that storms, or its port, as in "
			     "\"%s\".",
			     place->text, options->fabric->ports[place->ports[0]].place);
	take_ports(fault, options->fabric, place, false);
	if (place->prio != PRIO_ROCE)
		fault->priorities = 1U << place->prio;
}

static void read_slow(struct fault *fault, struct place *place, struct options *options)
{
	option_require(options, "at", "\"h1\"");
	option_require(options, "rate", "\"25Gbps\"");
	if (!option_nics(options, "at", place))
		return;
	take_ports(fault, options->fabric, place, false);
	option_rate_or_share(options, "rate", options->fabric->ports[place->ports[0]].rate_bps,
			     &fault->rate_bps);
}

static uint32_t switch_named(struct options *options, const char *name)
{
	const struct node *node = fabric_node_named(options->fabric, name);
	struct place place;

	if (node && !node_is_nic(node))
		return node->id;
	if (!node && place_parse(options->fabric, name, &place, options->error)) {
		options_blame(options, "path");
		return NO_ID;
	}
	if (!node)
		place_free(&place);
	options_fail(options, "path has \"%s\", which is not one switch. List only switches.",
		     name);
	return NO_ID;
}

static void add_hop(struct fault *fault, struct options *options, uint32_t from, uint32_t to)
{
	const struct fabric *fabric = options->fabric;
	const struct port *hop = fabric_port_to(fabric, from, to);

	if (!hop) {
		options_fail(options, "path goes from %s to %s, but no cable joins them.",
			     fabric->nodes[from].name, fabric->nodes[to].name);
		return;
	}
	for (size_t i = 0; i < fault->port_count; i++) {
		const struct port *earlier = &fabric->ports[fault->ports[i]];

		if (earlier == hop)
			return;
		if (earlier->node == from)
			options_fail(
				options,
				"path leaves %s for both %s and %s, but a switch has one route "
				"to a host. For a loop, end the path where it returns.",
				fabric->nodes[from].name, fabric->nodes[earlier->neighbour].name,
				fabric->nodes[to].name);
	}
	*ARRAY_PUSH(fault->ports, fault->port_count) = hop->id;
}

/* The switches may be a list, or one text with blanks, commas or arrows between them. */
static void read_path(struct fault *fault, struct options *options)
{
	static const char separators[] = " \t\n,>";
	struct strbuf text = { 0 };
	json_t *list = NULL, *item;
	uint32_t previous = NO_ID;
	char *names, *rest, *name;
	size_t i;

	if (!option_list(options, "path", &list))
		return;
	json_array_foreach(list, i, item)
		strbuf_printf(&text, "%s ", json_string_value(item));
	names = strbuf_take(&text);
	for (char *arrow = names; (arrow = strstr(arrow, "->"));)
		*arrow = ' ';
	for (name = strtok_r(names, separators, &rest); name && !options->failed;
	     name = strtok_r(NULL, separators, &rest)) {
		uint32_t node = switch_named(options, name);

		if (previous != NO_ID && node != NO_ID)
			add_hop(fault, options, previous, node);
		previous = node;
	}
	if (!fault->port_count)
		options_fail(options, "path needs at least two switches.");
	free(names);
	json_decref(list);
}

static void read_detour(struct fault *fault, struct place *place, struct options *options)
{
	option_require(options, "to", "\"h5\"");
	option_require(options, "path", "{ \"leaf1\", \"spine1\", \"leaf2\" }");
	if (!option_nics(options, "to", place))
		return;
	fault->targets = xmemdup(place->nodes, place->node_count * sizeof(*place->nodes));
	fault->target_count = place->node_count;
	read_path(fault, options);
}

void fault_read_options(struct fault *fault, struct place *place, struct options *options)
{
	if (fault->kind == FAULT_STORM)
		read_storm(fault, place, options);
	else if (fault->kind == FAULT_SLOW)
		read_slow(fault, place, options);
	else if (fault->kind == FAULT_DETOUR)
		read_detour(fault, place, options);
	else
		read_cable_fault(fault, place, options);
}
