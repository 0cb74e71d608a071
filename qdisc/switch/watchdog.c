// SPDX-License-Identifier: GPL-2.0-only
#include "switch/watchdog.h"

#include "core/queue.h"
#include "switch/admission.h"
#include "switch/deadlock.h"
#include "switch/pfc.h"

static void trip(struct roce_queue *queue)
{
	struct roce_queue_counters *counters = &queue->stats.counters;

	/* Looks for a deadlock now, before the watchdog's drops remove the evidence. */
	roce_deadlock_search(roce_queue_lab(queue));
	roce_count(queue, watchdog_trips, 1);
	queue->stats.at_trip = (struct roce_storm_counts){
		.tx_ok = counters->watchdog_tx_ok,
		.tx_drop = counters->drop_watchdog - counters->watchdog_rx_drops,
		.rx_ok = counters->watchdog_rx_ok,
		.rx_drop = counters->watchdog_rx_drops,
	};
	queue->history.stormed = true;
	roce_journal_event(queue, ROCE_EV_WATCHDOG_TRIP, 0);
	if (queue->port->params.watchdog == ROCE_WD_DROP)
		roce_queue_flush(queue, QUEUE_drop_watchdog);
}

static void restore(struct roce_queue *queue)
{
	roce_count(queue, watchdog_restores, 1);
	queue->history.stormed = false;
	roce_journal_event(queue, ROCE_EV_WATCHDOG_RESTORE, 0);
}

void roce_watchdog_polls(struct roce_event *event)
{
	struct roce_queue *queue = container_of(event, struct roce_queue, watchdog);
	struct roce_port *port = queue->port;

	if (roce_watchdog_due(&queue->history, &port->params) <= roce_now(port->lab)) {
		if (queue->history.stormed)
			restore(queue);
		else
			trip(queue);
		roce_queue_rehold(queue);
		roce_port_kick(port);
	}
	roce_pfc_watch(queue);
}

bool roce_watchdog_refuses(struct roce_queue *in, struct sk_buff *skb)
{
	if (in->port->params.watchdog != ROCE_WD_DROP) {
		roce_count(in, watchdog_rx_ok, 1);
		return false;
	}
	roce_count(in, watchdog_rx_drops, 1);
	roce_drop(in, skb, QUEUE_drop_watchdog);
	return true;
}
