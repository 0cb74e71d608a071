// SPDX-License-Identifier: GPL-2.0-only
#include "live/server.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"

/* How long the clock rests between steps: just after activity, with a command connected, or not. */
#define ACTIVE_REST_MS 2
#define ATTENDED_REST_MS 50
#define IDLE_REST_MS 500
#define ACTIVE_FOR_NS 200000000

volatile sig_atomic_t server_line_cancelled;
static volatile sig_atomic_t stopping, watched_fd = -1;

uint64_t wall_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static void on_stop(int signal __attribute__((unused)))
{
	stopping = true;
	server_line_cancelled = true;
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
		fcntl(watched_fd, F_SETFL, 0);
	watched_fd = peer ? peer->link.fd : -1;
	server_line_cancelled = stopping;
	if (!peer)
		return;
	fcntl(watched_fd, F_SETOWN, getpid());
	fcntl(watched_fd, F_SETFL, O_ASYNC);
	on_io(SIGIO);
}

static void accept_peers(struct server *server)
{
	int fd;

	while ((fd = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0) {
		struct peer *peer;

		if (registry_own_peer(fd) < 0) {
			close(fd);
			continue;
		}
		peer = xcalloc(1, sizeof(*peer));
		peer->link.fd = fd;
		peer->next = server->peers;
		server->peers = peer;
	}
}

static void remove_peer(struct peer **place)
{
	struct peer *peer = *place;

	*place = peer->next;
	link_close(&peer->link);
	json_decref(peer->request);
	free(peer);
}

static void serve_peer(struct server *server, struct peer *peer)
{
	struct frame frame;

	link_read(&peer->link);
	while (!peer->answered && !server->failed) {
		if (peer->request && !peer->link.closed)
			request_serve(server, peer);
		if (!link_next(&peer->link, &frame))
			break;
		if (peer->job)
			relay_frame(server, peer, &frame);
		else if (frame.kind == FRAME_REQUEST && !peer->request)
			peer->request = json_loadb(frame.data, frame.size, JSON_ALLOW_NUL, NULL);
		else
			peer_finish(peer, STATUS_BAD_INPUT);
	}
	if (peer->job && !server->failed)
		relay_tend(server, peer);
}

/* A line that waits calls this again from inside serve_peer(), which may remove other peers. */
static void serve_peers(struct server *server)
{
	accept_peers(server);
	for (struct peer *peer = server->peers; peer; peer = peer->next) {
		link_flush(&peer->link);
		if (!peer->evaluating)
			serve_peer(server, peer);
	}
	for (struct peer **place = &server->peers; *place;) {
		struct peer *peer = *place;

		if (!peer->evaluating &&
		    (peer->link.closed || (peer->answered && !peer->link.out.length)))
			remove_peer(place);
		else
			place = &peer->next;
	}
}

static int rest_ms(const struct server *server)
{
	if (pacer_is_behind(&server->pacer, lab_now(server->lab)))
		return 0;
	if (wall_ns() - server->active_wall_ns < ACTIVE_FOR_NS)
		return ACTIVE_REST_MS;
	return server->peers ? ATTENDED_REST_MS : IDLE_REST_MS;
}

/* Sleeps until the next step is due, or a command wants something. */
static void rest(const struct server *server)
{
	struct pollfd *fds = NULL;
	size_t count = 0;

	*ARRAY_PUSH(fds, count) = (struct pollfd){ server->listener, POLLIN, 0 };
	for (struct peer *peer = server->peers; peer; peer = peer->next)
		*ARRAY_PUSH(fds, count) =
			(struct pollfd){ peer->link.fd, link_events(&peer->link), 0 };
	poll(fds, count, rest_ms(server));
	free(fds);
}

/* Keeps the lab paced and its other users served while a line waits. */
static bool pace(void *context, struct lab *lab, uint64_t *until_ns)
{
	struct server *server = context;
	uint64_t allowed_ns;

	if (server->lab != lab) {
		server->lab = lab;
		pacer_settle(&server->pacer, lab_now(lab), wall_ns());
	}
	pacer_end(&server->pacer, lab_now(lab), wall_ns());
	if (*until_ns > lab_now(lab))
		rest(server);
	serve_peers(server);
	allowed_ns = pacer_begin(&server->pacer, lab_now(lab), wall_ns());
	*until_ns = MIN(*until_ns, allowed_ns);
	return !server_line_cancelled && !server->failed;
}

static void lab_ended(void *context, struct lab *lab)
{
	struct server *server = context;
	struct error err;

	if (server->lab != lab)
		return;
	server->lab = NULL;
	error_input(&err, "the program was ended, since its lab was replaced by a new fabric.");
	for (struct peer *peer = server->peers; peer; peer = peer->next)
		if (peer->job)
			peer_fail(server, peer, &err);
}

void server_prepare(struct server *server)
{
	struct sigaction stop = { .sa_handler = on_stop, .sa_flags = SA_RESTART };
	struct sigaction io = { .sa_handler = on_io, .sa_flags = SA_RESTART };

	server->hooks = (struct lab_live){ pace, relay_event, lab_ended, server };
	server->last_job = LAB_FOREIGN_JOB;
	server->started_wall_ns = wall_ns();
	sigaction(SIGTERM, &stop, NULL);
	sigaction(SIGINT, &stop, NULL);
	sigaction(SIGIO, &io, NULL);
	signal(SIGPIPE, SIG_IGN);
}

void server_run(struct server *server)
{
	while (!stopping && !server->failed) {
		uint64_t until_ns;

		rest(server);
		until_ns = pacer_begin(&server->pacer, lab_now(server->lab), wall_ns());
		server->failed = lab_step(server->lab, until_ns, &server->failure) < 0;
		pacer_end(&server->pacer, lab_now(server->lab), wall_ns());
		if (!server->failed)
			serve_peers(server);
	}
}

void server_dismiss(struct server *server)
{
	struct error err = server->failure;

	if (!server->failed)
		error_system(&err, "the lab \"%s\" was taken down.", server->name.text);
	err.status = STATUS_NO_VERDICT;
	accept_peers(server);
	while (server->peers) {
		if (!server->peers->answered)
			peer_report(server->peers, &err);
		remove_peer(&server->peers);
	}
}
