/* SPDX-License-Identifier: GPL-2.0-only */
/* The sanitizer guest's last act. */
#ifndef AGENT_LEAKS_H
#define AGENT_LEAKS_H

/*
 * Once the lab is gone, unloads the module and prints what the kernel has leaked. Does nothing in
 * a kernel without kmemleak.
 */
void guest_report_leaks(void);

#endif
