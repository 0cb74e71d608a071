// SPDX-License-Identifier: GPL-2.0-only
/* Answering a command. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "live/server.h"

volatile sig_atomic_t server_line_cancelled, server_stopping;
static volatile sig_atomic_t watched_fd = -1;

void peer_finish(struct peer *peer, int status)
{
	channel_send(&peer->channel, json_pack("{si}", "exit", status), NULL, 0);
	peer->answered = true;
	peer->job = 0;
}

void peer_answer(struct peer *peer, json_t *answer)
{
	channel_send(&peer->channel, json_pack("{si so}", "exit", STATUS_PASS, "answer", answer),
		     NULL, 0);
	peer->answered = true;
}

void peer_report(struct peer *peer, const struct error *err)
{
	g_autofree char *text = error_text(err);
	g_autofree char *line = xasprintf("rocelab: %s\n", text);

	channel_send(&peer->channel, json_pack("{si}", "stream", STDERR_FILENO), line,
		     strlen(line));
	peer_finish(peer, err->status);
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

	channel_send(&peer->channel, json_pack("{si}", "stream", STDOUT_FILENO), bytes, size);
	while (peer->evaluating && peer->channel.unsent.length > LIVE_BACKLOG &&
	       !server_line_cancelled) {
		poll(&(struct pollfd){ peer->channel.fd, POLLOUT, 0 }, 1, 100);
		channel_flush(&peer->channel);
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

/* A line may loop in Lua and never return to the server, so its peer is watched by SIGIO. */
static void on_io(int signal __attribute__((unused)))
{
	struct pollfd watched = { watched_fd, POLLIN, 0 };
	int saved = errno;

	if (poll(&watched, 1, 0) > 0)
		server_line_cancelled = true;
	errno = saved;
}

void server_watch(const struct peer *peer)
{
	if (watched_fd >= 0)
		fcntl(watched_fd, F_SETFL, O_NONBLOCK);
	watched_fd = peer ? peer->channel.fd : -1;
	server_line_cancelled = server_stopping;
	if (!peer)
		return;
	sigaction(SIGIO, &(struct sigaction){ .sa_handler = on_io, .sa_flags = SA_RESTART }, NULL);
	fcntl(watched_fd, F_SETOWN, getpid());
	fcntl(watched_fd, F_SETFL, O_NONBLOCK | O_ASYNC);
	on_io(SIGIO);
}
