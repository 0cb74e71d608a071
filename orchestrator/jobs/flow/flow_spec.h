/* SPDX-License-Identifier: GPL-2.0-only */
/* What a "flow" request asks for; docs/protocol.md gives the meaning of each field. */
#ifndef JOBS_FLOW_FLOW_SPEC_H
#define JOBS_FLOW_FLOW_SPEC_H

#include <jansson.h>

#include "agent/verbs/connection.h"
#include "base/fields.h"
#include "base/size_cdf.h"

#define FLOW_MAX_QPS 1024
#define ENDLESS UINT64_MAX

enum flow_op {
	FLOW_WRITE,
	FLOW_READ,
	FLOW_SEND,
};

struct pair {
	uint32_t from;
	uint32_t to;
	uint32_t meter;
	uint32_t dscp;
	uint64_t size; /* or ENDLESS */
	uint64_t at_ns;
	uint32_t place; /* in the request, which settles ties */
	uint32_t peers; /* pairs that start from the same node at the same time, itself included */
};

struct sender {
	uint32_t node;
	uint32_t meter;
	uint64_t load_bps;
};

struct flow_spec {
	bool tcp;
	enum flow_op op;
	uint32_t message;
	uint32_t qps;
	uint64_t every_ns; /* 0 for back to back */
	uint64_t line_bps;
	uint64_t round_trip_ns;
	struct connection_options options; /* rate_bps is a whole pair's */

	struct pair *pairs; /* in order of starting */
	size_t pair_count;

	struct size_cdf sizes;
	struct sender *senders;
	size_t sender_count;
	uint32_t *receivers;
	size_t receiver_count;
	uint64_t seed;
	uint64_t arrivals_ns; /* how long transfers keep starting, or ENDLESS */
};

/* Free the spec after a failure too. */
int flow_spec_read(struct flow_spec *spec, const json_t *body, const struct net *net,
		   struct error *err);
void flow_spec_free(struct flow_spec *spec);

/* The fields that flows and collectives share: dscp, ttl, via, retries and rate. */
struct connection_options flow_options_read(struct fields *fields, const struct net *net);

/* A node that can carry traffic: it has an address, and unless tcp is set an RDMA device. */
uint32_t flow_node_read(struct fields *fields, const char *name, const json_t *value,
			const struct net *net, bool tcp);

/* The bytes in flight that fill a path. */
static inline uint64_t path_bytes(uint64_t rate_bps, uint64_t round_trip_ns)
{
	return (uint64_t)((double)rate_bps / 8 * (double)round_trip_ns / (double)NS_PER_S);
}

#endif
