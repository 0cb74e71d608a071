// SPDX-License-Identifier: GPL-2.0-only
/* The measurements of places. */
#include "fabric/settings/settings.h"
#include "observe/reading.h"

static uint64_t count_at(const struct reading *reading, uint32_t port, int first, int last)
{
	unsigned int priorities = reading_priorities(reading, port);
	uint64_t sum = 0;

	for (int counter = first; counter <= last; counter++)
		sum += history_count(reading->history, port, priorities, counter, &reading->window);
	return sum;
}

/* Sums a run of counters for each member: each node where nodes were named, or else each port. */
static int push_counts(struct reading *reading, int first, int last)
{
	const struct place *place = &reading->place;

	if (place->kind != PLACE_NODES || place->everything) {
		for (uint32_t i = 0; i < place->port_count; i++)
			reading_push(reading,
				     (double)count_at(reading, place->ports[i], first, last));
		return 0;
	}
	for (uint32_t i = 0; i < place->node_count; i++) {
		const struct node *node = &reading->history->fabric->nodes[place->nodes[i]];
		uint64_t sum = 0;

		for (uint32_t n = 0; n < node->port_count; n++)
			sum += count_at(reading, node->ports[n], first, last);
		reading_push(reading, (double)sum);
	}
	return 0;
}

int take_port_count(struct reading *reading, struct error *error)
{
	(void)error;
	return push_counts(reading, reading->measure->counter, reading->measure->counter);
}

int take_drops(struct reading *reading, struct error *error)
{
	int counter = QUEUE_FIRST_DROP + reading->cause;

	(void)error;
	if (reading->cause < 0)
		return push_counts(reading, QUEUE_FIRST_DROP, QUEUE_COUNTERS - 1);
	return push_counts(reading, counter, counter);
}

int take_marks(struct reading *reading, struct error *error)
{
	if (reading->query->jobs)
		return take_meter_count(reading, error);
	return push_counts(reading, QUEUE_marks, QUEUE_marks);
}

static void push_share_of_time(struct reading *reading, uint64_t ns)
{
	/* A frame's time counts as a whole in the span in which it starts. */
	if (ns > reading_ns(reading))
		ns = reading_ns(reading);
	if (reading_ns(reading))
		reading_push(reading, (double)ns / (double)reading_ns(reading));
}

int take_utilization(struct reading *reading, struct error *error)
{
	(void)error;
	for (uint32_t i = 0; i < reading->place.port_count; i++)
		push_share_of_time(reading, count_at(reading, reading->place.ports[i],
						     QUEUE_tx_busy_ns, QUEUE_tx_busy_ns));
	return 0;
}

/* A port's priorities are held at the same time, so it counts as held for as long as any was. */
int take_paused(struct reading *reading, struct error *error)
{
	(void)error;
	for (uint32_t i = 0; i < reading->place.port_count; i++) {
		uint32_t port = reading->place.ports[i];
		unsigned int priorities = reading_priorities(reading, port);
		uint64_t longest = 0;

		for (unsigned int bit = 1; bit <= priorities; bit <<= 1) {
			uint64_t ns = history_count(reading->history, port, priorities & bit,
						    QUEUE_paused_ns, &reading->window);

			longest = ns > longest ? ns : longest;
		}
		push_share_of_time(reading, longest);
	}
	return 0;
}

static double level_of(const struct reading *reading, const struct queue_history *queue)
{
	struct roce_histogram spread = { 0 };
	double level;

	spread_log_gather(&queue->levels[reading->measure->counter], &reading->window, &spread);
	level = spread_statistic(&spread, reading_ns(reading), reading->statistic);
	free(spread.bins);
	return level;
}

/* A port's level is that of its highest priority queue among those meant. */
int take_level(struct reading *reading, struct error *error)
{
	(void)error;
	if (reading->statistic == STAT_NONE || !reading_ns(reading))
		return 0;
	for (uint32_t i = 0; i < reading->place.port_count; i++) {
		uint32_t port = reading->place.ports[i];
		unsigned int priorities = reading_priorities(reading, port);
		double highest = 0;

		for (uint32_t prio = 0; prio < ROCE_PRIOS; prio++) {
			const struct queue_history *queue =
				history_queue(reading->history, port, prio);
			double level =
				queue && priorities & 1U << prio ? level_of(reading, queue) : 0;

			highest = level > highest ? level : highest;
		}
		reading_push(reading, highest);
	}
	return 0;
}

static uint64_t nic_count(const struct reading *reading, uint32_t node, enum nic_counter counter)
{
	return track_growth(&reading->history->nics[node].counters[counter], &reading->window);
}

static uint64_t cnps_received(const struct reading *reading, uint32_t node)
{
	return nic_count(reading, node, NIC_rp_cnp_handled) +
	       nic_count(reading, node, NIC_rp_cnp_ignored);
}

/* A CNP from one of the place's hosts to another counts once, where it was sent. */
static uint64_t cnps_of_nic(const struct reading *reading, uint32_t node)
{
	const struct history *history = reading->history;
	uint64_t sum = nic_count(reading, node, NIC_np_cnp_sent);

	if (reading->place.everything)
		return sum;
	if (reading->place.node_count == 1)
		return sum + cnps_received(reading, node);
	for (uint32_t i = 0; i < history->meter_count; i++) {
		const struct meter *meter = &history->meters[i];

		if (meter->from == node && !reading_has_node(reading, meter->to))
			sum += track_growth(&meter->counters[METER_cnps], &reading->window);
	}
	return sum;
}

/* Between switches, CNPs are known by their priority. */
static uint64_t cnps_of_port(struct reading *reading, uint32_t id)
{
	const struct fabric *fabric = reading->history->fabric;
	const struct port *port = &fabric->ports[id];
	const struct node *node = &fabric->nodes[port->node];
	const struct node *neighbour = &fabric->nodes[port->neighbour];
	unsigned int priorities =
		(unsigned int)track_bits(&reading->history->cnp_priority[id], &reading->window);

	if (node_is_nic(node) && node->port_count == 1)
		return nic_count(reading, node->id, NIC_np_cnp_sent);
	if (node_is_nic(neighbour) && neighbour->port_count == 1)
		return cnps_received(reading, neighbour->id);
	if (priorities & track_bits(&reading->history->roce_priority[id], &reading->window))
		reading_lacks(reading, "CNPs share RoCE's priority at %s: count them at hosts",
			      port->place);
	return history_count(reading->history, id, priorities, QUEUE_tx_packets, &reading->window);
}

int take_cnps(struct reading *reading, struct error *error)
{
	const struct fabric *fabric = reading->history->fabric;
	const struct place *place = &reading->place;

	if (reading->query->jobs)
		return take_meter_count(reading, error);
	if (place->kind != PLACE_NODES) {
		for (uint32_t i = 0; i < place->port_count; i++)
			reading_push(reading, (double)cnps_of_port(reading, place->ports[i]));
		return 0;
	}
	for (uint32_t i = 0; i < place->node_count; i++) {
		const struct node *node = &fabric->nodes[place->nodes[i]];
		uint64_t sum = 0;

		if (node_is_nic(node))
			sum = cnps_of_nic(reading, node->id);
		else if (place->everything)
			continue;
		for (uint32_t n = 0; !node_is_nic(node) && n < node->port_count; n++)
			sum += cnps_of_port(reading, node->ports[n]);
		reading_push(reading, (double)sum);
	}
	return 0;
}

int take_deadlocks(struct reading *reading, struct error *error)
{
	size_t count = 0;

	(void)error;
	for (size_t i = 0; i < reading->history->deadlock_count; i++)
		count += reading_has_deadlock(reading, &reading->history->deadlocks[i]);
	reading_push(reading, (double)count);
	return 0;
}
