// SPDX-License-Identifier: GPL-2.0-only
/* fault.corrupt: netem flips a bit in the frames that are picked. */
#include "jobs/fault/fault.h"

static void apply(const struct fault *fault, uint32_t port, struct port_state *state)
{
	(void)port;
	state->netem.corrupt = fault_pick(fault, state, state->netem.corrupt);
}

static const struct job_option corrupt_options[] = { FAULT_AT_CABLES, FAULT_PICKING, FAULT_CONTROL,
						     FAULT_REPEATS };

const struct fault_kind fault_corrupt = {
	FAULT_JOB("corrupt", fault, corrupt_options),
	.prepare = fault_on_frames,
	.apply = apply,
	.claim = fault_claim_share,
	.counter = QUEUE_netem_damaged,
};
