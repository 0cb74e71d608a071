/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Selective repeat beneath rxe, after IRN (Mittal et al., SIGCOMM 2018). The sender numbers and
 * keeps each packet of a QP. The receiver acknowledges each, holds those that are early, and gives
 * rxe them all in order, so any verb of any program works and rxe sees no loss.
 *
 * A packet is taken for lost when a later one has arrived and it is overdue by more than the
 * reordering seen so far, as in RACK (RFC 8985). So spraying costs few needless resends.
 */
#ifndef ROCE_NIC_SELECTIVE_H
#define ROCE_NIC_SELECTIVE_H

#include "core/calendar.h"
#include "logic/frames.h"

struct roce_qp;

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

void roce_selective_init(struct roce_qp *qp);

/* A lost packet, or the next new one if the window allows it. */
static inline s16 roce_distance(u16 number, u16 from)
{
	return number - from;
}

/*
 * Whether a new packet may go. Its number must be within a quarter of all from the first missing.
 */
static inline bool roce_selective_has_room(const struct roce_selective *state, u64 window)
{
	return (!window || state->flight_bytes < window) &&
	       roce_distance(state->next_number, state->first_missing) < 16384;
}

/* Keeps that packet, and gives a copy to send, or NULL. */
struct sk_buff *roce_selective_send(struct roce_qp *qp, struct sk_buff *skb);

void roce_selective_sack(struct roce_qp *qp, const struct roce_packet *sack);

/* Consumes a numbered packet whose ICRC is good. */
void roce_selective_receive(struct roce_qp *qp, struct sk_buff *skb,
			    const struct roce_packet *packet);

void roce_selective_halt(struct roce_qp *qp, bool reset);

#endif
