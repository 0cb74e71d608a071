/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Two commands must not write one output folder at once. A lock is flock(2) on the folder itself,
 * so it leaves no file, and lasts until its process and that process's workers have ended. On a
 * file system that has no such locks, all of these succeed.
 */
#ifndef SUITE_LOCK_H
#define SUITE_LOCK_H

#include <stdbool.h>

#include "base/error.h"

/* Makes the folder and takes it. It fails, with status 2, if another command has it. */
int folder_lock(const char *folder, struct error *err);

/* Fails in the same way, but takes nothing. */
int folder_check_free(const char *folder, struct error *err);

/*
 * For the shards of a sweep, which may have a folder together. The first gets it alone, to prepare
 * it, and then calls folder_share(). Returns 1 for that one, 0 for a later one, or -1.
 */
int folder_join(const char *folder, struct error *err);
void folder_share(const char *folder);

/* The error for a folder that is taken. */
int folder_refuse(const char *folder, struct error *err);

#endif
