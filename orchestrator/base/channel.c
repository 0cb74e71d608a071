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

#define FRAME_MAGIC 0x31424c52u /* "RLB1" */

/* Both ends run on one machine, so the fields are in its byte order. */
struct frame {
	uint32_t magic;
	uint32_t json_size;
	uint32_t blob_size;
};

static int transfer_error(void)
{
	return errno == ECONNRESET ? -EPIPE : -errno;
}

static ssize_t write_some(int fd, struct iovec *parts, size_t count)
{
	struct msghdr header = { .msg_iov = parts, .msg_iovlen = count };
	ssize_t written = sendmsg(fd, &header, MSG_NOSIGNAL);

	if (written < 0 && errno == ENOTSOCK)
		return writev(fd, parts, (int)count);
	return written;
}

static int write_all(int fd, struct iovec *parts, size_t count)
{
	while (count) {
		ssize_t written = write_some(fd, parts, count);

		if (written < 0 && errno == EINTR)
			continue;
		if (written < 0)
			return transfer_error();
		for (; count && (size_t)written >= parts->iov_len; parts++, count--)
			written -= (ssize_t)parts->iov_len;
		if (count) {
			parts->iov_base = (char *)parts->iov_base + written;
			parts->iov_len -= written;
		}
	}
	return 0;
}

int channel_send(const struct channel *channel, const json_t *json, const void *blob,
		 size_t blob_size)
{
	char *text = json_dumps(json, JSON_COMPACT);
	int status = -EMSGSIZE;

	if (!text)
		return -EINVAL;

	size_t text_size = strlen(text);
	struct frame frame = { FRAME_MAGIC, text_size, blob_size };
	struct iovec parts[] = {
		{ &frame, sizeof(frame) },
		{ text, text_size },
		{ (void *)blob, blob_size },
	};

	if (text_size <= CHANNEL_MAX_BYTES && blob_size <= CHANNEL_MAX_BYTES)
		status = write_all(channel->write_fd, parts, blob_size ? 3 : 2);
	free(text);
	return status;
}

static int read_all(int fd, void *buffer, size_t size)
{
	char *next = buffer;

	while (size) {
		ssize_t got = read(fd, next, size);

		if (got < 0 && errno == EINTR)
			continue;
		if (got <= 0)
			return got ? transfer_error() : -EPIPE;
		next += got;
		size -= got;
	}
	return 0;
}

static int read_json(int fd, size_t size, json_t **json)
{
	char *text = malloc(size);
	int status = text ? read_all(fd, text, size) : -ENOMEM;

	if (!status) {
		*json = json_loadb(text, size, JSON_ALLOW_NUL, NULL);
		status = json_is_object(*json) ? 0 : -EBADMSG;
	}
	free(text);
	return status;
}

static int read_message(int fd, struct message *message)
{
	struct frame frame;
	int status = read_all(fd, &frame, sizeof(frame));

	if (status)
		return status;
	if (frame.magic != FRAME_MAGIC || !frame.json_size || frame.json_size > CHANNEL_MAX_BYTES ||
	    frame.blob_size > CHANNEL_MAX_BYTES)
		return -EBADMSG;
	status = read_json(fd, frame.json_size, &message->json);
	if (status || !frame.blob_size)
		return status;
	message->blob = malloc(frame.blob_size);
	message->blob_size = frame.blob_size;
	return message->blob ? read_all(fd, message->blob, frame.blob_size) : -ENOMEM;
}

int channel_receive(const struct channel *channel, struct message *message, int timeout_ms)
{
	struct pollfd readable = { .fd = channel->read_fd, .events = POLLIN };
	int status = poll(&readable, 1, timeout_ms);

	*message = (struct message){ 0 };
	if (status <= 0)
		return status ? -errno : -ETIMEDOUT;
	status = read_message(channel->read_fd, message);
	if (status)
		message_free(message);
	return status;
}

void message_free(struct message *message)
{
	json_decref(message->json);
	free(message->blob);
	*message = (struct message){ 0 };
}
