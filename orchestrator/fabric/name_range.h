/* SPDX-License-Identifier: GPL-2.0-only */
/* Ranges of names: "h5..h12", "h5..12", "h1..h4/2". */
#ifndef FABRIC_NAME_RANGE_H
#define FABRIC_NAME_RANGE_H

#include <stdint.h>

#include "fabric/fabric.h"

struct name_range {
	char prefix[NAME_SIZE];
	char suffix[NAME_SIZE]; /* "/2", or empty */
	uint32_t first;
	uint32_t last;
};

struct range_member {
	char text[3 * NAME_SIZE];
};

/* text must hold "..". The message does not repeat it. */
int name_range_parse(const char *text, struct name_range *out, struct error *err);

/* The name with this number. */
struct range_member name_range_member(const struct name_range *range, uint32_t number);

#endif
