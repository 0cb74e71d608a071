// SPDX-License-Identifier: GPL-2.0-only
/* The life of a job, whatever its kind: checked, queued, started, perhaps repeated, ended. */
#include "lab/job.h"

#include <stdlib.h>
#include <string.h>

#include "agent/loop.h"
#include "base/alloc.h"
#include "base/file.h"
#include "base/limits.h"
#include "observe/publish.h"
#include "result/result.h"

static const struct job_type *type_at(size_t index)
{
	static const struct job_type *const others[] = { &flow_type, &collective_type, &exec_type,
							 &capture_type };

	if (index < ARRAY_SIZE(others))
		return others[index];
	index -= ARRAY_SIZE(others);
	return index < ARRAY_SIZE(fault_types) ? &fault_types[index] : NULL;
}

const char *lab_job_kind_at(size_t index)
{
	return type_at(index) ? type_at(index)->name : NULL;
}

const char *lab_job_label(const struct lab *lab, int job)
{
	return lab_job(lab, job) ? lab_job(lab, job)->record->label : "job";
}

void job_free(struct job *job)
{
	if (job->type->release && job->own)
		job->type->release(job);
	json_decref(job->request);
	free(job->file);
	free(job);
}

static void prepare(struct lab *lab, struct job *job, json_t *json, struct options *options)
{
	static const char *const common[] = { "after", "lasting", NULL };
	char *folder = job->file ? path_folder(job->file) : NULL;
	uint64_t after_ns = 0;

	options->kind = job->type->name;
	options->json = json;
	options->fabric = lab->fabric;
	options->folder = folder;
	options_allow(options, job->type->options, common);
	option_whole(options, "after", DIM_TIME, 0, LONGEST_NS, &after_ns);
	option_whole(options, "lasting", DIM_TIME, 1, LONGEST_NS, &job->lasting_ns);
	job->record->start_ns = lab_now(lab) + after_ns;
	if (!options->failed)
		job->type->prepare(lab, job, options);
	options->folder = NULL;
	free(folder);
}

static void adopt(struct lab *lab, struct job *job)
{
	const struct job_record *draft = job->record;

	lab->jobs = array_grow(lab->jobs, lab->history->job_count, sizeof(void *));
	job->record = history_add_job(lab->history);
	*job->record = *draft;
	lab->jobs[job->number - 1] = job;
	schedule_add(&lab->schedule, (struct action){ draft->start_ns, true, job->number });
}

static const struct job_type *type_named(const char *kind)
{
	for (size_t i = 0; type_at(i); i++)
		if (!strcmp(type_at(i)->name, kind))
			return type_at(i);
	return NULL;
}

int lab_job_start(struct lab *lab, const char *kind, json_t *json, const char *file, int line,
		  struct error *error)
{
	const struct job_type *type = type_named(kind);
	struct options options = { .error = error };
	struct job_record draft = { .line = line };
	struct job *job;

	if (!type)
		return error_input(error, "There is no job of the kind \"%s\".", kind);
	if (lab->history->job_count >= LIMIT_FLOWS)
		return error_input(error, "A lab takes at most %d jobs.", LIMIT_FLOWS);
	draft.kind = type->kind;
	job = xcalloc(1, sizeof(*job));
	*job = (struct job){ .number = (int)lab->history->job_count + 1,
			     .type = type,
			     .record = &draft,
			     .file = file ? xstrdup(file) : NULL,
			     .lasting_ns = NEVER,
			     .times = 1 };
	prepare(lab, job, json, &options);
	if (options.failed) {
		free(draft.subject);
		free(draft.label);
		job_free(job);
		return -1;
	}
	if (!draft.label)
		draft.label = xasprintf("%s %s", kind, draft.subject);
	adopt(lab, job);
	if (lab->booted && jobs_run_due(lab, error))
		return -1;
	return job->number;
}

static void mark_ended(struct lab *lab, struct job *job, uint64_t at_ns, bool stopped)
{
	struct job_record *record = job->record;

	job->active = false;
	record->state = JOB_ENDED;
	record->end_ns = at_ns;
	record->stopped = stopped;
	json_decref(job->request);
	job->request = NULL;
	if (record->started && record->kind & (JOB_TRAFFIC | JOB_PROGRAM) && !lab->ended)
		publish_event(lab->options.result, at_ns, "job_end", NULL, "%s %s", record->label,
			      stopped ? "was stopped" : "ended");
}

static int begin(struct lab *lab, struct job *job, uint64_t due_ns, struct error *error)
{
	struct job_record *record = job->record;

	if (job->type->start(lab, job, error)) {
		mark_ended(lab, job, lab_now(lab), true);
		record->took_effect = true;
		if (error->status == STATUS_BAD_INPUT)
			error_locate(error, job->file, record->line);
		return -1;
	}
	if (!record->started)
		record->start_ns = lab_now(lab);
	job->active = record->started = true;
	record->state = JOB_RUNNING;
	if (record->kind & (JOB_TRAFFIC | JOB_PROGRAM))
		publish_event(lab->options.result, lab_now(lab), "job_start", NULL, "%s started",
			      record->label);
	if (job->times != NEVER)
		job->times--;
	if (job->lasting_ns != NEVER)
		schedule_add(&lab->schedule,
			     (struct action){ due_ns + job->lasting_ns, false, job->number });
	if (job->times)
		schedule_add(&lab->schedule,
			     (struct action){ due_ns + job->every_ns, true, job->number });
	return 0;
}

static int interrupt(struct lab *lab, struct job *job, struct error *error)
{
	if (job->active && job->type->stop(lab, job, error))
		return -1;
	job->active = false;
	return 0;
}

int job_finish(struct lab *lab, struct job *job, struct error *error)
{
	if (interrupt(lab, job, error))
		return -1;
	if (job->record->state != JOB_ENDED)
		mark_ended(lab, job, lab_now(lab), true);
	return 0;
}

uint64_t jobs_next_ns(struct lab *lab)
{
	const struct action *action;

	while ((action = schedule_first(&lab->schedule)) &&
	       lab_job(lab, action->job)->record->state == JOB_ENDED)
		schedule_pop(&lab->schedule);
	return action && action->at_ns < lab->routing_due_ns ? action->at_ns : lab->routing_due_ns;
}

static int run_action(struct lab *lab, struct action action, struct error *error)
{
	struct job *job = lab_job(lab, action.job);

	if (job->record->state == JOB_ENDED)
		return 0;
	if (action.starts)
		return begin(lab, job, action.at_ns, error);
	return job->times ? interrupt(lab, job, error) : job_finish(lab, job, error);
}

/* Faults reach the ports together, so one that takes over from another leaves no gap. */
int jobs_run_due(struct lab *lab, struct error *error)
{
	const struct action *first;

	while ((first = schedule_first(&lab->schedule)) && first->at_ns <= lab_now(lab)) {
		struct action action = *first;

		schedule_pop(&lab->schedule);
		if (run_action(lab, action, error))
			return -1;
	}
	if (lab->faults_changed && ports_apply_faults(lab, error))
		return -1;
	return lab->routing_due_ns <= lab_now(lab) ? ports_route(lab, error) : 0;
}

int lab_job_stop(struct lab *lab, int number, struct error *error)
{
	struct job *job = lab_job(lab, number);

	if (!job)
		return error_input(error, "This lab has no such job.");
	if (lab->options.dry)
		return job_finish(lab, job, error);
	if (lab_boot(lab, error) || job_finish(lab, job, error))
		return -1;
	return jobs_run_due(lab, error);
}

int job_send_request(struct lab *lab, struct job *job, struct error *error)
{
	set_field(job->request, "job", (uint64_t)job->number);
	return session_call(lab, json_incref(job->request), NULL, 0, NULL, error);
}

int job_send_stop(struct lab *lab, struct job *job, struct error *error)
{
	return session_call(lab, json_pack("{sss[i]}", "do", "stop", "jobs", job->number), NULL, 0,
			    NULL, error);
}

const char *event_bytes(const json_t *event, const struct message *reply, size_t *length)
{
	uint64_t offset = field_of(event, "offset");

	*length = field_of(event, "length");
	if (!reply->blob || offset > reply->blob_size || *length > reply->blob_size - offset)
		return NULL;
	return (const char *)reply->blob + offset;
}

static void take_lab_event(struct lab *lab, const char *name, const json_t *event)
{
	uint64_t node = field_of(event, "node");
	bool up = json_is_true(json_object_get(event, "up"));

	if (!strcmp(name, "port") && node < lab->fabric->node_count)
		publish_event(lab->options.result, field_of(event, "at"),
			      up ? "port_active" : "port_error", lab->fabric->nodes[node].name,
			      "applications on %s saw %s", lab->fabric->nodes[node].name,
			      up ? "IBV_EVENT_PORT_ACTIVE" : "IBV_EVENT_PORT_ERR");
	if (strcmp(name, "may_not_repeat") != 0 || !lab->options.result)
		return;
	result_add_note(lab->options.result,
			"This run may not repeat: time had to move under \"%s\", which kept "
			"computing and could not be proved idle.",
			json_string_value(json_object_get(event, "program")));
}

static int take_event(struct lab *lab, json_t *event, const struct message *reply,
		      struct error *error)
{
	const char *name = json_string_value(json_object_get(event, "event"));
	uint64_t number = field_of(event, "job");
	struct job *job = lab_job(lab, (int)number);
	int status;

	if (number >= LAB_FOREIGN_JOB && lab->options.live)
		lab->options.live->event(lab->options.live->context, event, reply->blob);
	if (name && !number)
		take_lab_event(lab, name, event);
	if (!name || !job || !job->type->event)
		return 0;
	status = job->type->event(lab, job, event, reply, error);
	if (!strcmp(name, "done"))
		mark_ended(lab, job, field_of(event, "at"),
			   json_is_true(json_object_get(event, "stopped")));
	return status;
}

int jobs_take_events(struct lab *lab, const struct message *reply, struct error *error)
{
	json_t *event;
	size_t i;

	json_array_foreach(json_object_get(reply->json, "events"), i, event)
		if (take_event(lab, event, reply, error))
			return -1;
	return 0;
}

char *lab_claim_file(struct lab *lab, const char *stem, const char *suffix)
{
	char *name = xasprintf("%s%s", stem, suffix), *path;

	for (int copy = 2; json_object_get(lab->file_names, name); copy++) {
		free(name);
		name = xasprintf("%s-%d%s", stem, copy, suffix);
	}
	json_object_set_new_nocheck(lab->file_names, name, json_true());
	path = lab->out_dir ? path_join(lab->out_dir, name) : NULL;
	free(name);
	return path;
}
