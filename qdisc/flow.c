// SPDX-License-Identifier: GPL-2.0-only
#include "flow.h"

#include <net/ip.h>

#include "logic/pattern.h"
#include "nic.h"
#include "port.h"

/* rxe fills a lane to this many packets, and is woken to do so again when one is left. */
#define LANE_PACKETS 4

/* Eight requests for an ACK to a timeout, so that even a slow flow soon learns of a loss. */
#define ASKS_PER_TIMEOUT 8

static struct roce_calendar *calendar_of(const struct roce_flow *flow)
{
	return &flow->node->lab->calendar;
}

static bool psn_before(u32 a, u32 b)
{
	return (s32)((a - b) << 8) < 0;
}

struct roce_meter *roce_flow_meter(struct roce_flow *flow, struct roce_meter **last, __be32 from,
				   __be32 to)
{
	enum {
		MANAGEMENT_QPN = 1
	};

	if (flow->meter || flow->qp->qpn == MANAGEMENT_QPN)
		return flow->meter;
	if (!*last || (*last)->key.from != from || (*last)->key.to != to)
		*last = roce_meter_get(flow->node->lab,
				       (struct roce_meter_key){ .from = from, .to = to });
	return *last;
}

struct sk_buff *roce_flow_peek(struct roce_flow *flow)
{
	if (flow->selective.mode == ROCE_REPEATS_SELECTIVELY)
		return roce_selective_peek(flow);
	return skb_peek(&flow->frames);
}

/* When DCQCN lets it send, or when the rate will next rise if that is sooner. */
static u64 dcqcn_due(struct roce_flow *flow)
{
	struct roce_dcqcn_env env = roce_flow_env(flow);
	u64 rate_bps;

	if (env.knobs->cc != ROCE_CC_DCQCN)
		return 0;
	rate_bps = roce_dcqcn_rate(&flow->dcqcn, &env);
	if (rate_bps >= flow->line_bps)
		return 0;
	return min(flow->last_sent_at + (flow->last_bytes * ROCE_BIT_NS + rate_bps / 2) / rate_bps,
		   flow->dcqcn.congested ? flow->dcqcn.increase_at : ROCE_NEVER);
}

static void leave_queue(struct roce_flow *flow)
{
	list_del_init(&flow->in_queue);
	flow->queue = NULL;
}

static void withdraw(struct roce_flow *flow)
{
	struct roce_queue *queue = flow->queue;

	roce_event_cancel(calendar_of(flow), &flow->pace);
	if (queue) {
		leave_queue(flow);
		roce_queue_recheck(queue);
	}
}

void roce_flow_schedule(struct roce_flow *flow)
{
	struct sk_buff *skb = roce_flow_peek(flow);
	struct roce_port *port;
	u64 due = 0;

	if (!skb) {
		withdraw(flow);
		return;
	}
	if (flow->queue)
		return;
	port = roce_nic_port(flow->node, skb);
	if (!port)
		return;

	flow->line_bps = port->params.rate_bps;
	if (roce_frame(skb)->lane != RXE_NIC_ACK)
		due = max(dcqcn_due(flow), flow->rate_due);
	if (due > roce_now(port->lab)) {
		roce_event_set(calendar_of(flow), &flow->pace, due);
		return;
	}
	roce_event_cancel(calendar_of(flow), &flow->pace);
	flow->queue = roce_classify(port, skb);
	list_add_tail(&flow->in_queue, &flow->queue->flows);
	roce_queue_recheck(flow->queue);
}

static void pace_allows(struct roce_event *event)
{
	roce_flow_schedule(container_of(event, struct roce_flow, pace));
}

static u64 timeout_of(const struct roce_flow *flow)
{
	return flow->meter ? flow->node->params.ack_timeout_ns : flow->qp->timeout_ns;
}

static void restart_ack_timer(struct roce_flow *flow)
{
	if (!timeout_of(flow))
		return;
	flow->ack_deadline = calendar_of(flow)->now + timeout_of(flow);
	roce_event_by(calendar_of(flow), &flow->ack_timer, flow->ack_deadline);
}

static void ack_timer_fires(struct roce_event *event)
{
	struct roce_flow *flow = container_of(event, struct roce_flow, ack_timer);

	if (flow->ack_deadline > calendar_of(flow)->now) {
		roce_event_set(calendar_of(flow), event, flow->ack_deadline);
		return;
	}
	flow->ack_deadline = ROCE_NEVER;
	rxe_nic_timeout(flow->qp);
}

static void rnr_timer_fires(struct roce_event *event)
{
	rxe_nic_rnr_over(container_of(event, struct roce_flow, rnr_timer)->qp);
}

void roce_flow_progress(struct roce_flow *flow, u32 psn)
{
	if (flow->ack_deadline == ROCE_NEVER)
		return;
	flow->ack_deadline = ROCE_NEVER;
	if (psn_before(psn, flow->awaited_psn))
		restart_ack_timer(flow);
}

static void time_request(struct roce_flow *flow, const struct roce_frame *frame)
{
	u64 now = calendar_of(flow)->now;

	if (frame->asks) {
		flow->awaited_psn = frame->answered_psn;
		flow->last_ask_at = now;
		if (flow->ack_deadline == ROCE_NEVER)
			restart_ack_timer(flow);
	}
	WRITE_ONCE(flow->qp->ask, timeout_of(flow) && now - flow->last_ask_at >
							      timeout_of(flow) / ASKS_PER_TIMEOUT);
}

void roce_flow_count_resend(struct roce_flow *flow)
{
	struct roce_meter *meter = flow->meter ? flow->meter : flow->sent_meter;

	roce_nic_count(flow->node)->retransmitted_packets++;
	if (meter)
		roce_meter_count(flow->node->lab, meter)->retransmits++;
}

static void note_psn(struct roce_flow *flow, const struct roce_frame *frame)
{
	if (flow->has_sent[frame->lane] && psn_before(frame->psn, flow->fresh_psn[frame->lane])) {
		roce_flow_count_resend(flow);
		return;
	}
	flow->has_sent[frame->lane] = true;
	flow->fresh_psn[frame->lane] = frame->psn + 1;
}

static void unload(struct roce_flow *flow, struct sk_buff *skb)
{
	enum rxe_nic_lane lane = roce_frame(skb)->lane;

	__skb_unlink(skb, &flow->frames);
	if (--flow->waiting[lane] <= 1 && flow->qp->full[lane]) {
		WRITE_ONCE(flow->qp->full[lane], false);
		rxe_nic_wake(flow->qp, lane);
	}
}

/* Time lost to other flows at the port is made up, by one packet's worth at the most. */
static void charge_pace(struct roce_flow *flow, struct sk_buff *skb)
{
	struct roce_dcqcn_env env = roce_flow_env(flow);
	u64 bit_ns, gap;

	flow->last_sent_at = env.now;
	flow->last_bytes = roce_wire_bytes(skb);
	if (env.knobs->cc == ROCE_CC_DCQCN)
		roce_dcqcn_sent(&flow->dcqcn, &env, flow->last_bytes);
	if (!flow->rate_bps)
		return;
	bit_ns = roce_frame(skb)->payload * ROCE_BIT_NS + flow->rate_remainder;
	gap = bit_ns / flow->rate_bps;
	flow->rate_remainder = bit_ns % flow->rate_bps;
	flow->rate_due = max(flow->rate_due + gap, env.now);
}

struct sk_buff *roce_flow_take(struct roce_flow *flow)
{
	struct roce_port *port = flow->queue->port;
	struct sk_buff *skb = roce_flow_peek(flow);
	struct roce_frame *frame = roce_frame(skb);

	leave_queue(flow);
	if (!frame->attempt) {
		unload(flow, skb);
		if (frame->lane != RXE_NIC_ACK && flow->qp->reliable)
			note_psn(flow, frame);
		if (frame->lane == RXE_NIC_REQUEST && flow->qp->reliable)
			time_request(flow, frame);
	}
	if (frame->lane != RXE_NIC_ACK)
		charge_pace(flow, skb);
	if (flow->selective.mode == ROCE_REPEATS_SELECTIVELY)
		skb = roce_selective_send(flow, skb);
	if (skb)
		roce_address(port, skb);
	roce_flow_schedule(flow);
	return skb;
}

static void set_window(struct roce_flow *flow)
{
	u64 bytes = flow->node->params.window_bytes;

	if (flow->selective.mode == ROCE_REPEATS_SELECTIVELY || !flow->qp->mtu)
		bytes = 0;
	WRITE_ONCE(flow->qp->window, bytes ? max_t(u64, bytes / flow->qp->mtu, 1) : 0);
}

/* A QP keeps the recovery that its NIC had when it first sent. */
static void first_packet(struct roce_flow *flow)
{
	bool selective = flow->qp->reliable && flow->node->params.recovery == ROCE_SELECTIVE;

	flow->selective.mode = selective ? ROCE_REPEATS_SELECTIVELY : ROCE_GOES_BACK;
	set_window(flow);
}

static void finish_headers(struct roce_flow *flow, struct sk_buff *skb)
{
	struct iphdr *ip = ip_hdr(skb);

	if (!ip->tos)
		ip->tos = flow->node->params.roce_dscp << 2;
	ip->tos = (ip->tos & ~ROCE_ECN_MASK) | ROCE_ECT0;
	if (flow->ttl || !ip->ttl)
		ip->ttl = flow->ttl ? flow->ttl : IPDEFTTL;
	ip_send_check(ip);
	roce_nic_frame(skb);
}

void roce_flow_send(struct roce_flow *flow, struct sk_buff *skb,
		    const struct rxe_nic_packet *packet)
{
	if (flow->selective.mode == ROCE_UNDECIDED)
		first_packet(flow);
	finish_headers(flow, skb);

	/* An ACK goes ahead of the QP's requests, but never of its responses. */
	if (packet->lane == RXE_NIC_ACK && flow->selective.mode == ROCE_GOES_BACK &&
	    !flow->waiting[RXE_NIC_RESPONSE] && !flow->waiting[RXE_NIC_ACK]) {
		roce_nic_send(flow->node, skb);
		return;
	}

	*roce_frame(skb) = (struct roce_frame){
		.psn = packet->psn,
		.answered_psn = packet->answered_psn,
		.payload = packet->payload,
		.lane = packet->lane,
		.asks = packet->asks,
	};
	if (packet->lane != RXE_NIC_ACK) {
		roce_flow_meter(flow, &flow->sent_meter, roce_ip(skb)->saddr, roce_ip(skb)->daddr);
		if (flow->waiting[packet->lane] + 1 >= LANE_PACKETS)
			WRITE_ONCE(flow->qp->full[packet->lane], true);
	}
	flow->waiting[packet->lane]++;
	if (skb_queue_empty(&flow->frames))
		flow->rate_due = max(flow->rate_due, calendar_of(flow)->now);
	__skb_queue_tail(&flow->frames, skb);
	if (!flow->queue && flow->pace.where == ROCE_IDLE)
		roce_flow_schedule(flow);
}

void roce_flow_rewind(struct roce_flow *flow, enum rxe_nic_lane lane)
{
	struct sk_buff *skb, *next;

	if (lane == RXE_NIC_REQUEST)
		flow->ack_deadline = ROCE_NEVER;
	skb_queue_walk_safe(&flow->frames, skb, next) {
		if (roce_frame(skb)->lane == lane) {
			unload(flow, skb);
			consume_skb(skb);
		}
	}
	roce_flow_schedule(flow);
}

void roce_flow_halt(struct roce_flow *flow, bool reset)
{
	struct roce_calendar *calendar = calendar_of(flow);
	struct sk_buff *skb;

	flow->node->last_flow = NULL;
	withdraw(flow);
	roce_selective_halt(flow, reset);
	flow->ack_deadline = ROCE_NEVER;
	roce_event_cancel(calendar, &flow->ack_timer);
	roce_event_cancel(calendar, &flow->rnr_timer);
	roce_event_cancel(calendar, &flow->cnp_timer);

	/* Its user has been told that ACKs and unreliable packets were sent, so those still go. */
	while ((skb = __skb_dequeue(&flow->frames))) {
		if (!flow->qp->reliable || roce_frame(skb)->lane == RXE_NIC_ACK)
			roce_nic_send(flow->node, skb);
		else
			consume_skb(skb);
	}
	memset(flow->waiting, 0, sizeof(flow->waiting));
	memset(flow->qp->full, 0, sizeof(flow->qp->full));
	if (reset) {
		memset(flow->has_sent, 0, sizeof(flow->has_sent));
		flow->dcqcn = (struct roce_dcqcn){};
	}
}

void roce_flows_reconsider(struct roce_node *node)
{
	struct roce_flow *flow;
	unsigned long qpn;

	xa_for_each(&node->flows, qpn, flow) {
		u32 window = flow->qp->window;

		set_window(flow);
		if (window != flow->qp->window)
			rxe_nic_wake(flow->qp, RXE_NIC_REQUEST);
		if (flow->queue && !flow->queue->port->hop.alive)
			withdraw(flow);
		roce_flow_schedule(flow);
	}
}

void roce_flow_bind(struct roce_flow *flow, const struct roce_binding *binding)
{
	flow->meter =
		roce_meter_get(flow->node->lab, (struct roce_meter_key){ .meter = binding->meter });
	flow->rate_bps = binding->rate_bps;
	flow->ttl = binding->ttl;
	flow->verify = binding->flags & ROCE_BIND_VERIFY;
	flow->pattern_at = binding->pattern_at % ROCE_PATTERN_PERIOD;
	flow->qp->udp_port = binding->via == ROCE_NONE ? 0 : ROCE_VIA_PORT | binding->via;
	if (binding->flags & ROCE_BIND_FRESH)
		flow->dcqcn = (struct roce_dcqcn){};
	roce_flow_schedule(flow);
}

void roce_flow_init(struct roce_flow *flow)
{
	struct roce_calendar *calendar = calendar_of(flow);

	INIT_LIST_HEAD(&flow->in_queue);
	__skb_queue_head_init(&flow->frames);
	flow->ack_deadline = ROCE_NEVER;
	roce_event_init(calendar, &flow->pace, pace_allows);
	roce_event_init(calendar, &flow->ack_timer, ack_timer_fires);
	roce_event_init(calendar, &flow->rnr_timer, rnr_timer_fires);
	roce_event_init(calendar, &flow->cnp_timer, roce_nic_cnp_due);
	roce_selective_init(flow);
}
