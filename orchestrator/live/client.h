/* SPDX-License-Identifier: GPL-2.0-only */
/* A command's side of one request to a live lab. */
#ifndef LIVE_CLIENT_H
#define LIVE_CLIENT_H

#include <jansson.h>

#include "live/registry.h"

/* What a request takes from this process while it runs. */
enum {
	CLIENT_SIGNALS = 1, /* SIGINT and its like are passed on */
	CLIENT_INPUT = 2,
	CLIENT_TERMINAL = 4, /* raw mode, and changes of the window's size */
};

/*
 * Makes a request, whose reference it takes over, and returns its exit status. Its output goes to
 * this process's streams, and its answer, if it has one, to *answer.
 */
int client_request(const struct lab_name *lab, json_t *request, unsigned int flags,
		   json_t **answer);

/* The same for an answer in JSON. Gives NULL, having said why, unless *status is 0. */
json_t *client_ask(const struct lab_name *lab, json_t *request, int *status);

/* Runs a program on a node, with this process's folder, environment and standard streams. */
int client_exec(const struct lab_name *lab, const char *node, char *const *argv, bool terminal);

#endif
