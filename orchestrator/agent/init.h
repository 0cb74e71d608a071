/* SPDX-License-Identifier: GPL-2.0-only */
/* The guest, seen from inside. */
#ifndef AGENT_INIT_H
#define AGENT_INIT_H

/*
 * main() calls this before anything else. If the process is a guest's init, it sets the guest up,
 * runs the agent, turns the guest off and never returns. Otherwise it does nothing.
 */
void guest_init_if_inside(int argc, char **argv);

#endif
