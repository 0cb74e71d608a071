/* SPDX-License-Identifier: GPL-2.0-only */
/* Cables, and the addresses and neighbours on them. Each function adds to a batch. */
#ifndef AGENT_NET_VETH_H
#define AGENT_NET_VETH_H

#include "agent/net/net.h"
#include "agent/net/netlink.h"

/* The veth pair between a port and its peer, down. */
void link_add_cable(struct netlink_batch *batch, const struct net *net, uint32_t port);

/* Linux forgets it when the device goes down. */
void link_add_neighbour(struct netlink_batch *batch, const struct net *net, uint32_t port);

/* Sets a port up, and gives it its permanent neighbour. */
void link_raise_port(struct netlink_batch *batch, const struct net *net, uint32_t port);

/* Sets a node's loopback up, and gives the node its address. */
void link_raise_node(struct netlink_batch *batch, const struct net *net, uint32_t id);

/*
 * Makes the kernel act now on a change of the port's carrier. By itself it takes a hundred or two
 * at once, and then as many each second.
 */
void link_settle_carrier(struct netlink_batch *batch, const struct net *net, uint32_t port);

#endif
