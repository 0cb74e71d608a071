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

static inline void roce_series_add(struct roce_series *series, __u64 at, unsigned int column,
				   __u64 value)
{
	if (at >> series->shift >= series->buckets)
		roce_series_reach(series, at);
	roce_series_merge(series, &series->values[(at >> series->shift) * series->columns + column],
			  column, value);
}

/* Over a stretch of time: holds a peak column at `value`, or adds the time itself to a sum. */
void roce_series_spread(struct roce_series *series, __u64 from, __u64 to, unsigned int column,
			__u64 value);

#endif
