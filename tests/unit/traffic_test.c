// SPDX-License-Identifier: GPL-2.0-only

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>

#include "agent/agent_meter.h"
#include "agent/verbs/payload.h"
#include "base/error.h"
#include "base/size_cdf.h"
#include "base/strbuf.h"
#include "logic/pattern.h"
#include "uapi/roce_netlink.h"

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
	struct agent agent = { 0 };
	struct agent_meter *meter = agent_tcp_meter(&agent, 5);
	struct strbuf records = { 0 };
	uint64_t total = 0;

	(void)state;
	assert_ptr_not_equal(agent_tcp_meter(&agent, 2), meter);
	assert_ptr_equal(agent_tcp_meter(&agent, 5), meter);
	for (uint64_t i = 1; i <= 1000; i++)
		agent_meter_read(meter, i * i * 1000, 10);
	agent_meters_harvest(&agent, &records);
	assert_int_equal(records.length, sizeof(struct roce_rec_meter));
	assert_int_equal(((struct roce_rec_meter *)records.data)->key.meter, 5);
	assert_int_equal(((struct roce_rec_meter *)records.data)->longest_stall_ns, 1999000);
	strbuf_clear(&records);
	agent_meters_harvest(&agent, &records);
	assert_int_equal(records.length, 0);

	assert_in_range(1000000000 >> meter->series.shift, meter->series.buckets / 2,
			meter->series.buckets - 1);
	for (size_t i = 0; i < meter->series.buckets; i++)
		total += meter->series.values[i * ROCE_METER_COLUMNS +
					      roce_meter_column(METER_goodput_bytes)];
	assert_int_equal(total, 10000);
	strbuf_free(&records);
	agent_meters_free(&agent);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sizes_are_linear_between_points),

		cmocka_unit_test(a_long_payload_is_the_pattern_throughout),
		cmocka_unit_test(a_tcp_series_keeps_every_byte_in_bounded_room),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
