/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A NIC's side of one QP. rxe keeps a few packets ready here. A flow that has one to send either
 * waits for its pace, or takes turns with other flows in the egress queue that its route and DSCP
 * pick.
 */
#ifndef ROCE_FLOW_H
#define ROCE_FLOW_H

#include "logic/dcqcn.h"
#include "meter.h"
#include "selective.h"
#include "state.h"

struct roce_flow {
	struct roce_node *node;
	struct rxe_nic_qp *qp;
	struct roce_queue *queue; /* while it is in one */
	struct list_head in_queue;
	struct sk_buff_head frames;
	u32 waiting[RXE_NIC_LANES];

	struct roce_dcqcn dcqcn;
	u64 line_bps;
	u64 last_sent_at;
	u32 last_bytes;
	struct roce_event pace;

	/* From its binding. */
	struct roce_meter *meter;
	u64 rate_bps;
	u64 rate_due;
	u64 rate_remainder;
	u32 pattern_at;
	bool verify;
	u8 ttl;

	/* The meters of a flow with no binding, as last used. */
	struct roce_meter *sent_meter;
	struct roce_meter *accepted_meter;

	/* The PSN after the highest that has left, for requests and for responses. */
	u32 fresh_psn[RXE_NIC_ACK];
	bool has_sent[RXE_NIC_ACK];

	u32 awaited_psn;
	u64 ack_deadline; /* ROCE_NEVER unless a request that has left awaits its answer */
	u64 last_ask_at;
	struct roce_event ack_timer;
	struct roce_event rnr_timer;

	struct roce_packet cnp; /* the next one */
	u64 cnp_allowed_at;
	struct roce_event cnp_timer;

	struct roce_selective selective;
};

extern const struct rxe_nic_ops roce_rxe_ops;

static inline struct roce_dcqcn_env roce_flow_env(const struct roce_flow *flow)
{
	return (struct roce_dcqcn_env){ &flow->node->params, flow->line_bps,
					roce_now(flow->node->lab) };
}

/* The packet that it would send next, or NULL. */
struct sk_buff *roce_flow_peek(struct roce_flow *flow);

/* Gives that packet to the port. NULL means that it was lost for want of memory. */
struct sk_buff *roce_flow_take(struct roce_flow *flow);

/* Call after anything that may change what, when or where it sends. */
void roce_flow_schedule(struct roce_flow *flow);

/* Call after a NIC's options or links change. */
void roce_flows_reconsider(struct roce_node *node);

/* Its binding's meter, or the one for a packet's addresses. It may be NULL. */
struct roce_meter *roce_flow_meter(struct roce_flow *flow, struct roce_meter **last, __be32 from,
				   __be32 to);

void roce_flow_count_resend(struct roce_flow *flow);

void roce_flow_init(struct roce_flow *flow);
void roce_flow_bind(struct roce_flow *flow, const struct roce_binding *binding);

/* These serve the operations of <rdma/rxe_nic.h>. */
void roce_flow_send(struct roce_flow *flow, struct sk_buff *skb,
		    const struct rxe_nic_packet *packet);
void roce_flow_rewind(struct roce_flow *flow, enum rxe_nic_lane lane);
void roce_flow_progress(struct roce_flow *flow, u32 psn);
void roce_flow_halt(struct roce_flow *flow, bool reset);

#endif
