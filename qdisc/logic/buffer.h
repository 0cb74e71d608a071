/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A node's shared buffer. A lossless frame is charged to the port and priority that it came in by,
 * and a lossy one to the egress queue that it waits in. Headroom lies outside the pool.
 */
#ifndef ROCE_LOGIC_BUFFER_H
#define ROCE_LOGIC_BUFFER_H

#include "logic/base.h"

/* One slice of it. */
struct roce_pool {
	__u64 size;
	__u64 used;
	__u64 slices;	     /* what an egress pool is divided by; 0 is as 1 */
	__u64 headroom_size; /* 0 if each ingress has its own */
	__u64 in_headroom;
	__u64 lossy; /* of used, the bytes of lossy queues */
};

/* It fills these in order, and empties them in reverse. */
struct roce_ingress {
	__u64 reserved;
	__u64 shared;
	__u64 headroom;
	bool pausing;
};

/* What a frame of this many bytes on the wire takes in the buffer. */
static inline __u32 roce_cells(__u32 wire_bytes, __u32 cell_bytes)
{
	return cell_bytes == 1 ? wire_bytes :
				 (wire_bytes + cell_bytes - 1) / cell_bytes * cell_bytes;
}

/* Sets the sizes, and leaves what is held. */
void roce_pool_resize(struct roce_pool *pool, const struct roce_node_params *node);

static inline __u64 roce_pool_free(const struct roce_pool *pool)
{
	return pool->size > pool->used ? pool->size - pool->used : 0;
}

/*
 * Takes a lossless frame in, or gives false if it overruns the headroom. The frame that starts a
 * pause always goes in the pool, so the pool may be overdrawn by one frame an ingress.
 */
bool roce_ingress_admit(struct roce_ingress *in, struct roce_pool *pool,
			const struct roce_prio_params *limits, __u32 bytes);

/*
 * Lets a frame go, from the headroom first. With no bytes, it only sees whether the pause can end.
 */
void roce_ingress_release(struct roce_ingress *in, struct roce_pool *pool,
			  const struct roce_prio_params *limits, __u32 bytes);

/* Whether an ingress that holds this much, with that much of it in the pool, may resume. */
bool roce_may_resume(const struct roce_prio_params *limits, __u64 held, __u64 shared,
		     __u64 pool_free);

/* Whether an egress queue of `depth` bytes has room for a lossless frame that its ingress took. */
bool roce_egress_fits(const struct roce_pool *pool, const struct roce_prio_params *limits,
		      __u64 depth, __u32 bytes);

/* Charges a lossy frame to the pool, if its queue, with `depth` bytes there, may grow so much. */
bool roce_lossy_admit(struct roce_pool *pool, const struct roce_prio_params *limits, __u64 depth,
		      __u32 bytes);

static inline void roce_lossy_release(struct roce_pool *pool, __u32 bytes)
{
	pool->used -= bytes;
	pool->lossy -= bytes;
}

#endif
