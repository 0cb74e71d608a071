// SPDX-License-Identifier: GPL-2.0-only
#include "observe/spread.h"

#include <stdbool.h>
#include <stdlib.h>

#include "base/alloc.h"

const char *const statistic_names[] = { "min", "max", "mean", "p50", "p99", NULL };

static int compare_doubles(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

/* The position, from 1, of a percentile among `total` items in order. */
static uint64_t rank_of(enum statistic statistic, uint64_t total)
{
	return total - total / (statistic == STAT_P50 ? 2 : 100);
}

double statistic_of(double *values, size_t count, enum statistic statistic)
{
	double sum = 0;

	qsort(values, count, sizeof(*values), compare_doubles);
	if (statistic == STAT_MIN)
		return values[0];
	if (statistic == STAT_MAX)
		return values[count - 1];
	if (statistic != STAT_MEAN)
		return values[rank_of(statistic, count) - 1];
	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return sum / (double)count;
}

uint64_t spread_weight(const struct roce_histogram *spread)
{
	uint64_t weight = 0;

	for (uint32_t i = 0; i < spread->count; i++)
		weight += spread->bins[i].weight;
	return weight;
}

double spread_statistic(const struct roce_histogram *spread, uint64_t weight,
			enum statistic statistic)
{
	uint64_t own = spread_weight(spread);
	uint64_t seen = weight > own ? weight - own : 0;
	uint64_t rank;

	if (!spread->count)
		return 0;
	if (statistic == STAT_MIN)
		return seen ? 0 : (double)spread->lowest;
	if (statistic == STAT_MEAN)
		return ((double)spread->sum_high * 0x1p64 + (double)spread->sum_low) /
		       (double)(seen + own);
	rank = statistic == STAT_MAX ? seen + own : rank_of(statistic, seen + own);
	if (seen >= rank)
		return 0;
	for (uint32_t i = 0; i + 1 < spread->count; i++) {
		seen += spread->bins[i].weight;
		if (seen >= rank)
			return (double)spread->bins[i].highest;
	}
	return (double)spread->bins[spread->count - 1].highest;
}

void spread_log_add(struct spread_log *log, uint32_t epoch, const struct roce_rec_level *record)
{
	struct roce_histogram spread = {
		.bins = (struct roce_bin *)record->bins,
		.count = (record->head.size - sizeof(*record)) / sizeof(record->bins[0]),
		.lowest = record->lowest,
		.sum_high = record->sum_high,
		.sum_low = record->sum_low,
	};

	if (!log->count || log->spreads[log->count - 1].epoch != epoch)
		ARRAY_PUSH(log->spreads, log->count)->epoch = epoch;
	roce_histogram_merge(&log->spreads[log->count - 1].histogram, &spread);
}

void spread_log_set(struct spread_log *log, uint32_t epoch, const struct roce_rec_level *record)
{
	if (log->count && log->spreads[log->count - 1].epoch == epoch) {
		free(log->spreads[log->count - 1].histogram.bins);
		log->spreads[log->count - 1].histogram = (struct roce_histogram){ 0 };
	}
	if (record->head.size > sizeof(*record))
		spread_log_add(log, epoch, record);
}

void spread_log_gather(const struct spread_log *log, const struct window *window,
		       struct roce_histogram *into)
{
	size_t first = log->count;

	while (first && log->spreads[first - 1].epoch > window->after)
		first--;
	for (size_t i = first; i < log->count && log->spreads[i].epoch <= window->last; i++)
		roce_histogram_merge(into, &log->spreads[i].histogram);
}

void spread_log_free(struct spread_log *log)
{
	for (size_t i = 0; i < log->count; i++)
		free(log->spreads[i].histogram.bins);
	free(log->spreads);
	*log = (struct spread_log){ 0 };
}
