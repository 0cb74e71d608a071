// SPDX-License-Identifier: GPL-2.0-only
/* Measurements and diagnosis, from harvests that are made up here. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "base/strbuf.h"
#include "fabric_support.h"
#include "observe/history.h"
#include "observe/job_record.h"
#include "observe/measure.h"
#include "observe/pause_chain.h"
#include "observe/publish.h"
#include "observe/spread.h"
#include "observe/track.h"
#include "result/draft.h"
#include "result/result.h"
#include "uapi/roce_counters.h"
#include "uapi/roce_netlink.h"

#define ROCE 3

static struct fabric *fabric;
static struct history *history;
static struct strbuf stream;

static int begin(__attribute__((unused)) void **state)
{
	fabric = model_fabric("{'leaves': 2, 'spines': 1, 'hosts_per_leaf': 2}");
	history = history_new(fabric);
	return 0;
}

static int end(__attribute__((unused)) void **state)
{
	history_free(history);
	fabric_free(fabric);
	strbuf_free(&stream);
	return 0;
}

#define ADD(record, kind)                                                  \
	do {                                                               \
		(record).head = (struct roce_rec){ kind, sizeof(record) }; \
		strbuf_add(&stream, &(record), sizeof(record));            \
	} while (0)

static void add_queue(const char *place, uint32_t prio, const char *blame, uint32_t flags,
		      struct roce_queue_counters counters)
{
	struct roce_rec_queue record = {
		.port = model_port(fabric, place),
		.prio = prio,
		.state = flags,
		.blame = blame ? model_port(fabric, blame) : ROCE_NONE,
		.ingress_bytes = blame ? 50000 : 0,
		.counters = counters,
	};

	ADD(record, ROCE_REC_QUEUE);
}

#define COUNT(place, prio, ...) \
	add_queue(place, prio, NULL, 0, (struct roce_queue_counters){ __VA_ARGS__ })

/* The queue stood at this level for this long. */
static void add_level(const char *place, uint64_t bytes, uint64_t ns)
{
	struct roce_bin bin = { bytes, ns };
	struct roce_rec_level record = {
		.head = { ROCE_REC_LEVEL, sizeof(record) + sizeof(bin) },
		.port = model_port(fabric, place),
		.prio = ROCE,
		.lowest = bytes,
		.sum_low = bytes * ns,
	};

	strbuf_add(&stream, &record, sizeof(record));
	strbuf_add(&stream, &bin, sizeof(bin));
}

static void add_meter(uint32_t meter, uint64_t bytes, uint64_t last_ns, uint64_t stall_ns)
{
	struct roce_rec_meter record = {
		.key.meter = meter,
		.last_accept_ns = last_ns,
		.longest_stall_ns = stall_ns,
		.counters = { .goodput_bytes = bytes, .packets = bytes },
	};

	ADD(record, ROCE_REC_METER);
}

static void harvest(uint64_t now_ns, bool mark)
{
	struct roce_rec_ledger ledger = { .now_ns = now_ns };
	struct error error;

	ADD(ledger, ROCE_REC_LEDGER);
	assert_int_equal(history_harvest(history, stream.data, stream.length, &error), 0);
	strbuf_clear(&stream);
	if (mark)
		history_mark(history);
}

/* A running flow from h3 and h4 to h1, with the meters 1 and 2. */
static struct job_record *add_flow(void)
{
	struct job_record *job = history_add_job(history);

	*job = (struct job_record){ JOB_FLOW,	       JOB_RUNNING,	xstrdup("f"),
				    xstrdup("flow f"), .started = true, .first_meter = 1,
				    .meter_count = 2 };
	history_add_meter(history, 1, model_node(fabric, "h3"), model_node(fabric, "h1"));
	history_add_meter(history, 1, model_node(fabric, "h4"), model_node(fabric, "h1"));
	return job;
}

/* NAN for no data. */
static double value_of(struct query query)
{
	struct measurement measurement;
	struct error error;
	double value;

	if (measure(history, &query, &measurement, &error))
		fail_msg("%s", error.message);
	value = measurement.state == MEASURE_NO_DATA ? NAN : measurement.value.value;
	measurement_free(&measurement);
	return value;
}

#define VALUE(...) value_of((struct query){ __VA_ARGS__ })
#define SPAN(from, to) .span = (&(struct span){ from, to })
#define EXPECT(wanted, ...) assert_true(fabs(VALUE(__VA_ARGS__) - (wanted)) <= 1e-9 * (wanted))

MODEL_TEST(a_span_is_the_difference_of_its_ends)
{
	struct measurement measurement;
	struct error error;

	COUNT("leaf1>h1", ROCE, .marks = 5);
	harvest(100, true);
	COUNT("leaf1>h1", ROCE, .marks = 7);
	harvest(150, false);
	harvest(200, true);
	COUNT("leaf1>h1", ROCE, .marks = 17);
	harvest(300, true);

	EXPECT(17, "marks");
	EXPECT(5, "marks", SPAN(0, 100));
	EXPECT(2, "marks", SPAN(100, 200));
	EXPECT(12, "marks", SPAN(100, 300));
	assert_true(isnan(VALUE("marks", SPAN(200, 200))));
	assert_int_equal(
		measure(history, &(struct query){ "marks", SPAN(100, 150) }, &measurement, &error),
		-1);
}

MODEL_TEST(harvests_without_a_mark_keep_nothing_more)
{
	const struct queue_history *queue;

	for (uint64_t i = 1; i <= 1000; i++) {
		COUNT("leaf1>h1", ROCE, .tx_packets = i);
		add_level("leaf1>h1", 4000, 10);
		harvest(10 * i, false);
	}
	queue = history_queue(history, model_port(fabric, "leaf1>h1"), ROCE);
	assert_int_equal(queue->counters[QUEUE_tx_packets].count, 1);
	assert_int_equal(queue->levels[ROCE_LEVEL_QUEUE].spreads[0].histogram.count, 1);
	EXPECT(4000, "queue", "leaf1>h1", .pick = "min");
}

MODEL_TEST(a_port_means_roce_and_a_node_every_priority)
{
	COUNT("leaf1>h1", ROCE, .drop_headroom = 1);
	COUNT("leaf1>h1", 0, .drop_lossy = 10);
	COUNT("leaf2>h3", ROCE, .drop_ttl = 100);
	harvest(100, true);

	EXPECT(1, "drops", "leaf1>h1");
	EXPECT(10, "drops", "leaf1>h1#0");
	EXPECT(11, "drops", "leaf1");
	EXPECT(111, "drops");
	EXPECT(10, "drops", .pick = "lossy");
	EXPECT(11, "drops", "leaf*", .pick = "min");
	EXPECT(100, "drops", "leaf*", .pick = "ttl.max");
}

MODEL_TEST(a_level_is_weighed_by_time)
{
	add_level("leaf1>h1", 1000, 60);
	harvest(100, true);
	add_level("leaf1>h1", 2000, 99);
	add_level("leaf1>h1", 9000, 1);
	harvest(200, true);

	EXPECT(0, "queue", "leaf1>h1", .pick = "min");
	EXPECT(1000, "queue", "leaf1>h1", .pick = "p50");
	EXPECT(2000, "queue", "leaf1>h1", .pick = "p99");
	EXPECT(9000, "queue", "leaf1>h1", .pick = "max");
	EXPECT((60 * 1000 + 99 * 2000 + 9000) / 200.0, "queue", "leaf1>h1", .pick = "mean");
	EXPECT(2000, "queue", "leaf1>h1", .pick = "min", SPAN(100, 200));
	/* Idle ports must not water a busy one down. */
	EXPECT(1000, "queue", .pick = "p50");
}

MODEL_TEST(percentiles_of_merged_bins_are_close_above_the_true_ones)
{
	struct rng rng = rng_named(1, "spread");
	struct roce_histogram all = { 0 };
	double values[1000];

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		uint64_t value = 1 + rng_below(&rng, 1 << rng_below(&rng, 24));
		struct roce_bin bin = { value, 1 };

		values[i] = (double)value;
		assert_true(roce_histogram_merge(
			&all,
			&(struct roce_histogram){ &bin, 1, .lowest = value, .sum_low = value }));
	}
	for (enum statistic statistic = 0; statistic < STAT_NONE; statistic++) {
		double truth = statistic_of(values, ARRAY_SIZE(values), statistic);
		double ours = spread_statistic(&all, ARRAY_SIZE(values), statistic);

		assert_true(ours >= truth && ours <= truth * (1 + 1.0 / 128));
	}
	free(all.bins);
}

MODEL_TEST(counters_have_their_vendors_meanings)
{
	COUNT("h1>leaf1", ROCE, .rx_pauses = 4, .rx_resumes = 3, .paused_ns = 2500, .tx_packets = 2,
	      .tx_bytes = 168);
	harvest(5000, true);

	EXPECT(4, "counter", "h1", .counter = "rx_prio3_pause");
	EXPECT(0, "counter", "h1", .counter = "rx_prio4_pause");
	EXPECT(2, "counter", "h1", .counter = "rx_prio3_pause_duration");
	EXPECT(7, "counter", "h1", .counter = "sai_port_stat_pfc_3_rx_pkts");
	EXPECT(128, "counter", "h1", .counter = "tx_prio3_bytes");
	EXPECT(0.5, "paused", "h1");
	EXPECT(0.25, "paused", "h1,h2");
}

MODEL_TEST(fairness_is_over_the_time_that_each_pair_ran)
{
	add_flow();
	add_meter(1, 3000, 1000, 0);
	add_meter(2, 1000, 1000, 0);
	harvest(1000, true);
	EXPECT(32e9, "goodput");
	EXPECT(8e9, "goodput", .pick = "min");
	EXPECT(8e9, "goodput", "h4");
	EXPECT(16.0 / 20, "fairness");

	/* Equal sizes at unequal rates: 3000B in 1us and in 3us. */
	history->meters[0].end_ns = 1000;
	add_meter(2, 3000, 3000, 0);
	harvest(3000, true);
	EXPECT(16.0 / 20, "fairness");
}

MODEL_TEST(a_stall_counts_while_it_lasts)
{
	add_flow();
	history->meters[1].end_ns = 1;
	add_meter(1, 100, 990, 300);
	harvest(1000, true);
	harvest(2000, true);
	add_meter(1, 200, 2990, 1500);
	harvest(3000, true);
	add_meter(1, 300, 3995, 10);
	harvest(4000, true);

	EXPECT(300, "stall", SPAN(0, 1000));
	EXPECT(1010, "stall", SPAN(1000, 2000));
	EXPECT(1500, "stall");
	EXPECT(10, "stall", SPAN(3000, 4000));
}

static void add_pause(const char *held, const char *holder, const char *blame, uint64_t ns)
{
	COUNT(held, ROCE, .paused_ns = ns);
	add_queue(holder, ROCE, blame, ROCE_QUEUE_PAUSING,
		  (struct roce_queue_counters){ .tx_pause_ns = ns });
}

static void assert_chain(const char *through, const char *wanted)
{
	struct window whole = history_whole(history);
	char *chain = pause_chain_through(history, model_port(fabric, through), ROCE, &whole);

	assert_string_equal(chain ? chain : "none", wanted);
	free(chain);
}

MODEL_TEST(a_pause_chain_runs_from_its_root)
{
	add_pause("spine1>leaf1", "leaf1>spine1", "leaf1>h1", 500);
	add_pause("leaf2>spine1", "spine1>leaf2", "spine1>leaf1", 500);
	add_pause("h3>leaf2", "leaf2>h3", "leaf2>spine1", 100);
	add_pause("h4>leaf2", "leaf2>h4", "leaf2>spine1", 700);
	harvest(1000, true);
	assert_chain("leaf1>h1", "leaf1>h1 (full) <- spine1>leaf1 <- leaf2>spine1 <- h4>leaf2");
	assert_chain("h3>leaf2", "leaf1>h1 (full) <- spine1>leaf1 <- leaf2>spine1 <- h3>leaf2");
	assert_chain("leaf1>h2", "none");
	assert_int_equal(history->storm_count, 0);

	add_pause("leaf1>h1", "h1>leaf1", NULL, 600);
	add_pause("spine1>leaf1", "leaf1>spine1", "leaf1>h1", 1000);
	harvest(2000, true);
	assert_chain("h3>leaf2",
		     "leaf1>h1 (h1 storms) <- spine1>leaf1 <- leaf2>spine1 <- h3>leaf2");
	assert_int_equal(history->storms[0].at_ns, 1400);
	assert_int_equal(history->storms[0].chain_length, 2);
}

MODEL_TEST(corrupt_payload_fails_a_run)
{
	struct roce_rec_meter record = { .key.meter = 2 };

	add_flow();
	for (uint64_t corrupt = 0; corrupt < 2; corrupt++) {
		struct result *result = result_new("t.lua", 1);
		json_t *document;

		result_begin_lab(result, "lab");
		record.counters.corrupt_packets = corrupt;
		ADD(record, ROCE_REC_METER);
		harvest(1000 + corrupt, true);
		publish_failures(history, (struct judged_part){ 0 }, result);
		document = result_finish(result);
		assert_string_equal(json_string_value(json_object_get(document, "verdict")),
				    corrupt ? "fail" : "unjudged");
		json_decref(document);
		result_free(result);
	}
}

MODEL_TEST(a_broken_harvest_is_refused)
{
	struct roce_rec_queue record = { .port = 9999 };
	struct error error;

	COUNT("leaf1>h1", ROCE, .marks = 1);
	assert_int_equal(history_harvest(history, stream.data, stream.length, &error), -1);
	model_assert_has(error.message, "incomplete");
	ADD(record, ROCE_REC_QUEUE);
	assert_int_equal(history_harvest(history, stream.data, stream.length, &error), -1);
	model_assert_has(error.message, "malformed");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_span_is_the_difference_of_its_ends),
		TEST(harvests_without_a_mark_keep_nothing_more),
		TEST(a_port_means_roce_and_a_node_every_priority),
		TEST(a_level_is_weighed_by_time),
		TEST(percentiles_of_merged_bins_are_close_above_the_true_ones),
		TEST(counters_have_their_vendors_meanings),
		TEST(fairness_is_over_the_time_that_each_pair_ran),
		TEST(a_stall_counts_while_it_lasts),
		TEST(a_pause_chain_runs_from_its_root),
		TEST(corrupt_payload_fails_a_run),
		TEST(a_broken_harvest_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
