/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one framing. A message is a JSON object and an optional binary blob. It goes between the lab
 * and its agent, and between a command and a live lab's daemon.
 *
 * The descriptor is a socket, or the guest's device. If it does not block, nor does the channel:
 * what cannot be sent yet is queued, and a message that has partly arrived is kept for next time.
 */
#ifndef BASE_CHANNEL_H
#define BASE_CHANNEL_H

#include <jansson.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/strbuf.h"

/* The largest JSON text, and the largest blob, that one message may carry. */
#define CHANNEL_MAX_BYTES (1U << 30)
#define CHANNEL_FOREVER (-1)

/* Starts as { fd }. */
struct channel {
	int fd;
	bool closed; /* by the other end */
	struct strbuf unsent;

	/*
	 * The message that is arriving. Both ends are on one machine, so this is in its byte order.
	 */
	struct message_head {
		uint32_t magic;
		uint32_t blob_size;
		uint32_t json_size;
	} head;
	char *body;	/* the blob and then the text; NULL until the head is whole */
	size_t arrived; /* of the head, or of the body */
};

struct message {
	json_t *json;
	void *blob; /* NULL when blob_size is 0 */
	size_t blob_size;
};

/*
 * Sends a message, and takes over the JSON's reference. Returns 0, -EPIPE if the peer is gone (no
 * SIGPIPE is raised), -EMSGSIZE, or another negative errno.
 */
int channel_send(struct channel *channel, json_t *json, const void *blob, size_t blob_size);

/* Sends as much of the queue as the descriptor takes. */
int channel_flush(struct channel *channel);

static inline struct pollfd channel_pollfd(const struct channel *channel)
{
	return (struct pollfd){ channel->fd, POLLIN | (channel->unsent.length ? POLLOUT : 0), 0 };
}

/*
 * Receives one message, which the caller releases with message_free(). The guest's device takes
 * only CHANNEL_FOREVER, and freezes the whole guest meanwhile. Returns 0, or a negative errno with
 * *message empty:
 *   -ETIMEDOUT, -EINTR  nothing came for timeout_ms, or a signal came meanwhile; call it again
 *   -EPIPE              the peer is gone
 *   -EBADMSG            what came is not a message
 */
int channel_receive(struct channel *channel, struct message *message, int timeout_ms);

/* Closes the descriptor, unless it is negative, and frees what is queued. */
void channel_close(struct channel *channel);

/* Releases what a message holds and leaves it empty. */
void message_free(struct message *message);

#endif
