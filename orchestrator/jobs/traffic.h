/* SPDX-License-Identifier: GPL-2.0-only */
/* What the lab's halves of flows and collectives share. job->own begins with a traffic_spec. */
#ifndef JOBS_TRAFFIC_H
#define JOBS_TRAFFIC_H

#include "agent/verbs/connection.h"
#include "fabric/place.h"
#include "lab/job.h"

/* What both ends of one connection take up in the guest. */
#define QP_MEMORY (128ULL * 1024)
#define DEFAULT_TTL 64

/* clang-format off */
#define TRAFFIC_OPTIONS \
	{ "qps", FIELD(traffic_spec, qps), { TYPE_COUNT, 1, 1024 }, .initial = 1 }, \
	{ "dscp", FIELD(traffic_spec, options.dscp), { TYPE_COUNT, 0, ROCE_DSCPS - 1 }, \
	  .initial = DSCP_UNSET }
/* clang-format on */

/* Fills in the spec's rate and round trip. */
void traffic_prepare(struct lab *lab, struct job *job, const struct place *senders);

/* Adds the next meter of a job's members, and returns its number. */
uint32_t traffic_add_meter(struct lab *lab, struct job *job, uint32_t from, uint32_t to);

/* A start() and an event(). The job's blob begins with a copy of the spec. */
int traffic_start(struct lab *lab, struct job *job, struct error *error);
int traffic_event(struct lab *lab, struct job *job, json_t *event, const struct message *reply,
		  struct error *error);

#endif
