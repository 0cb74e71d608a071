/* SPDX-License-Identifier: GPL-2.0-only */
/* Thinning: from the kernel's samples, on buckets of any size, to few values on one grid. */
#ifndef RESULT_CURVE_H
#define RESULT_CURVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/quantity.h"
#include "uapi/roce_counters.h"

#define CURVE_POINTS 512

/* The rows of ROCE_QUEUE_CHANNELS and ROCE_METER_CHANNELS, by enum roce_channel. */
struct channel_row {
	const char *key;
	enum dimension dim;
	int place;
	const char *title;
	const char *none;
	const char *explains;
};

extern const struct channel_row channels[CHANNELS];

static inline bool channel_is_of_flows(enum roce_channel channel)
{
	return channel >= ROCE_QUEUE_COLUMNS;
}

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
 * Brings in one more object, whose buckets must divide the step. Sizes and shares keep the
 * highest of the objects, and the other channels add up. An object without the channel adds none.
 */
void curve_add(struct curve *curve, const struct samples *samples);

/*
 * A frame counts whole at one instant, so a step can get more than its line carries. This moves the
 * excess to where it was on the wire: later for frames as they are sent, and earlier for payload as
 * it is accepted. A limit of 0 is none.
 */
void curve_limit(struct curve *curve, double limit_bps);

double curve_peak(const struct curve *curve);

/* One object's peak queue, or its sum of any other channel as the kernel counts it. */
double samples_total(const struct samples *samples, enum roce_channel channel);

#endif
