// SPDX-License-Identifier: GPL-2.0-only
#include "logic/histogram.h"

static bool insert_bin(struct roce_histogram *histogram, unsigned int at)
{
	struct roce_bin *bins = histogram->bins;

	if (histogram->count == histogram->room) {
		bins = roce_realloc(bins, (2UL * histogram->room + 8) * sizeof(*bins));
		if (!bins)
			return false;
		histogram->bins = bins;
		histogram->room = 2 * histogram->room + 8;
	}
	memmove(bins + at + 1, bins + at, (histogram->count++ - at) * sizeof(*bins));
	bins[at] = (struct roce_bin){ 0 };
	return true;
}

static inline bool put(struct roce_histogram *histogram, struct roce_grain grain, __u64 value,
		       __u64 weight)
{
	int shift = 64 - __builtin_clzll(value | 1) - grain.bits;
	__u64 within = (1ULL << (shift > grain.least_shift ? shift : grain.least_shift)) - 1;
	unsigned int at = histogram->last;

	while (at && histogram->bins[at - 1].highest >= (value & ~within))
		at--;
	while (at < histogram->count && histogram->bins[at].highest < (value & ~within))
		at++;
	if ((at == histogram->count || histogram->bins[at].highest > (value | within)) &&
	    !insert_bin(histogram, at))
		return false;
	histogram->bins[at].highest = roce_max(histogram->bins[at].highest, value);
	histogram->bins[at].weight += weight;
	histogram->last = at;
	return true;
}

static inline void add_totals(struct roce_histogram *histogram, __u64 lowest, unsigned __int128 sum)
{
	if (!histogram->count || lowest < histogram->lowest)
		histogram->lowest = lowest;
	sum += histogram->sum_low;
	histogram->sum_low = (__u64)sum;
	histogram->sum_high += (__u64)(sum >> 64);
}

bool roce_histogram_add(struct roce_histogram *histogram, struct roce_grain grain, __u64 value,
			__u64 weight)
{
	add_totals(histogram, value, (unsigned __int128)value * weight);
	return put(histogram, grain, value, weight);
}

bool roce_histogram_merge(struct roce_histogram *into, const struct roce_histogram *from)
{
	if (from->count)
		add_totals(into, from->lowest,
			   (unsigned __int128)from->sum_high << 64 | from->sum_low);
	for (unsigned int i = 0; i < from->count; i++)
		if (!put(into, ROCE_FINE, from->bins[i].highest, from->bins[i].weight))
			return false;
	return true;
}

void roce_histogram_take(struct roce_histogram *histogram, struct roce_rec_level *record)
{
	record->head.type = ROCE_REC_LEVEL;
	record->head.size = sizeof(*record) + histogram->count * sizeof(record->bins[0]);
	record->lowest = histogram->lowest;
	record->sum_high = histogram->sum_high;
	record->sum_low = histogram->sum_low;
	*histogram = (struct roce_histogram){ histogram->bins, .room = histogram->room };
}
