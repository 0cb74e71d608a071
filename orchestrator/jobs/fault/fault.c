// SPDX-License-Identifier: GPL-2.0-only
/* fault.KIND as a job: when it is in force, and what it touched. */
#include <stdlib.h>
#include <string.h>

#include "agent/loop.h"
#include "base/alloc.h"
#include "fabric/routing/convergence.h"
#include "fabric/routing/routes.h"
#include "jobs/fault/fault_options.h"
#include "lab/job.h"
#include "lab/lab.h"
#include "observe/history.h"
#include "observe/job_record.h"
#include "observe/publish.h"
#include "observe/track.h"

#define MOST_TIMES 1000000000

struct fault_job {
	struct fault fault; /* first, so that the lab's set of faults leads back here */
	struct job_record *record;
	struct place place;
	struct evidence {
		uint64_t packets;
		uint64_t other; /* a second counter, for the kinds that need one */
	} * seen;		/* at each of the fault's ports, as of the last harvest */
};

static void read_repeats(struct job *job, struct options *options)
{
	if (option_whole(options, "every", DIM_TIME, 1, LONGEST_NS, &job->every_ns)) {
		job->times = NEVER;
		option_require(options, "lasting", "\"1ms\", to say how long each repeat holds");
		if (job->lasting_ns >= job->every_ns)
			options_fail(
				options,
				"lasting (%s) must be shorter than every (%s), which runs from "
				"one start to the next.",
				time_text((double)job->lasting_ns).text,
				time_text((double)job->every_ns).text);
	}
	if (option_whole(options, "times", DIM_COUNT, 1, MOST_TIMES, &job->times) && job->times > 1)
		option_require(options, "every", "\"10ms\", to say when it comes again");
}

static void prepare(struct lab *lab, struct job *job, struct options *options)
{
	struct fault_job *own = xcalloc(1, sizeof(*own));
	enum fault_kind kind = job->type->variant;
	const char *at = kind == FAULT_DETOUR ? "to" : "at";

	(void)lab;
	job->own = own;
	own->fault.kind = kind;
	fault_read_options(&own->fault, &own->place, options);
	read_repeats(job, options);
	if (options->failed)
		return;
	own->seen = xcalloc(own->fault.port_count, sizeof(*own->seen));
	job->record->subject = xasprintf("%s %s %s", job->type->name, at, own->place.text);
	job->record->label = xstrdup(job->record->subject);
	job->record->endless = true;
}

static uint64_t so_far(const struct lab *lab, uint32_t port, enum queue_counter counter)
{
	struct window whole = history_whole(lab->history);

	return history_count(lab->history, port, ALL_PRIORITIES, counter, &whole);
}

/* The running counts that grow when a fault affects packets at a port. */
static struct evidence evidence_at(const struct lab *lab, enum fault_kind kind, uint32_t id)
{
	static const enum queue_counter counters[] = {
		[FAULT_DOWN] = QUEUE_drop_fault,       [FAULT_LOSS] = QUEUE_netem_lost,
		[FAULT_CORRUPT] = QUEUE_netem_damaged, [FAULT_REORDER] = QUEUE_netem_delayed,
		[FAULT_DELAY] = QUEUE_netem_delayed,   [FAULT_DETOUR] = QUEUE_tx_packets,
	};
	const struct port *port = &lab->fabric->ports[id];
	const struct node *node = &lab->fabric->nodes[port->node];

	if (kind == FAULT_STORM)
		return (struct evidence){ so_far(lab, port->peer, QUEUE_rx_pauses),
					  so_far(lab, port->peer, QUEUE_paused_ns) };
	if (kind == FAULT_SLOW && id != node->ports[0])
		return (struct evidence){ 0 };
	if (kind == FAULT_SLOW)
		return (struct evidence){
			.packets =
				track_now(&lab->history->nics[node->id].counters[NIC_slow_packets])
		};
	return (struct evidence){ so_far(lab, id, counters[kind]),
				  so_far(lab, id, QUEUE_tx_packets) };
}

/* What a fault has touched at one of its ports since this was last called. */
static uint64_t newly_touched(const struct lab *lab, struct fault_job *own, size_t index)
{
	uint32_t port = own->fault.ports[index];
	struct evidence before = own->seen[index], now = evidence_at(lab, own->fault.kind, port);

	own->seen[index] = now;
	if (own->fault.kind == FAULT_STORM &&
	    (now.other == before.other ||
	     lab->configs[lab->fabric->ports[port].peer].port.flow_control != ROCE_FC_PFC))
		return 0; /* its pauses were ignored */
	if (own->fault.kind == FAULT_DELAY && lab->troubles[port].cable_delay_ns)
		return now.other - before.other;
	return now.packets - before.packets;
}

static bool alone_holds_down(const struct lab *lab, const struct fault *fault)
{
	for (size_t i = 0; fault->kind == FAULT_DOWN && i < fault->port_count; i++)
		if (lab->troubles[fault->ports[i]].downs == 1)
			return true;
	return false;
}

static void count_touched(const struct lab *lab, struct fault_job *own)
{
	struct job_record *record = own->record;
	uint64_t sum = 0, least = UINT64_MAX;

	for (size_t i = 0; i < own->fault.port_count; i++) {
		uint64_t packets = newly_touched(lab, own, i);

		sum += packets;
		least = packets < least ? packets : least;
	}
	/* No more frames can have followed a detour than its quietest hop carried. */
	if (own->fault.kind == FAULT_DETOUR)
		sum = least;
	track_set(&record->touched, history_epoch(lab->history), track_now(&record->touched) + sum);
	record->took_effect |= sum || alone_holds_down(lab, &own->fault);
}

void faults_count_touched(struct lab *lab)
{
	for (size_t i = 0; i < lab->faults.count; i++)
		count_touched(lab, (struct fault_job *)lab->faults.faults[i]);
}

static bool hop_is_news(const struct lab *lab, const struct port *hop, uint32_t target)
{
	const struct route *route = routes_lookup(routing_routes(lab->routing), hop->node,
						  lab->fabric->nodes[target].address);

	for (uint32_t i = 0; route && i < route->hop_count; i++)
		if (lab->fabric->ports[route->hops[i]].neighbour != hop->neighbour)
			return true;
	return !route || !route->hop_count;
}

/* Whether putting a fault in force changes the state of a cable or a route. */
static bool changes_state(const struct lab *lab, const struct fault *fault)
{
	for (size_t i = 0; i < fault->port_count; i++) {
		if (fault->kind == FAULT_DOWN && !lab->troubles[fault->ports[i]].downs)
			return true;
		for (size_t n = 0; n < fault->target_count; n++)
			if (hop_is_news(lab, &lab->fabric->ports[fault->ports[i]],
					fault->targets[n]))
				return true;
	}
	return false;
}

static void announce_link(struct lab *lab, const char *place, bool starts)
{
	publish_event(lab->options.result, lab_now(lab), starts ? "link_down" : "link_up", place,
		      "%s %s", place, starts ? "went down" : "came back");
}

static void announce(struct lab *lab, const struct fault_job *own, bool starts)
{
	const struct fabric *fabric = lab->fabric;
	const struct place *place = &own->place;

	if (own->fault.kind != FAULT_DOWN) {
		publish_event(lab->options.result, lab_now(lab),
			      starts ? "fault_start" : "fault_end", place->text, "%s %s",
			      own->record->label, starts ? "began" : "ended");
		return;
	}
	for (uint32_t i = 0; place->kind == PLACE_NODES && i < place->node_count; i++)
		announce_link(lab, fabric->nodes[place->nodes[i]].name, starts);
	for (size_t i = 0; place->kind != PLACE_NODES && i < own->fault.port_count; i += 2) {
		const struct port *port = &fabric->ports[own->fault.ports[i]];
		char *cable = xasprintf("%s-%s", fabric->nodes[port->node].name,
					port->place + strcspn(port->place, ">") + 1);

		announce_link(lab, cable, starts);
		free(cable);
	}
}

static void note_change(struct lab *lab, const struct fault_job *own, bool starts)
{
	lab->faults_changed = true;
	if (own->fault.kind == FAULT_DETOUR)
		lab->routing_due_ns = lab_now(lab);
	announce(lab, own, starts);
}

static int start(struct lab *lab, struct job *job, struct error *error)
{
	struct fault_job *own = job->own;

	if (lab_refresh(lab, error) || fault_set_add(&lab->faults, lab->fabric, &own->fault, error))
		return -1;
	own->record = job->record;
	for (size_t i = 0; i < own->fault.port_count; i++)
		own->seen[i] = evidence_at(lab, own->fault.kind, own->fault.ports[i]);
	own->record->took_effect |= changes_state(lab, &own->fault);
	note_change(lab, own, true);
	return 0;
}

static int stop(struct lab *lab, struct job *job, struct error *error)
{
	struct fault_job *own = job->own;

	if (lab_refresh(lab, error))
		return -1;
	fault_set_remove(&lab->faults, &own->fault);
	note_change(lab, own, false);
	return 0;
}

static void release(struct job *job)
{
	struct fault_job *own = job->own;

	fault_clear(&own->fault);
	option_place_free(&own->place);
	free(own->seen);
	free(own);
}

#define FAULT_TYPE(which, word, ...)                                                     \
	[which] = {                                                                      \
		.name = "fault." word,                                                   \
		.kind = JOB_FAULT,                                                       \
		.variant = (which),                                                      \
		.options = (const char *const[]){ __VA_ARGS__, "every", "times", NULL }, \
		.prepare = prepare,                                                      \
		.start = start,                                                          \
		.stop = stop,                                                            \
		.release = release,                                                      \
	}

const struct job_type fault_types[] = {
	FAULT_TYPE(FAULT_DOWN, "down", "at"),
	FAULT_TYPE(FAULT_LOSS, "loss", "at", "share", "one_in", "control"),
	FAULT_TYPE(FAULT_CORRUPT, "corrupt", "at", "share", "one_in", "control"),
	FAULT_TYPE(FAULT_REORDER, "reorder", "at", "share", "one_in", "by"),
	FAULT_TYPE(FAULT_DELAY, "delay", "at", "by", "jitter", "control"),
	FAULT_TYPE(FAULT_STORM, "storm", "at"),
	FAULT_TYPE(FAULT_SLOW, "slow", "at", "rate"),
	FAULT_TYPE(FAULT_DETOUR, "detour", "to", "path"),
};
