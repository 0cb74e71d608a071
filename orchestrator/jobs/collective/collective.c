// SPDX-License-Identifier: GPL-2.0-only
/* collective: one operation among ranks, for a number of rounds. */
#include <jansson.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "base/quantity.h"
#include "fabric/fabric.h"
#include "fabric/place.h"
#include "fabric/settings/settings.h"
#include "jobs/collective/collective_spec.h"
#include "jobs/traffic.h"
#include "lab/job.h"
#include "observe/history.h"
#include "observe/job_record.h"

#define LARGEST_SIZE (1ULL << 40)
#define RING_MEMORY (40ULL << 20) /* the most that a rank needs for its data */
#define MOST_ROUNDS 1000000000

struct collective_job {
	struct collective_spec spec;
	struct place ranks;
};

static const struct job_option collective_options[] = {
	{ "op",
	  FIELD(collective_spec, op),
	  { TYPE_WORD, .words = "allreduce allgather reducescatter alltoall gather" },
	  .example = "\"allreduce\"" },
	{ "ranks", FIELD(collective_job, ranks), .form = FORM_NICS, .example = "\"h1..h8\"" },
	{ "size",
	  FIELD(collective_spec, size),
	  { TYPE_SIZE, 1, LARGEST_SIZE },
	  .example = "\"16MiB\"" },
	{ "rounds", FIELD(collective_spec, rounds), { TYPE_COUNT, 1, MOST_ROUNDS }, .initial = 1 },
	{ "gap", FIELD(collective_spec, gap_ns), { TYPE_TIME, 0, LONGEST_NS } },
	{ "admission", FIELD(collective_spec, admission), { TYPE_FLAG } },
	TRAFFIC_OPTIONS,
	{ 0 },
};

/* Where a rank's data goes, or NO_ID if to several. */
static uint32_t destination(enum collective_op op, const struct place *ranks, uint32_t rank)
{
	if (op == COLLECTIVE_ALLTOALL)
		return NO_ID;
	return ranks->nodes[op == COLLECTIVE_GATHER ? 0 : (rank + 1) % ranks->node_count];
}

/* A gather's root sends no data, so it shares the meter of the control messages. */
static void add_ranks(struct lab *lab, struct job *job, const struct place *ranks)
{
	struct collective_spec *spec = job->own;

	spec->rank_count = ranks->node_count;
	spec->clear_meter = history_add_meter(lab->history, job->number, NO_ID, NO_ID);
	spec->clear_dscp =
		(uint32_t)setting_of_node(lab->fabric, ranks->nodes[0], SETTING_ROCE_CNP_DSCP);
	strbuf_add(&job->blob, spec, sizeof(*spec));
	for (uint32_t i = 0; i < ranks->node_count; i++) {
		struct rank_spec rank = { ranks->nodes[i], spec->clear_meter };

		if (spec->op != COLLECTIVE_GATHER || i)
			rank.meter = traffic_add_meter(lab, job, rank.node,
						       destination(spec->op, ranks, i));
		strbuf_add(&job->blob, &rank, sizeof(rank));
	}
}

static void describe(struct job *job, enum collective_op op, const struct place *ranks,
		     uint64_t size)
{
	struct job_record *record = job->record;
	const char *name = g_intern_string(value_format(&collective_options->rule, op).text);
	double n = ranks->node_count;

	record->subject =
		xasprintf("%s of %s on %s", name, size_text((double)size).text, ranks->text);
	record->label = xstrdup(record->subject);
	record->collective.op = name;
	record->collective.bytes = size;
	record->collective.counted_bytes =
		op == COLLECTIVE_ALLREDUCE ? size : (uint64_t)((double)size / n);
	record->collective.bus_factor = (op == COLLECTIVE_ALLREDUCE ? 2 : 1) * (n - 1) / n;
	record->collective.reduces = op == COLLECTIVE_ALLREDUCE || op == COLLECTIVE_REDUCESCATTER;
	record->collective.rooted = op == COLLECTIVE_GATHER;
}

static void prepare(struct lab *lab, struct job *job, struct options *options)
{
	const struct place *ranks = &((struct collective_job *)job->own)->ranks;
	struct collective_spec *spec = job->own;
	uint64_t count = ranks->node_count;
	uint64_t connections =
		(spec->op == COLLECTIVE_ALLTOALL ? count - 1 : 1) * count * spec->traffic.qps;

	if (count < 2)
		options_fail(options,
			     "ranks = \"%s\" is one host. A collective needs at least two.",
			     ranks->text);
	if (connections > LIMIT_FLOWS)
		options_fail(options, "This collective makes %llu connections; the limit is %d.",
			     (unsigned long long)connections, LIMIT_FLOWS);
	if (options->failed)
		return;

	job->quiet_ns = spec->gap_ns;
	job->flight_bytes = count * spec->size;
	job->record->planned = spec->rounds;
	job->record->collective.gap_ns = spec->gap_ns;
	job->memory_bytes = count * MIN(2 * spec->size, RING_MEMORY) + connections * QP_MEMORY;
	spec->traffic.options.ttl = DEFAULT_TTL;
	spec->traffic.options.via = ROCE_NONE;
	traffic_prepare(lab, job, ranks);
	describe(job, spec->op, ranks, spec->size);
	add_ranks(lab, job, ranks);
}

const struct job_type collective_type = {
	.name = "collective",
	.kind = JOB_COLLECTIVE,
	.usage = "collective { op = \"allreduce\", ranks = \"h1..h8\", size = \"8MiB\" }",
	.size = sizeof(struct collective_job),
	.options = collective_options,
	.prepare = prepare,
	.start = traffic_start,
	.stop = job_send_stop,
	.event = traffic_event,
};
