/* SPDX-License-Identifier: GPL-2.0-only */
/* Brings a port into service, changes it, and takes it out. These need the lab's lock. */
#ifndef ROCE_CORE_LINK_H
#define ROCE_CORE_LINK_H

#include "core/state.h"

void roce_link_attach(struct roce_port *port, struct Qdisc *qdisc,
		      const struct roce_identity *identity);

/* Loses what the port holds, and frees its neighbour from its pauses. */
void roce_link_detach(struct roce_port *port);

void roce_link_read(const struct roce_port *port, struct roce_config *config);
void roce_link_write(struct roce_port *port, const struct roce_config *config);

/* Call after the device's carrier, state or address changes. */
void roce_link_refresh(struct roce_port *port);

#endif
