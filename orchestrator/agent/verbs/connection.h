/* SPDX-License-Identifier: GPL-2.0-only */
/* Two reliable queue pairs, connected to each other and bound to a meter. */
#ifndef AGENT_VERBS_CONNECTION_H
#define AGENT_VERBS_CONNECTION_H

#include "agent/verbs/verbs.h"

/* The most that one queue holds: rxe's largest completion queue. */
#define CONNECTION_MAX_DEPTH 32767
#define DSCP_UNSET 64

/* What the packets of a connection look like. */
struct connection_options {
	uint32_t meter;
	uint32_t dscp; /* or DSCP_UNSET, for the NIC's */
	uint32_t ttl;
	uint32_t via; /* or ROCE_NONE */
	uint32_t retries;
	uint64_t rate_bps; /* of the data; 0 for no limit */
};

struct connection_end {
	/* The caller sets these. An end with neither queue has no completions. */
	struct device *device;
	uint32_t send_depth;
	uint32_t receive_depth;
	struct completion_handler handler; /* if ready is NULL, the caller polls when it likes */

	struct ibv_qp *qp;
	struct ibv_cq *cq;
};

/* Data goes from one end to the other, whichever asks for it. It must not move in memory. */
struct connection {
	struct connection_end from;
	struct connection_end to;
	bool verified;	     /* the caller sets it if the data is the payload pattern */
	uint64_t pattern_at; /* where in the stream the next message starts */
};

/*
 * Makes and connects the queue pairs, and notes their bindings for verbs_commit(). After a failure
 * too, the caller closes it.
 */
int connection_open(struct connection *connection, const struct connection_options *options,
		    struct error *err);

/* Discards whatever is outstanding. Harmless on one that is zeroed or closed. */
void connection_close(struct connection *connection);

/*
 * Fills in a request that moves the next length bytes of the pattern: a write, read or send, with
 * or without an immediate.
 */
void connection_next_message(struct connection *connection, const struct payload_path *path,
			     enum ibv_wr_opcode opcode, uint32_t length,
			     struct ibv_send_wr *request, struct ibv_sge *piece);

/* Post requests, and break the agent if that fails. piece may be NULL, for an immediate alone. */
void connection_send(struct connection_end *end, struct ibv_send_wr *first);
void connection_receive(struct connection_end *end, struct ibv_sge *piece);

/* The least depth of this many entries that rxe would round up to anyway. */
uint32_t connection_depth(uint64_t entries);

/* The RoCE payload of a packet from this node. */
uint32_t connection_mtu(const struct net *net, uint32_t node);

/* Refuses, with status 2, a job whose queues would take more than half of the memory. */
int connection_check_memory(uint64_t connections, uint64_t entries, struct error *err);

#endif
