/* SPDX-License-Identifier: GPL-2.0-only */
/* The smallest lab: two hosts and a cable. It tells whether an agent can move real data. */
#ifndef AGENT_NATIVE_PAIR_LAB_H
#define AGENT_NATIVE_PAIR_LAB_H

#include <stdint.h>

#include "base/channel.h"
#include "base/error.h"

/* Builds it: nodes and ports 0 and 1, with every option at the module's default. */
int pair_lab_build(const struct channel *channel, uint32_t lab, uint64_t scale, struct error *err);

/* Writes from the first host to the second, and fails unless every byte is accepted intact. */
int pair_lab_move_data(const struct channel *channel, struct error *err);

#endif
