// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "base/quantity.h"
#include "fabric_support.h"

MODEL_TEST(every_spelling_gives_its_value)
{
	static const struct {
		const char *text;
		enum dimension dim;
		double value;
	} cases[] = {
		{ "500ns", DIM_TIME, 500 },
		{ "4us", DIM_TIME, 4e3 },
		{ "4\u00b5s", DIM_TIME, 4e3 },
		{ "4\u03bcs", DIM_TIME, 4e3 },
		{ "0.001ms", DIM_TIME, 1e3 },
		{ " 1.1 MS ", DIM_TIME, 1.1e6 },
		{ "2s", DIM_TIME, 2e9 },
		{ "1min", DIM_TIME, 6e10 },
		{ "0", DIM_TIME, 0 },
		{ "4096B", DIM_SIZE, 4096 },
		{ "400KB", DIM_SIZE, 4e5 },
		{ "400kb", DIM_SIZE, 4e5 },
		{ "400\u00a0kB", DIM_SIZE, 4e5 },
		{ "1.6MB", DIM_SIZE, 1.6e6 },
		{ "2GB", DIM_SIZE, 2e9 },
		{ "3KiB", DIM_SIZE, 3072 },
		{ "32mib", DIM_SIZE, 0x1p25 },
		{ "1GIB", DIM_SIZE, 0x1p30 },
		{ "100Gbps", DIM_RATE, 1e11 },
		{ "100 GBPS", DIM_RATE, 1e11 },
		{ "100gbps", DIM_RATE, 1e11 },
		{ "100Gb/s", DIM_RATE, 1e11 },
		{ "100Gbit", DIM_RATE, 1e11 },
		{ "100G", DIM_RATE, 1e11 },
		{ "2.5g", DIM_RATE, 2.5e9 },
		{ "40Mbps", DIM_RATE, 4e7 },
		{ "40M", DIM_RATE, 4e7 },
		{ "5MB/s", DIM_RATE, 4e7 },
		{ "12.5GB/s", DIM_RATE, 1e11 },
		{ "5%", DIM_SHARE, 0.05 },
		{ "0.1 %", DIM_SHARE, 0.001 },
		{ "1/256", DIM_SHARE, 0x1p-8 },
		{ "1 / 8", DIM_SHARE, 0.125 },
		{ "5m", DIM_LENGTH, 5 },
		{ "80 KM", DIM_LENGTH, 8e4 },
		{ "1e3", DIM_COUNT, 1000 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct quantity q;
		struct error err;

		if (quantity_parse(cases[i].text, cases[i].dim, &q, &err))
			fail_msg("%s", err.message);
		if (q.dim != cases[i].dim || q.value != cases[i].value)
			fail_msg("%s gave %.17g", cases[i].text, q.value);
	}
}

MODEL_TEST(doubt_is_refused_with_both_readings)
{
	static const struct {
		const char *text;
		enum dimension dim;
		const char *one, *other;
	} cases[] = {
		{ "400Kb", DIM_SIZE, "400KB", "50KB" },
		{ "0.2", DIM_SHARE, "0.2%", "20%" },
		{ "1", DIM_SHARE, "1%", "100%" },
		{ "4K", DIM_SIZE, "4KB", "4KiB" },
		{ "5m", DIM_TIME, "5ms", "5min" },
		{ "100GBps", DIM_RATE, "100Gbps", "100GB/s" },
		{ "40M", DIM_ANY, "40Mbps", "40MB" },
		{ "100G", DIM_ANY, "100Gbps", "100GB" },
		{ "20", DIM_TIME, "20us", "20ms" },
		{ "1,500B", DIM_SIZE, "decimals", "thousands" },
		{ "5KB", DIM_TIME, "size", "time" },
		{ "3 parsecs", DIM_LENGTH, "parsecs", "m or km" },
		{ "1ms..2ms", DIM_TIME, "range", "time" },
		{ "", DIM_RATE, "not a rate", "100Gbps" },
		{ "inf", DIM_COUNT, "inf", "not a count" },
		{ "0x10", DIM_COUNT, "x10", "no unit" },
		{ "1/0", DIM_SHARE, "1/0", "5%" },
		{ "1e400s", DIM_TIME, "1e400s", "too large" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct quantity q;
		struct error err;

		if (!quantity_parse(cases[i].text, cases[i].dim, &q, &err))
			fail_msg("%s was accepted", cases[i].text);
		model_assert_has(err.message, cases[i].one);
		model_assert_has(err.message, cases[i].other);
	}
}

MODEL_TEST(whole_numbers_refuse_signs_and_fractions)
{
	struct error err;
	uint64_t value;

	assert_int_equal(quantity_parse_u64("1.5ns", DIM_TIME, &value, &err), 0);
	assert_int_equal(value, 2);
	assert_int_equal(quantity_parse_u64("-1ms", DIM_TIME, &value, &err), -1);
	assert_int_equal(quantity_parse_u64("2.5", DIM_COUNT, &value, &err), -1);
}

MODEL_TEST(ranges_need_one_dimension_and_order)
{
	struct range range;
	struct error err;

	assert_int_equal(range_parse("45Gbps .. 55G", DIM_RATE, &range, &err), 0);
	assert_true(range.low.value == 45e9 && range.high.value == 55e9);
	assert_int_equal(range_parse("0..1.5ms", DIM_ANY, &range, &err), 0);
	assert_true(range.low.dim == DIM_TIME && range.high.value == 1.5e6);
	assert_int_equal(range_parse("1KB..2ms", DIM_ANY, &range, &err), -1);
	assert_int_equal(range_parse("2ms..1ms", DIM_ANY, &range, &err), -1);
	model_assert_has(err.message, "backwards");
}

MODEL_TEST(text_is_short_and_plain)
{
	assert_string_equal(rate_text(98.04e9).text, "98.0Gbps");
	assert_string_equal(rate_text(100e9).text, "100Gbps");
	assert_string_equal(size_text(1.6e6).text, "1.6MB");
	assert_string_equal(size_text(32 << 20).text, "32MiB");
	assert_string_equal(size_text(4096).text, "4096B");
	assert_string_equal(size_text(999999).text, "1.00MB");
	assert_string_equal(time_text(20e6).text, "20ms");
	assert_string_equal(time_text(-0.0).text, "0ns");
	assert_string_equal(share_text(0.2).text, "20%");
	assert_string_equal(share_text(1.0 / 256).text, "1/256");
	assert_string_equal(quantity_text((struct quantity){ 1234567, DIM_COUNT }).text, "1234567");
}

MODEL_TEST(exact_text_reads_back)
{
	struct rng rng = rng_named(1, "quantities");

	for (int i = 0; i < 20000; i++) {
		struct quantity q = { rng_unit(&rng) * pow(10, (double)rng_below(&rng, 24) - 8),
				      (enum dimension)rng_below(&rng, DIM_ANY) },
				back;
		struct error err;

		if (i % 2)
			q.value = floor(q.value);
		if (quantity_parse(quantity_exact(q).text, q.dim, &back, &err) ||
		    back.value != q.value)
			fail_msg("%.17g became %s", q.value, quantity_exact(q).text);
	}
}

/* The result as text, or the message. */
static const char *computed(const char *a, char op, const char *b)
{
	static struct error err;
	struct quantity left, right, result;

	assert_int_equal(quantity_parse(a, DIM_ANY, &left, &err), 0);
	assert_int_equal(quantity_parse(b, DIM_ANY, &right, &err), 0);
	if (!quantity_apply(left, op, right, &result, &err))
		error_input(&err, "%s", quantity_exact(result).text);
	return err.message;
}

MODEL_TEST(arithmetic_keeps_dimensions)
{
	assert_string_equal(computed("125MB", '/', "10ms"), "100Gbps");
	assert_string_equal(computed("100Gbps", '*', "1us"), "12.5KB");
	assert_string_equal(computed("1MB", '/', "8Gbps"), "1ms");
	assert_string_equal(computed("1ms", '/', "4ms"), "25%");
	assert_string_equal(computed("95%", '*', "100Gbps"), "95Gbps");
	assert_string_equal(computed("1MB", '-', "1KB"), "999KB");
	assert_string_equal(computed("0", '+', "1KB"), "1KB");
	assert_string_equal(computed("6", '/', "4"), "1.5");
	model_assert_has(computed("1MB", '+', "1ms"), "a size + a time has no meaning");
	model_assert_has(computed("1", '+', "1KB"), "no meaning");
	model_assert_has(computed("1ms", '*', "1ms"), "no meaning");
	model_assert_has(computed("1MB", '/', "0ms"), "divides by zero");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_spelling_gives_its_value),
		cmocka_unit_test(doubt_is_refused_with_both_readings),
		cmocka_unit_test(whole_numbers_refuse_signs_and_fractions),
		cmocka_unit_test(ranges_need_one_dimension_and_order),
		cmocka_unit_test(text_is_short_and_plain),
		cmocka_unit_test(exact_text_reads_back),
		cmocka_unit_test(arithmetic_keeps_dimensions),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
