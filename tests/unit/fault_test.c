// SPDX-License-Identifier: GPL-2.0-only
/* Overlapping faults, convergence, and the order of timed actions. */
#include <math.h>
#include <stdlib.h>

#include "agent/loop.h"
#include "base/alloc.h"
#include "base/hash.h"
#include "fabric/routing/convergence.h"
#include "fabric/routing/routes.h"
#include "jobs/fault/fault.h"
#include "model_support.h"

#define MS 1000000ULL
#define CLOS "{'leaves': 2, 'spines': 2, 'hosts_per_leaf': 1}"

static void ignore_change(void *context, uint32_t node, const struct route *route, bool remove)
{
	(void)context, (void)node, (void)route, (void)remove;
}

/* How many next hops a switch has to a host, as of an instant. */
static uint32_t ways(struct routing *routing, const struct fabric *fabric,
		     const struct fault_set *faults, uint64_t now_ns, const char *from,
		     const char *to)
{
	routing_update(routing, faults, now_ns, ignore_change, NULL);
	return routes_lookup(routing_routes(routing), model_node(fabric, from),
			     fabric->nodes[model_node(fabric, to)].address)
		->hop_count;
}

MODEL_TEST(each_switch_converges_in_its_own_time)
{
	struct fabric *fabric = model_fabric(CLOS);
	struct routing *routing = routing_new(fabric);
	uint32_t cable = port_cable(model_port(fabric, "leaf2>spine1"));
	struct fault_set none = { 0 };
	struct error error;

	assert_int_equal(model_set(fabric, "leaf1", "{'routing.converge': '2ms'}", &error), 0);
	routing_set_cable(routing, cable, true, 1 * MS);
	assert_int_equal(ways(routing, fabric, &none, 3 * MS - 1, "leaf1", "h2"), 2);
	assert_int_equal(routing_next_ns(routing, 1 * MS), 3 * MS);
	assert_int_equal(ways(routing, fabric, &none, 3 * MS, "leaf1", "h2"), 1);
	assert_int_equal(ways(routing, fabric, &none, 3 * MS, "leaf2", "h1"), 2);
	assert_int_equal(routing_next_ns(routing, 3 * MS), 11 * MS);
	assert_int_equal(ways(routing, fabric, &none, 11 * MS, "leaf2", "h1"), 1);

	routing_set_cable(routing, cable, false, 12 * MS);
	assert_int_equal(ways(routing, fabric, &none, 12 * MS, "leaf1", "h2"), 2);
	assert_true(routing_next_ns(routing, 12 * MS) == NEVER);
	routing_free(routing);
	fabric_free(fabric);
}

MODEL_TEST(a_detour_outlives_convergence)
{
	struct fabric *fabric = model_fabric(CLOS);
	struct routing *routing = routing_new(fabric);
	uint32_t hop = model_port(fabric, "leaf1>spine1"), target = model_node(fabric, "h2");
	struct fault detour = { FAULT_DETOUR, &hop, 1, .targets = &target, .target_count = 1 };
	struct fault_set faults = { 0 };
	const struct route *route;
	struct error error;

	assert_int_equal(fault_set_add(&faults, fabric, &detour, &error), 0);
	routing_set_cable(routing, port_cable(hop), true, 0);
	assert_int_equal(ways(routing, fabric, &faults, 20 * MS, "leaf1", "h2"), 1);
	route = routes_lookup(routing_routes(routing), fabric->ports[hop].node,
			      fabric->nodes[target].address);
	assert_int_equal(route->hops[0], hop);
	fault_set_free(&faults);
	routing_free(routing);
	fabric_free(fabric);
}

MODEL_TEST(faults_on_one_port_add_up)
{
	struct fabric *fabric = model_fabric(CLOS);
	struct port_trouble *troubles = xcalloc(fabric->port_count, sizeof(*troubles));
	uint32_t port = 0;
	const struct fault faults[] = {
		{ FAULT_DELAY, &port, 1, .by_ns = 700 },
		{ FAULT_LOSS, &port, 1, .share = 0.5 },
		{ FAULT_LOSS, &port, 1, .share = 0.2 },
		{ FAULT_REORDER, &port, 1, .share = 0.1, .by_ns = 50 },
		{ FAULT_CORRUPT, &port, 1, .share = 1, .one_in = 3 },
	};
	struct fault_set set = { 0 };
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		assert_int_equal(fault_set_add(&set, fabric, &faults[i], &error),
				 faults[i].one_in ? -1 : 0);
	fault_set_troubles(&set, fabric, troubles);
	assert_true(fabs(troubles->netem.loss - (1 - 0.5 * 0.8)) < 1e-12);
	assert_true(fabs(troubles->netem.undelayed - 0.9) < 1e-12);
	assert_int_equal(troubles->netem.delay_ns, 50);
	assert_int_equal(troubles->cable_delay_ns, 700);

	fault_set_remove(&set, &faults[3]);
	fault_set_troubles(&set, fabric, troubles);
	assert_int_equal(troubles->netem.delay_ns, 700);
	assert_int_equal(troubles->cable_delay_ns, 0);
	fault_set_free(&set);
	free(troubles);
	fabric_free(fabric);
}

static uint64_t rank_of(const struct action *action)
{
	return (action->at_ns * 2 + action->starts) * 1000 + (uint64_t)action->job;
}

MODEL_TEST(actions_come_by_time_then_ends_first_then_by_job)
{
	struct rng rng = rng_named(1, "schedule");
	struct schedule schedule = { 0 };
	uint64_t last = 0;
	int count = 0;

	for (int job = 999; job > 0; job--)
		schedule_add(&schedule,
			     (struct action){ rng_below(&rng, 20), rng_below(&rng, 2), job });
	for (; schedule_first(&schedule); schedule_pop(&schedule), count++) {
		assert_true(rank_of(schedule_first(&schedule)) > last);
		last = rank_of(schedule_first(&schedule));
	}
	assert_int_equal(count, 999);
	schedule_free(&schedule);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_switch_converges_in_its_own_time),
		cmocka_unit_test(a_detour_outlives_convergence),
		cmocka_unit_test(faults_on_one_port_add_up),
		cmocka_unit_test(actions_come_by_time_then_ends_first_then_by_job),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
