/* SPDX-License-Identifier: GPL-2.0-only */
/* The executor of docs/protocol.md. */
#ifndef AGENT_SERVE_H
#define AGENT_SERVE_H

#include <stdbool.h>

#include "agent/agent.h"
#include "base/error.h"

struct channel;

/*
 * Serves requests until the channel's end: its own, and those in a NULL-terminated list of the
 * jobs' tables. It needs /proc, /sys, /dev and the module. Returns 0, or -1 if the channel broke.
 */
int agent_serve(struct channel *channel, bool native, const struct request_kind *const *jobs,
		struct error *err);

#endif
