/* SPDX-License-Identifier: GPL-2.0-only */
/* What a NIC does for all its QPs: taking packets in, CNPs, and being slow. */
#ifndef ROCE_NIC_H
#define ROCE_NIC_H

#include "state.h"

struct roce_flow;

void roce_nic_init(struct roce_node *node);

/* Takes an IPv4 frame that is addressed to the host, or gives false if it is not RoCE. */
bool roce_nic_receive(struct roce_queue *in, struct sk_buff *skb);

/* Gives a packet to rxe. Returns false if its ICRC was wrong. */
bool roce_nic_deliver(struct roce_flow *flow, struct sk_buff *skb);

/* Puts an Ethernet header, with no addresses yet, before an IPv4 packet. */
void roce_nic_frame(struct sk_buff *skb);

/* The port for a frame, which is marked if it has no route. NULL if the NIC has no port left. */
struct roce_port *roce_nic_port(struct roce_node *node, struct sk_buff *skb);

/* Queues a frame at a NIC's port, outside any flow. */
void roce_nic_queue(struct roce_port *port, struct sk_buff *skb);

/* Routes and queues a frame, outside any flow. */
void roce_nic_send(struct roce_node *node, struct sk_buff *skb);

/* Addresses a CNP or a SACK to the sender of this packet. */
struct roce_packet roce_nic_reply(const struct roce_flow *flow, const struct roce_packet *packet,
				  u8 opcode);

/* Makes the frame of a CNP or a SACK, or gives NULL. */
struct sk_buff *roce_nic_notice(struct roce_node *node, const struct roce_packet *notice);

/* The handler of a flow's cnp_timer. */
void roce_nic_cnp_due(struct roce_event *event);

/* Call after the NIC's options change. */
void roce_nic_reconsider(struct roce_node *node);

#endif
