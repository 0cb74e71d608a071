/* SPDX-License-Identifier: GPL-2.0-only */
/* What is wrong or risky in a fabric's settings, found with no packet sent. */
#ifndef FABRIC_CHECK_CHECK_H
#define FABRIC_CHECK_CHECK_H

#include "fabric/place.h"

/* Adds findings of severity FINDING_RISK and FINDING_WRONG. The readers' are in fabric->notes. */
void fabric_check(const struct fabric *fabric, struct findings *out);

/* The same for a fabric that stands in for something else, which its findings name instead,
 * unless the name is empty. */
void fabric_check_as(const struct fabric *fabric, const char *name, struct findings *out);

/* Adds a finding if RDMA traffic from these NICs, on a DSCP of its own, would be lossy. */
void fabric_check_dscp(const struct fabric *fabric, const struct place *from, unsigned int dscp,
		       const char *file, int line, struct findings *out);

/* The part of fabric_check() that follows each NIC's roce.dscp through the whole fabric. */
void fabric_check_maps(const struct fabric *fabric, struct findings *out);

#endif
