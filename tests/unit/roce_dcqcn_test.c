// SPDX-License-Identifier: GPL-2.0-only
/* DCQCN's reaction point, against the rules of Zhu et al. (2015), section 3.1. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>

#include "logic/base.h"
#include "logic/cc/cc.h"
#include "logic/cc/dcqcn.h"
#include "uapi/roce_params.h"

#define MBPS 1000000ULL
#define GBPS 1000000000ULL
#define US 1000ULL

static const struct roce_node_params paper = {
	.style = ROCE_DCQCN_PAPER,
	.g = ROCE_ONE / 256,
	.ai_bps = 40 * MBPS,
	.hai_bps = 200 * MBPS,
	.timer_ns = 55 * US,
	.alpha_timer_ns = 55 * US,
	.byte_counter = 10000000,
	.fast_steps = 5,
	.min_bps = MBPS,
	.initial_alpha = ROCE_ONE,
	.cut_depth = ROCE_ONE / 2,
	.clamp = 1,
};

static const struct roce_node_params mlx5 = {
	.style = ROCE_DCQCN_MLX5,
	.g = ROCE_ONE / 256,
	.ai_bps = 20 * MBPS,
	.hai_bps = 200 * MBPS,
	.timer_ns = 300 * US,
	.alpha_timer_ns = US,
	.cut_gap_ns = 4 * US,
	.fast_steps = 1,
	.min_bps = GBPS,
	.initial_alpha = ROCE_ONE,
	.cut_depth = ROCE_ONE / 2,
	.clamp_after_timer = 1,
};

static __u64 rate_at(struct roce_dcqcn *rp, const struct roce_node_params *knobs, __u64 now)
{
	return roce_cc_dcqcn.rate(rp, &(struct roce_cc_env){ knobs, 40 * GBPS, now });
}

static void cnp_at(struct roce_dcqcn *rp, const struct roce_node_params *knobs, __u64 now)
{
	roce_cc_dcqcn.cnp(rp, &(struct roce_cc_env){ knobs, 40 * GBPS, now });
}

static void paper_halves_then_recovers_fast_then_additively(void **state)
{
	struct roce_dcqcn rp = { 0 };

	(void)state;
	assert_int_equal(rate_at(&rp, &paper, 0), 40 * GBPS);
	cnp_at(&rp, &paper, 0);
	assert_int_equal(rate_at(&rp, &paper, 0), 20 * GBPS);
	cnp_at(&rp, &paper, 0);
	assert_int_equal(rate_at(&rp, &paper, 55 * US - 1), 10 * GBPS);
	assert_int_equal(rate_at(&rp, &paper, 55 * US), 15 * GBPS);
	assert_int_equal(rate_at(&rp, &paper, 220 * US), 19375 * MBPS);
	assert_int_equal(rate_at(&rp, &paper, 275 * US), (19375 + 20040) * MBPS / 2);
}

static void alpha_decays_and_softens_the_next_cut(void **state)
{
	/* After 177 quiet periods alpha is (255/256)^177 = 0.50019. */
	struct roce_dcqcn rp = { 0 };
	__u64 before;

	(void)state;
	cnp_at(&rp, &paper, 0);
	before = rate_at(&rp, &paper, 55 * US * 177);
	cnp_at(&rp, &paper, 55 * US * 177);
	assert_in_range(rate_at(&rp, &paper, 55 * US * 177) * 100000 / before, 74985, 74995);
}

static void hyper_increase_needs_both_counts(void **state)
{
	struct roce_cc_env env = { &paper, 40 * GBPS, 330 * US };
	struct roce_dcqcn rp = { 0 };

	(void)state;
	cnp_at(&rp, &paper, 0);
	cnp_at(&rp, &paper, 0);
	for (int step = 0; step < 5; step++)
		roce_cc_dcqcn.sent(&rp, &env, 10000000);
	assert_int_equal(rp.target_bps, 20 * GBPS + (2 + 5) * paper.ai_bps);
	roce_cc_dcqcn.sent(&rp, &env, 10000000);
	assert_int_equal(rp.target_bps, 20 * GBPS + (2 + 5) * paper.ai_bps + 2 * paper.hai_bps);
}

static void mlx5_cuts_once_a_period_and_keeps_its_target(void **state)
{
	struct roce_node_params clamped = mlx5;
	struct roce_dcqcn rp = { 0 }, clamped_rp = { 0 };

	(void)state;
	clamped.clamp = 1;
	for (__u64 now = 0; now < 8 * US; now += 100) {
		cnp_at(&rp, &mlx5, now);
		cnp_at(&clamped_rp, &clamped, now);
		assert_int_equal(rate_at(&rp, &mlx5, now), now < 4 * US ? 40 * GBPS : 20 * GBPS);
	}
	assert_int_equal(rate_at(&rp, &mlx5, 8 * US), 10 * GBPS);
	assert_int_equal(rate_at(&rp, &mlx5, 308 * US), 25 * GBPS);
	assert_int_equal(rate_at(&clamped_rp, &clamped, 308 * US), 15 * GBPS);
}

/* The timers are played late, so how often the rate is read must make no difference. */
static void rate_stays_in_bounds_however_often_it_is_read(void **state)
{
	(void)state;
	for (__u64 seed = 1; seed <= 200; seed++) {
		const struct roce_node_params *knobs = seed % 2 ? &paper : &mlx5;
		struct roce_dcqcn watched = { 0 }, left_alone = { 0 };
		__u64 stream = seed, now = 0;

		for (int step = 0; step < 2000; step++) {
			__u64 longest = roce_random(&stream) % 8 ? 3 * US : 900 * US;

			now += 1 + roce_random(&stream) % longest;
			assert_in_range(rate_at(&watched, knobs, now), knobs->min_bps, 40 * GBPS);
			if (roce_random(&stream) % 16)
				continue;
			cnp_at(&watched, knobs, now);
			cnp_at(&left_alone, knobs, now);
			assert_int_equal(rate_at(&watched, knobs, now),
					 rate_at(&left_alone, knobs, now));
			assert_true(watched.alpha <= ROCE_ONE);
		}
		assert_int_equal(rate_at(&left_alone, knobs, now + 3600000000 * US), 40 * GBPS);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paper_halves_then_recovers_fast_then_additively),
		cmocka_unit_test(alpha_decays_and_softens_the_next_cut),
		cmocka_unit_test(hyper_increase_needs_both_counts),
		cmocka_unit_test(mlx5_cuts_once_a_period_and_keeps_its_target),
		cmocka_unit_test(rate_stays_in_bounds_however_often_it_is_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
