// SPDX-License-Identifier: GPL-2.0-only
#include "nic.h"

#include "ingress.h"
#include "port.h"
#include "route.h"

void roce_nic_frame(struct sk_buff *skb)
{
	struct ethhdr *header = skb_push(skb, ETH_HLEN);

	header->h_proto = skb->protocol = htons(ETH_P_IP);
	skb_reset_mac_header(skb);
	skb_set_network_header(skb, ETH_HLEN);
}

struct roce_port *roce_nic_port(struct roce_node *node, struct sk_buff *skb)
{
	struct roce_port *port;

	if (!node->live_ports)
		return NULL;
	port = roce_route_choose(node, skb);
	roce_frame(skb)->unroutable = !port;
	if (port)
		return port;
	list_for_each_entry(port, &node->ports, in_node)
		if (port->dev)
			return port;
	return NULL;
}

void roce_nic_queue(struct roce_port *port, struct sk_buff *skb)
{
	roce_frame(skb)->cells = roce_wire_bytes(skb);
	roce_queue_add(roce_classify(port, skb), skb);
}

void roce_nic_send(struct roce_node *node, struct sk_buff *skb)
{
	struct roce_port *port;

	*roce_frame(skb) = (struct roce_frame){};
	port = roce_nic_port(node, skb);
	if (!port) {
		kfree_skb(skb);
		return;
	}
	roce_address(port, skb);
	roce_nic_queue(port, skb);
}

struct roce_packet roce_nic_reply(const struct roce_flow *flow, const struct roce_packet *packet,
				  u8 opcode)
{
	return (struct roce_packet){
		.from = packet->to,
		.to = packet->from,
		.udp_port = packet->udp_port,
		.qpn = flow->qp->peer_qpn,
		.tos = flow->node->params.cnp_dscp << 2 | ROCE_ECT0,
		.opcode = opcode,
	};
}

struct sk_buff *roce_nic_notice(struct roce_node *node, const struct roce_packet *notice)
{
	struct sk_buff *skb = alloc_skb(NET_SKB_PAD + ETH_HLEN + ROCE_NOTICE_BYTES, GFP_ATOMIC);

	if (!skb) {
		node->lab->no_memory++;
		return NULL;
	}
	skb_reserve(skb, NET_SKB_PAD + ETH_HLEN);
	roce_notice_build(skb_put(skb, ROCE_NOTICE_BYTES), notice);
	roce_packet_seal(skb->data, ROCE_NOTICE_BYTES, rxe_fast_crc32);
	roce_nic_frame(skb);
	return skb;
}

static void cnps_leave(struct roce_event *event)
{
	struct roce_node *node = container_of(event, struct roce_node, cnps.event);
	struct sk_buff *skb;

	while ((skb = roce_line_pop(&node->lab->calendar, &node->cnps))) {
		roce_nic_count(node)->np_cnp_sent++;
		roce_nic_send(node, skb);
	}
}

void roce_nic_cnp_due(struct roce_event *event)
{
	struct roce_flow *flow = container_of(event, struct roce_flow, cnp_timer);
	struct roce_node *node = flow->node;
	struct sk_buff *skb = roce_nic_notice(node, &flow->cnp);
	u64 now = roce_now(node->lab);

	flow->cnp_allowed_at = now + node->params.cnp_gap_ns;
	if (skb)
		roce_line_push(&node->lab->calendar, &node->cnps, skb,
			       now + node->params.cnp_delay_ns);
}

/* The first mark is answered at once, and those within the gap by one CNP at its end. */
static void note_mark(struct roce_flow *flow, const struct roce_packet *packet)
{
	struct roce_meter *meter =
		roce_flow_meter(flow, &flow->accepted_meter, packet->from, packet->to);
	struct roce_node *node = flow->node;

	if (meter)
		roce_meter_count(node->lab, meter)->marked++;
	if (node->params.cc != ROCE_CC_DCQCN || !flow->qp->peer_qpn ||
	    flow->cnp_timer.where != ROCE_IDLE)
		return;
	flow->cnp = roce_nic_reply(flow, packet, ROCE_OPCODE_CNP);
	if (flow->cnp_allowed_at > roce_now(node->lab))
		roce_event_set(&node->lab->calendar, &flow->cnp_timer, flow->cnp_allowed_at);
	else
		roce_nic_cnp_due(&flow->cnp_timer);
}

static void take_cnp(struct roce_node *node, struct roce_flow *flow,
		     const struct roce_packet *packet)
{
	struct roce_dcqcn_env env;
	struct roce_meter *meter;

	meter = flow ? roce_flow_meter(flow, &flow->sent_meter, packet->to, packet->from) : NULL;
	if (meter)
		roce_meter_cnp(node->lab, meter);
	if (!flow || !flow->line_bps || node->params.cc != ROCE_CC_DCQCN) {
		roce_nic_count(node)->rp_cnp_ignored++;
		return;
	}
	roce_nic_count(node)->rp_cnp_handled++;
	env = roce_flow_env(flow);
	roce_dcqcn_cnp(&flow->dcqcn, &env);
}

bool roce_nic_deliver(struct roce_flow *flow, struct sk_buff *skb)
{
	__skb_pull(skb, ETH_HLEN);
	return rxe_nic_receive(flow->qp, skb) != -EBADMSG;
}

static bool is_notice(const struct roce_packet *packet)
{
	return packet->opcode == ROCE_OPCODE_CNP || packet->opcode == ROCE_OPCODE_SACK;
}

static struct roce_flow *find_flow(struct roce_node *node, u32 qpn)
{
	if (!node->last_flow || node->last_qpn != qpn) {
		node->last_flow = xa_load(&node->flows, qpn);
		node->last_qpn = qpn;
	}
	return node->last_flow;
}

/* Consumes the frame, and gives false if its ICRC was wrong. */
static bool dispatch(struct roce_node *node, struct sk_buff *skb, const struct roce_packet *packet)
{
	struct roce_flow *flow = find_flow(node, packet->qpn);

	if ((packet->tos & ROCE_ECN_MASK) == ROCE_CE) {
		roce_nic_count(node)->np_ecn_marked_roce_packets++;
		if (flow && !is_notice(packet))
			note_mark(flow, packet);
	}
	if (flow && !is_notice(packet) && !packet->attempt)
		return roce_nic_deliver(flow, skb);

	if (!roce_icrc_good(skb->data + ETH_HLEN, skb->len - ETH_HLEN, rxe_fast_crc32)) {
		kfree_skb(skb);
		return false;
	}
	if (flow && !is_notice(packet)) {
		roce_selective_receive(flow, skb, packet);
		return true;
	}
	if (packet->opcode == ROCE_OPCODE_CNP)
		take_cnp(node, flow, packet);
	else if (flow)
		roce_selective_sack(flow, packet);
	consume_skb(skb);
	return true;
}

static void take_in(struct sk_buff *skb, const struct roce_packet *packet)
{
	struct roce_queue *in = roce_frame(skb)->from;
	struct roce_node *node = in->port->node;

	roce_ingress_leave(skb);
	if (dispatch(node, skb, packet)) {
		node->lab->delivered++;
	} else {
		roce_nic_count(node)->rx_icrc_encapsulated++;
		roce_count_drop(in, ROCE_drop_fault);
	}
}

static bool parse(const struct sk_buff *skb, struct roce_packet *packet)
{
	return !skb_is_nonlinear(skb) &&
	       roce_packet_parse(skb->data + ETH_HLEN, skb->len - ETH_HLEN, packet);
}

/* A slow NIC spends each frame's time at the slow rate after it takes the frame in. */
static void slow_nic_ready(struct roce_event *event)
{
	struct roce_node *node = container_of(event, struct roce_node, pipeline.event);
	u64 now = roce_now(node->lab), slow_bps = node->params.slow_bps;
	struct roce_packet packet;
	struct sk_buff *skb;

	while (node->pipeline_free_at <= now && (skb = __skb_dequeue(&node->pipeline.frames))) {
		if (slow_bps)
			node->pipeline_free_at =
				now +
				(roce_wire_bytes(skb) * ROCE_BIT_NS + slow_bps / 2) / slow_bps;
		if (WARN_ON_ONCE(!parse(skb, &packet)))
			roce_drop(roce_frame(skb)->from, skb, ROCE_drop_fault);
		else
			take_in(skb, &packet);
	}
	if (!skb_queue_empty(&node->pipeline.frames))
		roce_event_set(&node->lab->calendar, event, node->pipeline_free_at);
}

static void take_slowly(struct roce_queue *in, struct sk_buff *skb)
{
	struct roce_node *node = in->port->node;
	struct roce_frame *frame = roce_frame(skb);

	if (!roce_ingress_enter(in, skb))
		return;
	if (frame->charge == ROCE_FREE) {
		if (!roce_lossy_admit(&node->pool, ROCE_ONE, 0, frame->cells)) {
			roce_drop(in, skb, ROCE_drop_lossy);
			return;
		}
		frame->charge = ROCE_LOSSY;
	}
	if (node->pipeline_free_at > roce_now(node->lab))
		roce_nic_count(node)->slow_packets++;
	__skb_queue_tail(&node->pipeline.frames, skb);
	roce_event_by(&node->lab->calendar, &node->pipeline.event, node->pipeline_free_at);
}

bool roce_nic_receive(struct roce_queue *in, struct sk_buff *skb)
{
	struct roce_node *node = in->port->node;
	struct roce_packet packet;

	if (!parse(skb, &packet))
		return false;
	if ((node->params.slow_bps || !skb_queue_empty(&node->pipeline.frames)) &&
	    !is_notice(&packet))
		take_slowly(in, skb);
	else
		take_in(skb, &packet);
	return true;
}

void roce_nic_reconsider(struct roce_node *node)
{
	if (!node->params.slow_bps && !skb_queue_empty(&node->pipeline.frames)) {
		node->pipeline_free_at = 0;
		roce_event_set(&node->lab->calendar, &node->pipeline.event, 0);
	}
	roce_flows_reconsider(node);
}

void roce_nic_init(struct roce_node *node)
{
	roce_line_init(&node->lab->calendar, &node->pipeline, slow_nic_ready);
	roce_line_init(&node->lab->calendar, &node->cnps, cnps_leave);
}
