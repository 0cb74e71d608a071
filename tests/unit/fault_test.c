// SPDX-License-Identifier: GPL-2.0-only
/* Overlapping faults, convergence, and the order of timed actions. */
#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "fabric/routing/convergence.h"
#include "fabric/routing/routes.h"
#include "jobs/fault/fault.h"
#include "jobs/kinds.h"
#include "fabric_support.h"

#define MS 1000000ULL
#define CLOS "{'leaves': 2, 'spines': 2, 'hosts_per_leaf': 1}"

static void ignore_change(void *context, uint32_t node, const struct route *route, bool remove)
{
	(void)context, (void)node, (void)route, (void)remove;
}

/* How many next hops a switch has to a host, as of an instant. */
static uint32_t ways(struct routing *routing, const struct fabric *fabric, uint64_t now_ns,
		     const char *from, const char *to)
{
	routing_update(routing, now_ns, ignore_change, NULL);
	return routes_lookup(routing_routes(routing), model_node(fabric, from),
			     fabric->nodes[model_node(fabric, to)].address)
		->hop_count;
}

MODEL_TEST(each_switch_converges_in_its_own_time)
{
	struct fabric *fabric = model_fabric(CLOS);
	struct routing *routing = routing_new(fabric);
	uint32_t cable = port_cable(model_port(fabric, "leaf2>spine1"));
	struct error error;

	assert_int_equal(model_set(fabric, "leaf1", "{'routing.converge': '2ms'}", &error), 0);
	routing_set_cable(routing, cable, true, 1 * MS);
	assert_int_equal(ways(routing, fabric, 3 * MS - 1, "leaf1", "h2"), 2);
	assert_int_equal(routing_next_ns(routing, 1 * MS), 3 * MS);
	assert_int_equal(ways(routing, fabric, 3 * MS, "leaf1", "h2"), 1);
	assert_int_equal(ways(routing, fabric, 3 * MS, "leaf2", "h1"), 2);
	assert_int_equal(routing_next_ns(routing, 3 * MS), 11 * MS);
	assert_int_equal(ways(routing, fabric, 11 * MS, "leaf2", "h1"), 1);

	routing_set_cable(routing, cable, false, 12 * MS);
	assert_int_equal(ways(routing, fabric, 12 * MS, "leaf1", "h2"), 2);
	assert_true(routing_next_ns(routing, 12 * MS) == NEVER);
	routing_free(routing);
	fabric_free(fabric);
}

MODEL_TEST(a_detour_outlives_convergence)
{
	struct fabric *fabric = model_fabric(CLOS);
	struct routing *routing = routing_new(fabric);
	uint32_t hop = model_port(fabric, "leaf1>spine1"), target = model_node(fabric, "h2");
	const struct detour detour = { &hop, 1, &target, 1 };
	const struct route *route;

	routing_set_detour(routing, &detour, true);
	routing_set_cable(routing, port_cable(hop), true, 0);
	assert_int_equal(ways(routing, fabric, 20 * MS, "leaf1", "h2"), 1);
	route = routes_lookup(routing_routes(routing), fabric->ports[hop].node,
			      fabric->nodes[target].address);
	assert_int_equal(route->hops[0], hop);
	routing_set_detour(routing, &detour, false);
	assert_int_equal(ways(routing, fabric, 20 * MS, "leaf1", "h2"), 1);
	route = routes_lookup(routing_routes(routing), fabric->ports[hop].node,
			      fabric->nodes[target].address);
	assert_int_equal(route->hops[0], model_port(fabric, "leaf1>spine2"));
	routing_free(routing);
	fabric_free(fabric);
}

/* Declares a fault on port 0 of a lab with no guest, and starts it. */
static int strike(struct lab *lab, const char *kind, const char *options, struct error *error)
{

	g_autofree char *quoted = model_quoted(options);
	json_t *json = json_loads(quoted, 0, NULL);
	struct job *job;

	json_object_set_new(json, "at", json_string(lab->fabric->ports[0].place));
	job = lab_job(lab, lab_job_start(lab, job_type_named(kind), json, NULL, 0, error));
	json_decref(json);
	assert_non_null(job);
	return job->type->start(lab, job, error);
}

/* What the faults in force make of a port that has no settings. */
static struct port_state overlaid(const struct lab *lab)
{
	struct port_state state = { 0 };

	for (int last = 0; last < 2; last++)
		for (size_t i = 0; i < lab->faults->len; i++)
			fault_overlay(lab->faults->pdata[i], &state, last);
	return state;
}

MODEL_TEST(faults_on_one_port_add_up)
{
	struct error error;
	struct lab *lab =
		lab_start(model_fabric(CLOS), &(struct lab_options){ .dry = true }, &error);
	struct port_state port;

	lab->ports = xcalloc(lab->fabric->port_count, sizeof(*lab->ports));
	assert_int_equal(strike(lab, "fault.delay", "{'by': '700ns'}", &error), 0);
	assert_int_equal(strike(lab, "fault.loss", "{'share': '50%'}", &error), 0);
	assert_int_equal(strike(lab, "fault.loss", "{'share': '20%'}", &error), 0);
	assert_int_equal(strike(lab, "fault.reorder", "{'share': '10%', 'by': '50ns'}", &error), 0);
	assert_int_equal(strike(lab, "fault.corrupt", "{'one_in': 3}", &error), -1);
	port = overlaid(lab);
	assert_true(fabs(port.netem.loss - (1 - 0.5 * 0.8)) < 1e-12);
	assert_true(fabs(port.netem.reorder - 0.9) < 1e-12);
	assert_int_equal(port.netem.delay_ns, 50);
	assert_int_equal(port.config.port.delay_ns, 700);

	assert_int_equal(fault_stop(lab, lab_job(lab, 4), &error), 0);
	port = overlaid(lab);
	assert_int_equal(port.netem.delay_ns, 700);
	assert_int_equal(port.config.port.delay_ns, 0);
	lab_free(lab);
}

MODEL_TEST(timers_come_by_time_and_then_by_order)
{
	static struct timer all[1000];
	struct rng rng = rng_named(1, "timers");
	struct timers timers = { 0 };
	uint64_t last = 0;
	int count = 0;

	for (size_t order = 999; order > 0; order--)
		timers_set(&timers, &all[order], 1 + rng_below(&rng, 20), order);
	for (size_t order = 3; order <= 999; order += 3)
		timers_cancel(&timers, &all[order]);
	assert_null(timers_take(&timers, 0));
	for (struct timer *timer; (timer = timers_take(&timers, 20)); count++) {
		assert_true(timer->at_ns * 1000 + timer->order > last);
		last = timer->at_ns * 1000 + timer->order;
	}
	assert_int_equal(count, 666);
	free((void *)timers.heap);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_switch_converges_in_its_own_time),
		cmocka_unit_test(a_detour_outlives_convergence),
		cmocka_unit_test(faults_on_one_port_add_up),
		cmocka_unit_test(timers_come_by_time_and_then_by_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
