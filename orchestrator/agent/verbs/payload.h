/* SPDX-License-Identifier: GPL-2.0-only */
/* The memory that all built-in flows share: the pattern to send from, and a place to put it. */
#ifndef AGENT_VERBS_PAYLOAD_H
#define AGENT_VERBS_PAYLOAD_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "logic/pattern.h"

#define PAYLOAD_MAX_MESSAGE (1U << 30)

struct payload {
	size_t capacity; /* the longest message that it serves */
	/* The stream from position 0, a period longer than the capacity. */
	uint8_t *source;
	uint8_t *scratch; /* only to write to: its pages repeat */
};

/* Fails with status 3 and leaves nothing. Real memory stays under 70 MiB whatever the capacity. */
int payload_init(struct payload *payload, size_t capacity, struct error *err);
void payload_release(struct payload *payload);

static inline size_t payload_source_size(const struct payload *payload)
{
	return payload->capacity + ROCE_PATTERN_PERIOD;
}

/* Where to send from, or compare with, at this position in the stream. */
static inline uint8_t *payload_at(const struct payload *payload, uint64_t position)
{
	return payload->source + position % ROCE_PATTERN_PERIOD;
}

#endif
