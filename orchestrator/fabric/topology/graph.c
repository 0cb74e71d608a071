// SPDX-License-Identifier: GPL-2.0-only
#include "fabric/topology/graph.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "base/text.h"

/* The number after a prefix, or 0 if name does not go on that way. */
static uint32_t number_after(const char *name, const char *prefix, const char **rest)
{
	unsigned long number;
	char *end;

	if (!text_starts(name, prefix) || !isdigit((unsigned char)name[strlen(prefix)]))
		return 0;
	number = strtoul(name + strlen(prefix), &end, 10);
	*rest = end;
	return number > UINT32_MAX ? UINT32_MAX : (uint32_t)number;
}

static bool is_plain_name(const char *name)
{
	if (!isalpha((unsigned char)*name))
		return false;
	for (; *name; name++)
		if (!isalnum((unsigned char)*name) && *name != '_')
			return false;
	return true;
}

static int describe_nic(struct node *node, const char *name, struct error *err)
{
	const char *rest = "";

	node->host = number_after(name, "h", &rest);
	node->rail = number_after(rest, "/", &rest);
	if (!node->host || node->host > 99999 || node->rail > LIMIT_RAILS || *rest ||
	    name[1] == '0')
		return error_input(err, "\"%s\" is no name for a host. Hosts are h1, h2 and so on.",
				   name);
	node->kind = NODE_NIC;
	node->name[0] = 'h';
	return 0;
}

static int describe_switch(struct node *node, const char *name, struct error *err)
{
	/* A port takes its neighbour's name, and Linux keeps the last three for itself. */
	static const char *const reserved[] = { "nic",	"switch", "leaf", "spine",
						"core", "lo",	  "all",  "default" };

	if (!is_plain_name(name))
		return error_input(err,
				   "\"%s\" is no name for a node. Start with a letter, and go on "
				   "with letters, digits and _.",
				   name);
	for (size_t i = 0; i < ARRAY_SIZE(reserved); i++)
		if (text_is(name, reserved[i]))
			return error_input(err, "the name \"%s\" is reserved. Write %s1.", name,
					   name);
	node->kind = NODE_SWITCH;
	for (enum node_kind kind = NODE_LEAF; kind <= NODE_CORE; kind++)
		if (text_starts(name, node_kind_name(kind)))
			node->kind = kind;
	return 0;
}

int graph_node(struct graph *graph, const char *name, uint32_t *id, struct error *err)
{
	struct node node = { .id = graph->node_count, .group = NO_ID, .file_id = NO_ID };
	bool nic = tolower((unsigned char)name[0]) == 'h' && isdigit((unsigned char)name[1]);

	*id = node_index_find(graph->names, name);
	if (*id != NO_ID)
		return 0;
	if (strlen(name) > LIMIT_NAME_LENGTH)
		return error_input(err,
				   "the name \"%.80s\" is longer than the limit of %d characters.",
				   name, LIMIT_NAME_LENGTH);
	if (graph->node_count == LIMIT_NODES)
		return error_input(err,
				   "this fabric has more than the limit of %d NICs and switches.",
				   LIMIT_NODES);
	snprintf(node.name, sizeof(node.name), "%s", name);
	if (nic ? describe_nic(&node, name, err) : describe_switch(&node, name, err))
		return -1;
	*id = node.id;
	*ARRAY_PUSH(graph->nodes, graph->node_count) = node;
	node_index_add(graph->names, &node);
	return 0;
}

int graph_cable(struct graph *graph, uint32_t a, uint32_t b, struct medium medium,
		struct error *err)
{
	if (a == b)
		return error_input(err, "a cable cannot join %s to itself.", graph->nodes[a].name);
	if (graph->cable_count == LIMIT_CABLES)
		return error_input(err, "this fabric has more than the limit of %d cables.",
				   LIMIT_CABLES);
	*ARRAY_PUSH(graph->cables, graph->cable_count) = (struct cable){ { a, b }, medium };
	return 0;
}

void graph_free(struct graph *graph)
{
	free(graph->nodes);
	free(graph->cables);
	g_hash_table_unref(graph->names);
	*graph = (struct graph){ 0 };
}
