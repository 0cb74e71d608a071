// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "fabric/routing/routes.h"
#include "fabric_support.h"

#define FAR 1000

static const char *const shapes[] = {
	"{'leaves':4,'spines':3,'hosts_per_leaf':2,'parallel':2}",
	"{'spines':0}",
	"{'pods':3,'cores':2,'hosts_per_leaf':2}",
	"{'pods':2,'cores':4,'striped':true,'hosts_per_leaf':1}",
	"{'dual_tor':true,'leaves':4,'spines':4,'hosts_per_leaf':3}",
	"{'dual_tor':true,'rails':2,'pods':2,'leaves':4,'hosts_per_leaf':2}",
	"{'rails':3,'leaves':6,'hosts_per_leaf':2}",
	"{'links':['h1-a','h2-b','h3-c','h4-d','a-b','b-c','c-d','d-a']}",
	"{'links':['h1..h3-t1,t2','h4..h5-t2,t3','h6-t3','t1..t3-s1..s2','h1-h2']}",
	"{'pods':3,'hosts_per_leaf':1,'links':['spine1-spine3','spine2-spine5','spine4-spine6']}",
};

/* Cables from each node to a NIC, by relaxation: slow, and nothing like the code under test. */
static uint32_t *true_distances(const struct fabric *fabric, const bool *dead, uint32_t to)
{
	uint32_t *distance = xcalloc(fabric->node_count, sizeof(*distance));

	for (uint32_t id = 0; id < fabric->node_count; id++)
		distance[id] = id == to ? 0 : FAR;
	for (bool changed = true; changed;) {
		changed = false;
		for (const struct port *port = fabric->ports;
		     port < fabric->ports + fabric->port_count; port++) {
			bool passes = port->neighbour == to ||
				      !node_is_nic(&fabric->nodes[port->neighbour]);

			if (passes && !dead[port_cable(port->id)] &&
			    distance[port->neighbour] + 1 < distance[port->node]) {
				distance[port->node] = distance[port->neighbour] + 1;
				changed = true;
			}
		}
	}
	return distance;
}

/* A node that can reach the NIC uses exactly its live ports that lead one cable nearer. */
static void assert_shortest(const struct fabric *fabric, const struct routes *routes,
			    const struct node *node, uint32_t to, const uint32_t *distance)
{
	const struct route *route = routes_lookup(routes, node->id, fabric->nodes[to].address);
	uint32_t wanted = 0;

	if (!route) {
		fail_msg("%s has no route to %s", node->name, fabric->nodes[to].name);
		return;
	}
	for (uint32_t i = 0; i < node->port_count; i++) {
		const struct port *port = &fabric->ports[node->ports[i]];

		if (routes->dead[port_cable(port->id)] ||
		    distance[port->neighbour] + 1 != distance[node->id] ||
		    (port->neighbour != to && node_is_nic(&fabric->nodes[port->neighbour])))
			continue;
		if (wanted >= route->hop_count || route->hops[wanted] != port->id)
			fail_msg("%s is not used towards %s", port->place, fabric->nodes[to].name);
		wanted++;
	}
	assert_int_equal(route->hop_count, wanted);
}

/* Every way that a packet may take ends, and none passes through a NIC. */
static void assert_no_loop(const struct fabric *fabric, const struct routes *routes, uint32_t node,
			   uint32_t address, int depth)
{
	const struct route *route = routes_lookup(routes, node, address);

	assert_true(depth < 16);
	for (uint32_t i = 0; route && i < route->hop_count; i++) {
		const struct node *next = &fabric->nodes[fabric->ports[route->hops[i]].neighbour];

		if (routes->dead[port_cable(route->hops[i])] ||
		    fabric->ports[route->hops[i]].parallel > 1)
			continue;
		if (!node_is_nic(next))
			assert_no_loop(fabric, routes, next->id, address, depth + 1);
		else if (depth)
			assert_int_equal(next->address, address);
	}
}

static void assert_routes_to(const struct fabric *fabric, const struct routes *routes, uint32_t to)
{
	uint32_t *distance = true_distances(fabric, routes->dead, to);

	for (const struct node *node = fabric->nodes; node < fabric->nodes + fabric->node_count;
	     node++) {
		if (node->id == to)
			continue;
		if (distance[node->id] < FAR)
			assert_shortest(fabric, routes, node, to, distance);
		if (node_is_nic(node)) {
			assert_int_equal(routes_reach(routes, fabric, node->id, to),
					 distance[node->id] < FAR);
			assert_true(routes_lookup(routes, node->id, fabric->nodes[to].address)
					    ->hop_count);
			assert_no_loop(fabric, routes, node->id, fabric->nodes[to].address, 0);
		}
	}
	assert_no_loop(fabric, routes, to, LAB_NETWORK + 0x7f0001, 0);
	free(distance);
}

static bool *random_faults(const struct fabric *fabric, struct rng *rng, int round)
{
	bool *dead = xcalloc(fabric->cable_count, sizeof(*dead));
	const struct node *victim = &fabric->nodes[rng_below(rng, fabric->node_count)];

	for (int i = 0; i < round % 8; i++)
		dead[rng_below(rng, fabric->cable_count)] = true;
	for (uint32_t i = 0; round % 3 == 2 && i < victim->port_count; i++)
		dead[port_cable(victim->ports[i])] = true;
	return dead;
}

MODEL_TEST(routes_are_all_the_shortest_paths_whatever_is_dead)
{
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		struct fabric *fabric = model_fabric(shapes[i]);
		struct rng rng = rng_named(1, shapes[i]);

		for (int round = 0; round < 120; round++) {
			bool *dead = random_faults(fabric, &rng, round);
			struct routes *routes = routes_compute(fabric, dead);

			for (uint32_t to = 0; to < fabric->nic_count; to++)
				assert_routes_to(fabric, routes, to);
			routes_free(routes);
			free(dead);
		}
		fabric_free(fabric);
	}
}

static void count_hops(void *total, uint32_t node, const struct route *route, bool remove)
{
	(void)node;
	*(size_t *)total += remove ? 1000000 : 1 + route->hop_count;
}

MODEL_TEST(routes_grow_with_the_cables)
{
	static const char *const large[] = {
		"{'leaves':64,'spines':16,'hosts_per_leaf':16}",
		"{'leaves':32,'spines':32,'hosts_per_leaf':32}",
		"{'pods':16,'leaves':8,'spines':8,'cores':64,'striped':true,'hosts_per_leaf':8}",
		"{'dual_tor':true,'leaves':64,'spines':16,'hosts_per_leaf':32}",
	};

	for (size_t i = 0; i < ARRAY_SIZE(large); i++) {
		struct fabric *fabric = model_fabric(large[i]);
		struct routes *routes = routes_compute(fabric, NULL);
		size_t total = 0;

		routes_diff(NULL, routes, count_hops, &total);
		assert_int_equal(fabric->host_count, 1024);
		assert_in_range(total, fabric->cable_count, 10 * fabric->cable_count);
		routes_free(routes);
		fabric_free(fabric);
	}
}

MODEL_TEST(a_pin_changes_one_route_and_is_taken_back)
{
	struct fabric *fabric = model_fabric("{}");
	struct routes *plain = routes_compute(fabric, NULL), *pinned = routes_compute(fabric, NULL);
	uint32_t leaf = model_node(fabric, "leaf1"), h5 = fabric->nodes[4].address;
	size_t there = 0, back = 0;

	routes_pin(pinned, fabric, leaf, h5, model_node(fabric, "spine2"));
	assert_int_equal(routes_lookup(pinned, leaf, h5)->hops[0],
			 model_port(fabric, "leaf1>spine2"));
	assert_int_equal(routes_lookup(pinned, leaf, h5 + 1)->hop_count, 2);
	routes_diff(plain, pinned, count_hops, &there);
	routes_diff(pinned, plain, count_hops, &back);
	assert_int_equal(there, 2);
	assert_int_equal(back, 1000000);
	assert_true(routes_reach(plain, fabric, 0, model_node(fabric, "spine2")));
	routes_free(plain);
	routes_free(pinned);
	fabric_free(fabric);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(routes_are_all_the_shortest_paths_whatever_is_dead),
		cmocka_unit_test(routes_grow_with_the_cables),
		cmocka_unit_test(a_pin_changes_one_route_and_is_taken_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
