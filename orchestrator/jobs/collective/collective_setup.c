// SPDX-License-Identifier: GPL-2.0-only
/* From a "collective" request to its ranks and their connected strands. */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "jobs/collective/collective_agent.h"

#define MAX_SIZE (1ULL << 44)
#define DEFAULT_CLEAR_DSCP 48

/* Under admission a receiver has room for one path's worth of messages, and these besides. */
#define SPARE_ROOM 2
#define LEAST_ADMITTED_BYTES (8 << 10)
#define MOST_ADMITTED_BYTES (256 << 10)

static bool is_ring(const struct collective *collective)
{
	return collective->exchange == &ring_exchange;
}

static void read_ranks(struct collective *collective, struct fields *fields)
{
	const json_t *list = field_list(fields, "ranks", 2, LIMIT_NODES), *body = fields->object;
	const struct net *net = collective->task.agent->net;
	bool *taken = xcalloc(net->node_count, sizeof(*taken));

	collective->rank_count = (uint32_t)json_array_size(list);
	collective->ranks = xcalloc(collective->rank_count, sizeof(*collective->ranks));
	for (uint32_t i = 0; i < collective->rank_count; i++) {
		const json_t *item = fields->object = json_array_get(list, i);
		struct rank *rank = &collective->ranks[i];

		rank->place = i;
		rank->node =
			flow_node_read(fields, "node", json_object_get(item, "node"), net, false);
		rank->meter = (uint32_t)field_number(fields, "meter", 1, UINT32_MAX - 1);
		if (taken[rank->node])
			field_refuse(fields, "ranks", "has %s twice", net->nodes[rank->node].name);
		taken[rank->node] = true;
	}
	fields->object = body;
	free(taken);
}

static void read_admission(struct collective *collective, struct fields *fields)
{
	uint64_t bytes = collective->path_bytes / 2 / RING_UNIT * RING_UNIT;

	collective->admission = field_flag(fields, "admission");
	if (!collective->admission)
		return;
	collective->clear_options = collective->options;
	collective->clear_options.meter =
		(uint32_t)field_number(fields, "cts_meter", 1, UINT32_MAX - 1);
	collective->clear_options.dscp = (uint32_t)field_number_or(
		fields, "cts_dscp", 0, ROCE_DSCPS - 1, DEFAULT_CLEAR_DSCP);
	if (bytes < LEAST_ADMITTED_BYTES)
		bytes = LEAST_ADMITTED_BYTES;
	collective->admitted_bytes =
		bytes < MOST_ADMITTED_BYTES ? (uint32_t)bytes : MOST_ADMITTED_BYTES;
	for (uint32_t i = 0; i < collective->rank_count; i++)
		collective->ranks[i].room = (int64_t)collective->path_bytes +
					    SPARE_ROOM * (int64_t)collective->admitted_bytes;
}

static int read_request(struct collective *collective, const json_t *body, struct error *err)
{
	static const char *const ops[] = { "allreduce", "allgather", "reducescatter",
					   "alltoall",	"gather",    NULL };
	struct fields fields = fields_of(body, err);
	uint64_t size = field_number(&fields, "size", 1, MAX_SIZE), words, units;

	collective->op = field_word(&fields, "op", ops, -1);
	collective->exchange =
		collective->op < COLLECTIVE_ALLTOALL ? &ring_exchange : &direct_exchange;
	collective->qps = (uint32_t)field_number_or(&fields, "qps", 1, FLOW_MAX_QPS, 1);
	collective->rounds = field_number_or(&fields, "rounds", 0, FIELD_MAX, 1) ?: ENDLESS;
	collective->gap_ns = field_number_or(&fields, "gap", 0, ROCE_MAX_NS, 0);
	collective->path_bytes = path_bytes(field_number(&fields, "line_rate", 1, ROCE_MAX_BPS),
					    field_number(&fields, "round_trip", 0, ROCE_MAX_NS));
	collective->options = flow_options_read(&fields, collective->task.agent->net);
	read_ranks(collective, &fields);
	read_admission(collective, &fields);
	if (fields_status(&fields))
		return -1;
	words = (size - 1) / sizeof(uint32_t) / collective->rank_count + 1;
	collective->share_bytes = words * sizeof(uint32_t);
	units = (collective->share_bytes - 1) / RING_UNIT + 1;
	if (collective->qps > units)
		collective->qps = (uint32_t)units;
	return 0;
}

static uint64_t part_start(const struct collective *collective, uint32_t part)
{
	uint64_t units = (collective->share_bytes - 1) / RING_UNIT + 1;
	uint64_t start = units * part / collective->qps * RING_UNIT;

	return start < collective->share_bytes ? start : collective->share_bytes;
}

static void add_strands(struct collective *collective, uint32_t from, uint32_t to)
{
	for (uint32_t part = 0; part < collective->qps; part++) {
		struct strand *strand = &collective->strands[collective->strand_count++];

		strand->collective = collective;
		strand->from = &collective->ranks[from];
		strand->to = &collective->ranks[to];
		strand->offset = part_start(collective, part);
		strand->bytes = part_start(collective, part + 1) - strand->offset;
		if (is_ring(collective))
			strand->onward = &collective->strands[(size_t)to * collective->qps + part];
		collective->exchange->plan(strand);
		*ARRAY_PUSH(strand->to->incoming, strand->to->incoming_count) = strand;
	}
}

/* Nearest neighbours first, so that the receivers do not all start with the same sender. */
static int lay_strands(struct collective *collective, struct error *err)
{
	uint32_t ranks = collective->rank_count, distances = is_ring(collective) ? 1 : ranks - 1;
	uint64_t pairs =
		collective->op == COLLECTIVE_GATHER ? ranks - 1 : (uint64_t)ranks * distances;
	uint64_t count = pairs * collective->qps;

	if (connection_check_memory(count * (collective->admission ? 2 : 1), 0, err))
		return -1;
	collective->strands = xcalloc(count, sizeof(*collective->strands));
	for (uint32_t distance = 1; distance <= distances; distance++) {
		for (uint32_t from = 0; from < ranks; from++) {
			uint32_t to = (from + distance) % ranks;

			if (collective->op != COLLECTIVE_GATHER || to == 0)
				add_strands(collective, from, to);
		}
	}
	return 0;
}

static int open_strand(struct strand *strand, const struct strand_handlers *handlers,
		       struct error *err)
{
	const struct collective *collective = strand->collective;
	struct connection_options options = collective->options;

	options.meter = strand->from->meter;
	strand->data.from.device = strand->from->device;
	strand->data.to.device = strand->to->device;
	strand->data.from.handler = handlers->data_acknowledged;
	strand->data.to.handler = handlers->data_arrived;
	if (connection_open(&strand->data, &options, err))
		return -1;
	if (!collective->admission)
		return 0;
	strand->clear.from.device = strand->to->device;
	strand->clear.to.device = strand->from->device;
	strand->clear.from.handler = handlers->clear_acknowledged;
	strand->clear.to.handler = handlers->clear_arrived;
	strand->clear.from.send_depth = strand->data.from.send_depth;
	strand->clear.to.receive_depth = strand->clear.from.send_depth;
	return connection_open(&strand->clear, &collective->clear_options, err);
}

int collective_open(struct collective *collective, const json_t *body,
		    const struct strand_handlers *handlers, struct error *err)
{
	struct agent *agent = collective->task.agent;

	if (read_request(collective, body, err) || lay_strands(collective, err))
		return -1;
	for (uint32_t i = 0; i < collective->rank_count; i++) {
		struct rank *rank = &collective->ranks[i];

		rank->device = verbs_device(agent, rank->node, err);
		if (!rank->device)
			return -1;
		rank->pool.pd = rank->device->pd;
	}
	for (size_t i = 0; i < collective->strand_count; i++) {
		if (open_strand(&collective->strands[i], handlers, err)) {
			verbs_abandon(agent);
			return -1;
		}
	}
	return verbs_commit(agent, err);
}

void collective_close(struct collective *collective)
{
	for (size_t i = 0; i < collective->strand_count; i++) {
		connection_close(&collective->strands[i].data);
		connection_close(&collective->strands[i].clear);
	}
	for (uint32_t i = 0; i < collective->rank_count; i++)
		slot_pool_release(&collective->ranks[i].pool);
}
