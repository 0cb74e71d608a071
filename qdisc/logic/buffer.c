// SPDX-License-Identifier: GPL-2.0-only
#include "logic/buffer.h"

static __u64 beyond(__u64 value, __u64 part)
{
	return value > part ? value - part : 0;
}

void roce_pool_resize(struct roce_pool *pool, const struct roce_node_params *node)
{
	pool->slices = node->slices;
	pool->size = beyond(node->buffer_bytes, node->set_aside_bytes) / node->slices;
	pool->headroom_size = (node->headroom_pool_bytes + node->slices - 1) / node->slices;
}

static __u64 pause_threshold(const struct roce_prio_params *limits, __u64 shared, __u64 pool_free)
{
	__u64 wanted = limits->threshold_bytes ? limits->threshold_bytes :
						 roce_scale(pool_free, limits->alpha);

	return roce_min(wanted, shared + pool_free);
}

static bool take_headroom(struct roce_ingress *in, struct roce_pool *pool,
			  const struct roce_prio_params *limits, __u32 bytes)
{
	if (in->headroom + bytes > limits->headroom_bytes ||
	    (pool->headroom_size && pool->in_headroom + bytes > pool->headroom_size))
		return false;
	in->headroom += bytes;
	pool->in_headroom += bytes;
	return true;
}

static void take_shared(struct roce_ingress *in, struct roce_pool *pool,
			const struct roce_prio_params *limits, __u64 bytes)
{
	__u64 own = roce_min(bytes, beyond(limits->reserved_bytes, in->reserved));

	in->reserved += own;
	in->shared += bytes - own;
	pool->used += bytes - own;
}

bool roce_ingress_admit(struct roce_ingress *in, struct roce_pool *pool,
			const struct roce_prio_params *limits, __u32 bytes)
{
	if (in->pausing && in->reserved + in->shared + bytes >
				   limits->reserved_bytes + pause_threshold(limits, in->shared,
									    roce_pool_free(pool)))
		return take_headroom(in, pool, limits, bytes);

	take_shared(in, pool, limits, bytes);
	if (in->reserved >= limits->reserved_bytes &&
	    in->shared >= pause_threshold(limits, in->shared, roce_pool_free(pool)))
		in->pausing = true;
	return true;
}

bool roce_may_resume(const struct roce_prio_params *limits, __u64 held, __u64 shared,
		     __u64 pool_free)
{
	return held <= roce_min(limits->xon_floor_bytes, limits->reserved_bytes + shared) ||
	       held + roce_max(limits->xon_bytes, 1) <=
		       limits->reserved_bytes + pause_threshold(limits, shared, pool_free);
}

void roce_ingress_release(struct roce_ingress *in, struct roce_pool *pool,
			  const struct roce_prio_params *limits, __u32 bytes)
{
	__u64 from_headroom = roce_min(bytes, in->headroom);
	__u64 from_pool = roce_min(bytes - from_headroom, in->shared);

	in->headroom -= from_headroom;
	in->shared -= from_pool;
	in->reserved -= bytes - from_headroom - from_pool;
	pool->in_headroom -= from_headroom;
	pool->used -= from_pool;
	if (!in->pausing || !roce_may_resume(limits, in->reserved + in->shared + in->headroom,
					     in->shared, roce_pool_free(pool)))
		return;

	/* What is left in the headroom moves to the pool, so the next pause has all of it. */
	take_shared(in, pool, limits, in->headroom);
	pool->in_headroom -= in->headroom;
	in->headroom = 0;
	in->pausing = false;
}

static __u64 egress_pool(const struct roce_pool *pool, const struct roce_prio_params *limits)
{
	return limits->egress_pool_bytes / roce_max(pool->slices, 1);
}

static bool within_limit(const struct roce_prio_params *limits, __u64 depth, __u32 bytes)
{
	return !limits->egress_limit_bytes || depth + bytes <= limits->egress_limit_bytes;
}

/*
 * Reserved bytes and those in the headroom count against a queue's own limit, and not against its
 * pool. Nor do the frames that overran the shared pool as they crossed their thresholds.
 */
bool roce_egress_fits(const struct roce_pool *pool, const struct roce_prio_params *limits,
		      __u64 depth, __u32 bytes)
{
	__u64 size, used = roce_min(pool->used - pool->lossy, pool->size);

	if (!within_limit(limits, depth, bytes))
		return false;
	if (!limits->egress_pool_bytes)
		return true;
	size = egress_pool(pool, limits);
	return used <= size &&
	       (!limits->egress_alpha ||
		beyond(depth, pool->in_headroom) <= roce_scale(size - used, limits->egress_alpha));
}

bool roce_lossy_admit(struct roce_pool *pool, const struct roce_prio_params *limits, __u64 depth,
		      __u32 bytes)
{
	__u64 room = limits->egress_pool_bytes ? beyond(egress_pool(pool, limits), pool->lossy) :
						 roce_pool_free(pool);

	if (bytes > roce_min(room, roce_pool_free(pool)) ||
	    depth >= roce_scale(room, limits->alpha) || !within_limit(limits, depth, bytes))
		return false;
	pool->used += bytes;
	pool->lossy += bytes;
	return true;
}
