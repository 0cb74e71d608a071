// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "jobs/collective/ring_plan.h"

#define WORDS 64

static void slices_tile_the_share_in_every_step(void **state)
{
	struct rng rng = rng_named(1, "plans");

	(void)state;
	for (int trial = 0; trial < 300; trial++) {
		uint32_t ranks = 2 + (uint32_t)rng_below(&rng, 6);
		uint64_t bytes = 4 * (1 + rng_below(&rng, 1 << rng_below(&rng, 19)));
		uint64_t block = 1 + rng_below(&rng, 300000), slice = rng_below(&rng, 100000);
		struct ring_plan plan = ring_plan(COLLECTIVE_ALLREDUCE, ranks, bytes, block, slice);
		uint64_t *covered = xcalloc(2 * (size_t)(ranks - 1), sizeof(*covered));

		for (uint64_t message = 0; message < ring_messages(&plan); message++) {
			struct ring_slice piece = ring_slice(&plan, message);

			assert_in_range(piece.step, 0, 2 * ranks - 3);
			assert_in_range(piece.length, 4, ring_longest(&plan));
			assert_int_equal(piece.offset, covered[piece.step]);
			covered[piece.step] += piece.length;
			/* What is passed on is what came a row of slices earlier. */
			if (piece.step)
				assert_int_equal(ring_slice(&plan, message - plan.slices).offset,
						 piece.offset);
		}
		for (uint32_t step = 0; step < 2 * (ranks - 1); step++)
			assert_int_equal(covered[step], bytes);
		assert_true(ring_longest(&plan) <= (slice < RING_UNIT ? 2 * RING_UNIT : 2 * slice));
		free(covered);
	}
}

enum harm {
	NONE,
	FLIP_A_BIT,
	SKIP_A_RANK,
	STALE_ROUND,
	WRONG_PLACE,
};

/* Takes one slice round the ring from its first rank, harming it in one step. Counts refusals. */
static int travel(enum collective_op op, uint32_t ranks, uint32_t first, enum harm harm,
		  uint32_t when)
{
	struct ring_plan plan =
		ring_plan(op, ranks, sizeof(uint32_t) * WORDS, RING_UNIT, RING_UNIT);
	struct ring_place place = { 7 - (harm == STALE_ROUND), first,
				    1024ULL * (harm == WRONG_PLACE) };
	uint32_t words[WORDS];
	int refusals = 0;

	ring_fill(&plan, place, words, WORDS);
	for (uint32_t step = 0; step < plan.steps; step++) {
		place = (struct ring_place){ 7, (first + step + 1) % ranks, 0 };
		if (step == when && harm == FLIP_A_BIT)
			words[WORDS - 1] ^= 1U << 31;
		if (step != when || harm != SKIP_A_RANK)
			refusals += !ring_absorb(&plan, place, step, words, WORDS);
	}
	return refusals;
}

static void sound_data_passes_and_any_harm_is_caught(void **state)
{
	(void)state;
	for (enum collective_op op = COLLECTIVE_ALLREDUCE; op <= COLLECTIVE_REDUCESCATTER; op++) {
		for (uint32_t ranks = 2; ranks <= 9; ranks++) {
			for (uint32_t first = 0; first < ranks; first++) {
				assert_int_equal(travel(op, ranks, first, NONE, 0), 0);
				assert_true(travel(op, ranks, first, STALE_ROUND, 0));
				assert_true(travel(op, ranks, first, WRONG_PLACE, 0));
				assert_true(
					travel(op, ranks, first, FLIP_A_BIT, first % (ranks - 1)));
			}
		}
	}
	for (uint32_t step = 0; step < 8; step++)
		assert_true(travel(COLLECTIVE_ALLREDUCE, 5, 3, FLIP_A_BIT, step));
	for (uint32_t step = 0; step < 4; step++)
		assert_true(travel(COLLECTIVE_ALLREDUCE, 5, 3, SKIP_A_RANK, step));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(slices_tile_the_share_in_every_step),
		cmocka_unit_test(sound_data_passes_and_any_harm_is_caught),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
