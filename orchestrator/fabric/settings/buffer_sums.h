/* SPDX-License-Identifier: GPL-2.0-only */
/* The arithmetic of a switch's buffer, as the module applies it. */
#ifndef FABRIC_SETTINGS_BUFFER_SUMS_H
#define FABRIC_SETTINGS_BUFFER_SUMS_H

#include "fabric/fabric.h"

/* What the ports of a node share: one slice of what is not set aside. */
double buffer_shared(const struct fabric *fabric, uint32_t node);

/* The bytes at which an ingress pauses, when so many like it fill the buffer together. */
double buffer_pause_point(const struct fabric *fabric, uint32_t port, int prio,
			  unsigned int senders);

/*
 * The headroom that a port must have. On a known chip that is for full frames, since vendors' own
 * tables do not allow for a line full of the smallest.
 */
uint64_t buffer_least_headroom(const struct fabric *fabric, uint32_t port);

#endif
