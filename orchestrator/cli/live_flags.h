/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands of a live lab share. */
#ifndef CLI_LIVE_FLAGS_H
#define CLI_LIVE_FLAGS_H

#include <jansson.h>
#include <stdio.h>

#define FLAG_LAB                                                                         \
	{                                                                                \
		"lab", "NAME", "the lab, if several are up (default: $ROCELAB_LAB)", 'l' \
	}
#define FLAG_JSON                          \
	{                                  \
		"json", NULL, "print JSON" \
	}

/* Prints JSON on standard output. */
static inline void print_json(const json_t *json)
{
	json_dumpf(json, stdout, JSON_INDENT(2));
	putchar('\n');
}

#endif
