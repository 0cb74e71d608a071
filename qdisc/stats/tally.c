// SPDX-License-Identifier: GPL-2.0-only
#include "stats/tally.h"

#define LONGEST_JOURNAL 65536

void *roce_alloc(struct roce_lab *lab, size_t bytes)
{
	void *memory = kzalloc(bytes, GFP_ATOMIC | __GFP_NOWARN);

	lab->no_memory += !memory;
	return memory;
}

void roce_series_make(struct roce_lab *lab, struct roce_series *series, u8 columns, u8 peak_columns)
{
	*series = (struct roce_series){
		.values = roce_alloc(lab, lab->samples * columns * sizeof(u32)),
		.buckets = lab->samples,
		.columns = columns,
		.peak_columns = peak_columns,
		.shift = ROCE_SERIES_FIRST_SHIFT,
	};
}

void roce_queue_dirty(struct roce_queue *queue)
{
	struct roce_lab *lab = roce_queue_lab(queue);

	if (queue->stats.dirty)
		return;
	queue->stats.dirty = true;
	list_add_tail(&queue->stats.in_dirty, &lab->dirty_queues);
	if (!queue->stats.series.values)
		roce_series_make(lab, &queue->stats.series, ROCE_QUEUE_COLUMNS, 1);
}

struct roce_nic_counters *roce_nic_count(struct roce_node *node)
{
	if (!node->dirty) {
		node->dirty = true;
		list_add_tail(&node->in_dirty, &node->lab->dirty_nodes);
	}
	return &node->counters;
}

void roce_level_set(struct roce_queue *queue, struct roce_level *level, u64 value)
{
	struct roce_lab *lab = roce_queue_lab(queue);
	u64 now = roce_now(lab);

	roce_queue_dirty(queue);
	if (level->value && now > level->since) {
		if (!roce_histogram_add(&level->histogram, ROCE_COARSE, level->value,
					now - level->since))
			lab->no_memory++;
		if (level == &queue->depth)
			roce_series_spread(&queue->stats.series, level->since, now,
					   roce_queue_column(QUEUE_DEPTH), level->value);
	}
	level->value = value;
	level->since = now;
}

static void count_time(struct roce_queue *queue, enum queue_counter counter, bool runs,
		       u64 *counted_to)
{
	u64 now = roce_now(roce_queue_lab(queue));

	if (runs) {
		((u64 *)&queue->stats.counters)[counter] += now - *counted_to;
		roce_series_spread(&queue->stats.series, *counted_to, now,
				   roce_queue_column(counter), 0);
	}
	*counted_to = now;
}

void roce_count_pauses(struct roce_queue *queue)
{
	roce_queue_dirty(queue);
	count_time(queue, QUEUE_paused_ns, queue->hold.held, &queue->hold.counted_to);
	count_time(queue, QUEUE_tx_pause_ns, queue->pause.wanted, &queue->pause.counted_to);
}

void roce_count_drop(struct roce_queue *queue, enum queue_counter cause)
{
	struct roce_lab *lab = roce_queue_lab(queue);

	roce_queue_count(queue, cause, 1);
	roce_series_add(&queue->stats.series, roce_now(lab), roce_queue_column(QUEUE_ANY_DROP), 1);
	lab->dropped++;
	roce_journal_first(queue, ROCE_EV_FIRST_DROP, cause - QUEUE_FIRST_DROP);
}

void *roce_journal_add(struct roce_lab *lab, u32 type, size_t bytes)
{
	struct roce_entry *entry;

	/* A verdict depends on every deadlock, so those are never left out. */
	if (lab->journal_length >= LONGEST_JOURNAL && type != ROCE_REC_DEADLOCK) {
		lab->journal_lost++;
		return NULL;
	}
	entry = roce_alloc(lab, sizeof(*entry) + bytes);
	if (!entry)
		return NULL;
	*(struct roce_rec *)entry->record = (struct roce_rec){ type, bytes };
	list_add_tail(&entry->link, &lab->journal);
	lab->journal_length++;
	return entry->record;
}

void roce_journal_event(struct roce_queue *queue, u32 kind, u32 detail)
{
	struct roce_lab *lab = roce_queue_lab(queue);
	struct roce_rec_event *event = roce_journal_add(lab, ROCE_REC_EVENT, sizeof(*event));

	if (!event)
		return;
	event->at_ns = roce_now(lab);
	event->kind = kind;
	event->port = queue->port->id;
	event->prio = queue->prio;
	event->detail = detail;
}

void roce_journal_first(struct roce_queue *queue, u32 kind, u32 detail)
{
	u32 bit = BIT(kind - ROCE_EV_FIRST_PAUSE + detail);

	BUILD_BUG_ON(ROCE_EV_FIRST_DROP - ROCE_EV_FIRST_PAUSE + DROP_CAUSES > 32);
	if (queue->stats.firsts & bit)
		return;
	queue->stats.firsts |= bit;
	roce_journal_event(queue, kind, detail);
}
