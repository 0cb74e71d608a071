/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's generic netlink family; uapi/roce_netlink.h says what each command does. */
#ifndef AGENT_NET_MODULE_H
#define AGENT_NET_MODULE_H

#include "agent/net/net.h"
#include "base/strbuf.h"
#include "uapi/roce_netlink.h"

/* Finds the family. The process must be in its home namespace. */
int module_open(struct net *net, struct error *err);

/* Starts the lab's clock, and gives its zero on CLOCK_MONOTONIC. */
int module_start(const struct net *net, uint64_t *origin_ns, struct error *err);

int module_settle(const struct net *net, struct error *err);

/* Takes any number of bindings. */
int module_bind(const struct net *net, const struct roce_binding *bindings, size_t count,
		struct error *err);

/* Appends the record stream of ROCE_CMD_HARVEST or ROCE_CMD_SERIES. */
int module_dump(const struct net *net, uint8_t command, struct strbuf *records, struct error *err);

struct nlmsghdr;

/* Opens net->watch_socket. What it then receives names a port, and says whether that is up. */
int module_watch(struct net *net, struct error *err);
uint32_t module_read_news(const struct nlmsghdr *news, bool *up);

#endif
