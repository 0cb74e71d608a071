/* SPDX-License-Identifier: GPL-2.0-only */
/* A flow's "via" is refused where the routes cannot take its data through that switch. */
#ifndef JOBS_FLOW_VIA_H
#define JOBS_FLOW_VIA_H

#include "lab/job.h"
#include "fabric/place.h"

/* For one pair of NICs. A `via` that was not given always holds. */
void via_check(struct lab *lab, struct options *options, const struct place *via, uint32_t from,
	       uint32_t to);

/* For every pair. Returns whether the options are still sound. */
bool via_holds(struct lab *lab, struct options *options, const struct place *via,
	       const struct place *from, const struct place *to);

#endif
