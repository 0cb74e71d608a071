// SPDX-License-Identifier: GPL-2.0-only
#include "port.h"

#include "cable.h"
#include "credit.h"
#include "deadlock.h"
#include "ingress.h"
#include "pfc.h"
#include "switch.h"
#include "warm.h"

/* ACKs and the like go ahead of a NIC's QPs; longer frames take turns with them. */
#define SHORT_FRAME 128

u64 roce_port_time(const struct roce_port *port, u64 bytes)
{
	return roce_scale(bytes, port->byte_time) + 1;
}

static void set_depth(struct roce_queue *queue, u64 bytes)
{
	queue->port->hop.queued += bytes - queue->depth.value;
	roce_level_set(queue, &queue->depth, bytes);
}

static void note_backlog(struct roce_queue *queue)
{
	if (skb_queue_empty(&queue->frames) && list_empty(&queue->flows))
		queue->port->backlog &= ~BIT(queue->prio);
	else
		queue->port->backlog |= BIT(queue->prio);
}

void roce_queue_recheck(struct roce_queue *queue)
{
	note_backlog(queue);
	if (queue->starved)
		roce_credit_check(queue);
	roce_port_kick(queue->port);
}

void roce_queue_add(struct roce_queue *queue, struct sk_buff *skb)
{
	__skb_queue_tail(&queue->frames, skb);
	set_depth(queue, queue->depth.value + roce_frame(skb)->cells);
	if (queue->held)
		roce_deadlock_suspect(queue);
	roce_queue_recheck(queue);
}

static struct sk_buff *take_frame(struct roce_queue *queue)
{
	struct sk_buff *skb = __skb_dequeue(&queue->frames);

	if (skb)
		set_depth(queue, queue->depth.value - roce_frame(skb)->cells);
	return skb;
}

void roce_queue_flush(struct roce_queue *queue, enum roce_drop_cause cause)
{
	struct sk_buff_head doomed;
	struct sk_buff *skb;

	/* Each drop may start a port, so the queue is emptied first. */
	__skb_queue_head_init(&doomed);
	while ((skb = take_frame(queue)))
		__skb_queue_tail(&doomed, skb);
	roce_queue_recheck(queue);

	while ((skb = __skb_dequeue(&doomed))) {
		roce_queue_lab(queue)->sent += queue->port->node->is_nic;
		roce_drop(queue, skb, cause);
	}
}

void roce_queue_rehold(struct roce_queue *queue)
{
	struct roce_port *port = queue->port;
	bool ignores = queue->history.stormed && port->params.watchdog != ROCE_WD_ALERT;
	bool held = queue->starved || (queue->history.paused && !ignores);

	if (held == queue->held)
		return;
	roce_count_pauses(queue);
	queue->held = held;
	queue->held_since = roce_now(port->lab);
	port->held ^= BIT(queue->prio);
	roce_deadlock_note(queue);
}

/* The QP whose packet goes next, or NULL if the queue's own first frame does. */
static struct roce_flow *next_flow(struct roce_queue *queue)
{
	struct sk_buff *skb;

	if (list_empty(&queue->flows))
		return NULL;
	skb = skb_peek(&queue->frames);
	if (skb && (skb->len <= SHORT_FRAME || !queue->flow_turn))
		return NULL;
	return list_first_entry(&queue->flows, struct roce_flow, in_queue);
}

struct sk_buff *roce_queue_peek(struct roce_queue *queue)
{
	struct roce_flow *flow = next_flow(queue);

	return flow ? roce_flow_peek(flow) : skb_peek(&queue->frames);
}

static void count_sent(struct roce_queue *queue, u32 bytes)
{
	struct roce_queue_counters *counters = roce_count(queue);

	counters->tx_packets++;
	counters->tx_bytes += bytes;
	if (unlikely(queue->history.stormed))
		counters->watchdog_tx_ok++;
	roce_sample(queue, ROCE_COLUMN(tx_bytes), bytes);
}

static struct sk_buff *take_data(struct roce_port *port, struct roce_queue *queue)
{
	struct roce_flow *flow = next_flow(queue);
	struct sk_buff *skb = flow ? roce_flow_take(flow) : take_frame(queue);

	queue->flow_turn = !flow;
	note_backlog(queue);
	if (!skb)
		return NULL;

	if (port->node->is_nic)
		port->lab->sent++;
	else if (port->params.ecn_at == ROCE_AT_DEQUEUE)
		roce_switch_mark(queue, skb);
	roce_frame(skb)->prio = queue->prio;
	roce_ets_charge(&port->ets, queue->prio, roce_wire_bytes(skb));
	if (port->credit_prios & BIT(queue->prio))
		roce_credit_spend(queue, skb);
	count_sent(queue, roce_wire_bytes(skb));
	return skb;
}

static struct sk_buff *next_data(struct roce_port *port)
{
	struct sk_buff *skb = NULL;

	while (!skb) {
		unsigned long on_credit = port->backlog & port->credit_prios & ~port->held;
		unsigned int prio;

		for_each_set_bit(prio, &on_credit, ROCE_PRIOS)
			roce_credit_check(&port->queues[prio]);
		if (!(port->backlog & ~port->held))
			return NULL;
		prio = roce_ets_pick(&port->ets, port->backlog & ~port->held);
		skb = take_data(port, &port->queues[prio]);
	}
	return skb;
}

static struct sk_buff *next_control(struct roce_port *port)
{
	struct roce_control control = {};
	struct sk_buff *skb;

	if (port->pfc_due)
		roce_pfc_compose(port, &control);
	else
		roce_credit_compose(port, &control);

	skb = alloc_skb(NET_SKB_PAD + ROCE_MIN_FRAME, GFP_ATOMIC);
	if (!skb) {
		port->lab->no_memory++;
		return NULL;
	}
	skb_reserve(skb, NET_SKB_PAD);
	roce_control_build(skb_put(skb, ROCE_MIN_FRAME), port->macs + ETH_ALEN, &control);
	skb_reset_mac_header(skb);
	skb_set_network_header(skb, ETH_HLEN);
	skb->protocol = eth_hdr(skb)->h_proto;
	roce_frame(skb)->prio = __ffs(control.prios);
	port->lab->sent++;
	return skb;
}

static void put_on_wire(struct roce_port *port, struct sk_buff *skb)
{
	u64 time = port->spare_time + roce_wire_bytes(skb) * port->byte_time;

	port->spare_time = time % ROCE_ONE;
	port->sending = skb;
	port->sending_lost = !port->hop.alive || roce_frame(skb)->unroutable;
	if (!port->sending_control)
		port->queues[roce_frame(skb)->prio].counters.tx_busy_ns += time / ROCE_ONE;
	roce_event_set(&port->lab->calendar, &port->sent, roce_now(port->lab) + time / ROCE_ONE);

	/* The frame has left its sender, which may now make another. */
	skb_orphan(skb);
	skb->dev = port->dev;
	if (!port->sending_lost && dev_nit_active(port->dev))
		dev_queue_xmit_nit(skb, port->dev);
}

void roce_port_kick(struct roce_port *port)
{
	struct sk_buff *skb = NULL;

	if (port->busy || !port->dev)
		return;
	port->busy = true;
	if (port->pfc_due | port->credit_due)
		skb = next_control(port);
	port->sending_control = skb;
	if (!skb)
		skb = next_data(port);
	if (skb)
		put_on_wire(port, skb);
	else
		port->busy = false;
}

static void finish(struct roce_port *port)
{
	struct sk_buff *skb = port->sending;

	port->sending = NULL;
	roce_ingress_leave(skb);
	if (port->sending_lost)
		roce_cable_lose(port, skb);
	else
		roce_cable_add(port, skb);
	port->busy = false;
}

static void frame_sent(struct roce_event *event)
{
	struct roce_port *port = container_of(event, struct roce_port, sent);

	roce_warm_departure(port, port->sending);
	finish(port);
	if (port->backlog | port->pfc_due | port->credit_due)
		roce_port_kick(port);
}

void roce_port_abort(struct roce_port *port)
{
	if (!port->sending)
		return;
	roce_event_cancel(&port->lab->calendar, &port->sent);
	port->sending_lost = true;
	finish(port);
}

void roce_port_init(struct roce_port *port)
{
	struct roce_queue *queue;

	roce_event_init(&port->lab->calendar, &port->sent, frame_sent);
	roce_for_each_queue(queue, port) {
		queue->port = port;
		queue->prio = queue - port->queues;
		queue->blame = ROCE_NONE;
		queue->suspect = ROCE_NONE;
		queue->random =
			roce_mix(roce_mix(port->lab->seed) ^ (port->id * 8ULL + queue->prio));
		__skb_queue_head_init(&queue->frames);
		INIT_LIST_HEAD(&queue->flows);
		INIT_LIST_HEAD(&queue->in_held);
		INIT_LIST_HEAD(&queue->in_dirty);
	}
}
