// SPDX-License-Identifier: GPL-2.0-only
#include "nic/selective.h"

#include "nic/emit.h"
#include "nic/pacing.h"
#include "stats/tally.h"

#define LONGEST_BACKOFF 6

static bool overtaken(const struct roce_selective *state, struct sk_buff *skb)
{
	return roce_frame(skb)->at < state->newest_sent_at;
}

/* With nothing later to go by, the oldest packet is sent again after a silence, as a probe. */
static u64 lost_at(const struct roce_qp *qp, struct sk_buff *oldest)
{
	const struct roce_selective *state = &qp->selective;
	u64 patience = max(qp->node->params.loss_timeout_ns, 2 * state->newest_rtt_ns);

	if (overtaken(state, oldest))
		return roce_frame(oldest)->at + state->newest_rtt_ns + state->reorder_ns;
	return max(roce_frame(oldest)->at, state->quiet_since) + (patience << state->backoff);
}

static void forget(struct roce_qp *qp, struct sk_buff *skb, struct sk_buff_head *list)
{
	__skb_unlink(skb, list);
	qp->selective.flight_bytes -= roce_frame(skb)->payload;
	roce_pacing_acked(qp, roce_frame(skb)->payload, roce_frame(skb)->at);
	consume_skb(skb);
}

static void find_losses(struct roce_qp *qp)
{
	struct roce_calendar *calendar = &qp->node->lab->calendar;
	struct roce_selective *state = &qp->selective;
	struct sk_buff *skb;

	while ((skb = skb_peek(&state->unanswered))) {
		if (roce_distance(roce_frame(skb)->number, state->first_missing) < 0) {
			forget(qp, skb, &state->unanswered);
			continue;
		}
		if (lost_at(qp, skb) > calendar->now) {
			roce_event_by(calendar, &state->timer, lost_at(qp, skb));
			return;
		}
		if (!overtaken(state, skb)) {
			state->quiet_since = calendar->now;
			state->backoff = min(state->backoff + 1, LONGEST_BACKOFF);
		}
		roce_pacing_lost(qp, overtaken(state, skb) ? ROCE_LOSS_GAP : ROCE_LOSS_TIMEOUT);
		__skb_unlink(skb, &state->unanswered);
		__skb_queue_tail(&state->lost, skb);
	}
}

static void timer_fires(struct roce_event *event)
{
	struct roce_qp *qp = container_of(event, struct roce_qp, selective.timer);

	find_losses(qp);
	roce_qp_schedule(qp);
}

struct sk_buff *roce_selective_send(struct roce_qp *qp, struct sk_buff *skb)
{
	struct roce_selective *state = &qp->selective;
	struct roce_frame *frame = roce_frame(skb);
	struct roce_lab *lab = qp->node->lab;
	struct sk_buff *copy;

	if (frame->attempt) {
		__skb_unlink(skb, &state->lost);
		roce_qp_count_resend(qp);
	} else {
		frame->number = state->next_number++;
		state->flight_bytes += frame->payload;
	}
	frame->attempt = frame->attempt % ROCE_MAX_ATTEMPT + 1;
	frame->at = roce_now(lab);
	__skb_queue_tail(&state->unanswered, skb);
	roce_event_by(&lab->calendar, &state->timer, lost_at(qp, skb_peek(&state->unanswered)));

	copy = skb_copy(skb, GFP_ATOMIC);
	if (!copy) {
		lab->no_memory++;
		return NULL;
	}
	roce_packet_number(copy->data + ETH_HLEN, frame->number, frame->attempt);
	roce_packet_seal(copy->data + ETH_HLEN, copy->len - ETH_HLEN, rxe_fast_crc32);
	return copy;
}

static struct sk_buff *find(struct sk_buff_head *list, u16 number)
{
	struct sk_buff *skb;

	skb_queue_walk(list, skb)
		if (roce_frame(skb)->number == number)
			return skb;
	return NULL;
}

static void learn(struct roce_qp *qp, struct sk_buff *skb, const struct roce_packet *sack)
{
	struct roce_selective *state = &qp->selective;
	u64 rtt_ns = roce_now(qp->node->lab) - roce_frame(skb)->at;
	u64 wanted = 0;

	if (sack->attempt != roce_frame(skb)->attempt) {
		/* An earlier attempt has arrived after all, this long after it was given up. */
		wanted = state->reorder_ns + rtt_ns;
	} else if (overtaken(state, skb)) {
		wanted = 2 * (rtt_ns - min(rtt_ns, state->newest_rtt_ns));
	} else {
		if (!state->newest_rtt_ns)
			wanted = rtt_ns / 4;
		state->newest_sent_at = roce_frame(skb)->at;
		state->newest_rtt_ns = rtt_ns;
	}
	state->reorder_ns = min(max(state->reorder_ns, wanted), qp->node->params.loss_timeout_ns);
}

void roce_selective_sack(struct roce_qp *qp, const struct roce_packet *sack)
{
	struct roce_selective *state = &qp->selective;
	struct sk_buff_head *list = &state->unanswered;
	struct sk_buff *skb = find(list, sack->number);

	if (state->mode != ROCE_REPEATS_SELECTIVELY ||
	    roce_distance(sack->psn, state->next_number) > 0)
		return;
	if (!skb) {
		list = &state->lost;
		skb = find(list, sack->number);
	}
	if (skb) {
		learn(qp, skb, sack);
		forget(qp, skb, list);
	}
	if (roce_distance(sack->psn, state->first_missing) > 0)
		state->first_missing = sack->psn;
	state->quiet_since = roce_now(qp->node->lab);
	state->backoff = 0;
	find_losses(qp);
	roce_qp_schedule(qp);
}

/* Gives false for a packet that is there already. */
static bool hold_early(struct roce_selective *state, struct sk_buff *skb)
{
	struct sk_buff *before;

	skb_queue_reverse_walk(&state->early, before) {
		s16 after = roce_distance(roce_frame(skb)->number, roce_frame(before)->number);

		if (!after)
			return false;
		if (after > 0)
			break;
	}
	__skb_queue_after(&state->early, before, skb);
	return true;
}

void roce_selective_receive(struct roce_qp *qp, struct sk_buff *skb,
			    const struct roce_packet *packet)
{
	struct roce_packet sack = roce_nic_reply(qp, packet, ROCE_OPCODE_SACK);
	struct roce_selective *state = &qp->selective;
	s16 ahead = roce_distance(packet->number, state->expected);

	if (!qp->rxe->peer_qpn) {
		kfree_skb(skb);
		return;
	}
	roce_frame(skb)->number = packet->number;
	if (ahead < 0 || !hold_early(state, skb)) {
		roce_nic_count(qp->node)->duplicate_request++;
		consume_skb(skb);
	} else if (ahead) {
		roce_nic_count(qp->node)->out_of_sequence++;
	}
	while ((skb = skb_peek(&state->early)) && roce_frame(skb)->number == state->expected) {
		__skb_unlink(skb, &state->early);
		state->expected++;
		roce_nic_deliver(qp, skb);
	}

	sack.number = packet->number;
	sack.attempt = packet->attempt;
	sack.psn = state->expected;
	sack.ecn_echo = qp->cc.echo_due;
	qp->cc.echo_due = false;
	skb = roce_nic_notice(qp->node, &sack);
	if (skb)
		roce_nic_send(qp->node, skb);
}

void roce_selective_halt(struct roce_qp *qp, bool reset)
{
	struct roce_selective *state = &qp->selective;

	roce_event_cancel(roce_qp_calendar(qp), &state->timer);
	__skb_queue_purge(&state->unanswered);
	__skb_queue_purge(&state->lost);
	state->flight_bytes = 0;
	if (!reset)
		return;
	__skb_queue_purge(&state->early);
	*state = (struct roce_selective){};
	roce_selective_init(qp);
}

void roce_selective_init(struct roce_qp *qp)
{
	struct roce_selective *state = &qp->selective;

	__skb_queue_head_init(&state->unanswered);
	__skb_queue_head_init(&state->lost);
	__skb_queue_head_init(&state->early);
	roce_event_init(roce_qp_calendar(qp), &state->timer, timer_fires);
}
