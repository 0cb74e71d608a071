// SPDX-License-Identifier: GPL-2.0-only
/* fault.down: takes the carrier from both ends of cables, or from all of a node's. */
#include "base/alloc.h"
#include "jobs/fault/fault.h"
#include "observe/publish.h"

static void prepare(struct fault *fault, struct options *options)
{
	if (fault->place.prio != PRIO_ROCE)
		fault_on_cables(fault, options);
	else
		fault_take_ports(fault, true);
}

static void apply(const struct fault *fault, uint32_t port, struct port_state *state)
{
	(void)fault, (void)port;
	state->downs++;
	state->config.port.link = 0;
}

/* Holding a cable down is an effect, also with no frame on it, unless another fault does so too. */
static uint64_t touched(struct fault *fault, uint32_t port, uint64_t seen[2])
{
	uint64_t frames = fault_growth(fault, port, QUEUE_drop_fault, seen);

	fault->record->took_effect |= frames || fault->lab->ports[port].downs == 1;
	return frames;
}

static void announce(struct lab *lab, const char *place, bool starts)
{
	publish_event(lab->options.result, lab_now(lab), starts ? "link_down" : "link_up", place,
		      "%s %s", place, starts ? "went down" : "came back");
}

static void changed(struct fault *fault, bool starts)
{
	const struct fabric *fabric = fault->lab->fabric;
	const struct place *place = &fault->place;

	for (size_t i = 0; starts && i < fault->port_count; i++)
		fault->record->took_effect |= !fault->lab->ports[fault->ports[i]].downs;
	for (uint32_t i = 0; place->kind == PLACE_NODES && i < place->node_count; i++)
		announce(fault->lab, fabric->nodes[place->nodes[i]].name, starts);
	for (size_t i = 0; place->kind != PLACE_NODES && i < fault->port_count; i += 2) {
		const struct port *port = &fabric->ports[fault->ports[i]];
		g_autofree char *cable = xasprintf("%s-%s", fabric->nodes[port->node].name,
						   strchr(port->place, '>') + 1);

		announce(fault->lab, cable, starts);
	}
}

static const struct job_option down_options[] = { FAULT_AT_CABLES, FAULT_REPEATS };

const struct fault_kind fault_down = {
	FAULT_JOB("down", fault, down_options),
	.prepare = prepare,
	.apply = apply,
	.changed = changed,
	.touched = touched,
	.claim = fault_claim_evenly,
};
