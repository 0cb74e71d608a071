/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Credit flow control by InfiniBand's rule, with 32-bit counters: a receiver advertises the blocks
 * that it has ever freed plus its buffer, and a sender's running total may not pass that limit.
 */
#ifndef ROCE_SWITCH_CREDIT_H
#define ROCE_SWITCH_CREDIT_H

#include "core/state.h"
#include "logic/frames.h"

/* The sender. */

#define ROCE_BLOCK_BYTES 64

/* A frame that is larger than the whole buffer goes alone. */
static inline u32 roce_credit_blocks(const struct sk_buff *skb, u32 buffer)
{
	return clamp_t(u32, buffer, 1, DIV_ROUND_UP(skb->len + ETH_FCS_LEN, ROCE_BLOCK_BYTES));
}

static inline u32 roce_credit_cost(const struct roce_queue *queue, const struct sk_buff *skb)
{
	return roce_credit_blocks(skb, queue->credit.far_buffer);
}

void roce_credit_spend(struct roce_queue *queue, struct sk_buff *skb);
void roce_credit_receive(struct roce_port *port, const struct roce_control *control);

/* Makes good the credits that went with a lost frame, or that a lost control frame carried. */
void roce_credit_lost(struct roce_queue *queue, u32 blocks, bool control);

/* Sets the sender's counters from its neighbour's, as link training would. */
void roce_credit_train(struct roce_port *port);

/* The receiver. */

void roce_credit_hold(struct roce_queue *in, struct sk_buff *skb);

/* Whether all that it holds is within what it ever offered. */
bool roce_credit_fits(const struct roce_queue *in);
void roce_credit_free(struct roce_queue *in, u32 blocks);
/* Call when the port's storm has changed. */
void roce_credit_reconsider(struct roce_port *port);

void roce_credit_compose(struct roce_port *port, struct roce_control *control);

#endif
