// SPDX-License-Identifier: GPL-2.0-only
/* From tc's command line to a netlink request. */
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "base/text.h"
#include "tc/plugin.h"

#define MOST_OPTIONS (int)(sizeof(struct roce_node_params) / sizeof(__u64))

struct tc_change {
	struct {
		bool any;
		bool given[MOST_OPTIONS];
		uint64_t values[MOST_OPTIONS];
	} nests[TCA_ROCE_MAX + 1];
	uint8_t dscp_to_prio[ROCE_DSCPS];
	int prio_nest; /* where a priority's options go */
};

const struct setting *tc_option_at(enum setting_level level, int slot)
{
	for (const struct setting *option = setting_table; option->name; option++)
		if (option->level == level && option->slot == slot)
			return option;
	return NULL;
}

struct value_rule tc_rule(const struct setting *option)
{
	bool worded = option->type == TYPE_WORD || option == &setting_table[SETTING_PFC_THRESHOLD];
	bool plain = option->type == TYPE_FLAG || option->type == TYPE_WORDS;

	return (struct value_rule){ plain ? TYPE_COUNT : option->type, option->lowest,
				    option->highest, worded ? option->words : NULL };
}

static void explain(void)
{
	static const char *const titles[] = { "Fixed when the qdisc is added",
					      "Shared by the node's ports", "Of this port",
					      "Of each priority of this port" };
	const struct setting *option;

	fputs("Usage: ... roce [ NAME VALUE | dscp.DSCP PRIORITY | prio PRIORITY ]...\n"
	      "A priority's options apply to all eight, or to the one named by the last \"prio\".\n",
	      stderr);
	for (enum setting_level level = 0; level <= LEVEL_PRIO; level++) {
		fprintf(stderr, "\n%s:\n", titles[level]);
		for (int slot = 1; (option = tc_option_at(level, slot)); slot++) {
			struct value_rule rule = tc_rule(option);
			g_autofree char *choices = value_choices(&rule);

			fprintf(stderr, "  %-24s %s\n", option->name, choices);
		}
	}
}

static int take_option(struct tc_change *change, const struct setting *option, const char *text,
		       struct error *err)
{
	int nest = option->level == LEVEL_PRIO ? change->prio_nest : tc_nest(option->level);
	struct value_rule rule = tc_rule(option);
	double value;

	/* tc also takes a share of 100% as a bare 1. */
	if (rule.type == TYPE_SHARE && strtod(text, NULL) == 1)
		rule.type = TYPE_FACTOR;
	if (value_parse(&rule, text, &value, err))
		return error_prefix(err, "%s: ", option->name);
	change->nests[nest].any = change->nests[nest].given[option->slot - 1] = true;
	change->nests[nest].values[option->slot - 1] =
		(uint64_t)round(fmax(value, 0) * ROCE_UNIT(option->type));
	return 0;
}

static int take(struct tc_change *change, const char *name, const char *text, struct error *err)
{
	static const struct value_rule priority = { TYPE_COUNT, 0, ROCE_PRIOS - 1 };
	static const struct value_rule dscp = { TYPE_COUNT, 0, ROCE_DSCPS - 1 };
	struct suggestion near = { .typed = name };
	double prio, code = -1;

	if (!text)
		return error_input(err, "%s needs a value after it.", name);
	if (text_starts(name, "dscp.") || text_is(name, "prio")) {
		if (value_parse(&priority, text, &prio, err) ||
		    (strchr(name, '.') && value_parse(&dscp, strchr(name, '.') + 1, &code, err)))
			return error_prefix(err, "%s: ", name);
		if (code < 0)
			change->prio_nest = TCA_ROCE_PRIO_0 + (int)prio;
		else
			change->dscp_to_prio[(int)code] = (uint8_t)prio;
		return 0;
	}

	for (const struct setting *option = setting_table; option->name; option++) {
		if (option->slot && text_is(name, option->name))
			return take_option(change, option, text, err);
		if (option->slot)
			suggest_offer(&near, option->name);
	}

	error_input(err, "there is no option \"%s\". ", name);
	if (near.best)
		return error_append(err, "Did you mean \"%s\"?", near.best);
	return error_append(err, "\"tc qdisc change root roce help\" lists them.");
}

static void put_change(struct nlmsghdr *request, const struct tc_change *change)
{
	struct rtattr *options = addattr_nest(request, TC_REQUEST_BYTES, TCA_OPTIONS);

	addattr_l(request, TC_REQUEST_BYTES, TCA_ROCE_DSCP, change->dscp_to_prio, ROCE_DSCPS);
	for (int type = 0; type <= TCA_ROCE_MAX; type++) {
		struct rtattr *nest;

		if (!change->nests[type].any)
			continue;
		nest = addattr_nest(request, TC_REQUEST_BYTES, type | NLA_F_NESTED);
		for (int i = 0; i < MOST_OPTIONS; i++)
			if (change->nests[type].given[i])
				addattr_l(request, TC_REQUEST_BYTES, i + 1,
					  &change->nests[type].values[i], sizeof(uint64_t));
		addattr_nest_end(request, nest);
	}
	addattr_nest_end(request, options);
}

int roce_parse_options(struct qdisc_util *util __attribute__((unused)), int argc, char **argv,
		       struct nlmsghdr *request, const char *device __attribute__((unused)))
{
	struct tc_change change = { .prio_nest = TCA_ROCE_PRIO_ALL };
	struct error err;

	memset(change.dscp_to_prio, ROCE_KEEP_DSCP, ROCE_DSCPS);
	for (int i = 0; i < argc; i++) {
		char *name = argv[i], *value = strchr(name, '=');

		if (text_is(name, "help")) {
			explain();
			return -1;
		}
		if (value)
			*value++ = '\0';
		else if (i + 1 < argc)
			value = argv[++i];
		if (take(&change, name, value, &err)) {
			fprintf(stderr, "roce: %s\n", err.message);
			return -1;
		}
	}
	put_change(request, &change);
	return 0;
}
