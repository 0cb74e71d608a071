/* SPDX-License-Identifier: GPL-2.0-only */
/* The executor of docs/protocol.md. */
#ifndef AGENT_SERVE_H
#define AGENT_SERVE_H

#include <stdbool.h>

#include "base/error.h"

struct channel;

/*
 * Serves requests until "quit" or the channel's end. It needs /proc, /sys, /dev and the module.
 * Returns 0, or -1 if the channel broke.
 */
int agent_serve(const struct channel *channel, bool native, struct error *err);

#endif
