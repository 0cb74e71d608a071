/* SPDX-License-Identifier: GPL-2.0-only */
/* A program's standard streams: the agent's ends, and the program's. */
#ifndef JOBS_EXEC_EXEC_STDIO_H
#define JOBS_EXEC_EXEC_STDIO_H

#include <sys/ioctl.h>

#include "base/error.h"

enum stdio_kind {
	STDIO_MERGED,
	STDIO_PIPES,
	STDIO_TERMINAL,
};

/* Both are indexed by the program's descriptor number; -1 where there is none. */
struct stdio_ends {
	int ours[3]; /* these never block */
	int theirs[3];
};

/* Opens them all or none. Each is a descriptor of its own. */
int stdio_open(struct stdio_ends *ends, enum stdio_kind kind, const struct winsize *size,
	       struct error *err);

/* Closes one side. */
void stdio_close(int fds[3]);

#endif
