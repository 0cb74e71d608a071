// SPDX-License-Identifier: GPL-2.0-only
#include "observe/spread.h"

#include <stdbool.h>
#include <stdlib.h>

#include "base/alloc.h"

#define BIN_BITS 8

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

/* The least value of the bin that holds this one. */
static uint64_t bin_floor(uint64_t value)
{
	int spare = value ? 64 - __builtin_clzll(value) - BIN_BITS : 0;

	return spare > 0 ? value >> spare << spare : value;
}

static void append_bin(struct spread_bin *bins, uint32_t *count, struct spread_bin bin)
{
	if (*count && bin_floor(bins[*count - 1].highest) == bin_floor(bin.highest))
		bin.weight += bins[--*count].weight;
	bins[(*count)++] = bin;
}

void spread_merge(struct spread *into, const struct spread *from)
{
	struct spread_bin *bins;
	uint32_t count = 0, i = 0, j = 0;

	if (!from->count)
		return;
	bins = xmalloc(((size_t)into->count + from->count) * sizeof(*bins));
	while (i < into->count || j < from->count) {
		bool own = j == from->count ||
			   (i < into->count && into->bins[i].highest <= from->bins[j].highest);

		append_bin(bins, &count, own ? into->bins[i++] : from->bins[j++]);
	}
	if (!into->count || from->lowest < into->lowest)
		into->lowest = from->lowest;
	free(into->bins);
	into->bins = bins;
	into->count = count;
	into->sum += from->sum;
}

uint64_t spread_weight(const struct spread *spread)
{
	uint64_t weight = 0;

	for (uint32_t i = 0; i < spread->count; i++)
		weight += spread->bins[i].weight;
	return weight;
}

double spread_statistic(const struct spread *spread, uint64_t weight, enum statistic statistic)
{
	uint64_t own = spread_weight(spread);
	uint64_t seen = weight > own ? weight - own : 0;
	uint64_t rank;

	if (!spread->count)
		return 0;
	if (statistic == STAT_MIN)
		return seen ? 0 : (double)spread->lowest;
	if (statistic == STAT_MEAN)
		return spread->sum / (double)(seen + own);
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

void spread_free(struct spread *spread)
{
	free(spread->bins);
	*spread = (struct spread){ 0 };
}

void spread_log_add(struct spread_log *log, const struct spread *spread)
{
	if (!spread->count)
		return;
	if (!log->count || log->spreads[log->count - 1].epoch != spread->epoch)
		ARRAY_PUSH(log->spreads, log->count)->epoch = spread->epoch;
	spread_merge(&log->spreads[log->count - 1], spread);
}

void spread_log_gather(const struct spread_log *log, const struct window *window,
		       struct spread *into)
{
	size_t first = log->count;

	while (first && log->spreads[first - 1].epoch > window->after)
		first--;
	for (size_t i = first; i < log->count && log->spreads[i].epoch <= window->last; i++)
		spread_merge(into, &log->spreads[i]);
}

void spread_log_free(struct spread_log *log)
{
	for (size_t i = 0; i < log->count; i++)
		spread_free(&log->spreads[i]);
	free(log->spreads);
	*log = (struct spread_log){ 0 };
}
