// SPDX-License-Identifier: GPL-2.0-only
#include "agent/latency.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

/* A bin is every value with the same leading bits: it is at most 1/128 of them wide. */
#define LEADING_BITS 8

struct bin {
	uint64_t highest;
	uint64_t count;
};

struct histogram {
	uint32_t job;
	uint32_t meter;
	uint64_t count;
	uint64_t sum;
	uint64_t min;
	struct bin *bins; /* ascending; only those in use */
	size_t bin_count;
};

struct latencies {
	void *by_meter; /* a search tree */
	struct histogram **all;
	size_t count;
};

struct latencies *latencies_new(void)
{
	return xcalloc(1, sizeof(struct latencies));
}

static void free_histogram(void *item)
{
	struct histogram *histogram = item;

	free(histogram->bins);
	free(histogram);
}

static void clear(struct latencies *latencies)
{
	tdestroy(latencies->by_meter, free_histogram);
	free((void *)latencies->all);
	*latencies = (struct latencies){ 0 };
}

void latencies_free(struct latencies *latencies)
{
	if (latencies)
		clear(latencies);
	free(latencies);
}

static int compare_meters(const void *a, const void *b)
{
	const struct histogram *x = a, *y = b;

	return (x->meter > y->meter) - (x->meter < y->meter);
}

static struct histogram *histogram_of(struct latencies *latencies, uint32_t job, uint32_t meter)
{
	struct histogram key = { .job = job, .meter = meter, .min = UINT64_MAX }, *histogram;
	void *found = tfind(&key, &latencies->by_meter, compare_meters);

	if (found)
		return *(struct histogram **)found;
	histogram = xmemdup(&key, sizeof(key));
	if (!tsearch(histogram, &latencies->by_meter, compare_meters))
		abort();
	*ARRAY_PUSH(latencies->all, latencies->count) = histogram;
	return histogram;
}

static uint64_t bin_floor(uint64_t ns)
{
	int spare = 64 - __builtin_clzll(ns | 1) - LEADING_BITS;

	return spare > 0 ? ns >> spare << spare : ns;
}

static struct bin *bin_of(struct histogram *histogram, uint64_t ns)
{
	size_t low = 0, high = histogram->bin_count;
	uint64_t floor = bin_floor(ns);

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (histogram->bins[middle].highest < floor)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == histogram->bin_count || bin_floor(histogram->bins[low].highest) != floor) {
		(void)ARRAY_PUSH(histogram->bins, histogram->bin_count);
		memmove(&histogram->bins[low + 1], &histogram->bins[low],
			(histogram->bin_count - 1 - low) * sizeof(struct bin));
		histogram->bins[low] = (struct bin){ 0 };
	}
	return &histogram->bins[low];
}

void latency_add(struct latencies *latencies, uint32_t job, uint32_t meter, uint64_t ns)
{
	struct histogram *histogram = histogram_of(latencies, job, meter);
	struct bin *bin = bin_of(histogram, ns);

	bin->count++;
	if (ns > bin->highest)
		bin->highest = ns;
	histogram->count++;
	histogram->sum += ns;
	if (ns < histogram->min)
		histogram->min = ns;
}

static json_t *describe(const struct histogram *histogram)
{
	json_t *bins = json_array();

	for (size_t i = 0; i < histogram->bin_count; i++)
		json_array_append_new(bins,
				      json_pack("[I, I]", (json_int_t)histogram->bins[i].highest,
						(json_int_t)histogram->bins[i].count));
	return json_pack("{s:I, s:I, s:I, s:I, s:I, s:o}", "job", (json_int_t)histogram->job,
			 "meter", (json_int_t)histogram->meter, "count",
			 (json_int_t)histogram->count, "sum", (json_int_t)histogram->sum, "min",
			 (json_int_t)histogram->min, "bins", bins);
}

json_t *latencies_take(struct latencies *latencies)
{
	json_t *list = json_array();

	for (size_t i = 0; i < latencies->count; i++)
		json_array_append_new(list, describe(latencies->all[i]));
	clear(latencies);
	return list;
}
