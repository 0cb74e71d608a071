// SPDX-License-Identifier: GPL-2.0-only
#include "base/timers.h"

#include <stdbool.h>

#include "base/alloc.h"

static bool earlier(const struct timer *a, const struct timer *b)
{
	return a->at_ns != b->at_ns ? a->at_ns < b->at_ns : a->order < b->order;
}

static void place(struct timers *timers, struct timer *timer, size_t slot)
{
	timers->heap[slot] = timer;
	timer->slot = slot;
}

/* Puts timer where it belongs, starting from a free slot. */
static void sift(struct timers *timers, struct timer *timer, size_t slot)
{
	for (; slot > 1 && earlier(timer, timers->heap[slot / 2]); slot /= 2)
		place(timers, timers->heap[slot / 2], slot);
	for (size_t child; (child = 2 * slot) <= timers->count; slot = child) {
		if (child < timers->count && earlier(timers->heap[child + 1], timers->heap[child]))
			child++;
		if (!earlier(timers->heap[child], timer))
			break;
		place(timers, timers->heap[child], slot);
	}
	place(timers, timer, slot);
}

void timers_cancel(struct timers *timers, struct timer *timer)
{
	struct timer *last;

	if (!timer->slot)
		return;
	last = timers->heap[timers->count--];
	if (last != timer)
		sift(timers, last, timer->slot);
	timer->slot = 0;
}

void timers_set(struct timers *timers, struct timer *timer, uint64_t at_ns, uint64_t order)
{
	timers_cancel(timers, timer);
	if (++timers->count >= timers->room) {
		timers->room = 2 * timers->count + 64;
		timers->heap = (struct timer **)xrealloc((void *)timers->heap,
							 timers->room * sizeof(struct timer *));
	}
	timer->at_ns = at_ns;
	timer->order = order;
	sift(timers, timer, timers->count);
}

uint64_t timers_next_ns(const struct timers *timers)
{
	return timers->count ? timers->heap[1]->at_ns : NEVER;
}

struct timer *timers_take(struct timers *timers, uint64_t now_ns)
{
	struct timer *first =
		timers_next_ns(timers) <= now_ns && timers->count ? timers->heap[1] : NULL;

	if (first)
		timers_cancel(timers, first);
	return first;
}
