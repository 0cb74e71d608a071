/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeping count: counters, levels, series and the journal of events. None of it steers a frame.
 *
 * Whatever is counted marks its queue, NIC or meter dirty, and a harvest visits only those. So an
 * idle port costs nothing, and a series gets its memory only when it is first needed.
 */
#ifndef ROCE_STATS_TALLY_H
#define ROCE_STATS_TALLY_H

#include "core/state.h"

/* A record that awaits the next harvest. */
struct roce_entry {
	struct list_head link;
	u64 record[];
};

/* Allocates zeroed memory under the lab's lock. A failure is counted, and voids the run. */
void *roce_alloc(struct roce_lab *lab, size_t bytes);

void roce_series_make(struct roce_lab *lab, struct roce_series *series, u8 columns,
		      u8 peak_columns);

/* Puts a queue in the next harvest, unless it is there. */
void roce_queue_dirty(struct roce_queue *queue);

/* Adds to a counter of a queue, and to the channel that charts it. */
static __always_inline void roce_queue_count(struct roce_queue *queue, enum queue_counter counter,
					     u64 amount)
{
	if (unlikely(!queue->stats.dirty))
		roce_queue_dirty(queue);
	((u64 *)&queue->stats.counters)[counter] += amount;
	roce_series_add(&queue->stats.series, roce_now(roce_queue_lab(queue)),
			roce_queue_column(counter), amount);
}

#define roce_count(queue, field, amount) roce_queue_count(queue, QUEUE_##field, amount)

/* A NIC's counters, to add to. */
struct roce_nic_counters *roce_nic_count(struct roce_node *node);

/* Moves the queue's depth or its headroom. */
void roce_level_set(struct roce_queue *queue, struct roce_level *level, u64 value);

/* Counts the time that it has been held or pausing, up to now. Call it before either changes. */
void roce_count_pauses(struct roce_queue *queue);

/* Counts a frame as lost; the caller frees it. */
void roce_count_drop(struct roce_queue *queue, enum queue_counter cause);

/* Adds a record of `bytes`, zeroed but for its head, or gives NULL if the journal is full. */
void *roce_journal_add(struct roce_lab *lab, u32 type, size_t bytes);

void roce_journal_event(struct roce_queue *queue, u32 kind, u32 detail);

/* Journals an event only the first time that it happens to this queue. */
void roce_journal_first(struct roce_queue *queue, u32 kind, u32 detail);

#endif
