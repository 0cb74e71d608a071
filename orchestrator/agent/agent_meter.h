/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the agent counts itself, in the form of the module's records: the latencies of messages, and
 * TCP flows, which the module does not see.
 */
#ifndef AGENT_AGENT_METER_H
#define AGENT_AGENT_METER_H

#include "agent/agent.h"
#include "logic/histogram.h"
#include "logic/series.h"

struct agent_meter {
	/* Of messages, since the last harvest. */
	struct roce_histogram latencies;
	struct roce_histogram abandoned;
	struct roce_histogram overdue;
	bool had_overdue; /* at the last harvest */

	struct roce_rec_meter record; /* TCP adds to its counters, and sets changed */
	bool changed;
	uint32_t ports_used; /* by its connections so far */
	struct roce_series series;
};

/* The meter with this number, made on first use. It lasts as long as the agent. */
struct agent_meter *agent_meter(struct agent *agent, uint32_t number);

/* The same for a TCP flow, whose meter also keeps a series. */
struct agent_meter *agent_tcp_meter(struct agent *agent, uint32_t number);

/* Notes, for the series and the stalls, that a TCP receiver read this much now. */
void agent_meter_read(struct agent_meter *meter, uint64_t now_ns, uint64_t bytes);

/* Notes how long a TCP sender has waited for its bytes to arrive, and whether it still does. */
void agent_meter_wait(struct agent_meter *meter, uint64_t ns, bool goes_on);

/* Append the records of what has changed since the last call, and of every series up to now. */
void agent_meters_harvest(struct agent *agent, struct strbuf *records);
void agent_meters_series(struct agent *agent, struct strbuf *records);

void agent_meters_free(struct agent *agent);

#endif
