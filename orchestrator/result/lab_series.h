/* SPDX-License-Identifier: GPL-2.0-only */
/* All of one lab's series, and the choice of those that go into result.json. */
#ifndef RESULT_LAB_SERIES_H
#define RESULT_LAB_SERIES_H

#include <glib.h>

#include "result/curve.h"
#include "result/result.h"

enum interest {
	INTEREST_NONE,
	INTEREST_JUDGED,
	INTEREST_FAILED,
};

#define KEPT_PORTS 24
#define RANK_KEYS 6

/* A queue or a flow. */
struct series {
	char *name;
	char *alias;			/* "port#priority", or the flow's job; may be NULL */
	struct result_port_series port; /* its pointers are not kept */
	struct flow_end ends[2];
	struct samples samples;
	double rank[RANK_KEYS]; /* higher comes first */
};

struct series_list {
	struct series *items;
	size_t count;
};

/* A failed expectation that awaits its trace. */
struct awaited_trace {
	json_t *expectation;
	GHashTable *members; /* a set of names; empty for all */
	enum roce_channel channel;
};

/* Starts as { 0 }. */
struct lab_series {
	struct series_list ports, flows;
	unsigned int shift;   /* of the coarsest series */
	GHashTable *interest; /* by name */
	struct awaited_trace *traces;
	size_t trace_count;
};

void lab_series_add_port(struct lab_series *lab, const struct result_port_series *port);
void lab_series_add_flow(struct lab_series *lab, const struct result_flow_series *flow);

/* Moves these ports or flows up among those that are kept. */
void lab_series_favour(struct lab_series *lab, struct result_names names, enum interest interest);

/* Notes that a measurement was judged. A failed expectation, if given, will get its "trace". */
void lab_series_watch(struct lab_series *lab, const char *measure, struct result_names members,
		      json_t *failed);

/* Puts the ports and the flows in the order in which they matter. */
void lab_series_rank(struct lab_series *lab);

/* Adds "series" and "map" to the lab's entry, and the traces to their expectations. */
void lab_series_write(struct lab_series *lab, json_t *entry);

void lab_series_free(struct lab_series *lab);

#endif
