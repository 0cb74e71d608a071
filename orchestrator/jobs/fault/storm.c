// SPDX-License-Identifier: GPL-2.0-only
/* fault.storm: a port pauses its neighbour without end, or gives it no credit back, on RoCE's
 * priority or the place's. */
#include "fabric/settings/settings.h"
#include "jobs/fault/fault.h"
#include "base/alloc.h"

struct storming {
	struct fault fault;
	uint64_t quanta;
	uint64_t gap_ns;
};

static const struct storming *storm_of(const struct fault *fault)
{
	return container_of(fault, struct storming, fault);
}

static void prepare(struct fault *fault, struct options *options)
{
	if (fault->place.kind == PLACE_CABLES)
		options_fail(options,
			     "\"%s\" is a cable. Name the host that storms, or its port, as in "
			     "\"%s\".",
			     fault->place.text,
			     options->fabric->ports[fault->place.ports[0]].place);
	fault_take_ports(fault, false);
	if (storm_of(fault)->quanta == ROCE_OWN_QUANTA && !storm_of(fault)->gap_ns)
		return;
	for (size_t i = 0; i < fault->port_count; i++)
		if (setting_at(options->fabric, fault->ports[i], 0, SETTING_FLOW_CONTROL) ==
		    ROCE_FC_CREDIT)
			options_fail(
				options,
				"a storm under credits sends no frames. Leave out quanta and gap.");
}

static unsigned int priorities(const struct fault *fault, uint32_t port)
{
	int prio = fault->place.prio;

	return 1U << (prio == PRIO_ROCE ? fabric_roce_priority(fault->lab->fabric, port) : prio);
}

static void apply(const struct fault *fault, uint32_t port, struct port_state *state)
{
	struct roce_prio_params *own =
		&state->config.prio[g_bit_nth_lsf(priorities(fault, port), -1)];

	state->config.port.storm |= priorities(fault, port);
	own->storm_quanta = storm_of(fault)->quanta;
	own->storm_gap_ns = storm_of(fault)->gap_ns;
}

/*
 * Its pause frames count only if the neighbour obeyed them. Under credits, the frames whose credit
 * it kept count, once the neighbour has run out.
 */
static uint64_t touched(struct fault *fault, uint32_t port, uint64_t seen[2])
{
	uint32_t peer = fault->lab->fabric->ports[port].peer;
	bool held = fault_growth(fault, peer, QUEUE_paused_ns, &seen[1]);
	uint64_t frames;

	if (!storm_of(fault)->quanta)
		return fault_growth(fault, peer, QUEUE_rx_resumes, &seen[0]);
	if (fault->lab->ports[peer].config.port.flow_control != ROCE_FC_CREDIT) {
		frames = fault_growth(fault, peer, QUEUE_rx_pauses, &seen[0]);
		return held ? frames : 0;
	}
	if (!held && fault->counting)
		return 0;
	fault->record->took_effect |= held;
	return fault_growth(fault, port, QUEUE_rx_packets, &seen[0]);
}

static const struct job_option storm_options[] = {
	FAULT_AT("\"h1\""),
	{ "quanta",
	  FIELD(storming, quanta),
	  { TYPE_COUNT, 0, UINT16_MAX },
	  .initial = ROCE_OWN_QUANTA },
	{ "gap", FIELD(storming, gap_ns), { TYPE_TIME, 1, ROCE_MAX_NS } },
	FAULT_REPEATS,
};

const struct fault_kind fault_storm = {
	FAULT_JOB("storm", storming, storm_options),
	.prepare = prepare,
	.apply = apply,
	.touched = touched,
	.claim = fault_claim_evenly,
	.priorities = priorities,
};
