// SPDX-License-Identifier: GPL-2.0-only
/* What flows and collectives share. */
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/channel.h"
#include "base/error.h"
#include "base/quantity.h"
#include "fabric/fabric.h"
#include "fabric/place.h"
#include "fabric/settings/settings.h"
#include "lab/job.h"
#include "lab/options.h"
#include "observe/history.h"
#include "observe/job_record.h"
#include "observe/publish.h"
#include "result/result.h"
#include "uapi/roce_netlink.h"
#include "uapi/roce_params.h"

#define MOST_QPS 1024

void traffic_prepare(struct lab *lab, struct job *job, struct options *options,
		     const struct place *senders)
{
	const struct fabric *fabric = lab->fabric;
	uint64_t fastest = 0, value;

	for (uint32_t i = 0; i < senders->node_count; i++) {
		const struct node *node = &fabric->nodes[senders->nodes[i]];
		uint64_t rate = 0;

		for (uint32_t n = 0; n < node->port_count; n++)
			rate += fabric->ports[node->ports[n]].rate_bps;
		fastest = rate > fastest ? rate : fastest;
	}
	job->request = json_pack("{ss}", "do", job->type->name);
	set_field(job->request, "line_rate", fastest);
	set_field(job->request, "round_trip", fabric->longest_trip_ns);
	if (option_whole(options, "qps", DIM_COUNT, 1, MOST_QPS, &value))
		set_field(job->request, "qps", value);
	if (option_whole(options, "dscp", DIM_COUNT, 0, ROCE_DSCPS - 1, &value))
		set_field(job->request, "dscp", value);
}

uint32_t traffic_add_meter(struct lab *lab, struct job *job, uint32_t from, uint32_t to)
{
	uint32_t meter = history_add_meter(lab->history, job->number, from, to);

	if (!job->record->meter_count++)
		job->record->first_meter = meter;
	return meter;
}

static uint8_t priority_bit(const struct fabric *fabric, const json_t *request, uint32_t sender)
{
	uint32_t leaf_port = fabric->ports[fabric->nodes[sender].ports[0]].peer;
	uint64_t dscp = json_object_get(request, "dscp") ?
				field_of(request, "dscp") :
				(uint64_t)setting_of_node(fabric, sender, SETTING_ROCE_DSCP);

	return 1U << fabric_dscp_priority(fabric, leaf_port, (unsigned int)dscp);
}

/* Takes what the NICs' settings say at the instant that the job starts. */
static int follow_settings(struct lab *lab, struct job *job, struct error *error)
{
	const char *op = json_string_value(json_object_get(job->request, "op"));
	const struct meter *meters = &lab->history->meters[job->record->first_meter - 1];
	const struct fabric *fabric = lab->fabric;

	for (uint32_t i = 0; i < job->record->meter_count; i++) {
		bool pulls = op && !strcmp(op, "read") && meters[i].to != NO_ID;
		uint32_t requester = pulls ? meters[i].to : meters[i].from;
		uint64_t retries =
			(uint64_t)setting_of_node(fabric, requester, SETTING_ROCE_RETRIES);

		if (i && retries != field_of(job->request, "retries"))
			return error_input(error,
					   "%s has another roce.retries than the rest of the %s. "
					   "Start its traffic as a job of its own.",
					   fabric->nodes[requester].name, job->record->label);
		set_field(job->request, "retries", retries);
		job->record->priorities |= priority_bit(fabric, job->request, meters[i].from);
	}
	return 0;
}

int traffic_start(struct lab *lab, struct job *job, struct error *error)
{
	if (!json_object_get(job->request, "transport") && follow_settings(lab, job, error))
		return -1;
	return job_send_request(lab, job, error);
}

/* A meter's traffic is over once the one transfer that it has is. */
static void end_meter(struct lab *lab, const struct job *job, const json_t *event)
{
	struct roce_meter_key key = { .meter = (uint32_t)field_of(event, "meter") };
	struct meter *meter = history_meter(lab->history, &key);

	if (meter &&
	    json_array_size(json_object_get(job->request, "pairs")) == job->record->meter_count)
		meter->end_ns = field_of(event, "at");
}

static uint32_t node_of(const struct lab *lab, const json_t *event, const char *name)
{
	uint64_t node = field_of(event, name);

	return json_object_get(event, name) && node < lab->fabric->node_count ? (uint32_t)node :
										NO_ID;
}

static void take_error(struct lab *lab, struct job *job, const json_t *event)
{
	struct mishap *mishap = ARRAY_PUSH(job->record->mishaps, job->record->mishap_count);
	uint32_t from = node_of(lab, event, "from");
	char *pair = history_pair_name(lab->history, from, node_of(lab, event, "to"));

	mishap->at_ns = field_of(event, "at");
	mishap->epoch = history_epoch(lab->history);
	mishap->text =
		xasprintf("%s: %s (%s)", pair, json_string_value(json_object_get(event, "text")),
			  json_string_value(json_object_get(event, "status")));
	publish_event(lab->options.result, mishap->at_ns, "error",
		      from == NO_ID ? NULL : lab->fabric->nodes[from].name, "%s", mishap->text);
	free(pair);
}

static void take_totals(struct lab *lab, struct job *job, const json_t *event)
{
	struct job_record *record = job->record;

	if (field_of(event, "corrupt") > record->wrong)
		record->wrong = field_of(event, "corrupt");
	if (json_object_get(job->request, "sizes"))
		record->unfinished = field_of(event, "unfinished");
	if (!record->unfinished || !lab->options.result)
		return;
	result_add_note(lab->options.result,
			"The %s was cut off with %" PRIu64 " transfers unfinished, so its "
			"completion times lack the slowest. With arrivals in place of lasting, "
			"they finish.",
			record->label, record->unfinished);
}

int traffic_event(struct lab *lab, struct job *job, json_t *event, const struct message *reply,
		  struct error *error)
{
	const char *name = json_string_value(json_object_get(event, "event"));
	struct job_record *record = job->record;

	(void)reply;
	(void)error;
	if (!strcmp(name, "transfer") || !strcmp(name, "round")) {
		*ARRAY_PUSH(record->transfers, record->transfer_count) = (struct transfer_record){
			.start_ns = field_of(event, "start"),
			.end_ns = field_of(event, "at"),
			.bytes = field_of(event, "bytes"),
			.epoch = history_epoch(lab->history),
		};
		end_meter(lab, job, event);
	} else if (!strcmp(name, "error")) {
		take_error(lab, job, event);
		if (field_of(job->request, "qps") <= 1)
			end_meter(lab, job, event);
	} else if (!strcmp(name, "corrupt")) {
		record->wrong++;
	} else if (!strcmp(name, "done")) {
		take_totals(lab, job, event);
	}
	return 0;
}
