// SPDX-License-Identifier: GPL-2.0-only
/*
 * Both ends of PFC. An ingress that wants a pause marks its priority due, and the port composes the
 * frame only when the wire is free, so the frame says what is true as it leaves. The pause is sent
 * again at half its length for as long as it is wanted. The far end obeys after its response time,
 * and until a resume comes or the quanta run out.
 */
#include "switch/pfc.h"

#include "core/queue.h"
#include "switch/deadlock.h"

static struct roce_calendar *calendar_of(struct roce_queue *queue)
{
	return &roce_queue_lab(queue)->calendar;
}

static void vote_blame(struct roce_queue *in)
{
	if (in->blame.suspect == ROCE_NONE)
		return;
	if (!in->blame.votes)
		in->blame.port = in->blame.suspect;
	in->blame.votes += in->blame.port == in->blame.suspect ? 1 : -1;
	in->blame.suspect_depth = 0;
}

static bool storms(const struct roce_queue *in)
{
	return in->port->hop.alive && in->port->params.storm & BIT(in->prio);
}

/* A storm of frames that resume. */
static bool chatters(const struct roce_queue *in)
{
	return storms(in) && !in->params.storm_quanta;
}

/* What its next frame says. A storm has its own length unless the buffer needs the pause too. */
static u32 quanta_of(const struct roce_queue *in)
{
	if (!in->pause.wanted)
		return 0;
	return in->ingress.pausing || in->params.storm_quanta == ROCE_OWN_QUANTA ?
		       in->port->params.quanta :
		       in->params.storm_quanta;
}

static void plan_refresh(struct roce_queue *in)
{
	struct roce_port *port = in->port;
	u64 gap_ns = roce_port_time(port, (u64)(quanta_of(in) ?: port->params.quanta) *
						  ROCE_QUANTUM_BYTES / 2);

	if (storms(in) && !in->ingress.pausing && in->params.storm_gap_ns)
		gap_ns = in->params.storm_gap_ns;
	roce_event_set(calendar_of(in), &in->refresh, roce_now(port->lab) + gap_ns);
}

void roce_pfc_update(struct roce_queue *in)
{
	struct roce_port *port = in->port;
	bool wanted = (port->hop.alive && in->ingress.pausing) || (storms(in) && !chatters(in));
	bool was_told = in->pause.told;

	if (wanted == in->pause.wanted)
		return;
	roce_count_pauses(in);
	in->pause.wanted = wanted;
	if (wanted) {
		vote_blame(in);
	} else {
		in->pause.told = false;
		roce_event_cancel(calendar_of(in), &in->refresh);
	}
	/* A storm under credits sends nothing. A pause from before credits must still be ended. */
	if (port->hop.alive && (was_told || !(port->credit_prios & BIT(in->prio)))) {
		port->pfc_due |= BIT(in->prio);
		roce_port_kick(port);
	}
}

static void count_pause(struct roce_queue *in)
{
	roce_count(in, tx_pauses, 1);
	roce_journal_first(in, ROCE_EV_FIRST_PAUSE, 0);
	if (!in->pause.told)
		in->pause.told_at = roce_now(in->port->lab);
	in->pause.told = true;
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

		control->value[prio] = quanta_of(in);
		if (in->pause.wanted)
			count_pause(in);
		else
			roce_count(in, tx_resumes, 1);
		if (in->pause.wanted || chatters(in))
			plan_refresh(in);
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
	if (in->pause.wanted || chatters(in)) {
		in->port->pfc_due |= BIT(in->prio);
		roce_port_kick(in->port);
	}
}

void roce_pfc_watch(struct roce_queue *queue)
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
		roce_count(queue, rx_pause_ends, 1);
		roce_event_cancel(calendar_of(queue), &queue->expiry);
	}
	roce_queue_rehold(queue);
	roce_pfc_watch(queue);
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
		roce_count(queue, rx_pauses, 1);
	else
		roce_count(queue, rx_resumes, 1);
	if (!(port->pfc_prios & BIT(queue->prio)))
		return;

	/* SONiC puts a restoration off for any PFC frame, even one that resumes. */
	if (quanta || port->params.poll_ns)
		queue->history.last_frame_at = now;
	if (quanta)
		roce_event_set(calendar_of(queue), &queue->expiry,
			       now + roce_port_time(port, (u64)quanta * ROCE_QUANTUM_BYTES));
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
		roce_pfc_watch(queue);
		see_if_pause_can_end(queue);
		if (chatters(queue))
			roce_event_by(calendar_of(queue), &queue->refresh, roce_now(port->lab));
		if (queue->hold.held)
			roce_deadlock_suspect(queue);
	}
}

void roce_pfc_stop(struct roce_port *port)
{
	struct roce_queue *queue;

	roce_for_each_queue(queue, port) {
		queue->history.stormed = false;
		roce_event_cancel(calendar_of(queue), &queue->watchdog);
		roce_event_cancel(calendar_of(queue), &queue->refresh);
	}
}

void roce_pfc_init(struct roce_port *port, void (*watchdog_polls)(struct roce_event *event))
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
