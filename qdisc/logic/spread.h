/* SPDX-License-Identifier: GPL-2.0-only */
/* How long a level, such as a queue's depth, spent at each value: a log-linear histogram. */
#ifndef ROCE_LOGIC_SPREAD_H
#define ROCE_LOGIC_SPREAD_H

#include "logic/base.h"

/* Each power of two from 2^10 to 2^32 has 32 bins, and so has all that is below them. */
#define ROCE_SPREAD_BINS (32 * (32 - 10 + 1))

struct roce_spread {
	__u64 lowest;
	__u64 byte_ns_high;
	__u64 byte_ns_low;
	__u32 first; /* the bins in use are from here to before `end` */
	__u32 end;
	struct {
		__u64 ns;
		__u64 highest;
	} bins[ROCE_SPREAD_BINS];
};

static inline __u32 roce_spread_bin(__u64 level)
{
	__u32 power;

	if (level < 1024)
		return level / 32;
	level = roce_min(level, ~0U);
	power = 63 - __builtin_clzll(level);
	return (power - 10) * 32 + (level >> (power - 5));
}

/* Zeroed state is empty. Both the level and the time are above 0. */
static inline void roce_spread_add(struct roce_spread *spread, __u64 level, __u64 ns)
{
	unsigned __int128 area = (unsigned __int128)level * ns + spread->byte_ns_low;
	__u32 bin = roce_spread_bin(level);

	if (!spread->end || level < spread->lowest) {
		spread->lowest = level;
		spread->first = bin;
	}
	spread->end = roce_max(spread->end, bin + 1);
	spread->byte_ns_low = (__u64)area;
	spread->byte_ns_high += (__u64)(area >> 64);
	spread->bins[bin].ns += ns;
	spread->bins[bin].highest = roce_max(spread->bins[bin].highest, level);
}

static inline void roce_spread_clear(struct roce_spread *spread)
{
	memset(&spread->bins[spread->first], 0,
	       (spread->end - spread->first) * sizeof(spread->bins[0]));
	memset(spread, 0, offsetof(struct roce_spread, bins));
}

#endif
