// SPDX-License-Identifier: GPL-2.0-only
/*
 * The topology files of the ns-3 RDMA simulators: "nodes switches links", the switches' numbers,
 * and "a b rate delay error_rate" for each link. Hosts become h1, h2 and so on in the order of
 * their numbers; switches become leaves, spines and cores by their distance from a host.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "fabric/import/import.h"

#define UNKNOWN_TIER UINT32_MAX

struct topology {
	struct rows rows;
	uint64_t node_count;
	uint64_t switch_count;
	uint64_t link_count;
	uint32_t *tier; /* by number; 0 for a host */
	bool *linked;
	struct cable *links; /* their ends are numbers */
	struct findings *notes;
	struct error *err;
};

static int read_counts(struct topology *file)
{
	struct rows *rows = &file->rows;

	if (!rows_next(rows) || rows->count < 3)
		return rows_refuse(rows, file->err,
				   "a topology file starts with three counts: "
				   "nodes, switches and links.");
	if (rows_whole(rows, rows->words[0], "the count of nodes", LIMIT_NODES, &file->node_count,
		       file->err) ||
	    rows_whole(rows, rows->words[1], "the count of switches", file->node_count,
		       &file->switch_count, file->err) ||
	    rows_whole(rows, rows->words[2], "the count of links", LIMIT_CABLES, &file->link_count,
		       file->err))
		return -1;
	if (!file->node_count || !file->link_count)
		return rows_refuse(rows, file->err, "this topology has no nodes or no links.");
	file->tier = xcalloc(file->node_count, sizeof(*file->tier));
	file->linked = xcalloc(file->node_count, sizeof(*file->linked));
	file->links = xcalloc(file->link_count, sizeof(*file->links));
	return 0;
}

static int read_node(struct topology *file, const char *word, uint32_t *number)
{
	uint64_t value = 0;
	int result =
		rows_whole(&file->rows, word, "a node", file->node_count - 1, &value, file->err);

	*number = (uint32_t)value;
	return result;
}

static int mark_switch(struct topology *file, const char *word)
{
	uint32_t number;

	if (read_node(file, word, &number))
		return -1;
	if (file->tier[number])
		return rows_refuse(&file->rows, file->err, "switch %u is listed twice.", number);
	file->tier[number] = UNKNOWN_TIER;
	return 0;
}

/* The list may run over several lines. */
static int read_switches(struct topology *file)
{
	char **words = xcalloc(file->switch_count, sizeof(*words));
	size_t left = file->switch_count;
	int result = 0;

	while (left && !result) {
		char *line = rows_next_line(&file->rows);
		size_t count = line ? text_split(line, words, left) : 0;

		if (!count || count > left) {
			result = rows_refuse(
				&file->rows, file->err,
				"the first line counts %llu switches, but %s are listed.",
				(unsigned long long)file->switch_count, count ? "more" : "fewer");
			break;
		}
		for (size_t i = 0; i < count && !result; i++)
			result = mark_switch(file, words[i]);
		left -= count;
	}
	free(words);
	return result;
}

static int read_link(struct topology *file, struct cable *link)
{
	struct rows *rows = &file->rows;
	double error_rate = 0;

	if (read_node(file, rows->words[0], &link->ends[0]) ||
	    read_node(file, rows->words[1], &link->ends[1]))
		return -1;
	if (link->ends[0] == link->ends[1])
		return rows_refuse(rows, file->err, "this link joins node %u to itself.",
				   link->ends[0]);
	if (medium_parse_rate(rows->words[2], &link->medium.rate_bps, file->err) ||
	    medium_parse_cable(rows->words[3], &link->medium.delay_ns, file->err))
		return error_locate(file->err, rows->path, rows->lines.number);
	if (rows->count > 4 &&
	    rows_real(rows, rows->words[4], "the error rate", 1, &error_rate, file->err))
		return -1;
	if (error_rate > 0 && !findings_count(file->notes, FINDING_NOT_MODELLED))
		findings_add(
			file->notes, FINDING_NOT_MODELLED, "link-error-rate", rows->path,
			rows->lines.number,
			"The error rates of links (%s here). Use fault.loss for a lossy cable.",
			share_text(error_rate).text);
	file->linked[link->ends[0]] = file->linked[link->ends[1]] = true;
	return 0;
}

static int read_links(struct topology *file)
{
	struct rows *rows = &file->rows;

	for (size_t i = 0; i < file->link_count; i++) {
		if (!rows_next(rows) || rows->count < 4)
			return rows_refuse(
				rows, file->err,
				"link %zu of %llu is missing or cut short. A link is two "
				"nodes, a rate, a delay and an error rate.",
				i + 1, (unsigned long long)file->link_count);
		if (read_link(file, &file->links[i]))
			return -1;
	}
	rows_note_rest(rows, "links", file->notes);
	return 0;
}

/* Switches further off than the second tier stay unknown, and are cores. */
static void find_tiers(struct topology *file)
{
	for (uint32_t tier = NODE_LEAF; tier < NODE_CORE; tier++) {
		for (size_t i = 0; i < 2 * file->link_count; i++) {
			const uint32_t *ends = file->links[i / 2].ends;

			if (file->tier[ends[i & 1]] == tier - 1 &&
			    file->tier[ends[!(i & 1)]] == UNKNOWN_TIER)
				file->tier[ends[!(i & 1)]] = tier;
		}
	}
}

static int add_nodes(struct topology *file, struct graph *graph, uint32_t *ids)
{
	uint32_t named[NODE_CORE + 1] = { 0 };

	for (uint32_t number = 0; number < file->node_count; number++) {
		enum node_kind kind =
			file->tier[number] < NODE_CORE ? file->tier[number] : NODE_CORE;
		char name[32];

		if (!file->linked[number]) {
			findings_add(file->notes, FINDING_ASSUMED, "unlinked-node", file->rows.path,
				     0, "Nodes that have no link are left out.");
			continue;
		}
		snprintf(name, sizeof(name), "%s%u", kind == NODE_NIC ? "h" : node_kind_name(kind),
			 ++named[kind]);
		if (graph_node(graph, name, &ids[number], file->err))
			return -1;
		graph->nodes[ids[number]].file_id = number;
	}
	return 0;
}

/* A rate or a cable that the scenario gives outranks the file's. */
static struct medium medium_of(const struct topology *file, const struct cable *link,
			       const struct shape *shape)
{
	uint32_t a = file->tier[link->ends[0]], b = file->tier[link->ends[1]];
	enum cable_class class = a >= NODE_CORE || b >= NODE_CORE ? CLASS_CORE : CLASS_UPLINK;
	struct shape with_file = *shape;

	with_file.rate_bps =
		(struct choice){ choice_or(shape->rate_bps, link->medium.rate_bps), true };
	with_file.delay_ns =
		(struct choice){ choice_or(shape->delay_ns, link->medium.delay_ns), true };
	return shape_medium(&with_file, a && b ? class : CLASS_HOST);
}

static int add_to_graph(struct topology *file, const struct shape *shape, struct graph *graph)
{
	uint32_t *ids = xcalloc(file->node_count, sizeof(*ids));
	int result;

	find_tiers(file);
	result = add_nodes(file, graph, ids);
	for (size_t i = 0; i < file->link_count && !result; i++) {
		const struct cable *link = &file->links[i];

		result = graph_cable(graph, ids[link->ends[0]], ids[link->ends[1]],
				     medium_of(file, link, shape), file->err);
	}
	free(ids);
	return result;
}

static int read_file(const struct import *import)
{
	struct topology file = {
		.rows = { .lines.rest = import->text, .path = import->path },
		.notes = import->notes,
		.err = import->err,
	};
	bool failed = read_counts(&file) || read_switches(&file) || read_links(&file) ||
		      add_to_graph(&file, import->shape, import->graph);

	free(file.tier);
	free(file.linked);
	free(file.links);
	return failed ? -1 : 0;
}

static bool recognises(const char *line G_GNUC_UNUSED, const struct rows *row)
{
	return rows_leading_numbers(row) == 3;
}

const struct file_format ns3_topology_format = { CONTENT_TOPOLOGY, false, recognises, read_file };
