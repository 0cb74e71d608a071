/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The agent: all that runs beside the lab's kernel. It is the guest's init, or in native mode a
 * child of the lab, and it carries out the requests of docs/protocol.md.
 *
 * It decides nothing. The lab has checked every option and worked out every route, and sends them
 * as the structs that the agent uses; both programs come from one build. The agent's half of a job
 * is a task, which runs in callbacks of the loop and reports by events.
 *
 * In the guest, waiting for a request freezes the whole kernel. So the clock moves only inside
 * "advance", and neither a script nor a measurement can cost any lab time.
 */
#ifndef AGENT_AGENT_H
#define AGENT_AGENT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "agent/loop.h"
#include "agent/net/net.h"
#include "base/strbuf.h"

struct task;
struct agent_meter;

struct verbs;

/* The agent's whole state. */
struct agent {
	struct net *net; /* NULL until the lab is built */
	struct loop *loop;
	struct watch shutdowns;
	bool native;
	struct task *tasks; /* those that run, newest first */
	struct task *ended;
	json_t *events;	     /* for the next reply that carries events */
	struct strbuf bytes; /* and its blob */
	bool wake;	     /* set it to end the current advance at this instant */
	bool broken;
	struct error failure; /* why, once broken */
	struct verbs *verbs;
	struct agent_meter **meters; /* by number, where the agent counts anything itself */
	size_t meter_count;
};

/* One request being served. The handler may add fields to reply and bytes to reply_blob. */
struct request {
	json_t *body;
	const void *blob;
	size_t blob_length;
	json_t *reply;
	struct strbuf *reply_blob;
};

/*
 * A row of a table of requests, which ends with a NULL name. When serve fails, the reply is the
 * error.
 */
struct request_kind {
	const char *name;
	int (*serve)(struct agent *agent, struct request *request, struct error *err);
};

/* The next bytes of the request's blob, as a copy to free. */
void *request_take(struct request *request, size_t length);

struct task_ops {
	/* Ends the job at once, without sleeping. It must call task_done() before it returns. */
	void (*stop)(struct task *task);
	/* Optional. Posts what the job has held back; called before each reply with events. */
	void (*flush)(struct task *task);
	/* Optional. Brings the job's meters up to date before a harvest, changing nothing. */
	void (*measure)(struct task *task);
	/* Frees the job. Called after task_done(), once no callback is running. */
	void (*release)(struct task *task);
};

/* Embed it in the job's own state. */
struct task {
	const struct task_ops *ops;
	struct agent *agent;
	struct task *next;
	struct task **link; /* the pointer that points at it */
	uint32_t id;
	bool stopped; /* by request */
	bool done;
};

/* Takes the job's number from the request. The job is not yet listed, so failing is still free. */
void task_init(struct task *task, const struct task_ops *ops, struct agent *agent,
	       const struct request *request);

/* Lists the job, once nothing in its start can fail. */
void task_begin(struct task *task);

/* The running job with this number, or NULL. */
struct task *task_find(struct agent *agent, uint32_t id);

/* Posts an event at the present instant. Takes over fields, an object or NULL. */
void task_event(struct task *task, const char *name, json_t *fields);

/* The same, with bytes for the reply's blob; "offset" and "length" say where they are. */
void task_event_bytes(struct task *task, const char *name, json_t *fields, const void *bytes,
		      size_t length);

/* Posts the "done" event with these fields, wakes the caller and unlists the job. */
void task_done(struct task *task, json_t *fields);

/* Ends a running job by request. */
void task_stop(struct task *task);

/* Posts an event that belongs to no job. Takes over fields, an object. */
void agent_event(struct agent *agent, const char *name, json_t *fields);

/* For a callback that cannot go on: fails the current advance, and all later ones. */
void agent_break(struct agent *agent, const struct error *err);

/* Releases the jobs that have ended. */
void agent_reap(struct agent *agent);

#endif
