// SPDX-License-Identifier: GPL-2.0-only
/* Thinning and choosing series. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/alloc.h"
#include "base/doc.h"
#include "base/hash.h"
#include "result/draft.h"
#include "result/result.h"
#include "uapi/roce_netlink.h"

#define RATE_BPS 100000000000ULL
#define SHIFT 10

/* One bucket of a queue's series. */
struct sample {
	uint32_t of[ROCE_QUEUE_COLUMNS];
};

static struct result *begin(uint64_t duration_ns)
{
	struct result *result = result_new("a.lua", 1);

	result_begin_lab(result, "a lab");
	result_set_time(result, duration_ns);
	return result;
}

static json_t *finish(struct result *result)
{
	json_t *doc = result_finish(result);

	result_free(result);
	return doc;
}

static const json_t *of_lab(const json_t *doc, const char *field)
{
	return json_object_get(json_array_get(json_object_get(doc, "labs"), 0), field);
}

static const json_t *kept(const json_t *doc, const char *list, size_t index)
{
	return json_array_get(json_object_get(of_lab(doc, "series"), list), index);
}

static double item(const json_t *series, const char *channel, size_t index)
{
	return json_number_value(json_array_get(json_object_get(series, channel), index));
}

static void add_port(struct result *result, const char *name, unsigned int shift,
		     const struct sample *samples, size_t count)
{
	struct result_port_series series = {
		.port = name,
		.priority = 3,
		.rate_bps = RATE_BPS,
		.shift = shift,
		.samples = samples->of,
		.count = count,
	};

	result_add_port_series(result, &series);
}

/* The item that covers an instant is the last one that starts at or before it. */
static double item_at(const json_t *series, const char *channel, double step_ns, uint64_t at_ns)
{
	return item(series, channel,
		    (size_t)fmin(floor((double)at_ns / step_ns),
				 (double)doc_count(series, channel) - 1));
}

static void check_one_spike(size_t count, size_t spike)
{
	struct sample *samples = xcalloc(count, sizeof(*samples));
	struct result *result = begin(count << SHIFT);
	const json_t *port, *map, *value;
	double marks = 0, raised = 0;
	json_t *doc;

	for (size_t i = 0; i < count; i++)
		samples[i] = (struct sample){ .of[CHANNEL_QUEUE] = 1000, .of[CHANNEL_MARKS] = 3 };
	samples[spike].of[CHANNEL_QUEUE] = 5000000;
	samples[spike].of[CHANNEL_PAUSED] = 1;
	add_port(result, "a>b", SHIFT, samples, count);
	doc = finish(result);
	port = kept(doc, "ports", 0);
	map = of_lab(doc, "map");

	assert_in_range(doc_count(port, "queue"), 1, 512);
	assert_true(item_at(port, "queue", doc_number(port, "step"), spike << SHIFT) == 5000000);
	assert_true(item_at(port, "paused", doc_number(port, "step"), spike << SHIFT) > 0);
	doc_for_each(value, port, "queue")
		raised += json_number_value(value) != 1000;
	assert_true(raised == 1);
	doc_for_each(value, port, "marks")
		marks += json_number_value(value);
	assert_true(marks == 3 * (double)count);
	assert_true(item_at(json_object_get(json_object_get(map, "ports"), "a>b"), "queue",
			    doc_number(map, "step"), spike << SHIFT) == 5000000);
	json_decref(doc);
	free(samples);
}

static void thinning_keeps_a_peak_its_time_and_every_count(void **state)
{
	struct rng rng = rng_named(1, "thinning");

	(void)state;
	check_one_spike(1, 0);
	check_one_spike(513, 512);
	check_one_spike(100000, 0);
	check_one_spike(100000, 99999);
	for (int i = 0; i < 200; i++) {
		size_t count = 1 + rng_below(&rng, 5000);

		check_one_spike(count, rng_below(&rng, count));
	}
}

/* 12,800 B in 1,024 ns are 100 Gb/s, and the lab ends a quarter into the last bucket. */
static void a_steady_rate_stays_level_to_the_end(void **state)
{
	struct sample samples[701];
	struct result *result = begin((700 << SHIFT) + 256);
	const json_t *value;
	json_t *doc;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(samples); i++)
		samples[i] = (struct sample){ .of[CHANNEL_RATE] = i < 700 ? 12800 : 3200 };
	add_port(result, "a>b", SHIFT, samples, ARRAY_SIZE(samples));
	doc = finish(result);
	assert_in_range(doc_count(kept(doc, "ports", 0), "rate"), 50, 512);
	doc_for_each(value, kept(doc, "ports", 0), "rate")
		assert_true(json_number_value(value) == RATE_BPS);
	json_decref(doc);
}

static void series_with_different_buckets_line_up(void **state)
{
	const struct sample fine[8] = { [5] = { .of[CHANNEL_DROPS] = 1, .of[CHANNEL_QUEUE] = 7 } };
	const struct sample coarse[2] = { [1] = { .of[CHANNEL_DROPS] = 10,
						  .of[CHANNEL_QUEUE] = 4 } };
	struct result *result = begin(8 << SHIFT);
	const json_t *total;
	json_t *doc;

	(void)state;
	add_port(result, "a>b", SHIFT, fine, ARRAY_SIZE(fine));
	add_port(result, "b>a", SHIFT + 2, coarse, ARRAY_SIZE(coarse));
	doc = finish(result);
	total = json_object_get(of_lab(doc, "series"), "total");
	assert_true(doc_number(total, "step") == 4 << SHIFT);
	assert_true(item(total, "drops", 0) == 0 && item(total, "drops", 1) == 11);
	assert_true(item(total, "queue", 1) == 7);
	json_decref(doc);
}

static json_t *many_ports(const char *failed_port)
{
	struct result *result = begin(1 << SHIFT);
	struct result_expectation failed = {
		.name = "queue",
		.op = "<=",
		.measure = "queue",
		.members = { &failed_port, 1 },
	};

	for (uint32_t i = 1; i <= 300; i++) {
		struct sample sample = { .of[CHANNEL_QUEUE] = i * 100,
					 .of[CHANNEL_DROPS] = i == 7 };
		char *name = xasprintf("leaf>h%u", i);

		add_port(result, name, SHIFT, &sample, 1);
		free(name);
	}
	if (failed_port)
		result_add_expectation(result, &failed);
	return finish(result);
}

static void the_ports_that_matter_come_first(void **state)
{
	json_t *doc = many_ports(NULL);
	const json_t *expectation;

	(void)state;
	assert_int_equal(doc_count(of_lab(doc, "series"), "ports"), 24);
	assert_true(doc_number(of_lab(doc, "series"), "ports_left_out") == 276);
	assert_string_equal(doc_text(kept(doc, "ports", 0), "name"), "leaf>h7");
	assert_string_equal(doc_text(kept(doc, "ports", 1), "name"), "leaf>h300");
	assert_int_equal(doc_count(of_lab(doc, "map"), "ports"), 300);
	json_decref(doc);

	doc = many_ports("leaf>h2");
	expectation = json_array_get(json_object_get(doc, "expectations"), 0);
	assert_string_equal(doc_text(kept(doc, "ports", 0), "name"), "leaf>h2");
	assert_true(item(json_object_get(expectation, "trace"), "values", 0) == 200);
	json_decref(doc);
}

/* Flow i accepts 128 i bytes in 1,024 ns, which is i Gb/s. */
static void a_job_sums_the_flows_that_are_left_out_too(void **state)
{
	struct result *result = begin(1 << SHIFT);
	json_t *doc;

	(void)state;
	for (uint32_t i = 1; i <= 100; i++) {
		uint32_t sample[ROCE_METER_COLUMNS] = { [CHANNEL_GOODPUT - ROCE_QUEUE_COLUMNS] =
								128 * i };
		char *name = xasprintf("h%u to h0", i);
		struct result_flow_series series = { name, "all", SHIFT, sample, 1 };

		result_add_flow_series(result, &series);
		free(name);
	}
	doc = finish(result);
	assert_int_equal(doc_count(of_lab(doc, "series"), "flows"), 32);
	assert_string_equal(doc_text(kept(doc, "flows", 0), "name"), "h1 to h0");
	assert_string_equal(doc_text(kept(doc, "flows", 1), "name"), "h100 to h0");
	assert_true(item(kept(doc, "jobs", 0), "goodput", 0) == 5050e9);
	json_decref(doc);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(thinning_keeps_a_peak_its_time_and_every_count),
		cmocka_unit_test(a_steady_rate_stays_level_to_the_end),
		cmocka_unit_test(series_with_different_buckets_line_up),
		cmocka_unit_test(the_ports_that_matter_come_first),
		cmocka_unit_test(a_job_sums_the_flows_that_are_left_out_too),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
