// SPDX-License-Identifier: GPL-2.0-only
/* Carries a program's streams between the agent and the command that started it. */
#include <sys/ioctl.h>

#include "base/doc.h"
#include "live/server.h"

/* Sends a request about the peer's program. Returns how much input it has yet to take. */
static size_t tell(struct server *server, struct peer *peer, json_t *request, const void *blob,
		   size_t size)
{
	struct message reply;
	struct error err;
	size_t unwritten;

	json_object_set_new(request, "job", json_integer(peer->job));
	if (lab_call(server->lab, request, blob, size, &reply, &err)) {
		peer_fail(server, peer, &err);
		return 0;
	}
	unwritten = doc_number(reply.json, "unwritten");
	message_free(&reply);
	return unwritten;
}

/* A host with rails stands for its first. */
static int find_node(const struct fabric *fabric, const char *name, struct error *err)
{
	struct place place;
	int node;

	if (place_parse(fabric, name, &place, err))
		return -1;
	node = place.nodes[0];
	for (uint32_t i = 1; i < place.node_count; i++)
		if (!fabric->nodes[place.nodes[i]].rail ||
		    fabric->nodes[place.nodes[i]].host != fabric->nodes[place.nodes[0]].host)
			node = -1;
	if (place.kind != PLACE_NODES || node < 0)
		node = error_input(err, "\"%s\" is not one node. Name one, such as h1.", name);
	place_free(&place);
	return node;
}

void relay_start(struct server *server, struct peer *peer, json_t *request)
{
	const char *name = doc_text(request, "node");
	struct error err;
	int node = find_node(lab_fabric(server->lab), name, &err);

	if (node < 0) {
		peer_fail(server, peer, &err);
		return;
	}
	peer->job = ++server->last_job;
	json_object_set_new(request, "node", json_integer(node));
	tell(server, peer, json_incref(request), NULL, 0);
}

void relay_frame(struct server *server, struct peer *peer, const struct frame *frame)
{
	struct winsize size;
	int signal;

	server->active_wall_ns = wall_ns();
	if (frame->kind == FRAME_INPUT) {
		tell(server, peer, json_pack("{ss sb}", "do", "input", "end", !frame->size),
		     frame->data, frame->size);
		peer->feeding = frame->size > 0;
	} else if (frame->kind == FRAME_RESIZE && frame_copy(frame, &size, sizeof(size))) {
		tell(server, peer,
		     json_pack("{ss si si}", "do", "resize", "rows", size.ws_row, "columns",
			       size.ws_col),
		     NULL, 0);
	} else if (frame->kind == FRAME_SIGNAL && frame_copy(frame, &signal, sizeof(signal))) {
		tell(server, peer, json_pack("{ss si}", "do", "signal", "signal", signal), NULL, 0);
	}
}

void relay_tend(struct server *server, struct peer *peer)
{
	bool behind = peer->link.out.length > LINK_BACKLOG && !peer->link.closed;

	if (behind != peer->held) {
		peer->held = behind;
		tell(server, peer, json_pack("{ss sb}", "do", "hold", "on", behind), NULL, 0);
	}
	if (!peer->job)
		return;
	if (peer->link.closed) {
		tell(server, peer, json_pack("{ss s[I]}", "do", "stop", "jobs", peer->job), NULL,
		     0);
	} else if (peer->feeding &&
		   tell(server, peer, json_pack("{ss}", "do", "input"), NULL, 0) < LINK_BACKLOG) {
		peer->feeding = false;
		link_send(&peer->link, FRAME_TAKEN, NULL, 0);
	}
}

void relay_event(void *context, json_t *event, const void *blob)
{
	struct server *server = context;
	struct peer *peer = server->peers;

	while (peer && peer->job != doc_number(event, "job"))
		peer = peer->next;
	if (!peer)
		return;
	server->active_wall_ns = wall_ns();
	if (doc_is(event, "event", "output"))
		link_send(&peer->link,
			  doc_number(event, "stream") == 2 ? FRAME_STDERR : FRAME_STDOUT,
			  (const char *)blob + (size_t)doc_number(event, "offset"),
			  doc_number(event, "length"));
	else if (doc_is(event, "event", "done"))
		peer_finish(peer, doc_number(event, "exit_code"));
}
