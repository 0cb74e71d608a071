// SPDX-License-Identifier: GPL-2.0-only
/* The shared buffer, the RED ramp and the scheduler. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "logic/base.h"
#include "logic/buffer.h"
#include "logic/ets.h"
#include "logic/marking.h"
#include "uapi/roce_params.h"

#define FRAME 4178

static void static_threshold_pauses_then_fills_headroom(void **state)
{
	struct roce_prio_params limits = { .threshold_bytes = 40000,
					   .xon_bytes = 16000,
					   .headroom_bytes = 3ULL * FRAME };
	struct roce_pool pool = { .size = 1 << 20 };
	struct roce_ingress in = { 0 };
	int frames = 0;

	(void)state;
	while (!in.pausing) {
		assert_true(roce_ingress_admit(&in, &pool, &limits, FRAME));
		frames++;
	}
	assert_int_equal(frames, 10); /* 40000 / 4178, rounded up */
	for (int i = 0; i < 3; i++)
		assert_true(roce_ingress_admit(&in, &pool, &limits, FRAME));
	assert_false(roce_ingress_admit(&in, &pool, &limits, FRAME));

	for (frames = 13; in.pausing; frames--)
		roce_ingress_release(&in, &pool, &limits, FRAME);
	assert_int_equal(frames, 5); /* the most that fit in 40000 - 16000 */
}

static void congested_ports_settle_at_their_share(void **state)
{
	(void)state;
	for (__u64 ports = 1; ports <= 16; ports *= 2) {
		struct roce_prio_params limits = { .alpha = ROCE_ONE / 8 };
		struct roce_pool pool = { .size = 32 << 20 }, lossy_pool = pool;
		struct roce_ingress in[16] = { 0 };
		__u64 depth[16] = { 0 }, share = pool.size / (8 + ports);

		for (int round = 0; round < 2000; round++) {
			for (__u64 port = 0; port < ports; port++) {
				if (!in[port].pausing)
					roce_ingress_admit(&in[port], &pool, &limits, FRAME);
				if (roce_lossy_admit(&lossy_pool, &limits, depth[port], FRAME))
					depth[port] += FRAME;
			}
		}
		for (__u64 port = 0; port < ports; port++) {
			assert_in_range(in[port].shared, share - 2ULL * FRAME,
					share + 2ULL * FRAME);
			assert_in_range(depth[port], share - 2ULL * FRAME, share + 2ULL * FRAME);
		}
	}
}

enum {
	PORTS = 6,
	MOST_HELD = 4096,
	IN_FLIGHT = 5
};

struct sender {
	struct roce_ingress in;
	__u32 held[MOST_HELD];
	int count;
	int since_pause;
};

/* Random arrivals and departures, with senders that stop IN_FLIGHT frames late. Gives the drops. */
static int churn(__u64 seed, __u64 headroom_bytes)
{
	static struct sender senders[PORTS];
	struct roce_prio_params limits = { .headroom_bytes = headroom_bytes };
	struct roce_pool pool = { .size = 20000 + roce_random(&seed) % 300000 };
	int drops = 0;

	memset(senders, 0, sizeof(senders));
	limits.alpha = ROCE_ONE / 16 << roce_random(&seed) % 8;
	limits.threshold_bytes = roce_random(&seed) % 2 ? 0 : roce_random(&seed) % 200000;
	limits.xon_bytes = roce_random(&seed) % 30000;
	for (int step = 0; step < 20000; step++) {
		struct sender *s = &senders[roce_random(&seed) % PORTS];
		__u32 bytes = roce_random(&seed) % 4 ? FRAME : 84 + roce_random(&seed) % 4000;
		__u64 shared = 0;

		if (roce_random(&seed) % 3 == 0 && s->count) {
			roce_ingress_release(&s->in, &pool, &limits, s->held[--s->count]);
		} else if (!s->in.pausing || s->since_pause < IN_FLIGHT) {
			s->since_pause = s->in.pausing ? s->since_pause + 1 : 0;
			if (roce_ingress_admit(&s->in, &pool, &limits, bytes))
				s->held[s->count++] = bytes;
			else
				drops++;
		}
		for (int port = 0; port < PORTS; port++)
			shared += senders[port].in.shared;
		assert_int_equal(shared, pool.used);
		assert_true(pool.used <= pool.size + (__u64)PORTS * FRAME);
		assert_true(s->in.pausing || !s->in.headroom);
	}
	for (struct sender *s = senders; s < senders + PORTS; s++) {
		while (s->count)
			roce_ingress_release(&s->in, &pool, &limits, s->held[--s->count]);
		assert_false(s->in.pausing);
		assert_int_equal(s->in.shared + s->in.headroom, 0);
	}
	assert_int_equal(pool.used, 0);
	return drops;
}

static void enough_headroom_never_drops_and_less_does(void **state)
{
	int short_drops = 0;

	(void)state;
	for (__u64 seed = 1; seed <= 100; seed++) {
		assert_int_equal(churn(seed, (__u64)IN_FLIGHT * FRAME), 0);
		short_drops += churn(seed, (__u64)(IN_FLIGHT - 1) * FRAME);
	}
	assert_true(short_drops > 0);
}

static void cells_round_up(void **state)
{
	(void)state;
	assert_int_equal(roce_cells(84, 1), 84);
	assert_int_equal(roce_cells(84, 208), 208);
	assert_int_equal(roce_cells(208, 208), 208);
	assert_int_equal(roce_cells(209, 208), 416);
}

static int hits(struct roce_ramp ramp, __u64 depth)
{
	__u64 stream = 1;
	int count = 0;

	for (int i = 0; i < 100000; i++)
		count += roce_ramp_hits(ramp, depth, &stream);
	return count;
}

static void marks_follow_the_ramp(void **state)
{
	struct roce_ramp ramp = { 400000, 1600000, ROCE_ONE / 5 };

	(void)state;
	assert_int_equal(hits(ramp, 400000), 0);
	assert_in_range(hits(ramp, 1000000), 9600, 10400); /* four standard deviations */
	assert_in_range(hits(ramp, 1600000), 19500, 20500);
	assert_int_equal(hits(ramp, 1600001), 100000);
}

static void dynamic_ramp_follows_the_free_buffer(void **state)
{
	struct roce_prio_params limits = {
		.alpha = ROCE_ONE, .ecn = ROCE_ECN_DYNAMIC, .ecn_kmin = 100000, .ecn_kmax = 400000
	};
	struct roce_pool pool = { .size = 8000000, .used = 6000000 };

	(void)state;
	assert_int_equal(roce_ecn_ramp(&limits, &pool).kmax, 100000);
	assert_int_equal(roce_ecn_ramp(&limits, &pool).kmin, 25000);
	limits.threshold_bytes = 60000;
	assert_int_equal(roce_ecn_ramp(&limits, &pool).kmax, 30000);
	limits.ecn = ROCE_ECN_ON;
	assert_int_equal(roce_ecn_ramp(&limits, &pool).kmax, 400000);
}

/* Of a megabyte, the bytes that priority 1 sends in short frames against priority 3's long ones. */
static __u64 share_of_priority_1(struct roce_ets *ets, unsigned int ready)
{
	__u64 sent[ROCE_PRIOS] = { 0 };

	while (sent[1] + sent[3] < 1000000) {
		unsigned int prio = roce_ets_pick(ets, ready);
		__u32 bytes = prio == 1 ? 200 : FRAME;

		roce_ets_charge(ets, prio, bytes);
		sent[prio] += bytes;
	}
	return sent[1];
}

static void weights_share_bytes_and_idleness_earns_nothing(void **state)
{
	struct roce_ets ets = { 0 };

	(void)state;
	roce_ets_set(&ets, 1, 30);
	roce_ets_set(&ets, 3, 70);
	assert_int_equal(share_of_priority_1(&ets, 1 << 3), 0);
	assert_in_range(share_of_priority_1(&ets, 1 << 1 | 1 << 3), 300000 - FRAME, 300000 + FRAME);
	roce_ets_set(&ets, 1, 0);
	assert_int_equal(share_of_priority_1(&ets, 1 << 1 | 1 << 3), 1000000);
	roce_ets_set(&ets, 3, 0);
	assert_int_equal(share_of_priority_1(&ets, 1 << 1 | 1 << 3), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(static_threshold_pauses_then_fills_headroom),
		cmocka_unit_test(congested_ports_settle_at_their_share),
		cmocka_unit_test(enough_headroom_never_drops_and_less_does),
		cmocka_unit_test(cells_round_up),
		cmocka_unit_test(marks_follow_the_ramp),
		cmocka_unit_test(dynamic_ramp_follows_the_free_buffer),
		cmocka_unit_test(weights_share_bytes_and_idleness_earns_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
