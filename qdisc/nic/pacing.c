// SPDX-License-Identifier: GPL-2.0-only
/*
 * The NIC's half of logic/cc/cc.h, and the one place that decides when a QP's next packet goes. A
 * rate is kept by the gap after each packet, and a window by not letting rxe make the next one.
 * ACKs are never paced.
 */
#include "nic/pacing.h"

#include "core/queue.h"
#include "nic/emit.h"

struct roce_in_flight {
	struct list_head link;
	u64 sent_at;
	u32 psn;
	u32 bytes;
};

/* The NIC's algorithm. One that takes over from another starts with zeroed state. */
static const struct roce_cc_ops *algorithm(struct roce_qp *qp, struct roce_cc_env *env)
{
	const struct roce_cc_ops *cc = roce_node_cc(qp->node);

	if (unlikely(cc != qp->cc.owner && cc != &roce_cc_none))
		qp->cc = (struct roce_qp_cc){ cc };
	*env = (struct roce_cc_env){ &qp->node->params, qp->line_bps, roce_now(qp->node->lab) };
	return cc;
}

/* When congestion control lets it send, or when the rate will next rise if that is sooner. */
static u64 cc_due(struct roce_qp *qp)
{
	struct roce_cc_env env;
	const struct roce_cc_ops *cc = algorithm(qp, &env);
	u64 rate_bps = cc->rate ? cc->rate(qp->cc.state, &env) : qp->line_bps;

	if (rate_bps >= qp->line_bps)
		return 0;
	return min(qp->last_sent_at + (qp->last_bytes * ROCE_BIT_NS + rate_bps / 2) / rate_bps,
		   cc->rises_at ? cc->rises_at(qp->cc.state) : ROCE_NEVER);
}

void roce_qp_withdraw(struct roce_qp *qp)
{
	struct roce_queue *queue = qp->queue;

	roce_event_cancel(roce_qp_calendar(qp), &qp->pace);
	if (queue) {
		list_del_init(&qp->in_queue);
		qp->queue = NULL;
		roce_queue_recheck(queue);
	}
}

void roce_qp_schedule(struct roce_qp *qp)
{
	struct sk_buff *skb = roce_qp_peek(qp);
	struct roce_port *port;
	u64 due = 0;

	if (!skb) {
		roce_qp_withdraw(qp);
		return;
	}
	if (qp->queue)
		return;
	port = roce_nic_port(qp->node, skb);
	if (!port)
		return;

	qp->line_bps = port->params.rate_bps;
	if (roce_frame(skb)->lane != RXE_NIC_ACK)
		due = max(cc_due(qp), qp->rate_due);
	if (due > roce_now(port->lab)) {
		roce_event_set(roce_qp_calendar(qp), &qp->pace, due);
		return;
	}
	roce_event_cancel(roce_qp_calendar(qp), &qp->pace);
	if (roce_frame(skb)->lane == RXE_NIC_REQUEST && !roce_frame(skb)->attempt)
		roce_qp_begin_wait(qp);
	qp->queue = roce_classify(port, skb);
	list_add_tail(&qp->in_queue, &qp->queue->qps);
	roce_queue_recheck(qp->queue);
}

void roce_qp_set_window(struct roce_qp *qp)
{
	struct roce_cc_env env;
	const struct roce_cc_ops *cc = algorithm(qp, &env);
	u32 packets = 0, before = qp->rxe->window;

	qp->cc.window_bytes = cc->window && qp->line_bps ? cc->window(qp->cc.state, &env) : 0;
	if (roce_qp_window(qp) && qp->selective.mode != ROCE_REPEATS_SELECTIVELY && qp->rxe->mtu)
		packets = max_t(u64, roce_qp_window(qp) / qp->rxe->mtu, 1);
	WRITE_ONCE(qp->rxe->window, packets);
	if (before && (packets > before || !packets))
		rxe_nic_wake(qp->rxe, RXE_NIC_REQUEST);
}

static void note_in_flight(struct roce_qp *qp, const struct roce_frame *frame)
{
	struct roce_in_flight *packet = roce_alloc(qp->node->lab, sizeof(*packet));

	if (!packet)
		return;
	*packet = (struct roce_in_flight){ {}, qp->last_sent_at, frame->psn, frame->payload };
	list_add_tail(&packet->link, &qp->in_flight);
}

/* Time lost to other QPs at the port is made up, by one packet's worth at the most. */
void roce_pacing_sent(struct roce_qp *qp, struct sk_buff *skb)
{
	struct roce_cc_env env;
	const struct roce_cc_ops *cc = algorithm(qp, &env);
	u64 bit_ns, gap;

	qp->last_sent_at = env.now;
	qp->last_bytes = roce_wire_bytes(skb);
	if (cc->sent)
		cc->sent(qp->cc.state, &env, qp->last_bytes);
	if (cc->window && !qp->cc.window_bytes)
		roce_qp_set_window(qp);
	if (cc->acked && qp->selective.mode == ROCE_GOES_BACK && qp->rxe->reliable &&
	    roce_frame(skb)->lane == RXE_NIC_REQUEST)
		note_in_flight(qp, roce_frame(skb));
	if (!qp->rate_bps)
		return;
	bit_ns = roce_frame(skb)->payload * ROCE_BIT_NS + qp->rate_remainder;
	gap = bit_ns / qp->rate_bps;
	qp->rate_remainder = bit_ns % qp->rate_bps;
	qp->rate_due = max(qp->rate_due + gap, env.now);
}

void roce_qps_reconsider(struct roce_node *node)
{
	struct roce_qp *qp;
	unsigned long qpn;

	xa_for_each(&node->qps, qpn, qp) {
		roce_qp_set_window(qp);
		if (qp->queue && !qp->queue->port->hop.alive)
			roce_qp_withdraw(qp);
		roce_qp_schedule(qp);
	}
}

void roce_pacing_cnp(struct roce_qp *qp)
{
	struct roce_cc_env env;

	algorithm(qp, &env)->cnp(qp->cc.state, &env);
	roce_qp_set_window(qp);
}

void roce_pacing_acked(struct roce_qp *qp, u64 bytes, u64 sent_at)
{
	struct roce_cc_env env;
	const struct roce_cc_ops *cc = algorithm(qp, &env);
	struct roce_cc_ack ack = { bytes, env.now - sent_at, qp->cc.echo_heard };

	if (!cc->acked)
		return;
	qp->cc.echo_heard = false;
	cc->acked(qp->cc.state, &env, &ack);
	roce_qp_set_window(qp);
}

void roce_pacing_lost(struct roce_qp *qp, enum roce_cc_loss how)
{
	struct roce_cc_env env;
	const struct roce_cc_ops *cc = algorithm(qp, &env);

	if (!cc->lost)
		return;
	cc->lost(qp->cc.state, &env, how);
	roce_qp_set_window(qp);
}

bool roce_pacing_progress(struct roce_qp *qp, u32 psn)
{
	struct roce_in_flight *packet, *next;
	u64 bytes = 0, sent_at = ROCE_NEVER;

	list_for_each_entry_safe(packet, next, &qp->in_flight, link) {
		if (!roce_psn_before(packet->psn, psn))
			break;
		bytes += packet->bytes;
		sent_at = packet->sent_at;
		list_del(&packet->link);
		kfree(packet);
	}
	if (sent_at != ROCE_NEVER)
		roce_pacing_acked(qp, bytes, sent_at);
	return sent_at != ROCE_NEVER;
}

void roce_pacing_rewind(struct roce_qp *qp)
{
	struct roce_in_flight *packet, *next;

	list_for_each_entry_safe(packet, next, &qp->in_flight, link)
		kfree(packet);
	INIT_LIST_HEAD(&qp->in_flight);
}
