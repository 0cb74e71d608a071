/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Framed messages between the lab and its agent: a JSON object and an optional binary blob.
 * The descriptors may be pipes, a socket, or the guest's host channel device.
 */
#ifndef BASE_CHANNEL_H
#define BASE_CHANNEL_H

#include <jansson.h>
#include <stddef.h>

/* The largest JSON text, and the largest blob, that one message may carry. */
#define CHANNEL_MAX_BYTES (1u << 30)
#define CHANNEL_FOREVER (-1)

/* Blocking descriptors, which may be the same one. Whoever opened them closes them. */
struct channel {
	int read_fd;
	int write_fd;
};

struct message {
	json_t *json;
	void *blob; /* from malloc; NULL when blob_size is 0 */
	size_t blob_size;
};

/*
 * Sends one whole message; signals do not cut it short. Returns 0, -EPIPE if the peer is gone
 * (no SIGPIPE is raised on a socket), -EMSGSIZE, or another negative errno.
 */
int channel_send(const struct channel *channel, const json_t *json, const void *blob,
		 size_t blob_size);

/*
 * Receives one message, which the caller releases with message_free(). Waits at most timeout_ms
 * of wall time for it to begin; the guest device takes only CHANNEL_FOREVER, and freezes the
 * whole guest meanwhile. Returns 0, or a negative errno with *message empty:
 *   -ETIMEDOUT, -EINTR  time ran out or a signal handler ran; nothing is lost, so call again
 *   -EPIPE              the peer is gone
 *   -EBADMSG            what came is not a message
 */
int channel_receive(const struct channel *channel, struct message *message, int timeout_ms);

/* Releases what a message holds and leaves it empty. */
void message_free(struct message *message);

#endif
