/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Proves deadlocks. A vertex is an egress queue that its neighbour holds back, together with that
 * neighbour's ingress. An edge says how much of what came in there now waits in another such queue.
 *
 * Suppose that every other queue drains completely, and release each vertex that would then be let
 * go; repeat. What remains can never move, whatever the senders do, and it contains a cycle.
 */
#ifndef ROCE_LOGIC_WAITGRAPH_H
#define ROCE_LOGIC_WAITGRAPH_H

#include "logic/base.h"

struct roce_wait {
	/* The ingress's PFC limits and its bytes in the pool. */
	const struct roce_prio_params *limits;
	__u64 shared;
	__u64 pool_size;
	/*
	 * With no limits it runs on credits, and lets a frame in while it holds no more than this.
	 */
	__u64 credit_level;
	__u32 node; /* of the ingress; below the graph's count of nodes */

	/* Results. */
	bool stuck;
	__u32 next; /* the stuck vertex in which most of its bytes wait */
	__u64 held;
	__u64 most;
};

struct roce_wait_edge {
	__u32 from;
	__u32 to;
	__u64 bytes;
};

struct roce_waitgraph {
	struct roce_wait *waits;
	struct roce_wait_edge *edges;
	__u64 *pool_used; /* scratch, one a node */
	__u32 wait_count;
	__u32 edge_count;
	__u32 node_count;
};

/* Sets `stuck` and `next` in every vertex. Following `next` from a stuck one leads into a cycle. */
void roce_waitgraph_solve(struct roce_waitgraph *graph);

/* A vertex on the cycle that this stuck one leads to. */
__u32 roce_waitgraph_cycle(const struct roce_waitgraph *graph, __u32 from);

#endif
