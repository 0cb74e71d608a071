// SPDX-License-Identifier: GPL-2.0-only
#include "agent/net/netem.h"
#include "agent/net/netlink.h"
#include "agent/net/tc.h"
#include "agent/requests.h"
#include "base/fields.h"
#include "uapi/roce_counters.h"

int serve_configure(struct agent *agent, struct request *request, struct error *err)
{
	const struct roce_config *configs = request->blob;
	size_t count = request->blob_length / sizeof(*configs);
	struct net *net = agent->net;

	if (request->blob_length % sizeof(*configs))
		return error_system(err, "\"configure\" needs whole configurations.");
	for (size_t i = 0; i < count; i++) {
		const struct roce_identity *identity = &configs[i].identity;

		if (identity->port >= net->port_count ||
		    identity->node != net_port_node(net, (uint32_t)identity->port))
			return error_system(err, "\"configure\" names a port that the lab lacks.");
	}
	return qdisc_configure(net, configs, count, err);
}

int serve_read(struct agent *agent, struct request *request, struct error *err)
{
	struct fields fields = fields_of(request->body, err);
	uint32_t port = (uint32_t)field_number(&fields, "port", 0, agent->net->port_count - 1);
	struct roce_config config;
	struct roce_xstats stats;

	if (fields_status(&fields) || qdisc_read(agent->net, port, &config, &stats, err))
		return -1;
	strbuf_add(request->reply_blob, &config, sizeof(config));
	strbuf_add(request->reply_blob, &stats, sizeof(stats));
	return 0;
}

static void change_cable(struct netlink_batch *batch, struct fields *fields, const struct net *net)
{
	uint32_t port = (uint32_t)field_number(fields, "port", 0, net->port_count - 1);
	bool remove = field_flag(fields, "remove");
	struct netem netem = {
		.loss = field_share(fields, "loss"),
		.corrupt = field_share(fields, "corrupt"),
		.reorder = field_share(fields, "reorder"),
		.delay_ns = field_number_or(fields, "delay", 0, ROCE_MAX_NS, 0),
		.jitter_ns = field_number_or(fields, "jitter", 0, ROCE_MAX_NS, 0),
		.seed = field_number_or(fields, "seed", 0, FIELD_MAX, 0),
	};

	if (fields_status(fields))
		return;
	if (remove)
		netem_remove(batch, net, port);
	else
		netem_set(batch, net, port, &netem);
}

int serve_netem(struct agent *agent, struct request *request, struct error *err)
{
	struct fields fields = fields_of(request->body, err);
	const json_t *cables = field_list(&fields, "cables", 0, SIZE_MAX);
	struct netlink_batch *batch = netlink_batch_new();

	for (size_t i = 0; i < json_array_size(cables); i++) {
		fields.object = json_array_get(cables, i);
		change_cable(batch, &fields, agent->net);
	}
	return netlink_batch_finish(batch, err) ? -1 : fields_status(&fields);
}
