/* SPDX-License-Identifier: GPL-2.0-only */
/* A node's copy of what its namespace's FIB says, kept as a switch's ASIC keeps one. */
#ifndef ROCE_SWITCH_FIB_H
#define ROCE_SWITCH_FIB_H

#include "core/state.h"

/* Makes the node's empty table, or gives false. It may sleep. */
bool roce_routes_init(struct roce_node *node);
void roce_routes_free(struct roce_node *node);

/* Whether packets to this address are for the node's own stack. */
bool roce_route_is_local(struct roce_node *node, __be32 to);

/* The port for an IPv4 frame: a dead one if all on its route are, and NULL if it has no route. */
struct roce_port *roce_route_choose(struct roce_node *node, const struct sk_buff *skb);

void roce_routes_forget(struct roce_node *node);

#endif
