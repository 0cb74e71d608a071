// SPDX-License-Identifier: GPL-2.0-only
/* Answering a command. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "live/server.h"

void peer_finish(struct peer *peer, int status)
{
	link_send(&peer->link, FRAME_EXIT, &status, sizeof(status));
	peer->answered = true;
	peer->job = 0;
}

void peer_report(struct peer *peer, const struct error *err)
{
	char *text = error_text(err), *line = xasprintf("rocelab: %s\n", text);

	link_send(&peer->link, FRAME_STDERR, line, strlen(line));
	peer_finish(peer, err->status);
	free(line);
	free(text);
}

void peer_fail(struct server *server, struct peer *peer, const struct error *err)
{
	peer_report(peer, err);
	if (err->status == STATUS_NO_VERDICT && !server->failed) {
		server->failed = true;
		server->failure = *err;
	}
}

static ssize_t write_to_peer(void *context, const char *bytes, size_t size)
{
	struct peer *peer = context;

	link_send(&peer->link, FRAME_STDOUT, bytes, size);
	while (peer->evaluating && peer->link.out.length > LINK_BACKLOG && !server_line_cancelled) {
		poll(&(struct pollfd){ peer->link.fd, POLLOUT, 0 }, 1, 100);
		link_flush(&peer->link);
	}
	return size;
}

FILE *peer_stream(struct peer *peer)
{
	FILE *stream = fopencookie(peer, "w", (cookie_io_functions_t){ .write = write_to_peer });

	if (!stream)
		abort();
	return stream;
}
