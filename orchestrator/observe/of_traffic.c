// SPDX-License-Identifier: GPL-2.0-only
/*
 * The measurements of traffic. Their members are meters: pairs of hosts, or a collective's ranks.
 */
#include <stdlib.h>

#include "observe/reading.h"

#define BITS_PER_BYTE_NS 8e9 /* bits a second, for one byte a nanosecond */

static const struct meter **find_meters(struct reading *reading, size_t *count)
{
	const struct meter **meters = reading_meters(reading, count);

	if (!*count)
		reading_lacks(reading, "there was no such traffic");
	return meters;
}

static int check_subject(const struct reading *reading, struct error *error)
{
	const struct place *place = &reading->place;
	bool hosts = place->kind == PLACE_NODES;

	for (uint32_t i = 0; hosts && !place->everything && i < place->node_count; i++)
		hosts = node_is_nic(&reading->history->fabric->nodes[place->nodes[i]]);
	if (hosts && place->prio == PRIO_ROCE)
		return 0;
	return error_input(error,
			   "%s takes jobs or hosts, and \"%s\" is neither. For a port, there is "
			   "utilization.",
			   reading->measure->info.name, place->text);
}

static int push_meters(struct reading *reading, enum meter_counter counter, double scale,
		       struct error *error)
{
	const struct meter **meters;
	size_t count;

	if (check_subject(reading, error))
		return -1;
	meters = find_meters(reading, &count);
	for (size_t i = 0; i < count; i++)
		reading_push(reading, scale * (double)track_growth(&meters[i]->counters[counter],
								   &reading->window));
	free(meters);
	return 0;
}

int take_meter_count(struct reading *reading, struct error *error)
{
	return push_meters(reading, reading->measure->counter, 1, error);
}

int take_goodput(struct reading *reading, struct error *error)
{
	double ns = (double)reading_ns(reading);

	return push_meters(reading, METER_goodput_bytes, ns > 0 ? BITS_PER_BYTE_NS / ns : 0, error);
}

/* The part of the span in which a meter's traffic ran. False if there is none. */
static bool active_span(const struct reading *reading, const struct meter *meter, struct span *span)
{
	*span = (struct span){ reading->window.from_ns, reading->window.to_ns };
	if (meter->job) {
		const struct job_record *job = reading->history->jobs[meter->job - 1];

		if (!job->started)
			return false;
		if (job->start_ns + meter->start_ns > span->from_ns)
			span->from_ns = job->start_ns + meter->start_ns;
		if (job->state == JOB_ENDED && job->end_ns < span->to_ns)
			span->to_ns = job->end_ns;
	}
	if (meter->end_ns && meter->end_ns < span->to_ns)
		span->to_ns = meter->end_ns;
	return span->from_ns < span->to_ns;
}

static uint64_t accepted(const struct reading *reading, const struct meter *meter)
{
	return track_growth(&meter->counters[METER_goodput_bytes], &reading->window);
}

int take_fairness(struct reading *reading, struct error *error)
{
	double sum = 0, squares = 0, members = 0;
	const struct meter **meters;
	struct span span;
	size_t count;

	if (check_subject(reading, error))
		return -1;
	meters = find_meters(reading, &count);
	for (size_t i = 0; i < count; i++) {
		double rate = (double)accepted(reading, meters[i]);

		/* Programs also have meters for directions that carry only acknowledgements. */
		if (!active_span(reading, meters[i], &span) || (!meters[i]->job && rate == 0))
			continue;
		rate /= (double)(span.to_ns - span.from_ns);
		sum += rate;
		squares += rate * rate;
		members++;
	}
	free(meters);
	if (squares == 0)
		return reading_lacks(reading, "no payload arrived");
	sum = sum * sum / (members * squares);
	reading_push(reading, sum < 1 ? sum : 1);
	return 0;
}

int take_latency(struct reading *reading, struct error *error)
{
	struct roce_histogram spread = { 0 };
	const struct meter **meters;
	size_t count;

	(void)error;
	meters = find_meters(reading, &count);
	for (size_t i = 0; i < count; i++)
		spread_log_gather(&meters[i]->latency, &reading->window, &spread);
	if (!spread.count)
		reading_lacks(reading, "no message completed");
	else if (reading->statistic != STAT_NONE)
		reading_push(reading,
			     spread_statistic(&spread, spread_weight(&spread), reading->statistic));
	free(spread.bins);
	free(meters);
	return 0;
}

/* The longest gap that an accepted packet ended within the span. */
static uint64_t longest_gap(const struct reading *reading, const struct meter *meter)
{
	uint64_t longest = 0;

	for (uint32_t epoch = reading->window.after; epoch < reading->window.last; epoch++) {
		struct window one = { .after = epoch, .last = epoch + 1 };
		uint64_t gap = track_at(&meter->longest_stall_ns, one.last);

		if (gap > longest && track_growth(&meter->counters[METER_packets], &one))
			longest = gap;
	}
	return longest;
}

int take_stall(struct reading *reading, struct error *error)
{
	const struct meter **meters;
	struct span span;
	size_t count;

	(void)error;
	meters = find_meters(reading, &count);
	for (size_t i = 0; i < count; i++) {
		const struct meter *meter = meters[i];
		uint64_t since = track_at(&meter->last_accept_ns, reading->window.last);
		uint64_t longest = longest_gap(reading, meter);

		if (!meter->job || !active_span(reading, meter, &span))
			continue;
		if (!since)
			since = reading->history->jobs[meter->job - 1]->start_ns + meter->start_ns;
		if (span.to_ns > since && span.to_ns - since > longest)
			longest = span.to_ns - since;
		reading_push(reading, (double)longest);
	}
	free(meters);
	return reading->value_count ? 0 : reading_lacks(reading, "the traffic was not running");
}

static void push_busbw(struct reading *reading, const struct job_record *job)
{
	double bits_ns =
		BITS_PER_BYTE_NS * job->collective.bus_factor * (double)job->collective.bytes;
	double total_ns = 0, rounds = 0;

	for (size_t i = 0; i < job->transfer_count; i++) {
		const struct transfer_record *round = &job->transfers[i];
		double ns = (double)(round->end_ns - round->start_ns);

		if (!reading_has_epoch(reading, round->epoch) || ns == 0)
			continue;
		if (reading->statistic != STAT_NONE)
			reading_push(reading, bits_ns / ns);
		total_ns += ns;
		rounds++;
	}
	if (rounds == 0)
		reading_lacks(reading, "the %s finished no round", job->label);
	else if (reading->statistic == STAT_NONE)
		reading_push(reading, bits_ns * rounds / total_ns);
}

int take_busbw(struct reading *reading, struct error *error)
{
	(void)error;
	for (size_t i = 0; i < reading->job_count; i++)
		push_busbw(reading, reading->jobs[i]);
	return 0;
}
