/* SPDX-License-Identifier: GPL-2.0-only */
/* Time, and the one heap of timers: the agent's loop and the lab's timed jobs both use it. */
#ifndef BASE_TIMERS_H
#define BASE_TIMERS_H

#include <stdint.h>
#include <time.h>

#define NS_PER_S 1000000000ULL
#define NEVER UINT64_MAX

static inline uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

/* Embed it zeroed. */
struct timer {
	void (*fire)(struct timer *timer); /* for whoever takes it off the heap */
	uint64_t at_ns;
	uint64_t order; /* the lower goes first at one instant */
	size_t slot;	/* its place in the heap, from 1; 0 while it is not set */
};

/* Starts as { 0 }. Its owner frees the heap. */
struct timers {
	struct timer **heap; /* from 1 */
	size_t count;
	size_t room;
};

/* Sets or moves a timer. */
void timers_set(struct timers *timers, struct timer *timer, uint64_t at_ns, uint64_t order);

/* Harmless if the timer is not set. */
void timers_cancel(struct timers *timers, struct timer *timer);

/* When the first timer is due, or NEVER. */
uint64_t timers_next_ns(const struct timers *timers);

/* Takes the first timer off the heap if it is due by this instant; otherwise gives NULL. */
struct timer *timers_take(struct timers *timers, uint64_t now_ns);

#endif
