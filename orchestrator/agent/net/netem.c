// SPDX-License-Identifier: GPL-2.0-only
#include "agent/net/netem.h"

#include <errno.h>
#include <math.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>

#include "agent/net/tc.h"

#define NETEM_HANDLE 0x20000U

/* TCA_NETEM_PRNG_SEED of Linux 6.6, which Debian 12's headers and libnl predate. */
#define NETEM_ATTR_SEED 14

/* A cable never overflows, so netem's limit on frames is out of reach. */
#define NETEM_LIMIT INT32_MAX

static uint32_t probability(double share)
{
	return (uint32_t)llround(share * UINT32_MAX);
}

void netem_set(struct netlink_batch *batch, const struct net *net, const struct netem *netem)
{
	struct tc_netem_corrupt corrupt = { .probability = probability(netem->corrupt) };
	struct tc_netem_reorder reorder = { .probability = probability(netem->reorder) };
	struct tc_netem_qopt *base;
	struct nlmsghdr *message;
	struct nlattr *options;

	message = qdisc_message(batch, net, netem->port, RTM_NEWQDISC, NLM_F_CREATE | NLM_F_REPLACE,
				QDISC_CABLE_CLASS, "put netem on");
	((struct tcmsg *)mnl_nlmsg_get_payload(message))->tcm_handle = NETEM_HANDLE;
	mnl_attr_put_strz(message, TCA_KIND, "netem");
	options = mnl_attr_nest_start(message, TCA_OPTIONS);
	base = mnl_nlmsg_put_extra_header(message, sizeof(*base));
	base->limit = NETEM_LIMIT;
	base->loss = probability(netem->loss);
	base->gap = reorder.probability ? 1 : 0;
	mnl_attr_put(message, TCA_NETEM_REORDER, sizeof(reorder), &reorder);
	mnl_attr_put(message, TCA_NETEM_CORRUPT, sizeof(corrupt), &corrupt);
	mnl_attr_put_u64(message, TCA_NETEM_LATENCY64, netem->delay_ns * net->scale);
	mnl_attr_put_u64(message, TCA_NETEM_JITTER64, netem->jitter_ns * net->scale);
	mnl_attr_put_u64(message, NETEM_ATTR_SEED, netem->seed);
	mnl_attr_nest_end(message, options);
}
