// SPDX-License-Identifier: GPL-2.0-only
/* fault.delay: every frame arrives later, perhaps with jitter. */
#include "base/alloc.h"
#include "jobs/fault/fault.h"

/* netem keeps its jitter in 31 bits of nanoseconds. */
#define LONGEST_JITTER_NS 2e9

struct delay {
	struct fault fault;
	uint64_t jitter_ns;
};

static void prepare(struct fault *fault, struct options *options)
{
	uint64_t jitter_ns = container_of(fault, struct delay, fault)->jitter_ns;

	fault_on_cables(fault, options);
	if (jitter_ns > fault->by_ns)
		options_fail(options, "jitter (%s) must be no more than by (%s).",
			     time_text((double)jitter_ns).text,
			     time_text((double)fault->by_ns).text);
}

/* netem cannot delay all frames while it picks some, so the cable itself then takes the delay. */
static void apply(const struct fault *fault, uint32_t port, struct port_state *state)
{
	(void)port;
	state->config.port.netem_control |= fault->control;
	if (state->every_nth || state->netem.reorder > 0) {
		state->config.port.delay_ns += fault->by_ns;
		state->cable_delayed = true;
	} else {
		state->netem.delay_ns += fault->by_ns;
		state->netem.jitter_ns += container_of(fault, struct delay, fault)->jitter_ns;
	}
}

static uint64_t touched(struct fault *fault, uint32_t port, uint64_t seen[2])
{
	uint64_t held = fault_growth(fault, port, QUEUE_netem_delayed, &seen[0]);
	uint64_t sent = fault_growth(fault, port, QUEUE_tx_packets, &seen[1]);

	return fault->lab->ports[port].cable_delayed ? sent : held;
}

static const struct job_option delay_options[] = {
	FAULT_AT_CABLES,
	{ "by", FIELD(fault, by_ns), { TYPE_TIME, 1, ROCE_MAX_NS }, .example = "\"10us\"" },
	{ "jitter", FIELD(delay, jitter_ns), { TYPE_TIME, 0, LONGEST_JITTER_NS } },
	FAULT_CONTROL,
	FAULT_REPEATS,
};

const struct fault_kind fault_delay = {
	FAULT_JOB("delay", delay, delay_options),
	.prepare = prepare,
	.apply = apply,
	.applies_last = true,
	.touched = touched,
};
