// SPDX-License-Identifier: GPL-2.0-only
#include "agent/agent.h"

#include "base/alloc.h"
#include "base/doc.h"

void *request_take(struct request *request, size_t length)
{
	const char *bytes = request->blob;

	if (length > request->blob_length)
		abort();
	request->blob = bytes + length;
	request->blob_length -= length;
	return xmemdup(bytes, length);
}

void task_init(struct task *task, const struct task_ops *ops, struct agent *agent,
	       const struct request *request)
{
	*task = (struct task){ .ops = ops, .agent = agent, .id = doc_whole(request->body, "job") };
}

void task_begin(struct task *task)
{
	struct agent *agent = task->agent;

	task->next = agent->tasks;
	task->link = &agent->tasks;
	if (task->next)
		task->next->link = &task->next;
	agent->tasks = task;
}

struct task *task_find(struct agent *agent, uint32_t id)
{
	struct task *task = agent->tasks;

	while (task && task->id != id)
		task = task->next;
	return task;
}

void agent_event(struct agent *agent, const char *name, json_t *fields)
{
	json_object_set_new(fields, "event", json_string(name));
	doc_set_whole(fields, "at", loop_now(agent->loop));
	json_array_append_new(agent->events, fields);
}

void task_event(struct task *task, const char *name, json_t *fields)
{
	if (!fields)
		fields = json_object();
	doc_set_whole(fields, "job", task->id);
	agent_event(task->agent, name, fields);
}

void task_event_bytes(struct task *task, const char *name, json_t *fields, const void *bytes,
		      size_t length)
{
	struct strbuf *blob = &task->agent->bytes;

	if (!fields)
		fields = json_object();
	doc_set_whole(fields, "offset", blob->length);
	doc_set_whole(fields, "length", length);
	strbuf_add(blob, bytes, length);
	task_event(task, name, fields);
}

void task_done(struct task *task, json_t *fields)
{
	struct agent *agent = task->agent;

	if (!fields)
		fields = json_object();
	if (task->stopped)
		json_object_set_new(fields, "stopped", json_true());
	task_event(task, "done", fields);
	task->done = true;
	agent->wake = true;
	*task->link = task->next;
	if (task->next)
		task->next->link = task->link;
	task->next = agent->ended;
	agent->ended = task;
}

void task_stop(struct task *task)
{
	task->stopped = true;
	task->ops->stop(task);
}

void agent_break(struct agent *agent, const struct error *err)
{
	if (!agent->broken)
		agent->failure = *err;
	agent->broken = true;
	agent->wake = true;
}

void agent_reap(struct agent *agent)
{
	while (agent->ended) {
		struct task *task = agent->ended;

		agent->ended = task->next;
		task->ops->release(task);
	}
}
