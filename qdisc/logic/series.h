/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A time series in fixed memory. When time runs past its last bucket, neighbouring buckets merge
 * and become twice as long: sums add up, and peaks keep the greater.
 */
#ifndef ROCE_LOGIC_SERIES_H
#define ROCE_LOGIC_SERIES_H

#include "logic/base.h"

#define ROCE_SERIES_FIRST_SHIFT 8

struct roce_series {
	__u32 *values; /* buckets x columns, zeroed */
	__u16 buckets; /* even */
	__u8 columns;
	__u8 peak_columns; /* the first so many keep a peak */
	__u8 shift;
};

/* Merges buckets until `at` has one. */
void roce_series_reach(struct roce_series *series, __u64 at);

static inline void roce_series_merge(const struct roce_series *series, __u32 *cell,
				     unsigned int column, __u64 value)
{
	value = column < series->peak_columns ? roce_max(*cell, value) : *cell + value;
	*cell = roce_min(value, ~0U);
}

/* Does nothing for a column of -1, or if the series has no memory. */
static inline void roce_series_add(struct roce_series *series, __u64 at, int column, __u64 value)
{
	if (column < 0 || !series->values)
		return;
	if (at >> series->shift >= series->buckets)
		roce_series_reach(series, at);
	roce_series_merge(series, &series->values[(at >> series->shift) * series->columns + column],
			  column, value);
}

/* Over a stretch of time: holds a peak column at `value`, or adds the time itself to a sum. */
void roce_series_spread(struct roce_series *series, __u64 from, __u64 to, int column, __u64 value);

/*
 * Stretches a series to the present, and gives the size of its buckets so far. That is a multiple
 * of 8, as a record's must be, so with an odd number of columns it may take in one more bucket.
 */
static inline size_t roce_series_bytes(struct roce_series *series, __u64 now)
{
	size_t buckets;

	roce_series_reach(series, now);
	buckets = (now >> series->shift) + 1;
	return (buckets + buckets * series->columns % 2) * series->columns * sizeof(__u32);
}

#endif
