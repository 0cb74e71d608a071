// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/fault/fault_set.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "fabric/settings/settings.h"

static bool picks_frames(const struct fault *fault)
{
	return fault->kind == FAULT_LOSS || fault->kind == FAULT_CORRUPT ||
	       fault->kind == FAULT_REORDER;
}

/* A port that both faults act on, or NO_ID. */
static uint32_t shared_port(const struct fault *a, const struct fault *b)
{
	for (size_t i = 0; i < a->port_count; i++)
		for (size_t n = 0; n < b->port_count; n++)
			if (a->ports[i] == b->ports[n])
				return a->ports[i];
	return NO_ID;
}

int fault_set_add(struct fault_set *set, const struct fabric *fabric, const struct fault *fault,
		  struct error *error)
{
	for (size_t i = 0; i < set->count; i++) {
		const struct fault *other = set->faults[i];
		uint32_t port;

		if (!picks_frames(fault) || !picks_frames(other) ||
		    (!fault->one_in && !other->one_in))
			continue;
		port = shared_port(fault, other);
		if (port != NO_ID)
			return error_input(
				error,
				"%s already has a fault that picks frames, and one_in "
				"cannot share a port with another. Give both a share instead.",
				fabric->ports[port].place);
	}
	set->faults = xrealloc(set->faults, (set->count + 1) * sizeof(void *));
	set->faults[set->count++] = fault;
	return 0;
}

void fault_set_remove(struct fault_set *set, const struct fault *fault)
{
	size_t kept = 0;

	for (size_t i = 0; i < set->count; i++)
		if (set->faults[i] != fault)
			set->faults[kept++] = set->faults[i];
	set->count = kept;
}

void fault_set_free(struct fault_set *set)
{
	free(set->faults);
	*set = (struct fault_set){ 0 };
}

/* The share of frames that either of two independent faults picks. */
static double either(double a, double b)
{
	return a + b - a * b;
}

static void add_reordering(struct netem_setting *netem, const struct fault *fault)
{
	double held = netem->delay_ns ? 1 - netem->undelayed : 0;

	netem->undelayed = 1 - either(held, fault->share);
	if (fault->by_ns > netem->delay_ns)
		netem->delay_ns = fault->by_ns;
}

static void add_delay(struct port_trouble *trouble, const struct fault *fault)
{
	if (trouble->one_in || trouble->netem.undelayed > 0) {
		trouble->cable_delay_ns += fault->by_ns;
	} else {
		trouble->netem.delay_ns += fault->by_ns;
		trouble->netem.jitter_ns += fault->jitter_ns;
	}
}

static void add_fault(struct port_trouble *trouble, const struct fabric *fabric, uint32_t port,
		      const struct fault *fault)
{
	trouble->control |= fault->control;
	if (fault->one_in)
		trouble->one_in = fault->one_in;
	switch (fault->kind) {
	case FAULT_DOWN:
		trouble->downs++;
		break;
	case FAULT_LOSS:
		trouble->netem.loss = either(trouble->netem.loss, fault->share);
		break;
	case FAULT_CORRUPT:
		trouble->netem.corrupt = either(trouble->netem.corrupt, fault->share);
		break;
	case FAULT_REORDER:
		add_reordering(&trouble->netem, fault);
		break;
	case FAULT_DELAY:
		add_delay(trouble, fault);
		break;
	case FAULT_STORM:
		trouble->storm |= fault->priorities ? fault->priorities :
						      1U << fabric_roce_priority(fabric, port);
		break;
	case FAULT_SLOW:
		if (!trouble->slow_bps || fault->rate_bps < trouble->slow_bps)
			trouble->slow_bps = fault->rate_bps;
		break;
	case FAULT_DETOUR:
		break;
	}
}

static void add_faults(const struct fault_set *set, const struct fabric *fabric, bool delays,
		       struct port_trouble *troubles)
{
	for (size_t i = 0; i < set->count; i++) {
		const struct fault *fault = set->faults[i];

		for (size_t n = 0; (fault->kind == FAULT_DELAY) == delays && n < fault->port_count;
		     n++)
			add_fault(&troubles[fault->ports[n]], fabric, fault->ports[n], fault);
	}
}

void fault_set_troubles(const struct fault_set *set, const struct fabric *fabric,
			struct port_trouble *troubles)
{
	memset(troubles, 0, fabric->port_count * sizeof(*troubles));
	/* Delays come last, since where they go depends on the rest. */
	add_faults(set, fabric, false, troubles);
	add_faults(set, fabric, true, troubles);
}

void port_trouble_apply(const struct port_trouble *trouble, struct roce_config *config)
{
	config->port.link = !trouble->downs;
	config->port.storm = trouble->storm;
	config->port.delay_ns += trouble->cable_delay_ns;
	config->port.netem_one_in = trouble->one_in ? trouble->one_in : 1;
	config->port.netem_control = trouble->control;
	config->node.slow_bps = trouble->slow_bps;
}

void fault_clear(struct fault *fault)
{
	free(fault->ports);
	free(fault->targets);
	*fault = (struct fault){ 0 };
}
