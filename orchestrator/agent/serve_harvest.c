// SPDX-License-Identifier: GPL-2.0-only
#include "agent/agent_meter.h"
#include "agent/net/module.h"
#include "agent/requests.h"

/* The agent does every host's work, so in native mode its lateness counts as the lab's. */
static void add_own_lateness(const struct agent *agent, struct strbuf *records)
{
	struct roce_rec_ledger *ledger;

	if (records->length < sizeof(*ledger))
		return;
	ledger = (struct roce_rec_ledger *)(records->data + records->length) - 1;
	if (ledger->late_ns < loop_late_ns(agent->loop))
		ledger->late_ns = loop_late_ns(agent->loop);
}

int serve_harvest(struct agent *agent, struct request *request, struct error *err)
{
	if (module_settle(agent->net, err))
		return -1;
	for (struct task *task = agent->tasks; task; task = task->next) {
		if (task->ops->measure)
			task->ops->measure(task);
	}
	agent_meters_harvest(agent, request->reply_blob);
	if (module_dump(agent->net, ROCE_CMD_HARVEST, request->reply_blob, err))
		return -1;
	add_own_lateness(agent, request->reply_blob);
	return 0;
}

int serve_series(struct agent *agent, struct request *request, struct error *err)
{
	agent_meters_series(agent, request->reply_blob);
	return module_dump(agent->net, ROCE_CMD_SERIES, request->reply_blob, err);
}
