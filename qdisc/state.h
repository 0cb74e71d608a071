/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A lab has nodes, a node has ports, and a port has a queue for each priority. A port is a qdisc
 * and a receive hook on one end of a veth pair. A frame goes this way:
 *
 *   rxe -> flow.c -> port.c -> cable.c -> veth -> ingress.c -> switch.c -> port.c -> ... -> nic.c
 * -> rxe
 *
 * The calendar's lock guards all of it. It nests inside a qdisc's lock, and outside rxe's.
 */
#ifndef ROCE_STATE_H
#define ROCE_STATE_H

#include <linux/hashtable.h>
#include <linux/netdevice.h>
#include <linux/xarray.h>

#include "flow.h"
#include "frame.h"
#include "logic/buffer.h"
#include "logic/ets.h"
#include "logic/path.h"
#include "logic/spread.h"
#include "logic/watchdog.h"

struct roce_level {
	u64 value;
	u64 since;
	struct roce_spread *spread; /* since the last harvest; made on first use */
};

/* One priority of one port, in both directions. */
struct roce_queue {
	struct roce_port *port;
	u8 prio;
	bool dirty;
	bool flow_turn;
	bool held;    /* it may not send */
	bool starved; /* of credit */
	bool pausing; /* it wants its neighbour paused */
	bool told;    /* and has said so */
	u8 firsts;    /* events that it has already reported */
	struct sk_buff_head frames;
	struct list_head flows; /* a NIC's QPs that are ready to send */
	struct roce_level depth;
	struct roce_series series;
	struct roce_ingress ingress;
	struct roce_level headroom;
	struct roce_pause_history history;
	struct roce_prio_params params;
	u64 random;
	/* Where its deepest-queued frames went since its last pause, and a majority vote on that.
	 */
	u64 suspect_depth;
	u32 suspect;
	struct roce_queue_counters counters;

	u32 blame;
	u32 blame_votes;

	u64 held_since;
	u64 held_counted_to;
	u64 pausing_counted_to;
	u64 told_at;
	struct roce_event refresh;
	struct roce_event expiry;
	struct roce_event watchdog;
	struct roce_storm_counts at_trip;

	/* In 64-byte blocks; the totals wrap. */
	struct {
		u32 sent;
		u32 limit;
		u32 far_buffer;
		u32 held;
		u32 freed;
		u32 advertised;
		u32 most; /* the most that it was ever bound to take */
	} credit;

	u32 deadlock; /* the id of the cycle that it is in, or 0 */
	u32 vertex;   /* scratch for the search */
	struct list_head in_held;
	struct list_head in_dirty;
};

struct roce_port {
	struct roce_lab *lab;
	struct roce_node *node;
	struct roce_port *peer;
	struct net_device *dev; /* NULL once its qdisc is gone */
	struct sk_buff *sending;
	bool busy;
	bool sending_lost;
	bool sending_control;
	/* A bit for each priority. */
	u8 backlog;
	u8 held;
	u8 pfc_due;
	u8 credit_due;
	u8 pfc_prios;
	u8 credit_prios;
	u8 macs[2 * ETH_ALEN]; /* the peer's, then its own */
	u32 id;
	u32 spare_time;	     /* the fraction of a nanosecond left over, in 1 / ROCE_ONE */
	u64 byte_time;	     /* in the same unit */
	struct roce_hop hop; /* alive while the link is up */
	struct roce_event sent;
	struct roce_line cable;
	struct Qdisc *netem;
	u8 dscp_to_prio[ROCE_DSCPS];
	struct roce_port_params params;
	struct roce_ets ets;

	struct Qdisc *qdisc;
	struct sk_buff_head for_netem;
	u32 netem_turn;
	bool in_netem; /* guarded by the qdisc's lock */

	struct roce_identity identity;
	struct roce_line pauses; /* PFC frames that it has yet to act on */
	struct list_head in_node;
	struct roce_queue queues[ROCE_PRIOS];
};

struct roce_node {
	struct roce_lab *lab;
	u32 id;
	bool is_nic;
	bool dirty;
	struct roce_pool pool;
	struct roce_chooser chooser;
	struct roce_line pipeline; /* a switch's latency, or what a slow NIC has yet to take in */
	u64 pipeline_free_at;

	struct net *net;
	int routes_version;
	u32 route_count;
	struct hlist_head *routes;
	u32 route_bits;
	__be32 own_address; /* the latest that a route has shown to be local */

	struct xarray flows;	     /* by QP number */
	struct roce_flow *last_flow; /* the latest that was looked up there */
	u32 last_qpn;
	struct roce_node_params params;
	struct roce_line cnps;
	struct roce_nic_counters counters;

	struct list_head ports;
	struct list_head in_dirty;
	u32 live_ports;
};

struct roce_lab {
	struct roce_calendar calendar;
	u32 id;
	u64 seed;
	u32 samples;
	struct xarray nodes;
	struct xarray ports;

	u64 sent;
	u64 delivered;
	u64 dropped;
	u64 no_memory;

	/* What has changed since the last harvest. */
	struct list_head dirty_queues;
	struct list_head dirty_nodes;
	struct list_head dirty_meters;
	struct list_head journal;
	u32 journal_length;
	u64 journal_lost;

	struct list_head meters;
	u32 meter_count;
	DECLARE_HASHTABLE(meters_by_key, 12);

	struct list_head held_queues; /* of switches */
	struct roce_event search;
	u32 deadlocks;

	struct list_head in_labs;
	u32 users; /* qdiscs, QPs and netlink requests; guarded by the mutex in lab.c */
};

static inline u64 roce_now(const struct roce_lab *lab)
{
	return lab->calendar.now;
}

static inline struct roce_lab *roce_queue_lab(const struct roce_queue *queue)
{
	return queue->port->lab;
}

/* The same priority at the other end of the cable, or NULL. */
static inline struct roce_queue *roce_queue_peer(const struct roce_queue *queue)
{
	return queue->port->peer ? &queue->port->peer->queues[queue->prio] : NULL;
}

#define roce_for_each_queue(queue, port) \
	for (queue = (port)->queues; queue < (port)->queues + ROCE_PRIOS; queue++)

#endif
