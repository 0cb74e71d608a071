/* SPDX-License-Identifier: GPL-2.0-only */
/* Thinning: from the kernel's samples, on buckets of any size, to few values on one grid. */
#ifndef RESULT_CURVE_H
#define RESULT_CURVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CURVE_POINTS 512

enum roce_channel {
	CHANNEL_QUEUE,
	CHANNEL_RATE,
	CHANNEL_PAUSED,
	CHANNEL_MARKS,
	CHANNEL_PAUSES_SENT,
	CHANNEL_DROPS,
	CHANNEL_GOODPUT, /* this and the rest are of flows */
	CHANNEL_CNPS,
	CHANNELS,
};

/* As result.json spells them. */
const char *channel_name(enum roce_channel channel);
const char *channel_unit(enum roce_channel channel);

/* The kernel's samples of one queue or one flow. */
struct samples {
	uint32_t *words;
	size_t count;
	unsigned int shift;
	bool of_flow;
};

/* The last step runs to the end, and is from half a step to one and a half long. */
struct grid {
	uint64_t step_ns;
	uint64_t end_ns;
	size_t count;
};

/* The finest grid of at most this many points whose step is whole buckets of 2^shift ns. */
struct grid grid_make(uint64_t end_ns, unsigned int shift, size_t points);

/* One channel of one or more objects, in the channel's unit. */
struct curve {
	struct grid grid;
	enum roce_channel channel;
	double values[CURVE_POINTS];
};

void curve_init(struct curve *curve, struct grid grid, enum roce_channel channel);

/*
 * Brings in one more object, whose buckets must divide the step. Queues and pauses keep the
 * highest of the objects, and the other channels add up. An object without the channel adds none.
 */
void curve_add(struct curve *curve, const struct samples *samples);

double curve_peak(const struct curve *curve);

/* One object's peak queue, or its sum of any other channel as the kernel counts it. */
double samples_total(const struct samples *samples, enum roce_channel channel);

#endif
