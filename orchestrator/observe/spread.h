/* SPDX-License-Identifier: GPL-2.0-only */
/* How values were spread: a level over time, or latencies over messages. */
#ifndef OBSERVE_SPREAD_H
#define OBSERVE_SPREAD_H

#include <stddef.h>
#include <stdint.h>

#include "logic/histogram.h"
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

uint64_t spread_weight(const struct roce_histogram *spread);

/*
 * A statistic of the spread, with zeros added to bring its weight up to `weight`, which is not 0.
 * The minimum, maximum and mean are exact; a percentile is the highest value of its bin.
 */
double spread_statistic(const struct roce_histogram *spread, uint64_t weight,
			enum statistic statistic);

/* A spread for each epoch that had one. Starts as { 0 }. */
struct spread_log {
	struct epoch_spread {
		struct roce_histogram histogram;
		uint32_t epoch;
	} * spreads;
	size_t count;
};

/* Adds a spread to its epoch, which is never earlier than the last one added. */
void spread_log_add(struct spread_log *log, uint32_t epoch, const struct roce_rec_level *record);

/* The same, but it replaces what the epoch had. */
void spread_log_set(struct spread_log *log, uint32_t epoch, const struct roce_rec_level *record);

/* Merges the spreads of a window into `into`. */
void spread_log_gather(const struct spread_log *log, const struct window *window,
		       struct roce_histogram *into);

void spread_log_free(struct spread_log *log);

#endif
