// SPDX-License-Identifier: GPL-2.0-only
/* collective: one operation among ranks, for a number of rounds. */
#include <jansson.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "base/quantity.h"
#include "fabric/fabric.h"
#include "fabric/place.h"
#include "fabric/settings/settings.h"
#include "lab/job.h"
#include "lab/options.h"
#include "observe/history.h"
#include "observe/job_record.h"

#define LARGEST_SIZE (1ULL << 40)
#define RING_MEMORY (40ULL << 20) /* the most that a rank needs for its data */
#define MOST_ROUNDS 1000000000

enum op {
	ALLREDUCE,
	ALLGATHER,
	REDUCESCATTER,
	ALLTOALL,
	GATHER
};

static const char *const op_names[] = { "allreduce", "allgather", "reducescatter",
					"alltoall",  "gather",	  NULL };

/* Where a rank's data goes, or NO_ID if to several. */
static uint32_t destination(enum op op, const struct place *ranks, uint32_t rank)
{
	if (op == ALLTOALL)
		return NO_ID;
	return ranks->nodes[op == GATHER ? 0 : (rank + 1) % ranks->node_count];
}

/* A gather's root sends no data, so it shares the meter of the control messages. */
static void add_ranks(struct lab *lab, struct job *job, enum op op, const struct place *ranks)
{
	uint32_t control = history_add_meter(lab->history, job->number, NO_ID, NO_ID);
	json_t *list = json_array();

	for (uint32_t i = 0; i < ranks->node_count; i++) {
		uint32_t node = ranks->nodes[i], meter = control;

		if (op != GATHER || i)
			meter = traffic_add_meter(lab, job, node, destination(op, ranks, i));
		json_array_append_new(list,
				      json_pack("{sisi}", "node", (int)node, "meter", (int)meter));
	}
	json_object_set_new(job->request, "ranks", list);
	set_field(job->request, "cts_meter", control);
	set_field(job->request, "cts_dscp",
		  (uint64_t)setting_of_node(lab->fabric, ranks->nodes[0], SETTING_ROCE_CNP_DSCP));
}

static void describe(struct job *job, enum op op, const struct place *ranks, uint64_t size)
{
	struct job_record *record = job->record;
	double n = ranks->node_count;

	record->subject = xasprintf("%s of %s on %s", op_names[op], size_text((double)size).text,
				    ranks->text);
	record->label = xstrdup(record->subject);
	record->collective.op = op_names[op];
	record->collective.bytes = size;
	record->collective.bus_factor = (op == ALLREDUCE ? 2 : 1) * (n - 1) / n;
	record->collective.reduces = op == ALLREDUCE || op == REDUCESCATTER;
	record->collective.rooted = op == GATHER;
}

static void prepare_among(struct lab *lab, struct job *job, struct options *options,
			  const struct place *ranks)
{
	uint64_t size = 0, rounds = 1, count = ranks->node_count, connections;
	bool admission = false;
	int op = 0;

	if (count < 2)
		options_fail(options,
			     "ranks = \"%s\" is one host. A collective needs at least two.",
			     ranks->text);
	traffic_prepare(lab, job, options, ranks);
	option_word(options, "op", op_names, &op);
	option_whole(options, "size", DIM_SIZE, 1, LARGEST_SIZE, &size);
	option_whole(options, "rounds", DIM_COUNT, 1, MOST_ROUNDS, &rounds);
	option_whole(options, "gap", DIM_TIME, 0, LONGEST_NS, &job->quiet_ns);
	option_flag(options, "admission", &admission);
	connections = (op == ALLTOALL ? count * (count - 1) : count) *
		      (option_given(options, "qps") ? field_of(job->request, "qps") : 1);
	if (connections > LIMIT_FLOWS)
		options_fail(options, "This collective makes %llu connections; the limit is %d.",
			     (unsigned long long)connections, LIMIT_FLOWS);
	if (options->failed)
		return;

	job->memory_bytes =
		count * (size < RING_MEMORY / 2 ? 2 * size : RING_MEMORY) + connections * QP_MEMORY;
	json_object_set_new(job->request, "op", json_string(op_names[op]));
	json_object_set_new(job->request, "admission", json_boolean(admission));
	set_field(job->request, "size", size);
	set_field(job->request, "rounds", rounds);
	set_field(job->request, "gap", job->quiet_ns);
	describe(job, op, ranks, size);
	add_ranks(lab, job, op, ranks);
}

static void prepare(struct lab *lab, struct job *job, struct options *options)
{
	struct place ranks = { 0 };

	option_require(options, "op", "\"allreduce\"");
	option_require(options, "ranks", "\"h1..h8\"");
	option_require(options, "size", "\"16MiB\"");
	if (option_nics(options, "ranks", &ranks))
		prepare_among(lab, job, options, &ranks);
	option_place_free(&ranks);
}

const struct job_type collective_type = {
	.name = "collective",
	.kind = JOB_COLLECTIVE,
	.options = (const char *const[]){ "op", "ranks", "size", "rounds", "gap", "qps",
					  "admission", "dscp", NULL },
	.prepare = prepare,
	.start = traffic_start,
	.stop = job_send_stop,
	.event = traffic_event,
};
