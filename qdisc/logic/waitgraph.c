// SPDX-License-Identifier: GPL-2.0-only
#include "logic/waitgraph.h"

#include "logic/buffer.h"

/* What would stay in the pool. Reserved bytes are the last to leave. */
static __u64 in_pool(const struct roce_wait *wait)
{
	__u64 reserved = wait->limits ? roce_min(wait->limits->reserved_bytes, wait->held) : 0;

	return roce_min(wait->shared, wait->held - reserved);
}

static void add_up(struct roce_waitgraph *graph)
{
	for (__u32 i = 0; i < graph->wait_count; i++) {
		graph->waits[i].held = 0;
		graph->waits[i].most = 0;
		graph->pool_used[graph->waits[i].node] = 0;
	}
	for (__u32 i = 0; i < graph->edge_count; i++) {
		const struct roce_wait_edge *edge = &graph->edges[i];
		struct roce_wait *wait = &graph->waits[edge->from];

		if (!graph->waits[edge->to].stuck)
			continue;
		wait->held += edge->bytes;
		if (edge->bytes > wait->most) {
			wait->most = edge->bytes;
			wait->next = edge->to;
		}
	}
	for (__u32 i = 0; i < graph->wait_count; i++)
		graph->pool_used[graph->waits[i].node] += in_pool(&graph->waits[i]);
}

static bool would_release(const struct roce_waitgraph *graph, const struct roce_wait *wait)
{
	struct roce_pool pool = { wait->pool_size, graph->pool_used[wait->node] };

	if (!wait->limits)
		return wait->held <= wait->credit_level;
	return roce_may_resume(wait->limits, wait->held, in_pool(wait), roce_pool_free(&pool));
}

void roce_waitgraph_solve(struct roce_waitgraph *graph)
{
	bool changed = true;

	for (__u32 i = 0; i < graph->wait_count; i++)
		graph->waits[i].stuck = true;
	while (changed) {
		changed = false;
		add_up(graph);
		for (__u32 i = 0; i < graph->wait_count; i++) {
			if (graph->waits[i].stuck && would_release(graph, &graph->waits[i])) {
				graph->waits[i].stuck = false;
				changed = true;
			}
		}
	}
}

__u32 roce_waitgraph_cycle(const struct roce_waitgraph *graph, __u32 from)
{
	for (__u32 steps = 0; steps < graph->wait_count; steps++)
		from = graph->waits[from].next;
	return from;
}
