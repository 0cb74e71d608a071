// SPDX-License-Identifier: GPL-2.0-only
#include "ingress.h"

#include <linux/rtnetlink.h>

#include "credit.h"
#include "nic.h"
#include "pfc.h"
#include "port.h"
#include "route.h"
#include "switch.h"

static void buffer_changed(struct roce_queue *in)
{
	if (in->ingress.headroom != in->headroom.value)
		roce_level_set(in, &in->headroom, in->ingress.headroom);
	if (in->ingress.pausing != in->pausing)
		roce_pfc_update(in);
}

static bool charge_pfc(struct roce_queue *in, struct roce_frame *frame)
{
	if (!roce_ingress_admit(&in->ingress, &in->port->node->pool, &in->params, frame->cells))
		return false;
	frame->charge = ROCE_PAUSED_FOR;
	buffer_changed(in);
	return true;
}

bool roce_ingress_enter(struct roce_queue *in, struct sk_buff *skb)
{
	bool fits = true;

	if (in->port->pfc_prios & BIT(in->prio))
		fits = charge_pfc(in, roce_frame(skb));
	else if (roce_frame(skb)->charge == ROCE_CREDITED)
		fits = roce_credit_fits(in);
	if (!fits)
		roce_drop(in, skb, ROCE_drop_headroom);
	return fits;
}

void roce_ingress_leave(struct sk_buff *skb)
{
	struct roce_frame *frame = roce_frame(skb);
	struct roce_queue *in = frame->from;
	enum roce_charge charge = frame->charge;

	frame->charge = ROCE_FREE;
	if (charge == ROCE_LOSSY) {
		in->port->node->pool.used -= frame->cells;
	} else if (charge == ROCE_CREDITED) {
		roce_credit_free(in, frame->held_blocks);
	} else if (charge == ROCE_PAUSED_FOR) {
		roce_count(in);
		roce_ingress_release(&in->ingress, &in->port->node->pool, &in->params,
				     frame->cells);
		buffer_changed(in);
	}
}

void roce_drop(struct roce_queue *queue, struct sk_buff *skb, enum roce_drop_cause cause)
{
	roce_count_drop(queue, cause);
	roce_ingress_leave(skb);
	kfree_skb(skb);
}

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
	struct roce_queue_counters *counters = roce_count(in);

	counters->rx_packets++;
	counters->rx_bytes += roce_wire_bytes(skb);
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
			roce_drop(in, skb, ROCE_drop_no_route);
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
