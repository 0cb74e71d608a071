// SPDX-License-Identifier: GPL-2.0-only
/*
 * Running the lab. The guest has no wall clock, so an advance returns early by what it can count:
 * callbacks, bytes to report, and ticks of a grid that is fixed in lab time.
 */
#include "agent/net/module.h"
#include "agent/requests.h"
#include "base/doc.h"

#define CALLBACKS_PER_REPLY 256
#define BYTES_PER_REPLY (2 << 20)

/* Ticks are 2^20 ns apart at first, and then 1/32 to 1/64 of the time so far. */
#define LEAST_TICK_SHIFT 20
#define TICKS_SHIFT 6

static uint64_t next_tick(uint64_t now_ns)
{
	int shift = 64 - __builtin_clzll(now_ns | 1) - TICKS_SHIFT;

	if (shift < LEAST_TICK_SHIFT)
		shift = LEAST_TICK_SHIFT;
	return ((now_ns >> shift) + 1) << shift;
}

static int turn(struct agent *agent, uint64_t until_ns, struct error *err)
{
	int ran = loop_turn(agent->loop, until_ns, err);

	agent_reap(agent);
	return ran;
}

/*
 * Runs all that is due at this instant, in the kernel and here: either may give the other more to
 * do.
 */
static int settle(struct agent *agent, struct error *err)
{
	int ran;

	do {
		if (module_settle(agent->net, err))
			return -1;
		ran = turn(agent, 0, err);
	} while (ran > 0 && !agent->native && !agent->broken &&
		 agent->bytes.length < BYTES_PER_REPLY);
	return ran < 0 ? -1 : 0;
}

static int run(struct agent *agent, uint64_t until_ns, struct error *err)
{
	uint64_t tick_ns = next_tick(loop_now(agent->loop));
	int callbacks = 0;

	while (!agent->wake && loop_now(agent->loop) < until_ns) {
		int ran;

		if (loop_now(agent->loop) >= tick_ns || callbacks >= CALLBACKS_PER_REPLY ||
		    agent->bytes.length >= BYTES_PER_REPLY)
			return 0;
		ran = turn(agent, until_ns < tick_ns ? until_ns : tick_ns, err);
		if (ran < 0)
			return -1;
		callbacks += ran;
	}
	return settle(agent, err);
}

/* Moves the events, and their bytes, into the reply. */
static int report(struct agent *agent, struct request *request, struct error *err)
{
	struct strbuf spare = *request->reply_blob;

	for (struct task *task = agent->tasks, *next; task; task = next) {
		next = task->next;
		if (task->ops->flush)
			task->ops->flush(task);
	}
	if (agent->broken) {
		*err = agent->failure;
		return -1;
	}
	doc_set_whole(request->reply, "now", loop_now(agent->loop));
	json_object_set_new(request->reply, "events", agent->events);
	agent->events = json_array();
	*request->reply_blob = agent->bytes;
	agent->bytes = spare;
	agent->wake = false;
	return 0;
}

int serve_advance(struct agent *agent, struct request *request, struct error *err)
{
	if (!agent->broken && run(agent, doc_whole(request->body, "until"), err))
		return -1;
	return report(agent, request, err);
}

int serve_stop(struct agent *agent, struct request *request, struct error *err)
{
	struct task *task = task_find(agent, doc_whole(request->body, "job"));

	if (task)
		task_stop(task);
	return report(agent, request, err);
}
