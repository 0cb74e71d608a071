// SPDX-License-Identifier: GPL-2.0-only
/* Time series and histograms in fixed memory. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>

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

static void bins_ascend_and_are_a_32nd_wide(void **state)
{
	(void)state;
	for (__u64 level = 1024; level < 4000000000; level += level / 101) {
		assert_true(roce_spread_bin(level) <= roce_spread_bin(level + 1));
		assert_true(roce_spread_bin(level) < roce_spread_bin(level + level / 32));
	}
	assert_int_equal(roce_spread_bin(1023) + 1, roce_spread_bin(1024));
	assert_int_equal(roce_spread_bin(~0ULL), ROCE_SPREAD_BINS - 1);
}

static void the_integral_outgrows_64_bits(void **state)
{
	static struct roce_spread spread;

	(void)state;
	roce_spread_add(&spread, 1ULL << 31, 1ULL << 34);
	roce_spread_add(&spread, 100, 3);
	assert_int_equal(spread.byte_ns_high, 2);
	assert_int_equal(spread.byte_ns_low, 300);
	assert_int_equal(spread.lowest, 100);
	roce_spread_clear(&spread);
	assert_int_equal(spread.bins[roce_spread_bin(100)].ns + spread.end, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(merging_buckets_keeps_sums_and_peaks),
		cmocka_unit_test(bins_ascend_and_are_a_32nd_wide),
		cmocka_unit_test(the_integral_outgrows_64_bits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
