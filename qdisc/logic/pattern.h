/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The payload of built-in flows: an endless stream that repeats after a prime number of bytes, so
 * that a packet which is lost, repeated, out of order or changed never matches it.
 */
#ifndef ROCE_LOGIC_PATTERN_H
#define ROCE_LOGIC_PATTERN_H

#include <linux/types.h>

#define ROCE_PATTERN_PERIOD 16381

static inline __u8 roce_pattern_byte(__u64 at)
{
	__u32 x = (__u32)(at % ROCE_PATTERN_PERIOD + 1) * 0x9e3779b1U;

	return ((x ^ x >> 15) * 0x85ebca6bU) >> 24;
}

#endif
