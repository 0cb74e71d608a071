/* SPDX-License-Identifier: GPL-2.0-only */
/* The netem on a cable, under the sending port's qdisc. */
#ifndef AGENT_NET_NETEM_H
#define AGENT_NET_NETEM_H

#include "agent/net/net.h"
#include "agent/net/netlink.h"

/* Shares run from 0 to 1, and times are on the lab's clock. */
struct netem {
	double loss;
	double corrupt;
	double reorder; /* the share that skips the delay */
	uint64_t delay_ns;
	uint64_t jitter_ns;
	uint64_t seed;
	uint64_t port; /* that sends into it */
};

/* Adds a port's netem, or changes it and keeps the frames that it holds. */
void netem_set(struct netlink_batch *batch, const struct net *net, const struct netem *netem);

#endif
