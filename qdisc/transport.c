// SPDX-License-Identifier: GPL-2.0-only
/* rxe's way in: each operation of <rdma/rxe_nic.h> takes the lab's lock and goes to its flow. */
#include <linux/ip.h>
#include <linux/module.h>

#include "lab.h"
#include "tally.h"

static struct roce_flow *enter(void *handle) __acquires(&flow->node->lab->calendar.lock)
{
	struct roce_flow *flow = handle;

	roce_lock(&flow->node->lab->calendar);
	return flow;
}

static void leave(struct roce_flow *flow) __releases(&flow->node->lab->calendar.lock)
{
	roce_unlock(&flow->node->lab->calendar);
}

static void *open_flow(struct net_device *dev, struct rxe_nic_qp *qp)
{
	struct roce_node *node = roce_nic_get(dev);
	struct roce_flow *flow;
	int err = -ENOMEM;

	if (!node)
		return NULL;
	flow = kzalloc(sizeof(*flow), GFP_KERNEL);
	if (flow) {
		flow->node = node;
		flow->qp = qp;
		roce_flow_init(enter(flow));
		leave(flow);
		err = xa_insert(&node->flows, qp->qpn, flow, GFP_KERNEL);
	}
	if (!err)
		return flow;
	kfree(flow);
	roce_node_put(node);
	return ERR_PTR(err);
}

static void halt_flow(void *handle, bool reset)
{
	roce_flow_halt(enter(handle), reset);
	leave(handle);
}

static void close_flow(void *handle)
{
	struct roce_flow *flow = handle;

	xa_erase(&flow->node->flows, flow->qp->qpn);
	halt_flow(flow, true);
	roce_node_put(flow->node);
	kfree(flow);
}

static void send_packet(void *handle, struct sk_buff *skb, const struct rxe_nic_packet *packet)
{
	roce_flow_send(enter(handle), skb, packet);
	leave(handle);
}

static void rewind_lane(void *handle, enum rxe_nic_lane lane)
{
	roce_flow_rewind(enter(handle), lane);
	leave(handle);
}

static void note_progress(void *handle, u32 psn)
{
	roce_flow_progress(enter(handle), psn);
	leave(handle);
}

static void wait_rnr(void *handle, u64 ns)
{
	struct roce_flow *flow = enter(handle);
	struct roce_calendar *calendar = &flow->node->lab->calendar;

	roce_flow_rewind(flow, RXE_NIC_REQUEST);
	roce_event_set(calendar, &flow->rnr_timer, calendar->now + ns);
	leave(flow);
}

static void note_accepted(void *handle, const struct sk_buff *skb, const void *payload, u32 bytes)
{
	struct roce_flow *flow = enter(handle);
	struct roce_lab *lab = flow->node->lab;
	struct roce_meter *meter = roce_flow_meter(flow, &flow->accepted_meter, ip_hdr(skb)->saddr,
						   ip_hdr(skb)->daddr);

	if (meter) {
		roce_meter_accept(lab, meter, bytes);
		if (flow->verify && !roce_pattern_follows(&flow->pattern_at, payload, bytes))
			meter->counters.corrupt_packets++;
	}
	leave(flow);
}

#define COUNTER(field) (offsetof(struct roce_nic_counters, field) / sizeof(u64))

static void count_event(void *handle, enum rxe_nic_event event)
{
	static const u8 counter_of[] = {
		[RXE_NIC_OUT_OF_SEQUENCE] = COUNTER(out_of_sequence),
		[RXE_NIC_SEQUENCE_NAK] = COUNTER(packet_seq_err),
		[RXE_NIC_IMPLIED_NAK] = COUNTER(implied_nak_seq_err),
		[RXE_NIC_DUPLICATE] = COUNTER(duplicate_request),
		[RXE_NIC_TIMEOUT] = COUNTER(local_ack_timeout_err),
		[RXE_NIC_RNR_NAK] = COUNTER(rnr_nak_retry_err),
		[RXE_NIC_OUT_OF_BUFFER] = COUNTER(out_of_buffer),
		[RXE_NIC_SEND_ERROR] = COUNTER(req_cqe_error),
		[RXE_NIC_RECEIVE_ERROR] = COUNTER(resp_cqe_error),
	};
	struct roce_flow *flow = enter(handle);
	struct roce_meter *meter = flow->meter ? flow->meter : flow->sent_meter;

	((u64 *)roce_nic_count(flow->node))[counter_of[event]]++;
	if (event == RXE_NIC_TIMEOUT && meter)
		roce_meter_count(flow->node->lab, meter)->timeouts++;
	leave(flow);
}

const struct rxe_nic_ops roce_rxe_ops = {
	.owner = THIS_MODULE,
	.open = open_flow,
	.close = close_flow,
	.send = send_packet,
	.rewind = rewind_lane,
	.halt = halt_flow,
	.progress = note_progress,
	.wait_rnr = wait_rnr,
	.accepted = note_accepted,
	.count = count_event,
};
