// SPDX-License-Identifier: GPL-2.0-only
#include "agent/serve.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "agent/latency.h"
#include "agent/requests.h"
#include "agent/tcp_meter.h"
#include "agent/verbs/verbs.h"
#include "base/channel.h"
#include "base/doc.h"
#include "jobs/capture/capture_agent.h"
#include "jobs/collective/collective_agent.h"
#include "jobs/exec/exec_agent.h"
#include "jobs/flow/flow_agent.h"

static const struct request_kind lab_requests[] = {
	{ "advance", serve_advance },
	{ "harvest", serve_harvest },
	{ "series", serve_series },
	{ "routes", serve_routes },
	{ "table", serve_table },
	{ "configure", serve_configure },
	{ "read", serve_read },
	{ "netem", serve_netem },
	{ "stop", serve_stop },
	{ "flow", flow_start },
	{ "collective", collective_start },
	{ "capture", capture_start },
	{ NULL, NULL },
};

static const struct request_kind *find_kind(const struct request_kind *table, const char *name)
{
	while (table->name && strcmp(table->name, name) != 0)
		table++;
	return table->name ? table : NULL;
}

static void remove_lab(struct agent *agent)
{
	while (agent->tasks)
		task_stop(agent->tasks);
	agent_reap(agent);
	/* From the first process of a namespace, this reaches only what programs left. */
	if (agent->native && getpid() == 1)
		kill(-1, SIGKILL);
	verbs_free(agent);
	net_free(agent->net);
	agent->net = NULL;
}

static int dispatch(struct agent *agent, const char *name, struct request *request,
		    struct error *err)
{
	const struct request_kind *kind;

	if (!strcmp(name, "quit")) {
		remove_lab(agent);
		return 0;
	}
	if (!strcmp(name, "build"))
		return serve_build(agent, request, err);
	kind = find_kind(lab_requests, name);
	if (!kind)
		kind = find_kind(program_requests, name);
	if (!kind)
		return error_system(err, "The agent knows no request \"%s\".", name);
	if (!agent->net)
		return error_system(err, "\"%s\" came before the lab was built.", name);
	return kind->serve(agent, request, err);
}

/* Returns 0 to go on, -EPIPE at the end, or another negative errno. */
static int serve_one(struct agent *agent, const struct channel *channel, struct strbuf *blob)
{
	struct request request;
	struct message message;
	struct error err;
	const char *name;
	int status;

	status = channel_receive(channel, &message, CHANNEL_FOREVER);
	if (status)
		return status == -EINTR ? 0 : status;
	name = json_string_value(json_object_get(message.json, "do")) ?: "";
	request = (struct request){ message.json, message.blob, message.blob_size, json_object(),
				    blob };
	strbuf_clear(blob);
	if (agent->native)
		loop_forget_time(agent->loop);
	if (dispatch(agent, name, &request, &err)) {
		json_decref(request.reply);
		request.reply = json_pack("{so si}", "error", doc_new_text(err.message), "status",
					  (int)err.status);
		strbuf_clear(blob);
	}
	agent_reap(agent);
	status = channel_send(channel, request.reply, blob->data, blob->length);
	if (!status && !strcmp(name, "quit"))
		status = -EPIPE;
	json_decref(request.reply);
	message_free(&message);
	return status;
}

int agent_serve(const struct channel *channel, bool native, struct error *err)
{
	struct agent agent = { .native = native, .loop = loop_new(err) };
	struct strbuf blob = { 0 };
	int status;

	if (!agent.loop)
		return -1;
	agent.events = json_array();
	agent.latencies = latencies_new();
	agent.tcp_meters = tcp_meters_new();
	do
		status = serve_one(&agent, channel, &blob);
	while (!status);
	remove_lab(&agent);
	tcp_meters_free(agent.tcp_meters);
	latencies_free(agent.latencies);
	json_decref(agent.events);
	strbuf_free(&agent.bytes);
	strbuf_free(&blob);
	loop_free(agent.loop);
	if (status == -EPIPE)
		return 0;
	errno = -status;
	return error_errno(err, "the agent's channel broke");
}
