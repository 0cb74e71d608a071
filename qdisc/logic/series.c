// SPDX-License-Identifier: GPL-2.0-only
#include "logic/series.h"

static void halve(struct roce_series *series)
{
	for (size_t bucket = 1; bucket < series->buckets; bucket++) {
		__u32 *from = &series->values[bucket * series->columns];
		__u32 *to = &series->values[bucket / 2 * series->columns];

		for (unsigned int column = 0; column < series->columns; column++) {
			roce_series_merge(series, &to[column], column, from[column]);
			from[column] = 0;
		}
	}
	series->shift++;
}

void roce_series_reach(struct roce_series *series, __u64 at)
{
	while (at >> series->shift >= series->buckets)
		halve(series);
}

void roce_series_spread(struct roce_series *series, __u64 from, __u64 to, int column, __u64 value)
{
	if (from >= to || column < 0 || !series->values)
		return;
	roce_series_reach(series, to - 1);
	while (from < to) {
		__u64 end = roce_min(((from >> series->shift) + 1) << series->shift, to);

		roce_series_add(series, from, column,
				column < series->peak_columns ? value : end - from);
		from = end;
	}
}
