/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Congestion control. An algorithm is one file in this folder that fills in a struct roce_cc_ops,
 * and one row of ROCE_CC_TABLE in uapi/roce_params.h. No other code names an algorithm.
 *
 * The sending NIC tells the algorithm what becomes of a QP's packets, and asks it for a rate and a
 * window. Every operation is optional. Each gets the QP's own state: ROCE_CC_STATE_BYTES that are
 * zero for a new connection. There are no timers: an algorithm that needs some plays the ticks
 * that have passed whenever it is called, and says in rises_at() when it must be asked again.
 */
#ifndef ROCE_LOGIC_CC_CC_H
#define ROCE_LOGIC_CC_CC_H

#include "logic/base.h"

#define ROCE_CC_STATE_BYTES 192

/* The NIC's settings, its port's rate and the time. */
struct roce_cc_env {
	const struct roce_node_params *knobs;
	__u64 line_bps;
	__u64 now;
};

/* What one ACK or SACK says. */
struct roce_cc_ack {
	__u64 bytes;	       /* of payload that it acknowledges for the first time */
	__u64 rtt_ns;	       /* since the newest of those packets left */
	bool ecn_echo;	       /* the receiver has seen a mark since its last one */
	const __u8 *telemetry; /* what switches wrote on the way; none writes any yet */
	__u32 telemetry_bytes;
};

enum roce_cc_loss {
	ROCE_LOSS_GAP, /* a later packet has arrived */
	ROCE_LOSS_TIMEOUT,
	ROCE_LOSS_TRIM, /* only the header has arrived; no switch trims yet */
};

struct roce_cc_ops {
	const char *title;     /* for the messages of "rocelab check" */
	enum setting_id floor; /* the setting below which it never cuts the rate, or 0 */
	bool echoes;	       /* receivers echo marks in their ACKs */

	/* Bytes on the wire. */
	void (*sent)(void *state, const struct roce_cc_env *env, __u32 bytes);
	/* Receivers answer marks with CNPs only if the algorithm has this. */
	void (*cnp)(void *state, const struct roce_cc_env *env);
	void (*acked)(void *state, const struct roce_cc_env *env, const struct roce_cc_ack *ack);
	void (*lost)(void *state, const struct roce_cc_env *env, enum roce_cc_loss how);

	/* Bits a second on the wire, above 0; asked before each packet. */
	__u64 (*rate)(void *state, const struct roce_cc_env *env);
	/* When the rate may next rise with no news, or ROCE_NEVER. */
	__u64 (*rises_at)(const void *state);
	/*
	 * Unacknowledged bytes, or 0 for no limit; asked at the start and after each piece of news.
	 */
	__u64 (*window)(void *state, const struct roce_cc_env *env);
};

#define ROCE_CC_DECLARE(id, word) extern const struct roce_cc_ops roce_cc_##word;
ROCE_CC_TABLE(ROCE_CC_DECLARE)

/* By the value of the setting "cc". */
extern const struct roce_cc_ops *const roce_ccs[ROCE_CCS];

static inline bool roce_cc_heeds_marks(const struct roce_cc_ops *cc)
{
	return cc->cnp || cc->echoes;
}

#endif
