/* SPDX-License-Identifier: GPL-2.0-only */
/* The guest, seen from inside. */
#ifndef AGENT_INIT_H
#define AGENT_INIT_H

#include "agent/agent.h"

/* Sets the guest up, serves the lab with these jobs' requests, and turns the guest off. */
_Noreturn void guest_init(const struct request_kind *const *jobs);

#endif
