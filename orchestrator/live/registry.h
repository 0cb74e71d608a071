/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where a user's live labs are found: a folder that only that user can enter, with NAME.sock,
 * NAME.log and the default output folder NAME.out for each lab.
 */
#ifndef LIVE_REGISTRY_H
#define LIVE_REGISTRY_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "base/error.h"

#define LAB_NAME_LENGTH 40

/* In a lab's log, this comes before the error that ended it. */
#define LOG_FAILURE "It failed: "

/* Whichever end of a connection has this much unsent takes in no more until some has gone. */
#define LIVE_BACKLOG (256 << 10)

/* The exit status of a line of Lua that needs more lines. */
#define EXIT_INCOMPLETE (-1)

struct lab_name {
	char text[LAB_NAME_LENGTH + 1];
};

/* Checks a name that the user gave. */
int lab_name_parse(const char *text, struct lab_name *name, struct error *err);

/* The name of a lab started from this file, or from none. */
struct lab_name lab_name_of_file(const char *path);

/* The path of a lab's file with this suffix. The caller frees it. */
char *registry_path(const struct lab_name *name, const char *suffix);

/*
 * Gives the labs that are up, sorted, in an array to free. It clears what dead labs left behind,
 * and passes their last words on to standard error.
 */
int registry_list(struct lab_name **names, size_t *count, struct error *err);

/* Picks the lab named, or else the one in $ROCELAB_LAB, or else the only one that is up. */
int registry_choose(const char *given, struct lab_name *name, struct error *err);

/* For a daemon: takes the name, and returns a socket that listens under it. */
int registry_claim(const struct lab_name *name, struct error *err);

/* Returns a socket connected to the lab. It does not block. */
int registry_connect(const struct lab_name *name, struct error *err);

/* The process at the other end of a socket, or -1 unless it is this user's. */
pid_t registry_own_peer(int fd);

/* Clears what the lab left behind, if it is not up. Returns whether it had failed. */
bool registry_clear(const struct lab_name *name);

#endif
