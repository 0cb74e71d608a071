// SPDX-License-Identifier: GPL-2.0-only
/* Completion times by flow size, and collectives in the columns of nccl-tests. */
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "observe/reading.h"

#define ELEMENT_BYTES 4

struct table_heading {
	const char *name;
	const char *unit;
};

static const struct table_heading completion_columns[] = {
	{ "size up to", "B" }, { "flows", "count" }, { "mean", "ns" },
	{ "p50", "ns" },       { "p99", "ns" },	     { "max", "ns" },
};

static const struct table_heading collective_columns[] = {
	{ "op", "text" },    { "size", "B" },	    { "count", "count" }, { "type", "text" },
	{ "redop", "text" }, { "root", "count" },   { "time", "ns" },	  { "algbw", "bps" },
	{ "busbw", "bps" },  { "#wrong", "count" },
};

/* The times of the transfers of more than `least` bytes and at most `most`. */
static void gather_times(struct reading *reading, uint64_t least, uint64_t most)
{
	for (size_t i = 0; i < reading->job_count; i++) {
		const struct job_record *job = reading->jobs[i];

		for (size_t n = 0; n < job->transfer_count; n++) {
			const struct transfer_record *transfer = &job->transfers[n];

			if (reading_has_epoch(reading, transfer->epoch) &&
			    transfer->bytes > least && transfer->bytes <= most)
				reading_push(reading,
					     (double)(transfer->end_ns - transfer->start_ns));
		}
	}
}

static json_int_t whole(double value)
{
	return (json_int_t)(value + 0.5);
}

static json_int_t time_of(struct reading *reading, enum statistic statistic)
{
	return whole(statistic_of(reading->values, reading->value_count, statistic));
}

static void forget_times(struct reading *reading)
{
	free(reading->values);
	reading->values = NULL;
	reading->value_count = 0;
}

/* A row for each power of ten from 1KB that has flows. */
static void add_completion_rows(struct reading *reading, json_t *rows)
{
	for (uint64_t least = 0, most = 1000; most < INT64_MAX / 10; least = most, most *= 10) {
		gather_times(reading, least, most);
		if (reading->value_count)
			json_array_append_new(rows, json_pack("[IIIIII]", (json_int_t)most,
							      (json_int_t)reading->value_count,
							      time_of(reading, STAT_MEAN),
							      time_of(reading, STAT_P50),
							      time_of(reading, STAT_P99),
							      time_of(reading, STAT_MAX)));
		forget_times(reading);
	}
}

static json_t *collective_row(const struct job_record *job, json_int_t ns)
{
	json_int_t bytes = (json_int_t)job->collective.bytes;
	double algbw = 8e9 * (double)bytes / (double)ns;

	return json_pack("[sIIssiIIII]", job->collective.op, bytes, bytes / ELEMENT_BYTES, "uint32",
			 job->collective.reduces ? "sum" : "none", job->collective.rooted ? 0 : -1,
			 ns, whole(algbw), whole(algbw * job->collective.bus_factor),
			 (json_int_t)job->wrong);
}

static void add_collective_rows(struct reading *reading, json_t *rows)
{
	for (size_t i = 0; i < reading->job_count; i++) {
		const struct job_record *job = reading->jobs[i];

		for (size_t n = 0; n < job->transfer_count; n++)
			if (reading_has_epoch(reading, job->transfers[n].epoch))
				reading_push(reading, (double)(job->transfers[n].end_ns -
							       job->transfers[n].start_ns));
		if (reading->value_count && time_of(reading, STAT_MEAN))
			json_array_append_new(rows,
					      collective_row(job, time_of(reading, STAT_MEAN)));
		forget_times(reading);
	}
}

static const struct table_kind {
	struct measure measure;
	const struct table_heading *columns;
	size_t column_count;
	void (*add_rows)(struct reading *reading, json_t *rows);
} tables[] = {
	{ { { "completion_times", SUBJECT_JOBS, "Completion times by flow size" },
	    .combine = COMBINE_WHOLE,
	    .kinds = JOB_FLOW },
	  completion_columns,
	  ARRAY_SIZE(completion_columns),
	  add_completion_rows },
	{ { { "collective_table", SUBJECT_JOBS, "Collectives" },
	    .combine = COMBINE_WHOLE,
	    .kinds = JOB_COLLECTIVE },
	  collective_columns,
	  ARRAY_SIZE(collective_columns),
	  add_collective_rows },
};

static json_t *title_of(const struct table_kind *table, const struct reading *reading)
{
	unsigned long long unfinished = 0;

	for (size_t i = 0; i < reading->job_count; i++)
		unfinished += reading->jobs[i]->unfinished;
	if (!unfinished)
		return json_string(table->measure.info.help);
	return json_sprintf("%s, without %llu unfinished", table->measure.info.help, unfinished);
}

static json_t *fill_table(const struct table_kind *table, struct reading *reading)
{
	json_t *columns = json_array(), *rows = json_array();

	for (size_t i = 0; i < table->column_count; i++)
		json_array_append_new(columns, json_pack("{ssss}", "name", table->columns[i].name,
							 "unit", table->columns[i].unit));
	table->add_rows(reading, rows);
	return json_pack("{sososo}", "title", title_of(table, reading), "columns", columns, "rows",
			 rows);
}

json_t *measure_table(const struct history *history, const struct query *query, struct error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		struct reading reading;
		json_t *table = NULL;

		if (strcmp(query->name, tables[i].measure.info.name) != 0)
			continue;
		if (!reading_open(&reading, history, query, &tables[i].measure, error))
			table = fill_table(&tables[i], &reading);
		reading_close(&reading);
		return table;
	}
	error_input(error, "There is no table \"%s\".", query->name);
	return NULL;
}
