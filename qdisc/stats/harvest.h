/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a lab's records, a buffer at a time; uapi/roce_netlink.h has their formats. */
#ifndef ROCE_STATS_HARVEST_H
#define ROCE_STATS_HARVEST_H

#include "core/state.h"

/* Room for a queue with both its levels, which is the most that is written in one piece. */
#define ROCE_HARVEST_BYTES (28 << 10)

static_assert(512 * ROCE_QUEUE_COLUMNS * sizeof(u32) < ROCE_HARVEST_BYTES, "a series must fit too");

struct roce_harvest {
	struct roce_lab *lab;
	bool done;
	/* The queues that this harvest has yet to write; more become dirty behind it. */
	struct list_head queues;
	struct list_head waiting_meters; /* written, and due in the next harvest too */
	/* How far the series have got. */
	unsigned long port;
	unsigned int prio;
	struct list_head *meter;
};

void roce_harvest_begin(struct roce_harvest *harvest, struct roce_lab *lab, bool changes);
void roce_harvest_end(struct roce_harvest *harvest);

/* Each fills up to `room` bytes, gives the number filled, and sets `done` after the last. */
size_t roce_harvest_changes(struct roce_harvest *harvest, void *buffer, size_t room);
size_t roce_harvest_series(struct roce_harvest *harvest, void *buffer, size_t room);

/* A queue as it stands. Needs the lab's lock. */
struct roce_rec_queue roce_queue_record(struct roce_queue *queue);

#endif
