/* SPDX-License-Identifier: GPL-2.0-only */
/* The RED ramp on the instantaneous queue, by which ECN marks and WRED drops. */
#ifndef ROCE_LOGIC_MARKING_H
#define ROCE_LOGIC_MARKING_H

#include "logic/base.h"
#include "logic/buffer.h"

struct roce_ramp {
	__u64 kmin;
	__u64 kmax;
	__u64 pmax;
};

/* Never up to kmin, rising evenly to pmax at kmax, and always above it. */
static inline bool roce_ramp_hits(struct roce_ramp ramp, __u64 depth, __u64 *stream)
{
	if (depth <= ramp.kmin)
		return false;
	if (depth > ramp.kmax)
		return true;
	return roce_random(stream) % ROCE_ONE * (ramp.kmax - ramp.kmin) <
	       ramp.pmax * (depth - ramp.kmin);
}

/*
 * The ECN ramp in force. A dynamic one shrinks with the pool's free share, and further if it must
 * to end by half of the pause threshold, so that marking always comes before pausing.
 */
static inline struct roce_ramp roce_ecn_ramp(const struct roce_prio_params *limits,
					     const struct roce_pool *pool)
{
	struct roce_ramp ramp = { limits->ecn_kmin, limits->ecn_kmax, limits->ecn_pmax };
	__u64 pool_free, pause, coarse;

	if (limits->ecn != ROCE_ECN_DYNAMIC || !ramp.kmax || !pool->size)
		return ramp;
	pool_free = roce_pool_free(pool);
	pause = limits->threshold_bytes ? limits->threshold_bytes :
					  roce_scale(pool_free, limits->alpha);
	/* A pool of many gigabytes is taken in coarser units, so that the product fits. */
	coarse = pool->size >> 32 ? 8 : 0;
	ramp.kmax = roce_min(ramp.kmax * (pool_free >> coarse) / (pool->size >> coarse), pause / 2);
	ramp.kmin = ramp.kmin * ramp.kmax / limits->ecn_kmax;
	return ramp;
}

#endif
