// SPDX-License-Identifier: GPL-2.0-only
/* The proof of a deadlock, and the watchdog's timing. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "logic/base.h"
#include "logic/waitgraph.h"
#include "logic/watchdog_rule.h"
#include "uapi/roce_params.h"

static const struct roce_prio_params fixed = { .threshold_bytes = 40000, .xon_bytes = 16000 };

static const struct roce_prio_params dynamic = { .alpha = ROCE_ONE, .xon_bytes = 10000 };

/*
 * Vertices 0 to 3 are a ring and 4 feeds it. Each holds 50 KB, of which the ring's last has `last`
 * in it.
 */
static unsigned int stuck_in_ring(struct roce_wait like, __u64 last, __u32 *on_cycle)
{
	struct roce_wait_edge edges[] = {
		{ 0, 1, 50000 }, { 1, 2, 50000 }, { 2, 3, 50000 }, { 3, 0, last }, { 4, 2, 50000 },
	};
	struct roce_wait waits[5];
	__u64 scratch[5];
	struct roce_waitgraph graph = { waits, edges, scratch, 5, 5, 5 };
	unsigned int stuck = 0;

	for (__u32 i = 0; i < 5; i++) {
		waits[i] = like;
		waits[i].shared = 50000;
		waits[i].node = i;
	}
	roce_waitgraph_solve(&graph);
	for (__u32 i = 0; i < 5; i++)
		stuck += waits[i].stuck;
	if (stuck)
		*on_cycle = roce_waitgraph_cycle(&graph, 4);
	return stuck;
}

static void a_ring_is_stuck_only_above_its_resume_level(void **state)
{
	struct roce_wait wait = { .limits = &fixed, .pool_size = 1 << 20 };
	__u32 on_cycle = 4;

	(void)state;
	assert_int_equal(stuck_in_ring(wait, 24001, &on_cycle), 5);
	assert_in_range(on_cycle, 0, 3);
	assert_int_equal(stuck_in_ring(wait, 24000, &on_cycle), 0);
	assert_int_equal(stuck_in_ring(wait, 0, &on_cycle), 0);
}

/* With alpha 1 it resumes when held + 10 KB <= pool - held: at 45 KB of a 100 KB pool. */
static void a_dynamic_threshold_is_taken_at_its_highest(void **state)
{
	struct roce_wait wait = { .limits = &dynamic, .pool_size = 100000 };
	__u32 on_cycle;

	(void)state;
	assert_int_equal(stuck_in_ring(wait, 45001, &on_cycle), 5);
	assert_int_equal(stuck_in_ring(wait, 45000, &on_cycle), 0);
}

static void credits_are_stuck_without_room_for_a_frame(void **state)
{
	struct roce_wait wait = { .credit_level = 30000 };
	__u32 on_cycle;

	(void)state;
	assert_int_equal(stuck_in_ring(wait, 30001, &on_cycle), 5);
	assert_int_equal(stuck_in_ring(wait, 30000, &on_cycle), 0);
}

static void the_watchdog_acts_at_the_next_poll(void **state)
{
	struct roce_port_params port = { .watchdog = ROCE_WD_DROP,
					 .detect_ns = 1000,
					 .restore_ns = 2000 };
	struct roce_pause_history history = { .paused = true, .since = 150, .last_frame_at = 5010 };

	(void)state;
	assert_int_equal(roce_watchdog_due(&history, &port), 1200);
	history.stormed = true;
	assert_int_equal(roce_watchdog_due(&history, &port), ROCE_NEVER);
	history.paused = false;
	assert_int_equal(roce_watchdog_due(&history, &port), 7100);
	history.stormed = false;
	assert_int_equal(roce_watchdog_due(&history, &port), ROCE_NEVER);
	history.paused = true;
	port.watchdog = ROCE_WD_OFF;
	assert_int_equal(roce_watchdog_due(&history, &port), ROCE_NEVER);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_ring_is_stuck_only_above_its_resume_level),
		cmocka_unit_test(a_dynamic_threshold_is_taken_at_its_highest),
		cmocka_unit_test(credits_are_stuck_without_room_for_a_frame),
		cmocka_unit_test(the_watchdog_acts_at_the_next_poll),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
