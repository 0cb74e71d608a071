// SPDX-License-Identifier: GPL-2.0-only
#include "switch/credit.h"

#include <net/sch_generic.h>

#include "core/queue.h"

/* A full-sized frame, and how many freed blocks may wait to be advertised together. */
#define FRAME_BLOCKS 66
#define LARGEST_BATCH (4 * FRAME_BLOCKS)

static u32 buffer_of(const struct roce_queue *in)
{
	return in->port->credit_prios & BIT(in->prio) ?
		       in->port->params.credit_bytes / ROCE_BLOCK_BYTES :
		       0;
}

/* A storm, under credits, is a port that gives none back. */
static bool storms(const struct roce_queue *in)
{
	return in->port->params.storm & BIT(in->prio);
}

void roce_credit_spend(struct roce_queue *queue, struct sk_buff *skb)
{
	roce_frame(skb)->blocks = roce_credit_cost(queue, skb);
	queue->credit.sent += roce_frame(skb)->blocks;
}

void roce_credit_receive(struct roce_port *port, const struct roce_control *control)
{
	unsigned long prios = control->prios;
	unsigned int prio;

	for_each_set_bit(prio, &prios, ROCE_PRIOS)
	{
		struct roce_queue *queue = &port->queues[prio];

		if ((s32)(control->value[prio] - queue->credit.limit) > 0)
			queue->credit.limit = control->value[prio];
		if (queue->hold.starved)
			roce_queue_check_credit(queue);
	}
	roce_port_kick(port);
}

void roce_credit_lost(struct roce_queue *queue, u32 blocks, bool control)
{
	struct roce_port *port = queue->port;

	queue->credit.sent -= blocks;
	if (!port->credit_prios || !port->hop.alive)
		return;
	if (control)
		port->credit_due = port->credit_prios;
	roce_queue_recheck(queue);
}

/* Charges a frame that is already on its way as if it had been sent under the rule now in force. */
static void recharge(struct roce_port *port, struct sk_buff *skb)
{
	struct roce_queue *queue = &port->queues[roce_frame(skb)->prio];

	roce_frame(skb)->blocks = 0;
	if (queue->credit.far_buffer && skb->protocol != htons(ROCE_ETHERTYPE_CREDIT) &&
	    skb->protocol != htons(ROCE_ETHERTYPE_PFC))
		roce_credit_spend(queue, skb);
}

static void recount_sent(struct roce_port *port)
{
	struct roce_queue *queue;
	struct sk_buff *skb;

	roce_for_each_queue(queue, port) {
		struct roce_queue *in = roce_queue_peer(queue);

		queue->credit.sent = in->credit.freed + in->credit.held;
	}
	if (port->sending)
		recharge(port, port->sending);
	skb_queue_walk(&port->cable.frames, skb)
		recharge(port, skb);
	skb_queue_walk(&port->for_netem, skb)
		recharge(port, skb);
}

void roce_credit_train(struct roce_port *port)
{
	bool changed = false;
	struct roce_queue *queue, *in;

	if (!port->peer)
		return;
	roce_for_each_queue(queue, port) {
		in = roce_queue_peer(queue);
		changed |= queue->credit.far_buffer != buffer_of(in);
		queue->credit.far_buffer = buffer_of(in);
	}
	/*
	 * Frames inside netem cannot be counted, so credits are reset only if the two ends
	 * disagree.
	 */
	if (!changed && port->netem && port->netem->q.qlen)
		return;

	recount_sent(port);
	roce_for_each_queue(queue, port) {
		in = roce_queue_peer(queue);
		in->credit.advertised = in->credit.freed + queue->credit.far_buffer;
		in->credit.most = max3(in->credit.most, queue->credit.far_buffer,
				       queue->credit.sent - in->credit.freed);
		queue->credit.limit = in->credit.advertised;
		if (queue->hold.starved)
			roce_queue_check_credit(queue);
	}
}

/* Freed blocks go back in batches, but never wait while the sender may be short of a frame. */
static void consider_advertising(struct roce_queue *in)
{
	u32 buffer = buffer_of(in);
	s32 owed = in->credit.freed + buffer - in->credit.advertised;
	s32 open = in->credit.advertised - in->credit.freed - in->credit.held;

	if (!buffer || owed <= 0 || !in->port->hop.alive || storms(in))
		return;
	if (owed >= min_t(u32, buffer / 32, LARGEST_BATCH) || open < 3 * FRAME_BLOCKS) {
		in->port->credit_due |= BIT(in->prio);
		roce_port_kick(in->port);
	}
}

void roce_credit_reconsider(struct roce_port *port)
{
	struct roce_queue *in;

	roce_for_each_queue(in, port)
		consider_advertising(in);
}

void roce_credit_hold(struct roce_queue *in, struct sk_buff *skb)
{
	roce_frame(skb)->charge = ROCE_CREDITED;
	roce_frame(skb)->held_blocks = roce_credit_blocks(skb, buffer_of(in));
	in->credit.held += roce_frame(skb)->held_blocks;
	consider_advertising(in);
}

bool roce_credit_fits(const struct roce_queue *in)
{
	return in->credit.held <= in->credit.most;
}

void roce_credit_free(struct roce_queue *in, u32 blocks)
{
	in->credit.held -= blocks;
	in->credit.freed += blocks;
	consider_advertising(in);
}

void roce_credit_compose(struct roce_port *port, struct roce_control *control)
{
	unsigned long due = port->credit_due;
	unsigned int prio;

	control->credit = true;
	control->prios = due;
	port->credit_due = 0;
	for_each_set_bit(prio, &due, ROCE_PRIOS)
	{
		struct roce_queue *in = &port->queues[prio];

		if (!storms(in))
			in->credit.advertised = in->credit.freed + buffer_of(in);
		control->value[prio] = in->credit.advertised;
		roce_count(in, tx_credits, 1);
	}
}
