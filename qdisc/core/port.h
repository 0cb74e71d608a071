/* SPDX-License-Identifier: GPL-2.0-only */
/* A port's egress: eight queues, the scheduler, and the serializer that feeds the cable. */
#ifndef ROCE_CORE_PORT_H
#define ROCE_CORE_PORT_H

#include <linux/ip.h>

#include "core/state.h"

void roce_port_init(struct roce_port *port);

/* Ends the frame in hand as lost, at once. */
void roce_port_abort(struct roce_port *port);

#endif
