// SPDX-License-Identifier: GPL-2.0-only
/*
 * The measurements of traffic. Their members are meters: pairs of hosts, or a collective's ranks.
 */
#include <stdlib.h>
#include <math.h>

#include "observe/reading.h"
#include "observe/unfinished.h"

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

/*
 * A pair that has failed must not be passed over as one that has finished is. Without a subject, a
 * job that was over before the span is no part of it.
 */
static bool has_failed(const struct reading *reading, const struct meter *meter)
{
	const struct job_record *job = meter->job ? reading->history->jobs[meter->job - 1] : NULL;

	if (!job || !meter->failed_epoch || meter->failed_epoch > reading->window.last)
		return false;
	return reading->query->jobs || job->state != JOB_ENDED ||
	       job->end_ns > reading->window.from_ns;
}

static void check_not_failed(struct reading *reading, const struct meter *meter)
{
	if (has_failed(reading, meter))
		reading_lacks(reading, "a transfer of the %s failed",
			      reading->history->jobs[meter->job - 1]->label);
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

		if (!active_span(reading, meters[i], &span)) {
			check_not_failed(reading, meters[i]);
			continue;
		}
		/* Programs also have meters for directions that carry only acknowledgements. */
		if (!meters[i]->job && rate == 0 &&
		    !meter_stuck_ns(reading->history, meters[i], &reading->window))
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

/*
 * Adds the ages of a meter's messages that did not complete. Timed ones are known one by one. Of
 * those that go back to back, it is known only how long the sender waited for any progress.
 */
static void add_overdue(struct reading *reading, const struct meter *meter,
			struct roce_histogram *spread)
{
	const struct job_record *job = reading->history->jobs[meter->job - 1];
	const struct window *window = &reading->window;
	struct window end = { .after = window->last - 1, .last = window->last };
	uint64_t wait_ns = track_highest(&meter->longest_wait_ns, window);

	spread_log_gather(&meter->overdue, &end, spread);
	if (reading->statistic != STAT_MAX && !meter->overdue.count &&
	    meter_stuck_ns(reading->history, meter, window))
		reading_lacks(reading, "the %s is stuck, so only .max is known", job->label);
	spread_log_gather(&meter->abandoned, window, spread);
	if (wait_ns > job->pace_ns + spread->bins[spread->count - 1].highest)
		roce_histogram_add(spread, ROCE_FINE, wait_ns - job->pace_ns, 1);
}

int take_latency(struct reading *reading, struct error *error)
{
	struct roce_histogram spread = { 0 };
	const struct meter **meters;
	size_t count;

	(void)error;
	meters = find_meters(reading, &count);
	for (size_t i = 0; i < count; i++) {
		spread_log_gather(&meters[i]->latency, &reading->window, &spread);
		check_not_failed(reading, meters[i]);
	}
	if (!spread.count) {
		reading_lacks(reading, "no message completed");
	} else if (reading->statistic != STAT_NONE) {
		double of_completed =
			spread_statistic(&spread, spread_weight(&spread), reading->statistic);

		for (size_t i = 0; i < count; i++)
			if (meters[i]->job)
				add_overdue(reading, meters[i], &spread);
		reading_push(reading,
			     fmax(of_completed, spread_statistic(&spread, spread_weight(&spread),
								 reading->statistic)));
	}
	free(spread.bins);
	free(meters);
	return 0;
}

/*
 * The longest gap that an accepted packet ended within the span. The wait for the first packet
 * counts if it was longer than setting out takes.
 */
static uint64_t longest_gap(const struct reading *reading, const struct meter *meter)
{
	const struct job_record *job = reading->history->jobs[meter->job - 1];
	uint64_t longest = track_highest(&meter->longest_stall_ns, &reading->window);
	uint64_t first_ns = meter->first_accept_ns, start_ns = job->start_ns + meter->start_ns;

	if (first_ns > reading->window.from_ns && first_ns <= reading->window.to_ns &&
	    first_ns > start_ns + 2 * job->round_trip_ns)
		return MAX(longest, first_ns - start_ns);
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
		uint64_t longest;

		if (!meter->job ||
		    (!active_span(reading, meter, &span) && !has_failed(reading, meter)))
			continue;
		/* Its sender has given up, and its receiver still lacks the data. */
		if (has_failed(reading, meter))
			span.to_ns = reading->window.to_ns;
		longest = longest_gap(reading, meter);
		if (!since)
			since = reading->history->jobs[meter->job - 1]->start_ns + meter->start_ns;
		if (span.to_ns > since && span.to_ns - since > longest)
			longest = span.to_ns - since;
		reading_push(reading, (double)longest);
	}
	free(meters);
	return reading->value_count ? 0 : reading_lacks(reading, "the traffic was not running");
}

/* A round that is under way counts at the most that it can still reach, where that is worse. */
static void push_busbw(struct reading *reading, const struct job_record *job, GArray *bounds)
{
	double bits_ns =
		BITS_PER_BYTE_NS * job->collective.bus_factor * (double)job->collective.bytes;
	struct times times = times_new();

	times_add(&times, job, &reading->window, 0, UINT64_MAX);
	if (job_failures(job, &reading->window))
		reading_lacks(reading, "the %s failed", job->label);
	if (!times.finished->len) {
		reading_lacks(reading, "the %s finished no round", job->label);
	} else if (reading->statistic == STAT_NONE) {
		reading_push(reading, bits_ns / times_statistic(&times, STAT_MEAN));
	} else {
		for (size_t i = 0; i < times.finished->len; i++)
			reading_push(reading, bits_ns / g_array_index(times.finished, double, i));
		for (size_t i = 0; i < times.ages->len; i++)
			g_array_append_vals(
				bounds, &(double){ bits_ns / g_array_index(times.ages, double, i) },
				1);
	}
	/* Every round to come is behind one that is stuck, and a percentile would hide them all. */
	for (uint32_t i = 0; i < job->meter_count && times.ages->len; i++)
		if (reading->statistic != STAT_NONE && reading->statistic != STAT_MIN &&
		    meter_stuck_ns(reading->history,
				   &reading->history->meters[job->first_meter - 1 + i],
				   &reading->window))
			reading_lacks(reading, "the %s is stuck", job->label);
	times_free(&times);
}

int take_busbw(struct reading *reading, struct error *error)
{
	g_autoptr(GArray) bounds = g_array_new(false, false, sizeof(double));
	double of_finished;

	(void)error;
	for (size_t i = 0; i < reading->job_count; i++)
		push_busbw(reading, reading->jobs[i], bounds);
	if (!bounds->len)
		return 0;
	of_finished = statistic_of(reading->values, reading->value_count, reading->statistic);
	g_array_append_vals(bounds, reading->values, reading->value_count);
	reading->values[0] = fmin(
		of_finished, statistic_of((double *)bounds->data, bounds->len, reading->statistic));
	reading->value_count = 1;
	return 0;
}
