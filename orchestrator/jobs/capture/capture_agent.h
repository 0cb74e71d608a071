/* SPDX-License-Identifier: GPL-2.0-only */
/* Captures of whole frames at ports. */
#ifndef JOBS_CAPTURE_CAPTURE_AGENT_H
#define JOBS_CAPTURE_CAPTURE_AGENT_H

#include "agent/agent.h"

/* Serves the "capture" request. */
int capture_start(struct agent *agent, struct request *request, struct error *err);

#endif
