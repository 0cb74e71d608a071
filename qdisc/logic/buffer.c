// SPDX-License-Identifier: GPL-2.0-only
#include "logic/buffer.h"

static __u64 pause_threshold(const struct roce_prio_params *limits, __u64 shared, __u64 pool_free)
{
	__u64 wanted = limits->threshold_bytes ? limits->threshold_bytes :
						 roce_scale(pool_free, limits->alpha);

	return roce_min(wanted, shared + pool_free);
}

bool roce_ingress_admit(struct roce_ingress *in, struct roce_pool *pool,
			const struct roce_prio_params *limits, __u32 bytes)
{
	bool shared = !in->pausing || in->shared + bytes <= pause_threshold(limits, in->shared,
									    roce_pool_free(pool));

	if (!shared) {
		if (in->headroom + bytes > limits->headroom_bytes)
			return false;
		in->headroom += bytes;
		return true;
	}

	in->shared += bytes;
	pool->used += bytes;
	if (in->shared >= pause_threshold(limits, in->shared, roce_pool_free(pool)))
		in->pausing = true;
	return true;
}

bool roce_may_resume(const struct roce_prio_params *limits, __u64 held, __u64 shared,
		     __u64 pool_free)
{
	return !held ||
	       held + roce_max(limits->xon_bytes, 1) <= pause_threshold(limits, shared, pool_free);
}

void roce_ingress_release(struct roce_ingress *in, struct roce_pool *pool,
			  const struct roce_prio_params *limits, __u32 bytes)
{
	__u64 from_headroom = roce_min(bytes, in->headroom);

	in->headroom -= from_headroom;
	in->shared -= bytes - from_headroom;
	pool->used -= bytes - from_headroom;
	if (!in->pausing ||
	    !roce_may_resume(limits, in->shared + in->headroom, in->shared, roce_pool_free(pool)))
		return;

	/*
	 * Resuming moves what is left in the headroom to the pool, so the next pause has all of it.
	 */
	in->shared += in->headroom;
	pool->used += in->headroom;
	in->headroom = 0;
	in->pausing = false;
}

bool roce_lossy_admit(struct roce_pool *pool, __u64 alpha, __u64 depth, __u32 bytes)
{
	__u64 pool_free = roce_pool_free(pool);

	if (bytes > pool_free || depth >= roce_scale(pool_free, alpha))
		return false;
	pool->used += bytes;
	return true;
}
