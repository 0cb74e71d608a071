/* SPDX-License-Identifier: GPL-2.0-only */
/* The inside of a lab, shared by the files of this folder alone. */
#ifndef LAB_JOB_H
#define LAB_JOB_H

#include "agent/native/native.h"
#include "fabric/routing/convergence.h"
#include "lab/guest/guest.h"
#include "lab/lab.h"
#include "lab/options.h"
#include "lab/schedule.h"

struct job;

/* One kind of job. Those that return int give -1 and an error. */
struct job_type {
	const char *name;
	enum job_kind kind;
	int variant;		    /* which fault */
	const char *const *options; /* besides after and lasting */
	/* Reads the options and names the subject. After a mistake it leaves the lab as it was. */
	void (*prepare)(struct lab *lab, struct job *job, struct options *options);
	int (*start)(struct lab *lab, struct job *job, struct error *error);
	/* Ends what start() began. A job of the agent's then gets its "done". */
	int (*stop)(struct lab *lab, struct job *job, struct error *error);
	/* Takes one of the agent's events, "done" included. */
	int (*event)(struct lab *lab, struct job *job, json_t *event, const struct message *reply,
		     struct error *error);
	/* Frees `own`, at any stage. */
	void (*release)(struct job *job);
};

struct job {
	int number;
	const struct job_type *type;
	struct job_record *record;
	char *file;
	bool active; /* between a start() and its stop() or "done" */

	uint64_t lasting_ns; /* NEVER without */
	uint64_t every_ns;   /* a fault's period, or 0 */
	uint64_t times;	     /* how many more starts it has; NEVER for no end */

	uint64_t quiet_ns;     /* how long it may rightly show no progress */
	uint64_t memory_bytes; /* that it needs in the guest */
	json_t *request;       /* that starts it in the agent */
	void *own;
};

struct lab {
	struct lab_options options;
	char *out_dir;	    /* absolute, or NULL */
	json_t *file_names; /* taken in that folder by this run */
	struct fabric *fabric;
	struct history *history; /* its now_ns is the lab's clock */
	struct job **jobs;	 /* as many as the history has */
	struct schedule schedule;

	struct guest *guest;
	struct native *native;
	const struct channel *channel; /* NULL before the boot, after the end and once it fails */
	bool booted;
	bool ended;
	bool stale; /* something has happened since the last harvest */

	struct fault_set faults;
	bool faults_changed; /* since the ports were last told */
	struct port_trouble *troubles;
	struct roce_config *configs; /* by port, as the agent has them */
	struct routing *routing;
	uint64_t routing_due_ns;
};

extern const struct job_type flow_type, collective_type, exec_type, capture_type;
extern const struct job_type fault_types[FAULT_DETOUR + 1];

static inline struct job *lab_job(const struct lab *lab, int number)
{
	return number >= 1 && (size_t)number <= lab->history->job_count ? lab->jobs[number - 1] :
									  NULL;
}

static inline uint64_t field_of(const json_t *object, const char *name)
{
	return (uint64_t)json_integer_value(json_object_get(object, name));
}

static inline void set_field(json_t *object, const char *name, uint64_t value)
{
	json_object_set_new(object, name, json_integer((json_int_t)value));
}

/* session.c: the agent's process. */

/* Starts the agent and builds the fabric, unless that has been done. */
int lab_boot(struct lab *lab, struct error *error);

/* As lab_call(), on a lab that has booted. */
int session_call(struct lab *lab, json_t *request, const void *blob, size_t blob_size,
		 struct message *reply, struct error *error);

/* Fails if the user has interrupted the run, or its budget is spent. */
int session_check_wanted(const struct lab *lab, struct error *error);

/* Ends the agent. Fails if the guest's kernel complained. */
int session_close(struct lab *lab, struct error *error);

/* ports.c: keeping the kernel in step with the settings and the faults. */

int ports_build(struct lab *lab, struct error *error);

/* Sends whatever configuration, netem and routes differ from what the agent has. */
int ports_configure(struct lab *lab, struct error *error);
int ports_apply_faults(struct lab *lab, struct error *error);
int ports_route(struct lab *lab, struct error *error);

/* job.c: the life of jobs. */

/* Does all that is due by now. */
int jobs_run_due(struct lab *lab, struct error *error);

/* When something is next due, or NEVER. */
uint64_t jobs_next_ns(struct lab *lab);

/* Hands the events of a reply to their jobs. */
int jobs_take_events(struct lab *lab, const struct message *reply, struct error *error);

/* Ends a job at the present. */
int job_finish(struct lab *lab, struct job *job, struct error *error);

void job_free(struct job *job);

/* A start() and a stop() for jobs that the agent runs. */
int job_send_request(struct lab *lab, struct job *job, struct error *error);
int job_send_stop(struct lab *lab, struct job *job, struct error *error);

/* The bytes that an event points to in its reply's blob, or NULL. */
const char *event_bytes(const json_t *event, const struct message *reply, size_t *length);

/* A path in the output folder that this run has not used; NULL if it has no folder. */
char *lab_claim_file(struct lab *lab, const char *stem, const char *suffix);

/* traffic.c: what flows and collectives share. */

/* What both ends of one connection take up in the guest. */
#define QP_MEMORY (128ULL * 1024)

/* Starts a request with the options that both take. */
void traffic_prepare(struct lab *lab, struct job *job, struct options *options,
		     const struct place *senders);
int traffic_start(struct lab *lab, struct job *job, struct error *error);
int traffic_event(struct lab *lab, struct job *job, json_t *event, const struct message *reply,
		  struct error *error);

/* Adds the next meter of a job's members, and returns its number. */
uint32_t traffic_add_meter(struct lab *lab, struct job *job, uint32_t from, uint32_t to);

/* job_fault.c */

/* Credits the faults in force with what the latest harvest shows. */
void faults_count_touched(struct lab *lab);

#endif
