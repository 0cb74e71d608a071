// SPDX-License-Identifier: GPL-2.0-only
/* Time series and histograms in fixed memory. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <cmocka.h>

#include "logic/histogram.h"
#include "logic/series.h"

static void merging_buckets_keeps_sums_and_peaks(void **state)
{
	__u32 values[8][3] = { 0 };
	struct roce_series series = { &values[0][0], 8, 3, 1, 0 };

	(void)state;
	for (__u64 at = 0; at < 1024; at++) {
		roce_series_add(&series, at, 0, at == 300 ? 999 : 5);
		roce_series_add(&series, at, 1, 2);
	}
	roce_series_spread(&series, 100, 300, 2, 0);
	assert_int_equal(series.shift, 7);
	for (int bucket = 0; bucket < 8; bucket++) {
		static const __u32 covered[8] = { 28, 128, 44 };

		assert_int_equal(values[bucket][0], bucket == 300 / 128 ? 999 : 5);
		assert_int_equal(values[bucket][1], 2 * 128);
		assert_int_equal(values[bucket][2], covered[bucket]);
	}
}

/*
 * Adds each of 1 to 2^20 once. The bins must ascend, and none may be wider than a part of its
 * value.
 */
static void check_bins(struct roce_grain grain, unsigned int bins, unsigned int part,
		       __u64 least_width)
{
	struct roce_histogram histogram = { 0 };
	__u64 below = 0;

	for (__u64 value = 1 << 20; value > 0; value--)
		assert_true(roce_histogram_add(&histogram, grain, value, 1));
	assert_int_equal(histogram.count, bins);
	assert_int_equal(histogram.lowest, 1);
	assert_int_equal(histogram.sum_low, (1ULL << 19) * ((1 << 20) + 1));
	for (const struct roce_bin *bin = histogram.bins; bin < histogram.bins + bins; bin++) {
		assert_int_equal(bin->weight, bin->highest - below);
		assert_in_range(bin->weight, 1, roce_max(bin->highest / part, least_width));
		below = bin->highest;
	}
	free(histogram.bins);
}

static void bins_are_narrow_and_few(void **state)
{
	(void)state;
	/* One for each value below 2^8, then 128 for each doubling, and one for 2^20 itself. */
	check_bins(ROCE_FINE, 255 + 12 * 128 + 1, 128, 1);
	/* One for each 32 values below 2^10, then 32 for each doubling, and again the one. */
	check_bins(ROCE_COARSE, 32 + 10 * 32 + 1, 32, 32);
}

static void the_integral_outgrows_64_bits(void **state)
{
	struct roce_histogram histogram = { 0 };
	struct roce_rec_level record;

	(void)state;
	roce_histogram_add(&histogram, ROCE_COARSE, 1ULL << 31, 1ULL << 34);
	roce_histogram_add(&histogram, ROCE_COARSE, 100, 3);
	roce_histogram_take(&histogram, &record);
	assert_int_equal(record.head.size, sizeof(record) + 2 * sizeof(struct roce_bin));
	assert_int_equal(record.sum_high, 2);
	assert_int_equal(record.sum_low, 300);
	assert_int_equal(record.lowest, 100);
	assert_int_equal(histogram.count + histogram.sum_low, 0);
	free(histogram.bins);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(merging_buckets_keeps_sums_and_peaks),
		cmocka_unit_test(bins_are_narrow_and_few),
		cmocka_unit_test(the_integral_outgrows_64_bits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
