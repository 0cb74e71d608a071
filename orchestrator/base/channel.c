// SPDX-License-Identifier: GPL-2.0-only
#include "base/channel.h"

#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/alloc.h"

#define MAGIC 0x32424c52U /* "RLB2" */

int channel_flush(struct channel *channel)
{
	struct strbuf *unsent = &channel->unsent;
	size_t done = 0;
	int error = 0;

	while (done < unsent->length && (!error || error == EINTR)) {
		ssize_t sent =
			send(channel->fd, unsent->data + done, unsent->length - done, MSG_NOSIGNAL);

		if (sent < 0 && errno == ENOTSOCK)
			sent = write(channel->fd, unsent->data + done, unsent->length - done);
		error = sent < 0 ? errno : 0;
		done += sent < 0 ? 0 : sent;
	}
	if (error != EAGAIN) {
		strbuf_clear(unsent);
		return error == ECONNRESET ? -EPIPE : -error;
	}
	unsent->length -= done;
	memmove(unsent->data, unsent->data + done, unsent->length);
	return 0;
}

int channel_send(struct channel *channel, json_t *json, const void *blob, size_t blob_size)
{
	char *text = json_dumps(json, JSON_COMPACT);
	int status = text ? -EMSGSIZE : -EINVAL;

	if (text && strlen(text) <= CHANNEL_MAX_BYTES && blob_size <= CHANNEL_MAX_BYTES) {
		struct message_head head = { MAGIC, blob_size, strlen(text) };

		strbuf_add(&channel->unsent, &head, sizeof(head));
		strbuf_add(&channel->unsent, blob, blob_size);
		strbuf_puts(&channel->unsent, text);
		status = channel_flush(channel);
	}
	json_decref(json);
	free(text);
	return status;
}

/* Reads until so many bytes of the head or the body have arrived. */
static int fill(struct channel *channel, void *bytes, size_t size, int timeout_ms)
{
	while (channel->arrived < size) {
		int ready = timeout_ms < 0 ?
				    1 :
				    poll(&(struct pollfd){ channel->fd, POLLIN, 0 }, 1, timeout_ms);
		ssize_t got = ready > 0 ? read(channel->fd, (char *)bytes + channel->arrived,
					       size - channel->arrived) :
					  -1;

		if (!ready || (got < 0 && errno == EAGAIN))
			return -ETIMEDOUT;
		if (got <= 0)
			return got && errno != ECONNRESET ? -errno : -EPIPE;
		channel->arrived += got;
	}
	channel->arrived = 0;
	return 0;
}

static int receive(struct channel *channel, struct message *message, int timeout_ms)
{
	struct message_head *head = &channel->head;
	int status = channel->body ? 0 : fill(channel, head, sizeof(*head), timeout_ms);

	if (status)
		return status;
	if (head->magic != MAGIC || head->json_size > CHANNEL_MAX_BYTES ||
	    head->blob_size > CHANNEL_MAX_BYTES)
		return -EBADMSG;
	if (!channel->body)
		channel->body = xmalloc((size_t)head->blob_size + head->json_size);
	status =
		fill(channel, channel->body, (size_t)head->blob_size + head->json_size, timeout_ms);
	if (status)
		return status;
	message->json =
		json_loadb(channel->body + head->blob_size, head->json_size, JSON_ALLOW_NUL, NULL);
	message->blob_size = head->blob_size;
	if (head->blob_size)
		message->blob = channel->body;
	else
		free(channel->body);
	channel->body = NULL;
	return json_is_object(message->json) ? 0 : -EBADMSG;
}

int channel_receive(struct channel *channel, struct message *message, int timeout_ms)
{
	int status;

	*message = (struct message){ 0 };
	status = receive(channel, message, timeout_ms);
	if (status)
		message_free(message);
	channel->closed |= status && status != -ETIMEDOUT && status != -EINTR;
	return status;
}

void channel_close(struct channel *channel)
{
	if (channel->fd >= 0)
		close(channel->fd);
	strbuf_free(&channel->unsent);
	free(channel->body);
	*channel = (struct channel){ -1 };
}

void message_free(struct message *message)
{
	json_decref(message->json);
	free(message->blob);
	*message = (struct message){ 0 };
}
