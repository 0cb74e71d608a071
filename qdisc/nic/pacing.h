/* SPDX-License-Identifier: GPL-2.0-only */
/* When a QP may send: its congestion control, its own rate limit and its window. */
#ifndef ROCE_NIC_PACING_H
#define ROCE_NIC_PACING_H

#include "nic/qp.h"

/* Call after anything that may change what, when or where it sends. */
void roce_qp_schedule(struct roce_qp *qp);

/* Call after a NIC's options or links change. */
void roce_qps_reconsider(struct roce_node *node);

/* Takes it out of its queue, or stops its wait. */
void roce_qp_withdraw(struct roce_qp *qp);

/*
 * Tells rxe the window, in packets. Under selective repeat the NIC keeps to it, and rxe has none.
 */
void roce_qp_set_window(struct roce_qp *qp);

static inline const struct roce_cc_ops *roce_node_cc(const struct roce_node *node)
{
	return roce_ccs[node->params.cc];
}

/* News for the congestion control. None of these schedules the QP. */
void roce_pacing_sent(struct roce_qp *qp, struct sk_buff *skb);
void roce_pacing_cnp(struct roce_qp *qp);
void roce_pacing_acked(struct roce_qp *qp, u64 bytes, u64 sent_at);
void roce_pacing_lost(struct roce_qp *qp, enum roce_cc_loss how);

/* Under go-back-n: every request before this PSN is answered. Gives whether that was news. */
bool roce_pacing_progress(struct roce_qp *qp, u32 psn);

/* Forgets the requests in flight, which are about to be sent again or never. */
void roce_pacing_rewind(struct roce_qp *qp);

#endif
