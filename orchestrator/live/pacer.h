/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Holds a lab's clock back to the wall clock, in steps short enough for it to stay responsive.
 * A busy lab falls behind, and does not make the time up later.
 */
#ifndef LIVE_PACER_H
#define LIVE_PACER_H

#include <stdbool.h>
#include <stdint.h>

#include "lab/lab.h"

/* Starts as { 0 }. All times are in nanoseconds. */
struct pacer {
	uint64_t horizon;    /* the lab time that the wall clock has paid for */
	uint64_t stride;     /* the most lab time that one step may take */
	uint64_t began_wall; /* the latest step's start */
	uint64_t began_lab;
};

/* Begins a step, and returns the lab time at which it must end. */
uint64_t pacer_begin(struct pacer *pacer, uint64_t lab_now, uint64_t wall_now);

/* Ends the step, and fits the next to what this one cost. */
void pacer_end(struct pacer *pacer, uint64_t lab_now, uint64_t wall_now);

/* Whether the next step is due at once. */
bool pacer_is_behind(const struct pacer *pacer, uint64_t lab_now);

/* Gives up the time owed, so that what starts now sees none of it pass in a rush. */
void pacer_settle(struct pacer *pacer, uint64_t lab_now, uint64_t wall_now);

#endif
