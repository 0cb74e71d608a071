/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a native lab changes on the user's machine: two modules, and the RDMA core's namespace mode.
 * Each change is written to a journal before it is made, so that it can be undone after any death.
 */
#ifndef AGENT_NATIVE_MACHINE_H
#define AGENT_NATIVE_MACHINE_H

#include "base/error.h"

/*
 * Makes the changes that are not yet made, naming each on stderr. Returns a descriptor that keeps
 * them in force while any process has it open, or -1 with nothing changed.
 */
int machine_claim(struct error *err);

/* Undoes the journal's changes, unless some lab still has a claim. */
int machine_restore(struct error *err);

#endif
