/* SPDX-License-Identifier: GPL-2.0-only */
/* Soft-RoCE devices. To add or remove one, the process must be in its node's namespace. */
#ifndef AGENT_NET_RDMA_H
#define AGENT_NET_RDMA_H

#include "agent/net/net.h"

/* Makes a node's rxe device on its first port, and names it in the node. */
int rdma_add_device(struct net *net, uint32_t id, struct error *err);

/* Removes it, once no program has it open. */
int rdma_remove_device(struct net *net, uint32_t node, struct error *err);

/*
 * Whether every network namespace sees every RDMA device. Changing it fails, with errno EBUSY,
 * while any namespace but the first exists.
 */
int rdma_get_shared(bool *shared, struct error *err);
int rdma_set_shared(bool shared, struct error *err);

#endif
