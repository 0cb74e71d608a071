/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which of a port's queues sends next. Strict queues go first, highest priority first. The rest
 * share the wire by weight, through start-time fair queueing (Goyal, Vin and Cheng, 1996): an idle
 * queue's share is lent out, and it saves up no claim.
 */
#ifndef ROCE_LOGIC_ETS_H
#define ROCE_LOGIC_ETS_H

#include "logic/base.h"

struct roce_ets {
	__u8 strict;
	__u64 clock;
	__u64 finish[ROCE_PRIOS];
	__u32 byte_cost[ROCE_PRIOS];
};

/* A weight of 0 makes the queue strict. */
static inline void roce_ets_set(struct roce_ets *ets, unsigned int prio, __u32 weight)
{
	ets->strict = (ets->strict & ~(1U << prio)) | (weight ? 0 : 1U << prio);
	ets->byte_cost[prio] = weight ? (1U << 18) / weight : 0;
}

/* `ready` has a bit for each queue that can send, and is not 0. */
static inline unsigned int roce_ets_pick(const struct roce_ets *ets, unsigned int ready)
{
	unsigned int best;

	if (ready & ets->strict)
		return 31 - __builtin_clz(ready & ets->strict);
	best = __builtin_ctz(ready);
	while ((ready &= ready - 1))
		if (ets->finish[__builtin_ctz(ready)] < ets->finish[best])
			best = __builtin_ctz(ready);
	return best;
}

static inline void roce_ets_charge(struct roce_ets *ets, unsigned int prio, __u32 bytes)
{
	if (ets->strict & 1U << prio)
		return;
	ets->clock = roce_max(ets->clock, ets->finish[prio]);
	ets->finish[prio] = ets->clock + (__u64)bytes * ets->byte_cost[prio];
}

#endif
