/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The past values of one counter. A lab's time is cut into epochs, counted from 1, each ended by a
 * wait. Only changes are stored, so a counter that stands still costs nothing.
 */
#ifndef OBSERVE_TRACK_H
#define OBSERVE_TRACK_H

#include <stddef.h>
#include <stdint.h>

/* The epochs after `after`, up to and including `last`, and the time that they cover. */
struct window {
	uint32_t after;
	uint32_t last;
	uint64_t from_ns;
	uint64_t to_ns;
};

/* Starts as { 0 }, with the value zero. */
struct track {
	struct track_point {
		uint64_t value;
		uint32_t epoch;
	} __attribute__((packed)) * points;
	size_t count;
};

/* Gives the value as of this epoch, which is never earlier than the last one given. */
void track_set(struct track *track, uint32_t epoch, uint64_t value);

/* The value at the end of an epoch. */
uint64_t track_at(const struct track *track, uint32_t epoch);

/* The latest value. */
uint64_t track_now(const struct track *track);

/* How much the value grew in a window. */
uint64_t track_growth(const struct track *track, const struct window *window);

/* For a track of bit masks: every bit that it had in the window, or at an empty one's instant. */
uint64_t track_bits(const struct track *track, const struct window *window);

/* A track of peaks has the highest value given in each epoch, and nothing between them. */
void track_peak(struct track *track, uint32_t epoch, uint64_t value);
uint64_t track_highest(const struct track *track, const struct window *window);

void track_free(struct track *track);

#endif
