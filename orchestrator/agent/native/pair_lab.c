// SPDX-License-Identifier: GPL-2.0-only
#include "agent/native/pair_lab.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdbool.h>
#include <string.h>

#include "base/call.h"
#include "uapi/roce_counters.h"
#include "uapi/roce_netlink.h"
#include "uapi/roce_params.h"

#define HOSTS 2
#define VETH_MTU 4200
#define DATA_BYTES (1 << 20)
#define ROUND_TRIP_NS 1000

/* Twenty times what the data takes. */
#define PATIENCE_NS 2000000

int pair_lab_build(const struct channel *channel, uint32_t lab, uint64_t scale, struct error *err)
{
	static const char *const names[] = { "h1", "h2" }, *const addresses[] = { "10.0.0.1",
										  "10.0.0.2" };
	static const char *const macs[] = { "02:00:00:00:00:01", "02:00:00:00:00:02" };
	json_t *nodes = json_array(), *ports = json_array(), *routes = json_array();
	struct roce_config configs[HOSTS];

	for (int i = 0; i < HOSTS; i++) {
		int other = 1 - i;

		configs[i] = roce_defaults;
		configs[i].identity.lab = lab;
		configs[i].identity.scale = scale;
		configs[i].identity.role = ROCE_ROLE_NIC;
		configs[i].identity.node = configs[i].identity.port = i;
		configs[i].identity.peer = other;
		json_array_append_new(nodes, json_pack("{s:s, s:s, s:b}", "name", names[i],
						       "address", addresses[i], "rdma", true));
		json_array_append_new(ports, json_pack("{s:s, s:s, s:i, s:s}", "name", names[other],
						       "mac", macs[i], "mtu", VETH_MTU, "gateway",
						       addresses[other]));
		json_array_append_new(routes, json_pack("{s:i, s:s, s:[i]}", "node", i, "to",
							"0.0.0.0/0", "ports", i));
	}
	return wire_call(channel,
			 json_pack("{s:s, s:o, s:o, s:o}", "do", "build", "nodes", nodes, "ports",
				   ports, "routes", routes),
			 configs, sizeof(configs), NULL, err) ?
		       -1 :
		       0;
}

static int await_end(const struct channel *channel, struct error *err)
{
	json_int_t until = 0, now = 0;
	bool done = false;

	while (!done && (!until || now < until)) {
		struct message reply;
		const json_t *event;
		size_t i;

		if (wire_call(channel, json_pack("{s:s, s:I}", "do", "advance", "until", until),
			      NULL, 0, &reply, err))
			return -1;
		now = json_integer_value(json_object_get(reply.json, "now"));
		until = until ? until : now + PATIENCE_NS;
		json_array_foreach(json_object_get(reply.json, "events"), i, event)
			done |= !strcmp(json_string_value(json_object_get(event, "event")), "done");
		message_free(&reply);
	}
	return 0;
}

static struct roce_meter_counters meter_in(const struct message *harvest)
{
	const char *at = harvest->blob, *end = at + harvest->blob_size;

	while (at < end) {
		const struct roce_rec_meter *record = (const void *)at;

		if (record->head.type == ROCE_REC_METER)
			return record->counters;
		at += record->head.size;
	}
	return (struct roce_meter_counters){ 0 };
}

int pair_lab_move_data(const struct channel *channel, struct error *err)
{
	json_t *flow =
		json_pack("{s:s, s:i, s:[{s:i, s:i, s:i}], s:i, s:I, s:i}", "do", "flow", "job", 1,
			  "pairs", "from", 0, "to", 1, "meter", 1, "size", DATA_BYTES, "line_rate",
			  (json_int_t)roce_defaults.port.rate_bps, "round_trip", ROUND_TRIP_NS);
	struct roce_meter_counters meter;
	struct message harvest;

	if (wire_call(channel, flow, NULL, 0, NULL, err) || await_end(channel, err) ||
	    wire_call(channel, json_pack("{s:s}", "do", "harvest"), NULL, 0, &harvest, err))
		return -1;
	meter = meter_in(&harvest);
	message_free(&harvest);
	if (meter.goodput_bytes == DATA_BYTES && !meter.corrupt_packets)
		return 0;
	return error_system(err,
			    "Of %d bytes written between two namespaces, %" PRIu64
			    " arrived, with %" PRIu64 " corrupt packets. dmesg may say why.",
			    DATA_BYTES, (uint64_t)meter.goodput_bytes,
			    (uint64_t)meter.corrupt_packets);
}
