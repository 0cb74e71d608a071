// SPDX-License-Identifier: GPL-2.0-only
#include "agent/verbs/payload.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#define PAGE_BYTES 4096UL

/* After this many bytes the pattern is back in step with the pages. */
#define SOURCE_REPEAT (ROCE_PATTERN_PERIOD * PAGE_BYTES)

/* The scratch is a few pages that stay in the processor's cache. */
#define LEAST_SCRATCH_REPEAT (8 * PAGE_BYTES)
#define MOST_SCRATCH_REPEATS 128

/* Maps size bytes in which the same pages come round every repeat bytes. */
static uint8_t *map_repeating(size_t size, size_t repeat)
{
	int flags = MAP_PRIVATE | MAP_ANONYMOUS, access = PROT_READ | PROT_WRITE;
	uint8_t *start;
	size_t at = 0;
	int fd;

	if (size <= repeat)
		start = mmap(NULL, size, access, flags | MAP_POPULATE, -1, 0);
	else
		start = mmap(NULL, size, PROT_NONE, flags | MAP_NORESERVE, -1, 0);
	if (start == MAP_FAILED)
		return NULL;
	if (size <= repeat)
		return start;
	fd = memfd_create("payload", MFD_CLOEXEC);
	if (fd >= 0 && !ftruncate(fd, (off_t)repeat)) {
		while (at < size &&
		       mmap(start + at, MIN(repeat, size - at), access,
			    MAP_SHARED | MAP_FIXED | MAP_POPULATE, fd, 0) != MAP_FAILED)
			at += repeat;
	}
	if (fd >= 0)
		close(fd);
	if (at >= size)
		return start;
	munmap(start, size);
	return NULL;
}

int payload_init(struct payload *payload, size_t capacity, struct error *err)
{
	size_t distinct;

	payload->capacity = capacity;
	payload->source = map_repeating(payload_source_size(payload), SOURCE_REPEAT);
	payload->scratch =
		map_repeating(capacity, MAX(LEAST_SCRATCH_REPEAT, capacity / MOST_SCRATCH_REPEATS));
	if (!payload->source || !payload->scratch) {
		error_errno(err, "cannot map %zu bytes for messages", capacity);
		payload_release(payload);
		return -1;
	}
	distinct = MIN(payload_source_size(payload), SOURCE_REPEAT);
	for (size_t at = 0; at < ROCE_PATTERN_PERIOD; at++)
		payload->source[at] = roce_pattern_byte(at);
	for (size_t at = ROCE_PATTERN_PERIOD; at < distinct; at += ROCE_PATTERN_PERIOD)
		memcpy(payload->source + at, payload->source,
		       MIN(ROCE_PATTERN_PERIOD, distinct - at));
	return 0;
}

void payload_release(struct payload *payload)
{
	if (payload->source)
		munmap(payload->source, payload_source_size(payload));
	if (payload->scratch)
		munmap(payload->scratch, payload->capacity);
	*payload = (struct payload){ 0 };
}
