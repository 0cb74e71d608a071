/* SPDX-License-Identifier: GPL-2.0-only */
/* What a switch's files do not say about its chip. docs/chips.md has the sources. */
#ifndef FABRIC_SETTINGS_CHIPS_H
#define FABRIC_SETTINGS_CHIPS_H

#include <stdbool.h>

#include "uapi/roce_params.h"

/* Of a port's lossy queues, those that the file lists hold a reservation in the ingress pool. */
#define LISTED_QUEUES (-1)

struct chip {
	const char *title;
	unsigned int cell; /* 0 if it is not known */
	unsigned int slices;
	double memory; /* 0 if it is not known */
	bool net; /* a file's pool is what is left after the headroom pool and the reservations */
	int lossy_queues;   /* that hold a reservation in the ingress pool at each port */
	int spectrum;	    /* its generation, or 0 */
	const char *models; /* a pattern for SONiC's names of platforms and hardware */
};

extern const struct chip chips[ROCE_CHIPS];

/* The chip of a platform or an hwsku, which may be NULL. */
enum roce_chip chip_of_model(const char *name);

#endif
