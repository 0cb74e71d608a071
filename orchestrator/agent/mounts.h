/* SPDX-License-Identifier: GPL-2.0-only */
/* The guest's file systems. Its root is the host's, read-only. */
#ifndef AGENT_MOUNTS_H
#define AGENT_MOUNTS_H

#include "base/error.h"

/* Mounts /dev, /proc and /sys. */
int mount_kernel_folders(struct error *err);

/*
 * Makes /tmp and its like writable, in memory, with the host's files still showing; and out_dir,
 * unless it is empty, writable on the host.
 */
int mount_user_folders(const char *out_dir, struct error *err);

#endif
