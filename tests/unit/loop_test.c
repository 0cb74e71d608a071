// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <cmocka.h>

#include "agent/loop.h"
#include "base/error.h"
#include "base/hash.h"

#define TIMERS 500

static struct timer timers[TIMERS];
static struct timer *fired[TIMERS];
static size_t fired_count;
static struct watch watches[2];
static struct loop *loop;

static void note_firing(struct timer *timer)
{
	fired[fired_count++] = timer;
}

/* The loop's clock starts at the machine's boot, so these instants have all passed. */
static void timers_fire_by_time_and_then_as_they_were_set(void **state)
{
	struct rng rng = rng_named(1, "timers");
	uint64_t set_at[TIMERS] = { 0 };
	struct error err;
	size_t live = 0;

	(void)state;
	loop = loop_new(&err);
	for (uint64_t turn = 1; turn <= 5000; turn++) {
		size_t i = rng_below(&rng, TIMERS);

		live -= set_at[i] != 0;
		set_at[i] = rng_below(&rng, 4) ? turn : 0;
		live += set_at[i] != 0;
		timers[i].fire = note_firing;
		if (set_at[i])
			timer_set(loop, &timers[i], rng_below(&rng, 50));
		else
			timer_cancel(loop, &timers[i]);
	}
	assert_int_equal(loop_turn(loop, NEVER, &err), live);
	for (size_t i = 1; i < fired_count; i++) {
		assert_true(set_at[fired[i] - timers]);
		assert_true(fired[i - 1]->at_ns <= fired[i]->at_ns);
		if (fired[i - 1]->at_ns == fired[i]->at_ns)
			assert_true(set_at[fired[i - 1] - timers] < set_at[fired[i] - timers]);
	}
	loop_free(loop);
}

static void unwatch_both(struct watch *watch, uint32_t events)
{
	(void)watch;
	(void)events;
	loop_unwatch(loop, &watches[0]);
	loop_unwatch(loop, &watches[1]);
}

static void a_watch_that_is_removed_in_its_turn_is_not_called(void **state)
{
	struct error err;

	(void)state;
	loop = loop_new(&err);
	for (int i = 0; i < 2; i++) {
		watches[i] = (struct watch){ eventfd(1, 0), unwatch_both };
		assert_int_equal(loop_watch(loop, &watches[i], EPOLLIN, &err), 0);
	}
	assert_int_equal(loop_turn(loop, 0, &err), 1);
	assert_int_equal(loop_turn(loop, 0, &err), 0);
	close(watches[0].fd);
	close(watches[1].fd);
	loop_free(loop);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(timers_fire_by_time_and_then_as_they_were_set),
		cmocka_unit_test(a_watch_that_is_removed_in_its_turn_is_not_called),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
