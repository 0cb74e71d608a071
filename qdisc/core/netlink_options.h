/* SPDX-License-Identifier: GPL-2.0-only */
/* The qdisc's options to and from netlink, by the tables of uapi/roce_params.h. */
#ifndef ROCE_CORE_NETLINK_OPTIONS_H
#define ROCE_CORE_NETLINK_OPTIONS_H

#include <net/netlink.h>

#include "uapi/roce_params.h"

/* Applies TCA_OPTIONS, which may be NULL. After a refusal the config is of no use. */
int roce_options_parse(struct roce_config *config, const struct nlattr *options,
		       struct netlink_ext_ack *extack);

int roce_options_dump(const struct roce_config *config, struct sk_buff *skb);

#endif
