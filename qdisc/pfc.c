// SPDX-License-Identifier: GPL-2.0-only
#include "pfc.h"

#include "deadlock.h"
#include "ingress.h"
#include "port.h"

#define QUANTUM_BYTES 64

static struct roce_calendar *calendar_of(struct roce_queue *queue)
{
	return &roce_queue_lab(queue)->calendar;
}

static void vote_blame(struct roce_queue *in)
{
	if (in->suspect == ROCE_NONE)
		return;
	if (!in->blame_votes)
		in->blame = in->suspect;
	in->blame_votes += in->blame == in->suspect ? 1 : -1;
	in->suspect_depth = 0;
}

void roce_pfc_update(struct roce_queue *in)
{
	struct roce_port *port = in->port;
	bool wanted =
		port->hop.alive && (in->ingress.pausing || port->params.storm & BIT(in->prio));

	if (wanted == in->pausing)
		return;
	roce_count_pauses(in);
	in->pausing = wanted;
	if (wanted) {
		vote_blame(in);
	} else {
		in->told = false;
		roce_event_cancel(calendar_of(in), &in->refresh);
	}
	if (port->hop.alive) {
		port->pfc_due |= BIT(in->prio);
		roce_port_kick(port);
	}
}

static void compose_pause(struct roce_queue *in)
{
	struct roce_port *port = in->port;
	u64 now = roce_now(port->lab);

	roce_count(in)->tx_pauses++;
	roce_sample(in, ROCE_COLUMN(pauses_sent), 1);
	roce_journal_first(in, ROCE_EV_FIRST_PAUSE, 0);
	if (!in->told)
		in->told_at = now;
	in->told = true;
	roce_event_set(calendar_of(in), &in->refresh,
		       now + roce_port_time(port, port->params.quanta * QUANTUM_BYTES / 2));
}

void roce_pfc_compose(struct roce_port *port, struct roce_control *control)
{
	unsigned long due = port->pfc_due;
	unsigned int prio;

	control->prios = due;
	port->pfc_due = 0;
	for_each_set_bit(prio, &due, ROCE_PRIOS)
	{
		struct roce_queue *in = &port->queues[prio];

		control->value[prio] = in->pausing ? port->params.quanta : 0;
		if (in->pausing)
			compose_pause(in);
		else
			roce_count(in)->tx_resumes++;
	}
}

/* A dynamic threshold rises as other queues drain, with no frame of this ingress leaving. */
static void see_if_pause_can_end(struct roce_queue *in)
{
	if (in->ingress.pausing) {
		roce_ingress_release(&in->ingress, &in->port->node->pool, &in->params, 0);
		roce_level_set(in, &in->headroom, in->ingress.headroom);
	}
	roce_pfc_update(in);
}

static void refresh_due(struct roce_event *event)
{
	struct roce_queue *in = container_of(event, struct roce_queue, refresh);

	see_if_pause_can_end(in);
	if (in->pausing) {
		in->port->pfc_due |= BIT(in->prio);
		roce_port_kick(in->port);
	}
}

static void watch(struct roce_queue *queue)
{
	u64 due = roce_watchdog_due(&queue->history, &queue->port->params);

	if (due != ROCE_NEVER)
		roce_event_by(calendar_of(queue), &queue->watchdog, due);
}

static void set_paused(struct roce_queue *queue, bool paused)
{
	if (paused == queue->history.paused)
		return;
	queue->history.paused = paused;
	queue->history.since = roce_now(roce_queue_lab(queue));
	if (!paused) {
		roce_count(queue)->rx_pause_ends++;
		roce_event_cancel(calendar_of(queue), &queue->expiry);
	}
	roce_queue_rehold(queue);
	watch(queue);
}

static void pause_expires(struct roce_event *event)
{
	struct roce_queue *queue = container_of(event, struct roce_queue, expiry);

	set_paused(queue, false);
	roce_port_kick(queue->port);
}

static void obey(struct roce_queue *queue, u32 quanta)
{
	struct roce_port *port = queue->port;
	u64 now = roce_now(port->lab);

	if (quanta)
		roce_count(queue)->rx_pauses++;
	else
		roce_count(queue)->rx_resumes++;
	if (!(port->pfc_prios & BIT(queue->prio)))
		return;

	if (quanta) {
		queue->history.last_frame_at = now;
		roce_event_set(calendar_of(queue), &queue->expiry,
			       now + roce_port_time(port, (u64)quanta * QUANTUM_BYTES));
	}
	set_paused(queue, quanta);
}

static void response_time_over(struct roce_event *event)
{
	struct roce_port *port = container_of(event, struct roce_port, pauses.event);
	struct roce_control control;
	struct sk_buff *skb;

	while ((skb = roce_line_pop(&port->lab->calendar, &port->pauses))) {
		if (roce_control_parse(skb->data, skb_headlen(skb), &control))
			for (unsigned int prio = 0; prio < ROCE_PRIOS; prio++)
				if (control.prios & BIT(prio))
					obey(&port->queues[prio], control.value[prio]);
		consume_skb(skb);
	}
	roce_port_kick(port);
}

void roce_pfc_receive(struct roce_port *port, struct sk_buff *skb)
{
	u64 response_ns = port->peer ? port->peer->params.response_ns : 0;

	roce_line_push(&port->lab->calendar, &port->pauses, skb, roce_now(port->lab) + response_ns);
}

static void trip(struct roce_queue *queue)
{
	struct roce_queue_counters *counters = roce_count(queue);

	/* What the watchdog is about to break must be on record first. */
	roce_deadlock_search(roce_queue_lab(queue));
	counters->watchdog_trips++;
	queue->at_trip = (struct roce_storm_counts){
		.tx_ok = counters->watchdog_tx_ok,
		.tx_drop = counters->drop_watchdog - counters->watchdog_rx_drops,
		.rx_ok = counters->watchdog_rx_ok,
		.rx_drop = counters->watchdog_rx_drops,
	};
	queue->history.stormed = true;
	roce_journal_event(queue, ROCE_EV_WATCHDOG_TRIP, 0);
	if (queue->port->params.watchdog == ROCE_WD_DROP)
		roce_queue_flush(queue, ROCE_drop_watchdog);
}

static void restore(struct roce_queue *queue)
{
	roce_count(queue)->watchdog_restores++;
	queue->history.stormed = false;
	roce_journal_event(queue, ROCE_EV_WATCHDOG_RESTORE, 0);
}

static void watchdog_polls(struct roce_event *event)
{
	struct roce_queue *queue = container_of(event, struct roce_queue, watchdog);
	struct roce_port *port = queue->port;

	if (roce_watchdog_due(&queue->history, &port->params) <= roce_now(port->lab)) {
		if (queue->history.stormed)
			restore(queue);
		else
			trip(queue);
		roce_queue_rehold(queue);
		roce_port_kick(port);
	}
	watch(queue);
}

bool roce_watchdog_refuses(struct roce_queue *in, struct sk_buff *skb)
{
	if (in->port->params.watchdog != ROCE_WD_DROP) {
		roce_count(in)->watchdog_rx_ok++;
		return false;
	}
	roce_count(in)->watchdog_rx_drops++;
	roce_drop(in, skb, ROCE_drop_watchdog);
	return true;
}

void roce_pfc_forget(struct roce_port *port)
{
	struct roce_queue *queue;
	struct sk_buff *skb;

	while ((skb = roce_line_drain(&port->lab->calendar, &port->pauses)))
		consume_skb(skb);
	roce_for_each_queue(queue, port)
		set_paused(queue, false);
}

void roce_pfc_reconsider(struct roce_port *port)
{
	struct roce_queue *queue;

	if (!port->hop.alive) {
		port->pfc_due = 0;
		roce_pfc_forget(port);
	}
	roce_for_each_queue(queue, port) {
		if (!(port->pfc_prios & BIT(queue->prio)))
			set_paused(queue, false);
		roce_queue_rehold(queue);
		watch(queue);
		see_if_pause_can_end(queue);
		if (queue->held)
			roce_deadlock_suspect(queue);
	}
}

void roce_pfc_stop(struct roce_port *port)
{
	struct roce_queue *queue;

	roce_for_each_queue(queue, port) {
		queue->history.stormed = false;
		roce_event_cancel(calendar_of(queue), &queue->watchdog);
	}
}

void roce_pfc_init(struct roce_port *port)
{
	struct roce_calendar *calendar = &port->lab->calendar;
	struct roce_queue *queue;

	roce_line_init(calendar, &port->pauses, response_time_over);
	roce_for_each_queue(queue, port) {
		roce_event_init(calendar, &queue->refresh, refresh_due);
		roce_event_init(calendar, &queue->expiry, pause_expires);
		roce_event_init(calendar, &queue->watchdog, watchdog_polls);
	}
}
