/* SPDX-License-Identifier: GPL-2.0-only */
/* A port's receive hook. */
#ifndef ROCE_CORE_INGRESS_H
#define ROCE_CORE_INGRESS_H

#include "core/state.h"

rx_handler_result_t roce_receive(struct sk_buff **pskb);

/* The port on this device, or NULL. Needs RCU or the RTNL. */
struct roce_port *roce_port_of(const struct net_device *dev);

#endif
