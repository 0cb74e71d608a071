/* SPDX-License-Identifier: GPL-2.0-only */
/* How values were spread: a level over time, or latencies over messages. */
#ifndef OBSERVE_SPREAD_H
#define OBSERVE_SPREAD_H

#include <stddef.h>
#include <stdint.h>

#include "observe/track.h"

enum statistic {
	STAT_MIN,
	STAT_MAX,
	STAT_MEAN,
	STAT_P50,
	STAT_P99,
	STAT_NONE,
};

/* The names of the statistics, in the order of the enum, then NULL. */
extern const char *const statistic_names[];

/* The statistic of at least one value, by nearest rank. Sorts the values. */
double statistic_of(double *values, size_t count, enum statistic statistic);

struct spread_bin {
	uint64_t highest;
	uint64_t weight; /* nanoseconds, or messages */
};

/* Starts as { 0 }. Bins ascend. */
struct spread {
	struct spread_bin *bins;
	uint32_t count;
	uint32_t epoch;
	uint64_t lowest;
	double sum; /* of value x weight */
};

/* Adds `from` to `into`. Values that agree in their leading eight bits share a bin. */
void spread_merge(struct spread *into, const struct spread *from);

uint64_t spread_weight(const struct spread *spread);

/*
 * A statistic of the spread, with zeros added to bring its weight up to `weight`, which is not 0.
 * The minimum, maximum and mean are exact; a percentile is the highest value of its bin.
 */
double spread_statistic(const struct spread *spread, uint64_t weight, enum statistic statistic);

void spread_free(struct spread *spread);

/* A spread for each epoch that had one. Starts as { 0 }. */
struct spread_log {
	struct spread *spreads;
	size_t count;
};

/* Adds a spread to its epoch, which is never earlier than the last one added. */
void spread_log_add(struct spread_log *log, const struct spread *spread);

/* Merges the spreads of a window into `into`. */
void spread_log_gather(const struct spread_log *log, const struct window *window,
		       struct spread *into);

void spread_log_free(struct spread_log *log);

#endif
