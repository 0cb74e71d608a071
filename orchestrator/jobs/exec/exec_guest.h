/* SPDX-License-Identifier: GPL-2.0-only */
/* What the agent and the guest's kernel tell each other about programs. */
#ifndef JOBS_EXEC_EXEC_GUEST_H
#define JOBS_EXEC_EXEC_GUEST_H

#include "agent/agent.h"

/*
 * Call it before each program starts. It makes the guest see the host's files as they are now, and
 * sees to the "may_not_repeat" event. Does nothing in native mode.
 */
int program_prepare_guest(struct agent *agent, struct error *err);

#endif
