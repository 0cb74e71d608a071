/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What can go wrong, as plain state. Faults overlap freely: what a port is told is always worked
 * out afresh from all the faults in force on it, so none has anything to undo.
 */
#ifndef JOBS_FAULT_FAULT_SET_H
#define JOBS_FAULT_FAULT_SET_H

#include "fabric/fabric.h"

enum fault_kind {
	FAULT_DOWN,
	FAULT_LOSS,
	FAULT_CORRUPT,
	FAULT_REORDER,
	FAULT_DELAY,
	FAULT_STORM,
	FAULT_SLOW,
	FAULT_DETOUR,
};

struct fault {
	enum fault_kind kind;
	/*
	 * Where it acts: both ends of dead cables, the ports that send into a bad cable or that
	 * storm, every port of a slow NIC, or the hops of a detour.
	 */
	uint32_t *ports;
	size_t port_count;
	double share;	 /* of frames; 1 with one_in */
	uint32_t one_in; /* 0 for at random */
	bool control;	 /* PFC and credit frames suffer too */
	uint64_t by_ns;
	uint64_t jitter_ns;
	uint8_t priorities; /* of a storm; 0 for RoCE's */
	uint64_t rate_bps;
	uint32_t *targets; /* the NICs that a detour is for */
	size_t target_count;
};

/* The faults in force, oldest first. Starts as { 0 }. */
struct fault_set {
	const struct fault **faults;
	size_t count;
};

/* What netem does to the frames that one port sends. */
struct netem_setting {
	double loss;
	double corrupt;
	double undelayed; /* the share of frames that skip the delay */
	uint64_t delay_ns;
	uint64_t jitter_ns;
};

/* The outcome of all faults at one port. All zero for a sound one. */
struct port_trouble {
	unsigned int downs; /* how many faults hold it down */
	struct netem_setting netem;
	uint32_t one_in;
	bool control;
	/* netem cannot delay all frames while it picks some, so the cable then takes the delay. */
	uint64_t cable_delay_ns;
	uint8_t storm;
	uint64_t slow_bps;
};

/* Puts a fault in force. Refuses one that cannot share a cable with another that is. */
int fault_set_add(struct fault_set *set, const struct fabric *fabric, const struct fault *fault,
		  struct error *error);
void fault_set_remove(struct fault_set *set, const struct fault *fault);
void fault_set_free(struct fault_set *set);

/* Fills in an entry for each of the fabric's ports. */
void fault_set_troubles(const struct fault_set *set, const struct fabric *fabric,
			struct port_trouble *troubles);

/* Lays a port's trouble over its settings. */
void port_trouble_apply(const struct port_trouble *trouble, struct roce_config *config);

/* Frees what a fault points to. */
void fault_clear(struct fault *fault);

#endif
