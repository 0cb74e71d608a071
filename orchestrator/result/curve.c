// SPDX-License-Identifier: GPL-2.0-only
#include "result/curve.h"

#include <math.h>
#include <string.h>

#include "uapi/roce_netlink.h"

#define BPS_OF_BYTE_PER_NS 8e9

#define ROW(id, key, source, dim, ...) { key, DIM_##dim, __VA_ARGS__ },
const struct channel_row channels[CHANNELS] = { ROCE_QUEUE_CHANNELS(ROW) ROCE_METER_CHANNELS(ROW) };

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
	return samples->of_flow == channel_is_of_flows(channel);
}

/* Folds one of the kernel's buckets into a value. */
static double fold(double value, const struct samples *samples, size_t index,
		   enum roce_channel channel)
{
	size_t word = samples->of_flow ? index * ROCE_METER_COLUMNS + channel - ROCE_QUEUE_COLUMNS :
					 index * ROCE_QUEUE_COLUMNS + channel;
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
	enum dimension dim = channels[channel].dim;
	size_t next = 0;

	if (!has_channel(samples, channel))
		return;
	for (size_t i = 0; i < curve->grid.count && next < samples->count; i++) {
		size_t end = i + 1 < curve->grid.count ? next + per_step : samples->count;
		double value = 0;

		for (; next < end && next < samples->count; next++)
			value = fold(value, samples, next, channel);
		if (dim == DIM_RATE || dim == DIM_SHARE)
			value *= (dim == DIM_RATE ? BPS_OF_BYTE_PER_NS : 1) /
				 step_length(&curve->grid, i);
		if (dim == DIM_SIZE || dim == DIM_SHARE)
			curve->values[i] = fmax(curve->values[i], value);
		else
			curve->values[i] += value;
	}
}

void curve_limit(struct curve *curve, double limit_bps)
{
	size_t count = curve->grid.count;
	double excess = 0;

	for (size_t n = 0; n < count && limit_bps > 0 && channels[curve->channel].dim == DIM_RATE;
	     n++) {
		size_t i = channel_is_of_flows(curve->channel) ? count - 1 - n : n;
		double rate = curve->values[i] + excess / step_length(&curve->grid, i);

		curve->values[i] = fmin(rate, limit_bps);
		excess = (rate - curve->values[i]) * step_length(&curve->grid, i);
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
