// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/flow/flow_spec.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/limits.h"

#define DEFAULT_MESSAGE (1 << 20)
#define DEFAULT_TTL 64
#define MAX_RETRIES 7

struct connection_options flow_options_read(struct fields *fields, const struct net *net)
{
	return (struct connection_options){
		.dscp = (uint32_t)field_number_or(fields, "dscp", 0, ROCE_DSCPS - 1, DSCP_UNSET),
		.ttl = (uint32_t)field_number_or(fields, "ttl", 1, UINT8_MAX, DEFAULT_TTL),
		.via = (uint32_t)field_number_or(fields, "via", 0, net->node_count - 1, ROCE_NONE),
		.retries =
			(uint32_t)field_number_or(fields, "retries", 0, MAX_RETRIES, MAX_RETRIES),
		.rate_bps = field_number_or(fields, "rate", 1, ROCE_MAX_BPS, 0),
	};
}

uint32_t flow_node_read(struct fields *fields, const char *name, const json_t *value,
			const struct net *net, bool tcp)
{
	uint32_t id = (uint32_t)field_item(fields, name, value, 0, net->node_count - 1);
	const struct net_node *node = &net->nodes[id];

	if (!node->address.s_addr || (!tcp && !node->rdma))
		field_refuse(fields, name, "names %s, which is not a host", node->name);
	return id;
}

static int by_start(const void *a, const void *b)
{
	const struct pair *x = a, *y = b;

	if (x->at_ns != y->at_ns)
		return x->at_ns < y->at_ns ? -1 : 1;
	return x->place < y->place ? -1 : 1;
}

static void count_peers(struct flow_spec *spec, uint32_t node_count)
{
	uint32_t *starting = xcalloc(node_count, sizeof(*starting));
	struct pair *end = spec->pairs + spec->pair_count;

	for (struct pair *first = spec->pairs, *after; first < end; first = after) {
		for (after = first; after < end && after->at_ns == first->at_ns; after++)
			starting[after->from]++;
		for (struct pair *pair = first; pair < after; pair++)
			pair->peers = starting[pair->from];
		for (struct pair *pair = first; pair < after; pair++)
			starting[pair->from] = 0;
	}
	free(starting);
}

static void read_pairs(struct flow_spec *spec, struct fields *fields, const struct net *net)
{
	const json_t *list = field_list(fields, "pairs", 1, LIMIT_FLOWS), *body = fields->object;
	uint64_t size = field_number_or(fields, "size", 1, FIELD_MAX, ENDLESS);

	spec->pair_count = json_array_size(list);
	spec->pairs = xcalloc(spec->pair_count, sizeof(*spec->pairs));
	for (size_t i = 0; i < spec->pair_count; i++) {
		const json_t *item = fields->object = json_array_get(list, i);
		struct pair *pair = &spec->pairs[i];

		pair->from = flow_node_read(fields, "from", json_object_get(item, "from"), net,
					    spec->tcp);
		pair->to =
			flow_node_read(fields, "to", json_object_get(item, "to"), net, spec->tcp);
		pair->meter = (uint32_t)field_number(fields, "meter", 1, UINT32_MAX - 1);
		pair->dscp = (uint32_t)field_number_or(fields, "dscp", 0, ROCE_DSCPS - 1,
						       spec->options.dscp);
		pair->size = field_number_or(fields, "size", 1, FIELD_MAX, size);
		pair->at_ns = field_number_or(fields, "at", 0, FIELD_MAX, 0);
		pair->place = (uint32_t)i;
		if (pair->from == pair->to)
			field_refuse(fields, "to", "is %s, the sender itself",
				     net->nodes[pair->to].name);
	}
	fields->object = body;
	qsort(spec->pairs, spec->pair_count, sizeof(*spec->pairs), by_start);
	count_peers(spec, net->node_count);
}

static void read_sizes(struct flow_spec *spec, struct fields *fields)
{
	const json_t *list = field_list(fields, "sizes", 1, LIMIT_SIZE_POINTS);
	struct size_point last = { 0, 0 };

	spec->sizes.count = json_array_size(list);
	spec->sizes.points = xcalloc(spec->sizes.count, sizeof(*spec->sizes.points));
	for (size_t i = 0; i < spec->sizes.count; i++) {
		const json_t *row = json_array_get(list, i);
		struct size_point point = { json_number_value(json_array_get(row, 0)),
					    json_number_value(json_array_get(row, 1)) };

		if (json_array_size(row) != 2 || point.bytes < last.bytes ||
		    point.share < last.share || point.bytes > 1e18)
			field_refuse(fields, "sizes", "must ascend");
		spec->sizes.points[i] = last = point;
	}
	if (last.share != 1 || last.bytes < 1)
		field_refuse(fields, "sizes", "must end at a share of 1 and at least one byte");
}

static void read_senders(struct flow_spec *spec, struct fields *fields, const struct net *net)
{
	const json_t *senders = field_list(fields, "senders", 1, LIMIT_NODES);
	const json_t *receivers = field_list(fields, "receivers", 1, LIMIT_NODES);
	const json_t *body = fields->object;
	bool several = false;

	spec->seed = field_number(fields, "seed", 0, FIELD_MAX);
	spec->arrivals_ns = field_number_or(fields, "arrivals", 1, FIELD_MAX, ENDLESS);
	spec->receiver_count = json_array_size(receivers);
	spec->receivers = xcalloc(spec->receiver_count, sizeof(*spec->receivers));
	for (size_t i = 0; i < spec->receiver_count; i++) {
		spec->receivers[i] = flow_node_read(fields, "receivers",
						    json_array_get(receivers, i), net, spec->tcp);
		several |= spec->receivers[i] != spec->receivers[0];
	}
	spec->sender_count = json_array_size(senders);
	spec->senders = xcalloc(spec->sender_count, sizeof(*spec->senders));
	for (size_t i = 0; i < spec->sender_count; i++) {
		const json_t *item = fields->object = json_array_get(senders, i);
		struct sender *sender = &spec->senders[i];

		sender->node = flow_node_read(fields, "node", json_object_get(item, "node"), net,
					      spec->tcp);
		sender->meter = (uint32_t)field_number(fields, "meter", 1, UINT32_MAX - 1);
		sender->load_bps = field_number(fields, "load", 1, FIELD_MAX);
		if (spec->receiver_count && !several && spec->receivers[0] == sender->node)
			field_refuse(fields, "receivers", "has none for %s but itself",
				     net->nodes[sender->node].name);
	}
	fields->object = body;
}

int flow_spec_read(struct flow_spec *spec, const json_t *body, const struct net *net,
		   struct error *err)
{
	static const char *const transports[] = { "rdma", "tcp", NULL };
	static const char *const ops[] = { "write", "read", "send", NULL };
	struct fields fields = fields_of(body, err);

	*spec = (struct flow_spec){ 0 };
	spec->tcp = field_word(&fields, "transport", transports, 0);
	spec->op = field_word(&fields, "op", ops, FLOW_WRITE);
	spec->message = (uint32_t)field_number_or(&fields, "message", 1, PAYLOAD_MAX_MESSAGE,
						  DEFAULT_MESSAGE);
	spec->qps = (uint32_t)field_number_or(&fields, "qps", 1, FLOW_MAX_QPS, 1);
	spec->every_ns = field_number_or(&fields, "every", 1, ROCE_MAX_NS, 0);
	spec->line_bps = field_number(&fields, "line_rate", 1, ROCE_MAX_BPS);
	spec->round_trip_ns = field_number(&fields, "round_trip", 0, ROCE_MAX_NS);
	spec->options = flow_options_read(&fields, net);
	if (spec->tcp && spec->options.via != ROCE_NONE)
		field_refuse(&fields, "via", "cannot pin a TCP flow");
	if (field_present(&fields, "sizes")) {
		read_sizes(spec, &fields);
		read_senders(spec, &fields, net);
	} else {
		read_pairs(spec, &fields, net);
	}
	return fields_status(&fields);
}

void flow_spec_free(struct flow_spec *spec)
{
	free(spec->pairs);
	free(spec->sizes.points);
	free(spec->senders);
	free(spec->receivers);
}
