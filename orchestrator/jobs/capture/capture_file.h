/* SPDX-License-Identifier: GPL-2.0-only */
/* Captured frames as they cross the channel, and the pcap file that they end up in. */
#ifndef JOBS_CAPTURE_CAPTURE_FILE_H
#define JOBS_CAPTURE_CAPTURE_FILE_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* The bytes of a "frames" event are a run of these, each followed by its frame, unpadded. */
struct captured_frame {
	uint64_t at_ns;
	uint32_t length;
	uint32_t port;
};

struct capture_file;

/* Starts a pcap file with nanosecond stamps. It takes path's place only when it is closed. */
struct capture_file *capture_file_open(const char *path, struct error *err);

/* Writes the bytes of a "frames" event. */
int capture_file_append(struct capture_file *file, const void *bytes, size_t length,
			struct error *err);

/* Finishes and frees the file. If it or an append failed, an earlier file at its path stands. */
int capture_file_close(struct capture_file *file, struct error *err);

#endif
