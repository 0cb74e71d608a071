/* SPDX-License-Identifier: GPL-2.0-only */
/* A port's half of its cable: the delay, then netem if there is one, then the veth pair. */
#ifndef ROCE_CORE_CABLE_H
#define ROCE_CORE_CABLE_H

#include "core/state.h"

void roce_cable_init(struct roce_port *port);

/* Takes a frame whose last bit has just left the port. */
void roce_cable_add(struct roce_port *port, struct sk_buff *skb);

/* Counts and frees a frame that the port sent and that will not arrive. */
void roce_cable_lose(struct roce_port *port, struct sk_buff *skb);

/* Loses every frame on it, short of netem. */
void roce_cable_cut(struct roce_port *port);

/* The frames on it. */
u64 roce_cable_held(const struct roce_port *port);

/* These need the qdisc's lock as well as the lab's. */

/* Passes frames into netem, and on from it. */
void roce_netem_run(struct roce_port *port);

/* Takes a copy that netem has made of a frame. */
int roce_netem_duplicate(struct roce_port *port, struct sk_buff *skb, struct sk_buff **to_free);

/* Loses the frames that netem holds. */
void roce_netem_empty(struct roce_port *port);

#endif
