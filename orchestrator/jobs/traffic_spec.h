/* SPDX-License-Identifier: GPL-2.0-only */
/* What the lab tells the agent of any built-in traffic. Each kind's own struct begins with it. */
#ifndef JOBS_TRAFFIC_SPEC_H
#define JOBS_TRAFFIC_SPEC_H

#include "agent/verbs/connection.h"

#define ENDLESS UINT64_MAX

struct traffic_spec {
	struct connection_options options; /* rate_bps is a whole pair's */
	uint32_t qps;			   /* for each pair */
	/* The fastest sender's rate and the longest idle round trip, which size the send queues. */
	uint64_t line_bps;
	uint64_t round_trip_ns;
	bool tcp;
	bool pulls;	 /* the receiver asks for the data */
	bool meter_each; /* each meter has one transfer, and ends with it */
};

/* The bytes in flight that fill a path. */
static inline uint64_t path_bytes(uint64_t rate_bps, uint64_t round_trip_ns)
{
	return (uint64_t)((double)rate_bps / 8 * (double)round_trip_ns / (double)NS_PER_S);
}

#endif
