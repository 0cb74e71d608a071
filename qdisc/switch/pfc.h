/* SPDX-License-Identifier: GPL-2.0-only */
/* Priority flow control (IEEE 802.1Qbb) at both ends of a cable. */
#ifndef ROCE_SWITCH_PFC_H
#define ROCE_SWITCH_PFC_H

#include "core/state.h"
#include "logic/frames.h"

void roce_pfc_init(struct roce_port *port, void (*watchdog_polls)(struct roce_event *event));
/* Sets the queue's watchdog event for when its pause history next calls for a look. */
void roce_pfc_watch(struct roce_queue *queue);

/* Tells the neighbour if the ingress has started or stopped wanting a pause. */
void roce_pfc_update(struct roce_queue *in);

/* Says what is due to be said, in the frame that the port is about to send. */
void roce_pfc_compose(struct roce_port *port, struct roce_control *control);

/* Takes a PFC frame, to act on after the response time. */
void roce_pfc_receive(struct roce_port *port, struct sk_buff *skb);

/* Call after the port's options or its link change. */
void roce_pfc_reconsider(struct roce_port *port);

/* Forgets every pause that the neighbour has asked for. */
void roce_pfc_forget(struct roce_port *port);

/* Cancels the events of a port that has lost its qdisc. */
void roce_pfc_stop(struct roce_port *port);

#endif
