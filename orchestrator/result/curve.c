// SPDX-License-Identifier: GPL-2.0-only
#include "result/curve.h"

#include <math.h>
#include <string.h>

#include "uapi/roce_netlink.h"

#define QUEUE_WORD(field) (offsetof(struct roce_queue_sample, field) / sizeof(uint32_t))
#define METER_WORD(field) (offsetof(struct roce_meter_sample, field) / sizeof(uint32_t))
#define BPS_OF_BYTE_PER_NS 8e9

static const struct {
	const char *name;
	const char *unit;
	size_t word;
	double per_ns; /* if not 0, a value is this times the sum, over the step's length */
} channels[CHANNELS] = {
	[CHANNEL_QUEUE] = { "queue", "B", QUEUE_WORD(queue_peak), 0 },
	[CHANNEL_RATE] = { "rate", "bps", QUEUE_WORD(tx_bytes), BPS_OF_BYTE_PER_NS },
	[CHANNEL_PAUSED] = { "paused", "share", QUEUE_WORD(paused_ns), 1 },
	[CHANNEL_MARKS] = { "marks", "count", QUEUE_WORD(marks), 0 },
	[CHANNEL_PAUSES_SENT] = { "pauses_sent", "count", QUEUE_WORD(pauses_sent), 0 },
	[CHANNEL_DROPS] = { "drops", "count", QUEUE_WORD(drops), 0 },
	[CHANNEL_GOODPUT] = { "goodput", "bps", METER_WORD(goodput_bytes), BPS_OF_BYTE_PER_NS },
	[CHANNEL_CNPS] = { "cnps", "count", METER_WORD(cnps), 0 },
};

const char *channel_name(enum roce_channel channel)
{
	return channels[channel].name;
}

const char *channel_unit(enum roce_channel channel)
{
	return channels[channel].unit;
}

struct grid grid_make(uint64_t end_ns, unsigned int shift, size_t points)
{
	struct grid grid = { .end_ns = end_ns ?: 1 };
	uint64_t buckets = ((grid.end_ns - 1) >> shift) + 1;

	grid.step_ns = ((buckets + points - 1) / points) << shift;
	grid.count = (grid.end_ns + grid.step_ns / 2) / grid.step_ns ?: 1;
	return grid;
}

static double step_length(const struct grid *grid, size_t index)
{
	return (double)(index + 1 < grid->count ? grid->step_ns :
						  grid->end_ns - index * grid->step_ns);
}

static bool has_channel(const struct samples *samples, enum roce_channel channel)
{
	return samples->of_flow == (channel >= CHANNEL_GOODPUT);
}

/* Folds one of the kernel's buckets into a value. */
static double fold(double value, const struct samples *samples, size_t index,
		   enum roce_channel channel)
{
	size_t size = samples->of_flow ? sizeof(struct roce_meter_sample) :
					 sizeof(struct roce_queue_sample);
	size_t word = index * (size / sizeof(uint32_t)) + channels[channel].word;
	double sample = samples->words[word];

	if (channel == CHANNEL_QUEUE)
		return sample > value ? sample : value;
	return value + sample;
}

void curve_init(struct curve *curve, struct grid grid, enum roce_channel channel)
{
	curve->grid = grid;
	curve->channel = channel;
	memset(curve->values, 0, grid.count * sizeof(*curve->values));
}

void curve_add(struct curve *curve, const struct samples *samples)
{
	enum roce_channel channel = curve->channel;
	size_t per_step = curve->grid.step_ns >> samples->shift;
	size_t next = 0;

	if (!has_channel(samples, channel))
		return;
	for (size_t i = 0; i < curve->grid.count && next < samples->count; i++) {
		size_t end = i + 1 < curve->grid.count ? next + per_step : samples->count;
		double value = 0;

		for (; next < end && next < samples->count; next++)
			value = fold(value, samples, next, channel);
		if (channels[channel].per_ns > 0)
			value *= channels[channel].per_ns / step_length(&curve->grid, i);
		if (channel == CHANNEL_QUEUE || channel == CHANNEL_PAUSED)
			curve->values[i] = fmax(curve->values[i], value);
		else
			curve->values[i] += value;
	}
}

double curve_peak(const struct curve *curve)
{
	double peak = 0;

	for (size_t i = 0; i < curve->grid.count; i++)
		peak = fmax(peak, curve->values[i]);
	return peak;
}

double samples_total(const struct samples *samples, enum roce_channel channel)
{
	double total = 0;

	for (size_t i = 0; has_channel(samples, channel) && i < samples->count; i++)
		total = fold(total, samples, i, channel);
	return total;
}
