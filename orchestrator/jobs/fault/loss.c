// SPDX-License-Identifier: GPL-2.0-only
/* fault.loss: netem discards the frames that are picked. */
#include "jobs/fault/fault.h"

static void apply(const struct fault *fault, uint32_t port, struct port_state *state)
{
	(void)port;
	state->netem.loss = fault_pick(fault, state, state->netem.loss);
}

static const struct job_option loss_options[] = { FAULT_AT_CABLES, FAULT_PICKING, FAULT_CONTROL,
						  FAULT_REPEATS };

const struct fault_kind fault_loss = {
	FAULT_JOB("loss", fault, loss_options),
	.prepare = fault_on_frames,
	.apply = apply,
	.claim = fault_claim_share,
	.counter = QUEUE_netem_lost,
};
