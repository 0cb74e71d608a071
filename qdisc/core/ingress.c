// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where every frame from a cable arrives. PFC and credit frames end here. An IPv4 frame goes on to
 * the switch's pipeline, to the NIC, or to the namespace's own stack if it is addressed to the
 * node.
 */
#include "core/ingress.h"

#include <linux/rtnetlink.h>

#include "core/queue.h"
#include "nic/receive.h"
#include "switch/admission.h"
#include "switch/credit.h"
#include "switch/fib.h"
#include "switch/pfc.h"
#include "switch/switch.h"
#include "switch/watchdog.h"

static bool take_control(struct roce_port *port, struct sk_buff *skb)
{
	struct roce_control control;

	if (!roce_control_parse(skb->data, skb_headlen(skb), &control))
		return false;
	port->lab->delivered++;
	if (control.credit) {
		roce_credit_receive(port, &control);
		consume_skb(skb);
	} else {
		roce_pfc_receive(port, skb);
	}
	return true;
}

static struct roce_queue *note_arrival(struct roce_port *port, struct sk_buff *skb)
{
	struct roce_queue *in = roce_classify(port, skb);

	roce_count(in, rx_packets, 1);
	roce_count(in, rx_bytes, roce_wire_bytes(skb));
	*roce_frame(skb) = (struct roce_frame){
		.from = in,
		.cells = roce_cells(roce_wire_bytes(skb), port->node->params.cell_bytes),
	};
	if (port->credit_prios & BIT(in->prio))
		roce_credit_hold(in, skb);
	return in;
}

/* Gives false to leave the frame to the namespace's own stack. */
static bool take(struct roce_port *port, struct sk_buff *skb)
{
	struct roce_queue *in;

	if (skb->protocol != htons(ETH_P_IP) && take_control(port, skb))
		return true;
	in = note_arrival(port, skb);
	if (unlikely(in->history.stormed) && roce_watchdog_refuses(in, skb))
		return true;

	if (roce_is_ipv4(skb)) {
		if (roce_route_is_local(port->node, roce_ip(skb)->daddr)) {
			if (port->node->is_nic && roce_nic_receive(in, skb))
				return true;
		} else if (port->node->is_nic) {
			roce_drop(in, skb, QUEUE_drop_no_route);
			return true;
		} else {
			roce_switch_receive(in, skb);
			return true;
		}
	}
	roce_ingress_leave(skb);
	port->lab->delivered++;
	return false;
}

rx_handler_result_t roce_receive(struct sk_buff **pskb)
{
	struct roce_port *port = rcu_dereference((*pskb)->dev->rx_handler_data);
	struct sk_buff *skb = skb_share_check(*pskb, GFP_ATOMIC);
	bool taken;

	/* For want of memory a frame goes missing here, and the ledger shows it. */
	if (!skb)
		return RX_HANDLER_CONSUMED;
	__skb_push(skb, ETH_HLEN);
	if (!pskb_may_pull(skb, min_t(u32, skb->len, ROCE_MIN_FRAME)) || skb_cow_head(skb, 0)) {
		kfree_skb(skb);
		return RX_HANDLER_CONSUMED;
	}

	roce_lock(&port->lab->calendar);
	taken = port->dev && take(port, skb);
	roce_unlock(&port->lab->calendar);
	if (taken)
		return RX_HANDLER_CONSUMED;

	__skb_pull(skb, ETH_HLEN);
	*pskb = skb;
	return RX_HANDLER_PASS;
}

struct roce_port *roce_port_of(const struct net_device *dev)
{
	if (rcu_access_pointer(dev->rx_handler) != roce_receive)
		return NULL;
	return rcu_dereference_rtnl(dev->rx_handler_data);
}
