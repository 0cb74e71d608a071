/* SPDX-License-Identifier: GPL-2.0-only */
/* One round trip to the agent. */
#ifndef BASE_CALL_H
#define BASE_CALL_H

#include "base/channel.h"
#include "base/error.h"

#define CALL_REFUSED (-1)
#define CALL_BROKEN (-2)

/*
 * Sends a request, which it takes over, and waits for the reply through any signal. Returns 0, and
 * the caller frees the reply with message_free(); reply may be NULL. Otherwise the reply is empty:
 * CALL_REFUSED gives the agent's message and status, and CALL_BROKEN means that the agent is gone.
 */
int wire_call(const struct channel *channel, json_t *request, const void *blob, size_t blob_size,
	      struct message *reply, struct error *err);

#endif
