/* SPDX-License-Identifier: GPL-2.0-only */
/* Netlink sockets, and batches of requests: a system call in the guest costs more than most. */
#ifndef AGENT_NET_NETLINK_H
#define AGENT_NET_NETLINK_H

#include <libmnl/libmnl.h>

#include "base/error.h"

/* A batch always has this much room for the message that is being written. */
#define NETLINK_MESSAGE_ROOM 8192

struct netlink_batch;
struct netlink;
struct nl_msg;

/* A socket in the present network namespace. */
struct netlink *netlink_open(int bus, struct error *err);
void netlink_close(struct netlink *netlink);

/*
 * Sends one request and gives each message of the answer, or of the dump, to receive, which may be
 * NULL. On failure the message is "cannot WHAT: " and the kernel's reason, and errno is set.
 */
int netlink_ask(struct netlink *netlink, struct nlmsghdr *request, const char *what,
		void (*receive)(const struct nlmsghdr *reply, void *data), void *data,
		struct error *err);

int netlink_fd(const struct netlink *netlink);

/* Gives each message that came unasked to receive, without waiting for any. */
void netlink_drain(struct netlink *netlink,
		   void (*receive)(const struct nlmsghdr *news, void *data), void *data);

struct netlink_batch *netlink_batch_new(void);

/*
 * Starts a request, for the caller to complete before the next call. Earlier ones go out when the
 * socket changes or the batch is full. what, node and port word a refusal and must outlive the
 * batch; port may be NULL.
 */
struct nlmsghdr *netlink_batch_add(struct netlink_batch *batch, struct netlink *to, uint16_t type,
				   uint16_t flags, const char *what, const char *node,
				   const char *port);

/* The same for a message that libnl built, which it frees. NULL counts as a failure. */
void netlink_batch_add_built(struct netlink_batch *batch, struct netlink *to,
			     struct nl_msg *message, const char *what, const char *node,
			     const char *port);

/* Lets the request last added fail with this errno. */
void netlink_batch_excuse(struct netlink_batch *batch, int error);

/* Sends the rest and frees the batch. Reports the first refusal, with errno set. */
int netlink_batch_finish(struct netlink_batch *batch, struct error *err);

#endif
