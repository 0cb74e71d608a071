/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Built-in flows. A flow starts transfers, one for each pair or each draw from its sizes, and a
 * transfer is split into subflows: one for each queue pair or TCP connection.
 */
#ifndef JOBS_FLOW_FLOW_AGENT_H
#define JOBS_FLOW_FLOW_AGENT_H

#include "base/hash.h"
#include "jobs/flow/flow_spec.h"

struct arrivals;
struct flow;
struct transfer;

/* A transport's own subflow begins with this. */
struct subflow {
	struct transfer *transfer;
	uint64_t bytes;		/* or ENDLESS */
	uint32_t message;	/* no longer than bytes; the last may be shorter */
	uint64_t first_due_ns;	/* message k may start at first_due_ns + k x period_ns */
	uint64_t period_ns;	/* 0 for back to back */
	uint64_t messages_done; /* whose latency was taken: with a period, that is all of them */
	struct connection_options options;
};

struct transport {
	size_t subflow_size;
	/* Prepares a zeroed subflow. It is closed after a failure too. */
	int (*open)(struct subflow *subflow, struct error *err);
	/* Starts sending, once every binding is in place. */
	void (*start)(struct subflow *subflow);
	/* Optional: brings the subflow's meter up to date. */
	void (*measure)(struct subflow *subflow);
	/* Harmless on a subflow that is closed, or was never opened. */
	void (*close)(struct subflow *subflow);
};

struct transfer {
	struct flow *flow;
	struct transfer *next;
	struct transfer **link;
	struct pair pair;
	uint64_t start_ns;
	uint32_t subflow_count;
	uint32_t subflows_left;
	uint64_t announced; /* its number among those that the lab knows to be under way, or 0 */
	_Alignas(max_align_t) char subflows[];
};

struct flow {
	struct task task;
	struct flow_spec spec;
	const struct transport *transport;
	struct transfer *transfers; /* those under way, newest first */
	size_t transfer_count;
	size_t pairs_started;
	uint64_t announced;
	struct timer next_pair;
	struct arrivals *arrivals; /* one for each sender */
	uint64_t arrivals_end_ns;  /* or NEVER */
	struct timer arrivals_end;
	bool arriving;

	uint64_t corrupt;
};

extern const struct transport rdma_transport;
extern const struct transport tcp_transport;

/* How many queue entries a verbs subflow gets. */
uint32_t rdma_subflow_depth(const struct flow_spec *spec, const struct pair *pair, uint64_t bytes,
			    uint32_t message);

static inline struct agent *subflow_agent(const struct subflow *subflow)
{
	return subflow->transfer->flow->task.agent;
}

/* When a message may start, by the subflow's period. */
static inline uint64_t subflow_due_ns(const struct subflow *subflow, uint64_t message)
{
	return subflow->first_due_ns + message * subflow->period_ns;
}

/* A transport reports with these. After either of the last two, the subflow may have been freed. */
void subflow_latency(struct subflow *subflow, uint64_t ns);
void subflow_finished(struct subflow *subflow);
void subflow_failed(struct subflow *subflow, const char *status, const char *text);

/* Reports wrong data, the first time for the flow. The subflow goes on. */
void subflow_corrupt(struct subflow *subflow, const char *text);

/* The Poisson process of one sender. */
struct arrivals {
	struct flow *flow;
	const struct sender *sender;
	struct timer timer;
	struct rng rng;
	double mean_gap_ns;
	double next_ns;
};

struct subflow *subflow_of(struct transfer *transfer, uint32_t index);

/* Adds the ages of the flow's timed messages that are due and not done to one of their meters'
 * histograms. */
void flow_count_overdue(struct flow *flow, bool abandoned);

/* Tells the lab of the transfers under way that it has not heard of. */
void flow_announce(struct task *task);

/* Closes every transfer and stops every timer. The next two also say that the job is done. */
void flow_halt(struct flow *flow);
void flow_end(struct task *task);
void flow_end_if_over(struct flow *flow);

#endif
