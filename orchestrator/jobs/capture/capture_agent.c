// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each port has a packet socket with a ring of blocks, and wakes the agent when a block fills.
 * libpcap's own reader would get the rest of a block only by waiting for a timeout, and in the
 * guest waiting moves the clock; so the ring is read here, the block that is still open included.
 */
#include <jansson.h>
#include <linux/if_packet.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "agent/agent.h"
#include "base/alloc.h"
#include "jobs/capture/capture_file.h"

#define BLOCK_BYTES (64 << 10)

/* Shared by a capture's ports. In the guest no time passes before the agent empties a block. */
#define RING_BYTES (2 << 20)
#define NATIVE_RING_BYTES (64 << 20)
#define LEAST_BLOCKS 4

#define BLOCK_TIMEOUT_MS 60000
#define NATIVE_BLOCK_TIMEOUT_MS 20

struct capture_task;

struct tap {
	struct capture_task *capture;
	struct watch watch;
	uint32_t port;
	uint8_t *ring;
	uint32_t block;	 /* being read */
	uint32_t taken;	 /* of its frames */
	uint32_t offset; /* of the last one taken */
	bool stirred;	 /* it has had frames since its losses were last asked for */
};

struct capture_task {
	struct task task;
	uint32_t blocks;	/* of each ring */
	uint64_t realtime_lead; /* of the clock that stamps frames, over CLOCK_MONOTONIC */
	bool closing;
	struct strbuf frames;
	size_t tap_count;
	struct tap taps[];
};

static struct tpacket_hdr_v1 *block_of(const struct tap *tap)
{
	return &((struct tpacket_block_desc *)(tap->ring + (size_t)tap->block * BLOCK_BYTES))
			->hdr.bh1;
}

/* The tap's next frame, or NULL. Blocks that are used up go back to the kernel. */
static const struct tpacket3_hdr *peek(struct tap *tap)
{
	for (;;) {
		const uint8_t *start = tap->ring + (size_t)tap->block * BLOCK_BYTES;
		struct tpacket_hdr_v1 *block = block_of(tap);
		bool full =
			__atomic_load_n(&block->block_status, __ATOMIC_ACQUIRE) & TP_STATUS_USER;
		const struct tpacket3_hdr *last = (const void *)(start + tap->offset);

		/* On the user's kernel, another CPU may be writing to the open block. */
		if (!full && tap->capture->task.agent->native && !tap->capture->closing)
			return NULL;
		if (tap->taken < block->num_pkts)
			return (const void *)(start + (tap->taken ?
							       tap->offset + last->tp_next_offset :
							       block->offset_to_first_pkt));
		if (!full)
			return NULL;
		block->num_pkts = 0;
		__atomic_store_n(&block->block_status, TP_STATUS_KERNEL, __ATOMIC_RELEASE);
		tap->block = (tap->block + 1) % tap->capture->blocks;
		tap->taken = 0;
		tap->offset = 0;
	}
}

static uint64_t stamp_of(const struct tpacket3_hdr *frame)
{
	return frame->tp_sec * NS_PER_S + frame->tp_nsec;
}

static void take(struct tap *tap, const struct tpacket3_hdr *frame)
{
	struct capture_task *capture = tap->capture;
	struct captured_frame head = {
		.at_ns = loop_lab_time(capture->task.agent->loop,
				       stamp_of(frame) - capture->realtime_lead),
		.length = frame->tp_snaplen,
		.port = tap->port,
	};

	strbuf_add(&capture->frames, &head, sizeof(head));
	strbuf_add(&capture->frames, (const uint8_t *)frame + frame->tp_mac, frame->tp_snaplen);
	tap->offset = (uint32_t)(((const uint8_t *)frame - tap->ring) % BLOCK_BYTES);
	tap->taken++;
	tap->stirred = true;
}

/* Takes the earliest frame that any tap has; ties go to the port listed first. */
static bool take_earliest(struct capture_task *capture)
{
	const struct tpacket3_hdr *earliest = NULL;
	struct tap *owner = NULL;

	for (struct tap *tap = capture->taps; tap < capture->taps + capture->tap_count; tap++) {
		const struct tpacket3_hdr *frame = peek(tap);

		if (frame && (!earliest || stamp_of(frame) < stamp_of(earliest))) {
			earliest = frame;
			owner = tap;
		}
	}
	if (owner)
		take(owner, earliest);
	return owner;
}

static void drain(struct capture_task *capture)
{
	json_int_t count = 0;

	while (take_earliest(capture))
		count++;
	if (count)
		task_event_bytes(&capture->task, "frames", json_pack("{s:I}", "count", count),
				 capture->frames.data, capture->frames.length);
	strbuf_clear(&capture->frames);
}

static void tap_ready(struct watch *watch, uint32_t events)
{
	(void)events;
	drain(container_of(watch, struct tap, watch)->capture);
}

static void check_losses(struct tap *tap)
{
	struct agent *agent = tap->capture->task.agent;
	struct tpacket_stats_v3 stats = { 0 };
	socklen_t size = sizeof(stats);
	struct error err;

	tap->stirred = false;
	if (!getsockopt(tap->watch.fd, SOL_PACKET, PACKET_STATISTICS, &stats, &size) &&
	    !stats.tp_drops)
		return;
	error_system(&err, "The capture at %s>%s lost %u frames. Capture fewer ports at once.",
		     agent->net->nodes[net_port_node(agent->net, tap->port)].name,
		     agent->net->ports[tap->port].name, stats.tp_drops);
	agent_break(agent, &err);
}

static void flush_capture(struct task *task)
{
	struct capture_task *capture = container_of(task, struct capture_task, task);

	drain(capture);
	for (size_t i = 0; i < capture->tap_count; i++) {
		if (capture->taps[i].stirred)
			check_losses(&capture->taps[i]);
	}
}

static int attach(const struct tap *tap, uint16_t protocol)
{
	struct sockaddr_ll port = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(protocol),
		.sll_ifindex = net_ifindex(tap->port),
	};

	return bind(tap->watch.fd, (const struct sockaddr *)&port, sizeof(port));
}

static void close_taps(struct capture_task *capture)
{
	for (struct tap *tap = capture->taps; tap < capture->taps + capture->tap_count; tap++) {
		if (tap->ring)
			munmap(tap->ring, (size_t)capture->blocks * BLOCK_BYTES);
		if (tap->watch.fd >= 0) {
			loop_unwatch(capture->task.agent->loop, &tap->watch);
			close(tap->watch.fd);
		}
	}
}

static void stop_capture(struct task *task)
{
	struct capture_task *capture = container_of(task, struct capture_task, task);

	/* Binding to a protocol that never comes waits for every writer to leave the ring. */
	for (size_t i = 0; task->agent->native && i < capture->tap_count; i++)
		attach(&capture->taps[i], ETH_P_LOOP);
	capture->closing = true;
	flush_capture(task);
	close_taps(capture);
	task_done(task, NULL);
}

static void release_capture(struct task *task)
{
	struct capture_task *capture = container_of(task, struct capture_task, task);

	strbuf_free(&capture->frames);
	free(capture);
}

static int open_tap(struct tap *tap, struct error *err)
{
	struct agent *agent = tap->capture->task.agent;
	struct tpacket_req3 ring = {
		.tp_block_size = BLOCK_BYTES,
		.tp_block_nr = tap->capture->blocks,
		.tp_frame_size = BLOCK_BYTES,
		.tp_frame_nr = tap->capture->blocks,
		.tp_retire_blk_tov = agent->native ? NATIVE_BLOCK_TIMEOUT_MS : BLOCK_TIMEOUT_MS,
	};
	int version = TPACKET_V3, fd;
	void *mapped = MAP_FAILED;

	if (net_enter(agent->net, net_port_node(agent->net, tap->port), err))
		return -1;
	fd = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
	tap->watch = (struct watch){ fd, tap_ready };
	if (fd >= 0 && !setsockopt(fd, SOL_PACKET, PACKET_VERSION, &version, sizeof(version)) &&
	    !setsockopt(fd, SOL_PACKET, PACKET_RX_RING, &ring, sizeof(ring)))
		mapped = mmap(NULL, (size_t)ring.tp_block_nr * BLOCK_BYTES, PROT_READ | PROT_WRITE,
			      MAP_SHARED, fd, 0);
	if (mapped != MAP_FAILED)
		tap->ring = mapped;
	if (!tap->ring || attach(tap, ETH_P_ALL))
		return error_errno(err, "cannot capture at %s>%s",
				   agent->net->nodes[net_port_node(agent->net, tap->port)].name,
				   agent->net->ports[tap->port].name);
	return loop_watch(agent->loop, &tap->watch, EPOLLIN | EPOLLET, err);
}

/* The request's blob lists the ports. */
static int capture_start(struct agent *agent, struct request *request, struct error *err)
{
	static const struct task_ops ops = {
		.stop = stop_capture,
		.flush = flush_capture,
		.release = release_capture,
	};
	const uint32_t *ports = request->blob;
	size_t count = request->blob_length / sizeof(*ports);
	int status = 0;
	struct capture_task *capture =
		xcalloc(1, sizeof(*capture) + count * sizeof(capture->taps[0]));

	capture->blocks = (agent->native ? NATIVE_RING_BYTES : RING_BYTES) / BLOCK_BYTES / count;
	if (capture->blocks < LEAST_BLOCKS)
		capture->blocks = LEAST_BLOCKS;
	capture->realtime_lead = clock_ns(CLOCK_REALTIME);
	capture->realtime_lead -= clock_ns(CLOCK_MONOTONIC);
	task_init(&capture->task, &ops, agent, request);
	while (!status && capture->tap_count < count) {
		struct tap *tap = &capture->taps[capture->tap_count];

		*tap = (struct tap){ .capture = capture,
				     .watch.fd = -1,
				     .port = ports[capture->tap_count++] };
		status = open_tap(tap, err);
	}
	if (status) {
		close_taps(capture);
		release_capture(&capture->task);
		return -1;
	}
	task_begin(&capture->task);
	return 0;
}

const struct request_kind capture_requests[] = { { "capture", capture_start }, { 0 } };
