/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Selective repeat beneath rxe, after IRN (Mittal et al., SIGCOMM 2018). The sender numbers and
 * keeps each packet of a QP. The receiver acknowledges each, holds those that are early, and gives
 * rxe them all in order, so any verb of any program works and rxe sees no loss.
 *
 * A packet is taken for lost when a later one has arrived and it is overdue by more than the
 * reordering seen so far, as in RACK (RFC 8985). So spraying costs few needless resends.
 */
#ifndef ROCE_SELECTIVE_H
#define ROCE_SELECTIVE_H

#include "calendar.h"
#include "logic/frames.h"

struct roce_flow;

struct roce_selective {
	enum {
		ROCE_UNDECIDED,
		ROCE_GOES_BACK,
		ROCE_REPEATS_SELECTIVELY
	} mode;

	struct sk_buff_head unanswered; /* in the order of their last sending */
	struct sk_buff_head lost;
	u64 flight_bytes; /* the payload of both */
	u16 next_number;
	u16 first_missing; /* as the receiver last said */
	u8 backoff;
	u64 newest_sent_at; /* of the packets that have been answered */
	u64 newest_rtt_ns;
	u64 reorder_ns;
	u64 quiet_since;
	struct roce_event timer;

	struct sk_buff_head early; /* in order */
	u16 expected;
};

void roce_selective_init(struct roce_flow *flow);

/* A lost packet, or the next new one if the window allows it. */
struct sk_buff *roce_selective_peek(struct roce_flow *flow);

/* Keeps that packet, and gives a copy to send, or NULL. */
struct sk_buff *roce_selective_send(struct roce_flow *flow, struct sk_buff *skb);

void roce_selective_sack(struct roce_flow *flow, const struct roce_packet *sack);

/* Consumes a numbered packet whose ICRC is good. */
void roce_selective_receive(struct roce_flow *flow, struct sk_buff *skb,
			    const struct roce_packet *packet);

void roce_selective_halt(struct roce_flow *flow, bool reset);

#endif
