// SPDX-License-Identifier: GPL-2.0-only
#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>

#include "agent/verbs/payload.h"
#include "base/error.h"
#include "base/size_cdf.h"
#include "base/strbuf.h"
#include "logic/pattern.h"
#include "uapi/roce_netlink.h"

static json_int_t number(const json_t *object, const char *name)
{
	return json_integer_value(json_object_get(object, name));
}

static void sizes_are_linear_between_points(void **state)
{
	struct size_point ramp_points[] = { { 0, 0 }, { 1000, 0.5 }, { 5000, 0.5 }, { 9000, 1 } };
	struct size_point fixed_points[] = { { 700, 0.25 }, { 700, 1 } };
	const struct size_cdf ramp = { ramp_points, 4 }, fixed = { fixed_points, 2 };

	(void)state;
	assert_int_equal(size_cdf_at(&ramp, 0), 1);
	assert_int_equal(size_cdf_at(&ramp, 0.25), 500);
	assert_int_equal(size_cdf_at(&ramp, 0.5), 5000);
	assert_int_equal(size_cdf_at(&ramp, 0.875), 8000);
	assert_float_equal(size_cdf_mean(&ramp), 500 * 0.5 + 7000 * 0.5, 1e-9);
	assert_int_equal(size_cdf_at(&fixed, 0.1), 700);
	assert_float_equal(size_cdf_mean(&fixed), 700, 1e-9);
}

static void latency_bins_are_narrow_and_few(void **state)
{
	struct latencies *latencies = latencies_new();
	json_int_t below = 0, count = 0;
	json_t *list, *bins, *bin;
	size_t i;

	(void)state;
	for (uint64_t ns = 1 << 20; ns > 0; ns--)
		latency_add(latencies, 3, 9, ns);
	latency_add(latencies, 4, 2, 0);
	list = latencies_take(latencies);
	assert_int_equal(json_array_size(list), 2);
	assert_int_equal(number(json_array_get(list, 0), "meter"), 9);
	assert_int_equal(number(json_array_get(list, 0), "min"), 1);
	assert_int_equal(number(json_array_get(list, 0), "sum"), (1LL << 19) * ((1 << 20) + 1));
	bins = json_object_get(json_array_get(list, 0), "bins");
	/* One for each value below 2^8, then 128 for each doubling, and one for 2^20 itself. */
	assert_int_equal(json_array_size(bins), 255 + 12 * 128 + 1);
	json_array_foreach(bins, i, bin) {
		json_int_t highest = json_integer_value(json_array_get(bin, 0));

		count += json_integer_value(json_array_get(bin, 1));
		assert_int_equal(count, highest);
		assert_in_range(highest - below, 1, highest / 128 + 1);
		below = highest;
	}
	json_decref(list);
	list = latencies_take(latencies);
	assert_int_equal(json_array_size(list), 0);
	json_decref(list);
	latencies_free(latencies);
}

static void a_long_payload_is_the_pattern_throughout(void **state)
{
	struct payload payload;
	struct error err;

	(void)state;
	assert_int_equal(payload_init(&payload, 256 << 20, &err), 0);
	for (size_t at = 0; at < payload_source_size(&payload); at += 4093)
		assert_int_equal(payload.source[at], roce_pattern_byte(at));
	payload.scratch[payload.capacity - 1] = 1;
	assert_int_equal(*payload_at(&payload, 1ULL << 40), roce_pattern_byte(1ULL << 40));
	payload_release(&payload);
}

static void a_tcp_series_keeps_every_byte_in_bounded_room(void **state)
{
	struct tcp_meters *meters = tcp_meters_new();
	struct tcp_meter *meter = tcp_meter_get(meters, 5);
	const struct roce_rec_meter_series *series;
	struct strbuf records = { 0 };
	uint64_t total = 0;
	size_t samples;

	(void)state;
	assert_ptr_not_equal(tcp_meter_get(meters, 2), meter);
	assert_ptr_equal(tcp_meter_get(meters, 5), meter);
	for (uint64_t i = 1; i <= 1000; i++)
		tcp_meter_read(meter, i * i * 1000, 10);
	tcp_meters_harvest(meters, &records);
	assert_int_equal(records.length, sizeof(struct roce_rec_meter));
	assert_int_equal(((struct roce_rec_meter *)records.data)->longest_stall_ns, 1999000);
	strbuf_clear(&records);
	tcp_meters_harvest(meters, &records);
	assert_int_equal(records.length, 0);

	tcp_meters_series(meters, 1000000000, &records);
	series = (const void *)(records.data + records.length / 2);
	samples = (series->head.size - sizeof(*series)) / sizeof(series->samples[0]);
	assert_int_equal(series->key.meter, 5);
	assert_in_range(samples, TCP_METER_SAMPLES / 2, TCP_METER_SAMPLES);
	for (size_t i = 0; i < samples; i++)
		total += series->samples[i].goodput_bytes;
	assert_int_equal(total, 10000);
	strbuf_free(&records);
	tcp_meters_free(meters);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sizes_are_linear_between_points),
		cmocka_unit_test(latency_bins_are_narrow_and_few),
		cmocka_unit_test(a_long_payload_is_the_pattern_throughout),
		cmocka_unit_test(a_tcp_series_keeps_every_byte_in_bounded_room),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
