// SPDX-License-Identifier: GPL-2.0-only
/* The agent's protocol, spoken to a real guest whose init is this program. */
#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <cmocka.h>

#include "agent/init.h"
#include "base/alloc.h"
#include "base/channel.h"
#include "base/error.h"
#include "lab/guest/guest.h"
#include "uapi/roce_params.h"

#define SIZING "'line_rate': 100000000000, 'round_trip': 1000"
#define PAIR "'pairs': [{'from': 0, 'to': 1, 'meter': 1}]"

static struct guest *guest;
static struct message reply;
static struct error err;

static int boot(void **state)
{
	(void)state;
	guest = guest_start(&(struct guest_options){ .memory_bytes = 256 << 20 }, &err);
	if (!guest || pair_lab_build(guest_channel(guest), 0, 1, &err))
		return error_print(&err, stderr);
	return 0;
}

static int shut_down(void **state)
{
	(void)state;
	message_free(&reply);
	return guest_stop(guest, &err) ? error_print(&err, stderr) : 0;
}

/* JSON with single quotes. */
static json_t *parse(const char *text)
{
	char *copy = xstrdup(text);
	json_t *json;

	for (char *quote = copy; (quote = strchr(quote, '\''));)
		*quote = '"';
	json = json_loads(copy, 0, NULL);
	free(copy);
	assert_non_null(json);
	return json;
}

static int send_with(json_t *request, const void *blob, size_t size)
{
	message_free(&reply);
	return wire_call(guest_channel(guest), request, blob, size, &reply, &err);
}

static void ask(const char *request)
{
	if (send_with(parse(request), NULL, 0))
		fail_msg("%s: %s", request, err.message);
}

static void expect_json(const json_t *actual, const char *text)
{
	json_t *wanted = parse(text);

	if (!json_equal(actual, wanted))
		fail_msg("%s is not %s", json_dumps(actual, 0), text);
	json_decref(wanted);
}

/* The events of one kind up to an instant, in steps of at most this long. */
static json_t *advance(json_int_t until, json_int_t step, const char *kind)
{
	json_t *found = json_array(), *event;
	json_int_t now = 0;
	size_t i;

	while (now < until) {
		assert_int_equal(send_with(json_pack("{s:s, s:I}", "do", "advance", "until",
						     now + step < until ? now + step : until),
					   NULL, 0),
				 0);
		now = json_integer_value(json_object_get(reply.json, "now"));
		json_array_foreach(json_object_get(reply.json, "events"), i, event) {
			if (!strcmp(json_string_value(json_object_get(event, "event")), kind))
				json_array_append(found, event);
		}
	}
	assert_int_equal(now, until);
	return found;
}

static void expect_events(json_int_t until, json_int_t step, const char *kind, const char *wanted)
{
	json_t *events = advance(until, step, kind);

	expect_json(events, wanted);
	json_decref(events);
}

static void read_configs(struct roce_config configs[2])
{
	ask("{'do': 'read', 'port': 0}");
	memcpy(&configs[0], reply.blob, sizeof(*configs));
	ask("{'do': 'read', 'port': 1}");
	memcpy(&configs[1], reply.blob, sizeof(*configs));
}

static int configure(const struct roce_config configs[2])
{
	return send_with(parse("{'do': 'configure'}"), configs, 2 * sizeof(*configs));
}

static void a_refused_change_is_undone_at_every_port(void **state)
{
	struct roce_config before[2], wanted[2], after[2];

	(void)state;
	read_configs(before);
	memcpy(wanted, before, sizeof(wanted));
	wanted[0].port.delay_ns = 777;
	wanted[0].node.window_bytes = 8192;
	wanted[0].dscp_to_prio[63] = 5;
	wanted[1].prio[7].ecn_kmin = wanted[1].prio[7].ecn_kmax + 1;
	assert_int_equal(configure(wanted), CALL_REFUSED);
	assert_int_equal(err.status, STATUS_BAD_INPUT);
	assert_non_null(strstr(err.message, "h2>h1: ecn.kmin"));
	read_configs(after);
	assert_memory_equal(after, before, sizeof(before));

	wanted[1].prio[7].ecn_kmin--;
	assert_int_equal(configure(wanted), 0);
	read_configs(after);
	assert_memory_equal(after, wanted, sizeof(wanted));
}

static void routes_are_replaced_and_removed(void **state)
{
	(void)state;
	ask("{'do': 'routes', 'routes': [{'node': 0, 'to': '10.1.0.0/16', 'ports': [0]},"
	    "{'node': 0, 'to': '10.1.0.0/16', 'ports': []},"
	    "{'node': 0, 'to': '10.2.0.9', 'ports': [0, 0], 'metric': 3},"
	    "{'node': 0, 'to': '10.3.0.0/16', 'remove': true},"
	    "{'node': 0, 'to': '0.0.0.0/0', 'remove': true}]}");
	ask("{'do': 'table', 'node': 0}");
	expect_json(reply.json, "{'routes': [{'to': '10.1.0.0/16', 'metric': 0, 'ports': []},"
				"{'to': '10.2.0.9/32', 'metric': 3, 'ports': [0, 0]}]}");
}

/* The one transfer that ends by then. Returns how long it took. */
static json_int_t expect_transfer(json_int_t start, json_int_t until, json_int_t step)
{
	json_t *events = advance(until, step, "transfer"), *event = json_array_get(events, 0);
	json_int_t end = json_integer_value(json_object_get(event, "at"));

	assert_int_equal(json_array_size(events), 1);
	assert_int_equal(json_integer_value(json_object_get(event, "start")), start);
	json_decref(events);
	return end - start;
}

/*
 * 1,152 bytes are 1,250 on the wire, so 100ns; the ACK takes 7ns, and each crosses a cable of 25ns.
 * Each frame may end early by the fraction of a nanosecond that its port carries over.
 */
static void timed_pairs_start_on_the_nanosecond_however_the_clock_is_stepped(void **state)
{
	(void)state;
	ask("{'do': 'flow', 'job': 1, 'size': 1152, " SIZING ", 'pairs': ["
	    "{'from': 1, 'to': 0, 'meter': 2, 'at': 5000000001},"
	    "{'from': 0, 'to': 1, 'meter': 1, 'at': 33}]}");
	assert_in_range(expect_transfer(33, 400, 1), 155, 157);
	assert_in_range(expect_transfer(5000000001, 6000000000, 6000000000), 155, 157);
}

static void a_cut_cable_gives_port_events_and_the_verbs_status(void **state)
{
	struct roce_config configs[2];
	json_t *errors;

	(void)state;
	ask("{'do': 'flow', 'job': 1, 'retries': 0, " PAIR ", " SIZING "}");
	json_decref(advance(1000, 1000, ""));
	read_configs(configs);
	configs[0].port.link = 0;
	configs[0].node.ack_timeout_ns = 10000;
	assert_int_equal(configure(configs), 0);
	expect_events(2000, 2000, "port",
		      "[{'event': 'port', 'node': 0, 'up': false, 'at': 1000}]");
	errors = advance(1000000, 1000000, "error");
	assert_int_equal(json_array_size(errors), 1);
	assert_string_equal(json_string_value(json_object_get(json_array_get(errors, 0), "status")),
			    "IBV_WC_RETRY_EXC_ERR");
	json_decref(errors);
}

static void wrong_requests_are_refused_and_leave_nothing(void **state)
{
	static const char *const cases[][2] = {
		{ "{'do': 'fly'}", "no request \"fly\"" },
		{ "{'do': 'build'}", "built already" },
		{ "{'do': 'advance', 'until': -1}", "\"until\"" },
		{ "{'do': 'read', 'port': 2}", "from 0 to 1" },
		{ "{'do': 'routes', 'routes': [{'node': 0, 'to': '10.0.0.0/33'}]}", "prefix" },
		{ "{'do': 'routes', 'routes': [{'node': 0, 'to': '10.9.0.0', 'ports': [1]}]}",
		  "a route of h1" },
		{ "{'do': 'netem', 'cables': [{'port': 0, 'loss': 2}]}", "share" },
		{ "{'do': 'capture', 'job': 1, 'ports': [0, 9]}", "\"ports\"" },
		{ "{'do': 'flow', 'job': 1, 'op': 'swap', " PAIR ", " SIZING "}", "\"swap\"" },
		{ "{'do': 'flow', 'job': 1, 'pairs': [{'from': 1, 'to': 1, 'meter': 1}], " SIZING
		  "}",
		  "the sender itself" },
		{ "{'do': 'flow', 'job': 1, 'qps': 1024, 'pairs': [{'from': 0, 'to': 1, 'meter': 1},"
		  "{'from': 0, 'to': 1, 'meter': 1}, {'from': 1, 'to': 0, 'meter': 1}], " SIZING
		  "}",
		  "3072 connections" },
		{ "{'do': 'flow', 'job': 1, 'sizes': [[9, 1]], 'seed': 1, 'receivers': [0],"
		  "'senders': [{'node': 0, 'meter': 1, 'load': 5}], " SIZING "}",
		  "but itself" },
		{ "{'do': 'collective', 'job': 1, 'op': 'gather', 'size': 8, " SIZING ","
		  "'ranks': [{'node': 0, 'meter': 1}, {'node': 0, 'meter': 2}]}",
		  "h1 twice" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(send_with(parse(cases[i][0]), NULL, 0), CALL_REFUSED);
		if (!strstr(err.message, cases[i][1]))
			fail_msg("%s gave: %s", cases[i][0], err.message);
	}
	expect_events(1000, 1000, "done", "[]");
	assert_int_equal(pair_lab_move_data(guest_channel(guest), &err), 0);
}

static void the_doctor_notices_data_that_does_not_arrive(void **state)
{
	(void)state;
	ask("{'do': 'netem', 'cables': [{'port': 0, 'loss': 1}]}");
	assert_int_equal(pair_lab_move_data(guest_channel(guest), &err), -1);
	assert_non_null(strstr(err.message, " 0 arrived"));
	ask("{'do': 'stop', 'jobs': [1]}");
	ask("{'do': 'netem', 'cables': [{'port': 0, 'remove': true}, {'port': 1, 'remove': true}]}");
	assert_int_equal(pair_lab_move_data(guest_channel(guest), &err), 0);
}

#define IN_A_GUEST(test) cmocka_unit_test_setup_teardown(test, boot, shut_down)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		IN_A_GUEST(a_refused_change_is_undone_at_every_port),
		IN_A_GUEST(routes_are_replaced_and_removed),
		IN_A_GUEST(timed_pairs_start_on_the_nanosecond_however_the_clock_is_stepped),
		IN_A_GUEST(a_cut_cable_gives_port_events_and_the_verbs_status),
		IN_A_GUEST(wrong_requests_are_refused_and_leave_nothing),
		IN_A_GUEST(the_doctor_notices_data_that_does_not_arrive),
	};
	char *folder;

	guest_init_if_inside(argc, argv);
	folder = xasprintf("%s/guest", getenv("BUILD") ? getenv("BUILD") : "build");
	setenv("ROCELAB_GUEST", folder, 0);
	free(folder);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
