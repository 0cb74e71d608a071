/* SPDX-License-Identifier: GPL-2.0-only */
/* A distribution of flow sizes. The lab reads it from a file, and the agent draws from it. */
#ifndef BASE_SIZE_CDF_H
#define BASE_SIZE_CDF_H

#include <stddef.h>
#include <stdint.h>

/* A distribution of flow sizes, linear between its points. */
struct size_cdf {
	struct size_point {
		double bytes;
		double share; /* of flows that are no larger; the last is 1 */
	} * points;
	size_t count;
};

/* The size, at least 1, that this share of flows stays under. The share is from 0 to below 1. */
uint64_t size_cdf_at(const struct size_cdf *cdf, double share);

/* In bytes; at least 1. */
double size_cdf_mean(const struct size_cdf *cdf);

void size_cdf_free(struct size_cdf *cdf);

#endif
