// SPDX-License-Identifier: GPL-2.0-only
#include "observe/track.h"

#include <stdlib.h>

#include "base/alloc.h"

void track_set(struct track *track, uint32_t epoch, uint64_t value)
{
	if (value == track_now(track))
		return;
	if (!track->count || track->points[track->count - 1].epoch != epoch)
		ARRAY_PUSH(track->points, track->count)->epoch = epoch;
	track->points[track->count - 1].value = value;
}

/* How many points belong to this epoch or an earlier one. */
static size_t points_until(const struct track *track, uint32_t epoch)
{
	size_t low = 0, high = track->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (track->points[middle].epoch <= epoch)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

uint64_t track_at(const struct track *track, uint32_t epoch)
{
	size_t count = points_until(track, epoch);

	return count ? track->points[count - 1].value : 0;
}

uint64_t track_now(const struct track *track)
{
	return track->count ? track->points[track->count - 1].value : 0;
}

uint64_t track_growth(const struct track *track, const struct window *window)
{
	return track_at(track, window->last) - track_at(track, window->after);
}

uint64_t track_bits(const struct track *track, const struct window *window)
{
	size_t at = points_until(track, window->after + 1);
	uint64_t bits = at ? track->points[at - 1].value : 0;

	for (; at < track->count && track->points[at].epoch <= window->last; at++)
		bits |= track->points[at].value;
	return bits;
}

void track_peak(struct track *track, uint32_t epoch, uint64_t value)
{
	if (!value)
		return;
	if (!track->count || track->points[track->count - 1].epoch != epoch)
		ARRAY_PUSH(track->points, track->count)->epoch = epoch;
	if (value > track_now(track))
		track->points[track->count - 1].value = value;
}

uint64_t track_highest(const struct track *track, const struct window *window)
{
	uint64_t highest = 0;

	for (size_t at = points_until(track, window->after);
	     at < track->count && track->points[at].epoch <= window->last; at++)
		highest = track->points[at].value > highest ? track->points[at].value : highest;
	return highest;
}

void track_free(struct track *track)
{
	free(track->points);
	*track = (struct track){ 0 };
}
