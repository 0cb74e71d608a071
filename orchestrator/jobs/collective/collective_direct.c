// SPDX-License-Identifier: GPL-2.0-only
/*
 * All-to-all and gather: each share goes straight to its rank, by writes with an immediate. Without
 * admission all of it is under way at once, which no bounded set of buffers could take in; so the
 * data is the payload pattern, and the NIC compares every packet with it as it is accepted.
 */
#include "jobs/collective/collective_agent.h"

#define MESSAGE_BYTES (1 << 20)
#define POSTED_BYTES (48 << 20)

static uint32_t message_bytes(const struct collective *collective)
{
	return collective->spec.admission ? collective->admitted_bytes : MESSAGE_BYTES;
}

static void plan_strand(struct strand *strand)
{
	const struct collective *collective = strand->collective;
	uint32_t message = message_bytes(collective);
	uint64_t depth = (collective->spec.admission ? 4 * (uint64_t)strand->to->room :
						       POSTED_BYTES + collective->path_bytes) /
			 message;

	strand->messages = (strand->bytes - 1) / message + 1;
	strand->round_bytes = strand->bytes;
	/* A round ends when it has been received, so the last one may still await its ACK. */
	if (depth > 2 * strand->messages)
		depth = 2 * strand->messages;
	strand->data.from.send_depth = connection_depth(depth);
	strand->data.to.receive_depth = strand->data.from.send_depth;
	strand->data.verified = true;
	strand->stride = strand->data.from.send_depth / 4 + 1;
}

static bool make_message(struct strand *strand, uint64_t index, struct ibv_send_wr *request,
			 struct ibv_sge *piece)
{
	uint32_t message = message_bytes(strand->collective);
	uint64_t left = strand->bytes - index * message;
	struct error err;

	if (!strand->path.payload &&
	    verbs_payload_path(strand->from->device, strand->to->device,
			       strand->bytes < message ? strand->bytes : message, &strand->path,
			       &err)) {
		agent_break(strand->collective->task.agent, &err);
		return false;
	}
	connection_receive(&strand->data.to, NULL);
	connection_next_message(&strand->data, &strand->path, IBV_WR_RDMA_WRITE_WITH_IMM,
				left < message ? (uint32_t)left : message, request, piece);
	return true;
}

const struct exchange direct_exchange = {
	.plan = plan_strand,
	.make = make_message,
};
