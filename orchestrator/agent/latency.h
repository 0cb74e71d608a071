/* SPDX-License-Identifier: GPL-2.0-only */
/* The latencies of each meter's messages since the last harvest, in bins of bounded number. */
#ifndef AGENT_LATENCY_H
#define AGENT_LATENCY_H

#include <jansson.h>
#include <stdint.h>

struct latencies;

struct latencies *latencies_new(void);
void latencies_free(struct latencies *latencies);

void latency_add(struct latencies *latencies, uint32_t job, uint32_t meter, uint64_t ns);

/* The "latency" list of a harvest, in order of first message. It starts the bins afresh. */
json_t *latencies_take(struct latencies *latencies);

#endif
