/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one histogram: a queue's depth over time in the module, latencies in the agent, and both
 * again when the lab merges them over a span.
 *
 * Values share a bin if they agree in their leading bits, so a bin's width is a fixed share of its
 * value. Only bins in use are stored, in ascending order, each with the greatest value that it has
 * seen. The minimum, the maximum and the mean are therefore exact. The search for a bin starts at
 * the one used last, which for a queue is at most a few frames away.
 */
#ifndef ROCE_LOGIC_HISTOGRAM_H
#define ROCE_LOGIC_HISTOGRAM_H

#include "logic/base.h"
#include "uapi/roce_netlink.h"

struct roce_grain {
	__u8 bits;	  /* the leading bits that tell bins apart */
	__u8 least_shift; /* no bin is narrower than 2 to this power */
};

/* Bins of at most 1/32 of a depth, and of at most 1/128 of a latency. */
#define ROCE_COARSE ((struct roce_grain){ 6, 5 })
#define ROCE_FINE ((struct roce_grain){ 8, 0 })

/* Starts as { 0 }. Its owner frees the bins. */
struct roce_histogram {
	struct roce_bin *bins;
	__u16 count;
	__u16 room;
	__u16 last;
	__u64 lowest;
	__u64 sum_high; /* of value x weight */
	__u64 sum_low;
};

/* Gives false if there is no memory for a new bin. */
bool roce_histogram_add(struct roce_histogram *histogram, struct roce_grain grain, __u64 value,
			__u64 weight);

/* Adds all of one histogram to another, in fine bins. */
bool roce_histogram_merge(struct roce_histogram *into, const struct roce_histogram *from);

/* Fills in a record but for whose it is, and empties the histogram. The bins are to follow it. */
void roce_histogram_take(struct roce_histogram *histogram, struct roce_rec_level *record);

#endif
