// SPDX-License-Identifier: GPL-2.0-only
#include "core/netlink_options.h"

#include <linux/rtnetlink.h>

struct param {
	const char *name;
	u64 lowest;
	u64 highest;
};

struct param_table {
	const struct param *rows;
	unsigned int count;
};

#define ROW(id, field, name, owner, type, lowest, highest, ...) \
	{ name, ROCE_RAW(TYPE_##type, lowest), ROCE_RAW(TYPE_##type, highest) },
#define TABLE(name, params)                                        \
	static const struct param name##_rows[] = { params(ROW) }; \
	static const struct param_table name = { name##_rows, ARRAY_SIZE(name##_rows) }

TABLE(identity_table, ROCE_IDENTITY_PARAMS);
TABLE(node_table, ROCE_NODE_PARAMS);
TABLE(port_table, ROCE_PORT_PARAMS);
TABLE(prio_table, ROCE_PRIO_PARAMS);

static int refuse_leftover(int bytes, struct netlink_ext_ack *extack)
{
	if (!bytes)
		return 0;
	NL_SET_ERR_MSG(extack, "roce: an attribute is cut short");
	return -EINVAL;
}

static int parse_values(const struct param_table *table, void *values, const struct nlattr *nest,
			struct netlink_ext_ack *extack)
{
	const struct nlattr *attr;
	int left;

	nla_for_each_nested(attr, nest, left) {
		unsigned int row = nla_type(attr) - 1;
		const struct param *param;
		u64 value;

		if (row >= table->count || nla_len(attr) != sizeof(value)) {
			NL_SET_ERR_MSG_FMT(extack,
					   "roce: option %d is unknown, or not 64 bits wide",
					   nla_type(attr));
			return -EINVAL;
		}
		param = &table->rows[row];
		value = nla_get_u64(attr);
		if (value < param->lowest || value > param->highest) {
			NL_SET_ERR_MSG_FMT(extack, "%s must be %llu to %llu", param->name,
					   param->lowest, param->highest);
			return -ERANGE;
		}
		((u64 *)values)[row] = value;
	}
	return refuse_leftover(left, extack);
}

static int parse_dscp(u8 *map, const struct nlattr *attr, struct netlink_ext_ack *extack)
{
	const u8 *prios = nla_data(attr);

	if (nla_len(attr) != ROCE_DSCPS) {
		NL_SET_ERR_MSG(extack, "roce: a DSCP map has 64 entries");
		return -EINVAL;
	}
	for (unsigned int dscp = 0; dscp < ROCE_DSCPS; dscp++) {
		if (prios[dscp] == ROCE_KEEP_DSCP)
			continue;
		if (prios[dscp] >= ROCE_PRIOS) {
			NL_SET_ERR_MSG_FMT(extack, "dscp.%u must be a priority, 0 to 7", dscp);
			return -ERANGE;
		}
		map[dscp] = prios[dscp];
	}
	return 0;
}

static int parse_one(struct roce_config *config, const struct nlattr *attr,
		     struct netlink_ext_ack *extack)
{
	int err = 0;

	switch (nla_type(attr)) {
	case TCA_ROCE_IDENTITY:
		return parse_values(&identity_table, &config->identity, attr, extack);
	case TCA_ROCE_NODE:
		return parse_values(&node_table, &config->node, attr, extack);
	case TCA_ROCE_PORT:
		return parse_values(&port_table, &config->port, attr, extack);
	case TCA_ROCE_DSCP:
		return parse_dscp(config->dscp_to_prio, attr, extack);
	case TCA_ROCE_PRIO_ALL:
		for (unsigned int prio = 0; prio < ROCE_PRIOS && !err; prio++)
			err = parse_values(&prio_table, &config->prio[prio], attr, extack);
		return err;
	case TCA_ROCE_PRIO_0 ... TCA_ROCE_MAX:
		return parse_values(&prio_table, &config->prio[nla_type(attr) - TCA_ROCE_PRIO_0],
				    attr, extack);
	default:
		NL_SET_ERR_MSG_FMT(extack, "roce: attribute %d is unknown", nla_type(attr));
		return -EINVAL;
	}
}

static int check_ramp(const char *name, u64 kmin, u64 kmax, struct netlink_ext_ack *extack)
{
	if (kmin <= kmax)
		return 0;
	NL_SET_ERR_MSG_FMT(extack, "%s.kmin (%lluB) is above %s.kmax (%lluB)", name, kmin, name,
			   kmax);
	return -EINVAL;
}

static int check(const struct roce_config *config, struct netlink_ext_ack *extack)
{
	int err = 0;

	for (unsigned int prio = 0; prio < ROCE_PRIOS && !err; prio++) {
		const struct roce_prio_params *limits = &config->prio[prio];

		err = check_ramp("ecn", limits->ecn_kmin, limits->ecn_kmax, extack);
		if (!err && limits->wred_kmax)
			err = check_ramp("wred", limits->wred_kmin, limits->wred_kmax, extack);
	}
	return err;
}

/* One pass takes the values for every priority, and the other takes the rest. */
static int parse_pass(struct roce_config *config, const struct nlattr *options, bool for_all,
		      struct netlink_ext_ack *extack)
{
	const struct nlattr *attr;
	int left, err;

	nla_for_each_nested(attr, options, left) {
		if ((nla_type(attr) == TCA_ROCE_PRIO_ALL) != for_all)
			continue;
		err = parse_one(config, attr, extack);
		if (err)
			return err;
	}
	return refuse_leftover(left, extack);
}

int roce_options_parse(struct roce_config *config, const struct nlattr *options,
		       struct netlink_ext_ack *extack)
{
	int err;

	if (!options)
		return 0;
	err = parse_pass(config, options, true, extack);
	if (!err)
		err = parse_pass(config, options, false, extack);
	return err ? err : check(config, extack);
}

static int dump_values(struct sk_buff *skb, int type, const struct param_table *table,
		       const void *values)
{
	struct nlattr *nest = nla_nest_start_noflag(skb, type);

	if (!nest)
		return -EMSGSIZE;
	for (unsigned int row = 0; row < table->count; row++)
		if (nla_put(skb, row + 1, sizeof(u64), (const u64 *)values + row))
			return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

int roce_options_dump(const struct roce_config *config, struct sk_buff *skb)
{
	struct nlattr *nest = nla_nest_start_noflag(skb, TCA_OPTIONS);
	bool full = !nest ||
		    dump_values(skb, TCA_ROCE_IDENTITY, &identity_table, &config->identity) ||
		    dump_values(skb, TCA_ROCE_NODE, &node_table, &config->node) ||
		    dump_values(skb, TCA_ROCE_PORT, &port_table, &config->port) ||
		    nla_put(skb, TCA_ROCE_DSCP, ROCE_DSCPS, config->dscp_to_prio);

	for (unsigned int prio = 0; prio < ROCE_PRIOS && !full; prio++)
		full = dump_values(skb, TCA_ROCE_PRIO_0 + prio, &prio_table, &config->prio[prio]);
	if (full) {
		nla_nest_cancel(skb, nest);
		return -EMSGSIZE;
	}
	return nla_nest_end(skb, nest);
}
