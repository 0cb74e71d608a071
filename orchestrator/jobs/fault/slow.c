// SPDX-License-Identifier: GPL-2.0-only
/* fault.slow: a NIC takes in no more than a rate, and pauses its leaf for the rest. */
#include "base/alloc.h"
#include "jobs/fault/fault.h"

struct slow {
	struct fault fault;
	struct quantity rate;
};

static void prepare(struct fault *fault, struct options *options)
{
	(void)options;
	fault_take_ports(fault, false);
}

static uint64_t bps_of(const struct fault *fault)
{
	return rate_of(container_of(fault, struct slow, fault)->rate,
		       fault->lab->fabric->ports[fault->place.ports[0]].rate_bps);
}

static void apply(const struct fault *fault, uint32_t port, struct port_state *state)
{
	(void)port;
	state->config.node.slow_bps =
		roce_min(state->config.node.slow_bps ?: UINT64_MAX, bps_of(fault));
}

/* Only the lowest rate holds anything back. */
static double claim(const struct fault *fault, uint32_t port)
{
	return bps_of(fault) == fault->lab->ports[port].config.node.slow_bps;
}

/* The counter is the NIC's, so only its first port reports it. */
static uint64_t touched(struct fault *fault, uint32_t port, uint64_t seen[2])
{
	const struct fabric *fabric = fault->lab->fabric;
	const struct node *nic = &fabric->nodes[fabric->ports[port].node];
	uint64_t before = seen[0];

	if (port == nic->ports[0])
		seen[0] = track_now(&fault->lab->history->nics[nic->id].counters[NIC_slow_packets]);
	return seen[0] - before;
}

static const struct job_option slow_options[] = {
	{ "at", FIELD(fault, place), .form = FORM_NICS, .example = "\"h1\"" },
	{ "rate", FIELD(slow, rate), .form = FORM_RATE_OR_SHARE, .example = "\"25Gbps\"" },
	FAULT_REPEATS,
};

const struct fault_kind fault_slow = {
	FAULT_JOB("slow", slow, slow_options),
	.prepare = prepare,
	.apply = apply,
	.touched = touched,
	.claim = claim,
};
