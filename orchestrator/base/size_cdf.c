// SPDX-License-Identifier: GPL-2.0-only
#include "base/size_cdf.h"

#include <math.h>
#include <stdlib.h>

double size_cdf_mean(const struct size_cdf *cdf)
{
	const struct size_point *points = cdf->points;
	double mean = points[0].bytes * points[0].share;

	for (size_t i = 1; i < cdf->count; i++)
		mean += (points[i].bytes + points[i - 1].bytes) / 2 *
			(points[i].share - points[i - 1].share);
	return fmax(mean, 1);
}

uint64_t size_cdf_at(const struct size_cdf *cdf, double share)
{
	const struct size_point *points = cdf->points;
	size_t low = 0, high = cdf->count - 1;
	double bytes;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (points[middle].share <= share)
			low = middle + 1;
		else
			high = middle;
	}
	bytes = points[low].bytes;
	if (low)
		bytes -= (bytes - points[low - 1].bytes) * (points[low].share - share) /
			 (points[low].share - points[low - 1].share);
	return (uint64_t)llround(fmax(bytes, 1));
}

void size_cdf_free(struct size_cdf *cdf)
{
	free(cdf->points);
	*cdf = (struct size_cdf){ 0 };
}
