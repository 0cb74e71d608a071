/* SPDX-License-Identifier: GPL-2.0-only */
/* The meters of TCP flows, which the module does not see, in the form of the module's records. */
#ifndef AGENT_TCP_METER_H
#define AGENT_TCP_METER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/strbuf.h"
#include "uapi/roce_netlink.h"

#define TCP_METER_SAMPLES 512

struct tcp_meters;

struct tcp_meter {
	struct roce_rec_meter record; /* the caller adds to its counters, and sets changed */
	bool changed;
	uint32_t ports_used; /* by its connections so far */
	unsigned int shift;
	struct roce_meter_sample samples[TCP_METER_SAMPLES];
};

struct tcp_meters *tcp_meters_new(void);
void tcp_meters_free(struct tcp_meters *meters);

/* The meter with this number, made on first use. It lasts as long as the set. */
struct tcp_meter *tcp_meter_get(struct tcp_meters *meters, uint32_t number);

/* Notes, for the series and the stalls, that the receiver read this much now. */
void tcp_meter_read(struct tcp_meter *meter, uint64_t now_ns, uint64_t bytes);

/* Appends a record for each meter that changed since the last call. */
void tcp_meters_harvest(struct tcp_meters *meters, struct strbuf *records);

/* Appends every meter's series up to now. */
void tcp_meters_series(struct tcp_meters *meters, uint64_t now_ns, struct strbuf *records);

#endif
