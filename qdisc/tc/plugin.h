/* SPDX-License-Identifier: GPL-2.0-only */
/* The roce qdisc's plugin for tc. Its options are the rows of setting_table that have a slot. */
#ifndef ROCE_TC_PLUGIN_H
#define ROCE_TC_PLUGIN_H

#include <stdio.h>

#include "fabric/settings/setting_table.h"
#include "tc/iproute2.h"

/* The option in a slot of one level's struct; NULL past the last. */
const struct setting *tc_option_at(enum setting_level level, int slot);

/*
 * What tc takes and prints for an option: the module's own number, so a flag is 0 or 1, a list of
 * words is its bits, and of the words for numbers there is only pfc.threshold's.
 */
struct value_rule tc_rule(const struct setting *option);

/* The attribute that holds a level's options; for LEVEL_PRIO, those of every priority. */
static inline int tc_nest(enum setting_level level)
{
	return level == LEVEL_PRIO ? TCA_ROCE_PRIO_ALL : TCA_ROCE_IDENTITY + (int)level;
}

/* tc's hooks return 0, or -1 having said why. This adds TCA_OPTIONS, with only what was named. */
int roce_parse_options(struct qdisc_util *util, int argc, char **argv, struct nlmsghdr *request,
		       const char *device);

/* These print text, or JSON under -j. */
int roce_print_options(struct qdisc_util *util, FILE *out, struct rtattr *options);
int roce_print_stats(struct qdisc_util *util, FILE *out, struct rtattr *attribute);

#endif
