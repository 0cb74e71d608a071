/* SPDX-License-Identifier: GPL-2.0-only */
/* Each setting in force at a place, and where it came from. */
#ifndef FABRIC_CHECK_EXPLAIN_H
#define FABRIC_CHECK_EXPLAIN_H

#include "fabric/place.h"

/* Starts as { 0 }. It owns its strings. */
struct explanation {
	struct explained {
		char *name;  /* "ecn.kmin"; "ecn.kmin.4" for another priority; "dscp.24..31" */
		char *value; /* "auto (21637B)" */
		char *from; /* "default", "--set", "qos.json, WRED_PROFILE|A green_min_threshold" */
		char *at;   /* the ports that it holds at; empty if it holds at all that have it */
	} * rows;
	size_t count;
};

void place_explain(const struct fabric *fabric, const struct place *place, struct explanation *out);
void explanation_free(struct explanation *explanation);

#endif
