// SPDX-License-Identifier: GPL-2.0-only
/* Reading, changing and comparing route tables. */
#include "fabric/routing/routes.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

static int by_prefix(const void *left, const void *right)
{
	const struct route *a = left, *b = right;

	if (a->prefix != b->prefix)
		return a->prefix < b->prefix ? -1 : 1;
	return (int)a->length - (int)b->length;
}

static void sort_table(struct route_table *table)
{
	if (table->count)
		qsort(table->routes, table->count, sizeof(*table->routes), by_prefix);
}

void routes_sort(struct routes *routes)
{
	for (uint32_t node = 0; node < routes->node_count; node++)
		sort_table(&routes->tables[node]);
}

void routes_free(struct routes *routes)
{
	if (!routes)
		return;
	for (uint32_t node = 0; node < routes->node_count; node++) {
		for (uint32_t i = 0; i < routes->tables[node].count; i++)
			free(routes->tables[node].routes[i].hops);
		free(routes->tables[node].routes);
	}
	free(routes->tables);
	free(routes->dead);
	free(routes);
}

static struct route *longest_match(const struct route_table *table, uint32_t address)
{
	struct route *best = NULL;

	for (uint32_t i = 0; i < table->count; i++) {
		struct route *route = &table->routes[i];

		if (!((uint64_t)(address ^ route->prefix) >> (32 - route->length)) &&
		    (!best || route->length > best->length))
			best = route;
	}
	return best;
}

const struct route *routes_lookup(const struct routes *routes, uint32_t node, uint32_t address)
{
	return longest_match(&routes->tables[node], address);
}

bool routes_has(const struct routes *routes, uint32_t node, uint32_t address)
{
	const struct route *route = routes_lookup(routes, node, address);

	return route && route->length == 32;
}

void routes_pin(struct routes *routes, const struct fabric *fabric, uint32_t node, uint32_t address,
		uint32_t towards)
{
	struct route_table *table = &routes->tables[node];
	struct route *route = longest_match(table, address);
	const struct node *owner = &fabric->nodes[node];
	struct route pin = { .prefix = address, .length = 32 };

	for (uint32_t i = 0; i < owner->port_count; i++)
		if (fabric->ports[owner->ports[i]].neighbour == towards)
			*ARRAY_PUSH(pin.hops, pin.hop_count) = owner->ports[i];
	if (route && route->length == 32)
		free(route->hops);
	else
		route = ARRAY_PUSH(table->routes, table->count);
	*route = pin;
	sort_table(table);
}

static const struct route *find(const struct route_table *table, const struct route *route)
{
	if (!table->count)
		return NULL;
	return bsearch(route, table->routes, table->count, sizeof(*route), by_prefix);
}

static bool same_hops(const struct route *a, const struct route *b)
{
	return a->hop_count == b->hop_count &&
	       (!a->hop_count || !memcmp(a->hops, b->hops, a->hop_count * sizeof(*a->hops)));
}

void routes_diff(const struct routes *before, const struct routes *after, route_change_fn *change,
		 void *context)
{
	static const struct route_table empty;

	for (uint32_t node = 0; node < after->node_count; node++) {
		const struct route_table *old = before ? &before->tables[node] : &empty;
		const struct route_table *new = &after->tables[node];

		for (uint32_t i = 0; i < new->count; i++) {
			const struct route *was = find(old, &new->routes[i]);

			if (!was || !same_hops(was, &new->routes[i]))
				change(context, node, &new->routes[i], false);
		}
		for (uint32_t i = 0; i < old->count; i++)
			if (!find(new, &old->routes[i]))
				change(context, node, &old->routes[i], true);
	}
}

uint32_t routes_hops_to(const struct routes *routes, const struct fabric *fabric, uint32_t from,
			uint32_t to, uint32_t node)
{
	g_autofree uint32_t *met = xcalloc(fabric->node_count, sizeof(*met));
	g_autofree uint32_t *hops = xcalloc(fabric->node_count, sizeof(*hops)); /* plus one */
	uint32_t count = 0;

	met[count++] = from;
	hops[from] = 1;
	for (uint32_t at = 0; at < count && !hops[node]; at++) {
		const struct route *route =
			routes_lookup(routes, met[at], fabric->nodes[to].address);

		for (uint32_t i = 0; route && i < route->hop_count; i++) {
			uint32_t next = fabric->ports[route->hops[i]].neighbour;

			if (hops[next] ||
			    (routes->dead && routes->dead[port_cable(route->hops[i])]))
				continue;
			hops[next] = hops[met[at]] + 1;
			if (!node_is_nic(&fabric->nodes[next]))
				met[count++] = next;
		}
	}
	return hops[node] - 1;
}

bool routes_reach(const struct routes *routes, const struct fabric *fabric, uint32_t from,
		  uint32_t to)
{
	return routes_hops_to(routes, fabric, from, to, to) != NO_ID;
}
