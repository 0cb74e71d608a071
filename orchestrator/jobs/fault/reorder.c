// SPDX-License-Identifier: GPL-2.0-only
/* fault.reorder: netem holds back the frames that are picked, and the rest overtake them. */
#include "jobs/fault/fault.h"

/* By default a frame is held this long, or for this many frames if that is longer. */
#define REORDER_NS 10000
#define REORDER_FRAMES 4

static void prepare(struct fault *fault, struct options *options)
{
	const struct fabric *fabric = options->fabric;
	uint64_t by_ns = REORDER_NS;

	fault_on_frames(fault, options);
	if (fault->one_in ? fault->one_in == 1 : fault->share == 1)
		options_fail(options, "Holding back every frame reorders none. Give a smaller "
				      "share, or use fault.delay.");
	for (size_t i = 0; i < fault->port_count; i++)
		by_ns = roce_max(by_ns, REORDER_FRAMES * ROCE_BIT_NS *
						fabric_largest_frame(fabric) /
						fabric->ports[fault->ports[i]].rate_bps);
	fault->by_ns = fault->by_ns ?: by_ns;
}

static void apply(const struct fault *fault, uint32_t port, struct port_state *state)
{
	struct netem *netem = &state->netem;

	(void)port;
	netem->reorder = 1 - fault_pick(fault, state, netem->delay_ns ? 1 - netem->reorder : 0);
	netem->delay_ns = MAX(netem->delay_ns, fault->by_ns);
}

static const struct job_option reorder_options[] = {
	FAULT_AT_CABLES,
	FAULT_PICKING,
	{ "by", FIELD(fault, by_ns), { TYPE_TIME, 1, ROCE_MAX_NS } },
	FAULT_REPEATS,
};

const struct fault_kind fault_reorder = {
	FAULT_JOB("reorder", fault, reorder_options),
	.prepare = prepare,
	.apply = apply,
	.claim = fault_claim_share,
	.counter = QUEUE_netem_delayed,
};
