// SPDX-License-Identifier: GPL-2.0-only
/* flow: pairs of hosts, transfers drawn from a distribution of sizes, or the rows of a file. */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/loop.h"
#include "base/alloc.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/quantity.h"
#include "base/size_cdf.h"
#include "fabric/fabric.h"
#include "fabric/findings.h"
#include "fabric/import/import.h"
#include "fabric/place.h"
#include "lab/job.h"
#include "lab/options.h"
#include "observe/job_record.h"
#include "observe/publish.h"
#include "uapi/roce_params.h"

#define LARGEST_MESSAGE (1ULL << 30)
#define LARGEST_SIZE (1ULL << 50)
#define MESSAGE_PER_TABLE_BYTE 50 /* each host keeps page tables for the message buffer */

/* TCP backs its timer off to two minutes, and tries for a quarter of an hour. */
#define TCP_QUIET_NS (1000ULL * 1000 * 1000 * 1000)

static void copy_whole(struct job *job, struct options *options, const char *name,
		       enum dimension dim, uint64_t lowest, uint64_t highest)
{
	uint64_t value;

	if (option_whole(options, name, dim, lowest, highest, &value))
		set_field(job->request, name, value);
}

static void read_transport(struct job *job, struct options *options)
{
	static const char *const ops[] = { "write", "read", "send", NULL };
	static const char *const transports[] = { "rdma", "tcp", NULL };
	uint32_t via = NO_ID;
	int word = 0;

	if (option_word(options, "transport", transports, &word) && word) {
		option_excludes(options, "transport = \"tcp\"",
				(const char *const[]){ "op", "via", NULL });
		json_object_set_new(job->request, "transport", json_string(transports[word]));
		job->quiet_ns = TCP_QUIET_NS;
	}
	if (option_word(options, "op", ops, &word))
		json_object_set_new(job->request, "op", json_string(ops[word]));
	if (!option_node(options, "via", &via))
		return;
	if (node_is_nic(&options->fabric->nodes[via]))
		options_fail(options, "via = \"%s\" is a host. Name a switch, such as a spine.",
			     options->fabric->nodes[via].name);
	set_field(job->request, "via", via);
}

static void read_shape(struct lab *lab, struct job *job, struct options *options,
		       const struct place *senders)
{
	uint64_t qps, rate;

	traffic_prepare(lab, job, options, senders);
	copy_whole(job, options, "size", DIM_SIZE, 1, LARGEST_SIZE);
	copy_whole(job, options, "message", DIM_SIZE, 1, LARGEST_MESSAGE);
	copy_whole(job, options, "every", DIM_TIME, 1, LONGEST_NS);
	copy_whole(job, options, "rate", DIM_RATE, 1000, ROCE_MAX_BPS);
	copy_whole(job, options, "ttl", DIM_COUNT, 1, 255);
	read_transport(job, options);

	qps = field_of(job->request, "qps");
	rate = field_of(job->request, "rate");
	job->quiet_ns += field_of(job->request, "every");
	if (rate)
		job->quiet_ns += (qps + 1) * lab->fabric->mtu * 8000000000ULL / rate;
}

/* Refuses more connections than a lab takes, and notes the memory for the rest. */
static bool fits(const struct lab *lab, struct job *job, struct options *options, uint64_t pairs)
{
	uint64_t qps = field_of(job->request, "qps"), message = field_of(job->request, "message");

	pairs *= qps ? qps : 1;
	job->memory_bytes =
		pairs * QP_MEMORY + message / MESSAGE_PER_TABLE_BYTE * lab->fabric->nic_count;
	if (pairs + lab->history->meter_count > LIMIT_FLOWS)
		options_fail(options,
			     "This flow makes %llu connections, and a lab takes at most %d in all.",
			     (unsigned long long)pairs, LIMIT_FLOWS);
	return !options->failed;
}

static json_t *pair_json(uint32_t from, uint32_t to, uint32_t meter)
{
	return json_pack("{sisisi}", "from", (int)from, "to", (int)to, "meter", (int)meter);
}

static void add_pairs(struct lab *lab, struct job *job, const struct place *from,
		      const struct place *to)
{
	json_t *pairs = json_array();

	for (uint32_t i = 0; i < from->node_count; i++) {
		for (uint32_t n = 0; n < to->node_count; n++) {
			uint32_t a = from->nodes[i], b = to->nodes[n];

			if (a != b)
				json_array_append_new(
					pairs, pair_json(a, b, traffic_add_meter(lab, job, a, b)));
		}
	}
	json_object_set_new(job->request, "pairs", pairs);
}

static void pass_on_notes(struct lab *lab, struct findings *notes)
{
	for (size_t i = 0; lab->options.result && i < notes->count; i++)
		if (notes->items[i].severity != FINDING_USED)
			publish_finding(&notes->items[i], lab->options.result);
	findings_free(notes);
}

static bool read_sizes(struct lab *lab, struct job *job, struct options *options)
{
	struct findings notes = { 0 };
	struct size_cdf cdf = { 0 };
	const char *name = NULL;
	json_t *points;
	char *path;

	if (!option_text(options, "sizes", &name))
		return false;
	path = scenario_file(options->folder, name);
	if (import_read(path, CONTENT_SIZES,
			(struct import){ .notes = &notes, .err = options->error, .sizes = &cdf })) {
		options_blame(options, NULL);
	} else {
		points = json_array();
		for (size_t i = 0; i < cdf.count; i++)
			json_array_append_new(points,
					      json_pack("[If]", (json_int_t)cdf.points[i].bytes,
							cdf.points[i].share));
		json_object_set_new(job->request, "sizes", points);
		size_cdf_free(&cdf);
	}
	pass_on_notes(lab, &notes);
	free(path);
	return !options->failed;
}

static uint64_t load_of(const struct lab *lab, struct options *options, uint32_t node)
{
	const struct fabric *fabric = lab->fabric;
	uint64_t load = 0;

	option_rate_or_share(options, "load", fabric->ports[fabric->nodes[node].ports[0]].rate_bps,
			     &load);
	return load;
}

static void add_senders(struct lab *lab, struct job *job, struct options *options,
			const struct place *from, const struct place *to)
{
	uint32_t only = to->node_count == 1 ? to->nodes[0] : NO_ID;
	json_t *senders = json_array(), *receivers = json_array();
	uint64_t seed = hash_name(lab->fabric->seed, job->record->subject);

	for (uint32_t i = 0; i < from->node_count; i++) {
		uint32_t node = from->nodes[i];

		if (node != only)
			json_array_append_new(
				senders,
				json_pack("{sisisI}", "node", (int)node, "meter",
					  (int)traffic_add_meter(lab, job, node, only), "load",
					  (json_int_t)load_of(lab, options, node)));
	}
	for (uint32_t i = 0; i < to->node_count; i++)
		json_array_append_new(receivers, json_integer(to->nodes[i]));
	json_object_set_new(job->request, "senders", senders);
	json_object_set_new(job->request, "receivers", receivers);
	/* Meters, unlike jobs, keep their numbers when a capture is added. */
	set_field(job->request, "seed", hash_number(seed, job->record->first_meter) >> 1);
}

static void prepare_between(struct lab *lab, struct job *job, struct options *options,
			    const struct place *from, const struct place *to)
{
	if (from->node_count == 1 && to->node_count == 1 && from->nodes[0] == to->nodes[0])
		options_fail(options, "%s cannot send to itself. Name another host in \"to\".",
			     from->text);
	job->record->subject = xasprintf("%s to %s", from->text, to->text);
	job->record->endless = !option_given(options, "size") && !option_given(options, "arrivals");
	read_shape(lab, job, options, from);
	if (!option_given(options, "sizes") && !option_given(options, "load") &&
	    !option_given(options, "arrivals")) {
		if (fits(lab, job, options, (uint64_t)from->node_count * to->node_count))
			add_pairs(lab, job, from, to);
		return;
	}
	option_require(options, "sizes", "\"web-search.txt\", a file of flow sizes");
	option_require(options, "load", "\"30%\"");
	option_excludes(options, "\"sizes\"", (const char *const[]){ "size", "every", NULL });
	copy_whole(job, options, "arrivals", DIM_TIME, 1, LONGEST_NS);
	job->quiet_ns += field_of(job->request, "arrivals");
	load_of(lab, options, from->nodes[0]);
	if (read_sizes(lab, job, options) && fits(lab, job, options, from->node_count * 64ULL))
		add_senders(lab, job, options, from, to);
}

/* Rows between the same two hosts share a meter. */
static void add_rows(struct lab *lab, struct job *job, const struct flow_list *list)
{
	json_t *pairs = json_array(), *meters = json_object();

	for (size_t i = 0; i < list->count; i++) {
		const struct flow_row *row = &list->rows[i];
		json_t *pair;
		char key[32];

		snprintf(key, sizeof(key), "%u %u", row->from, row->to);
		if (!json_object_get(meters, key))
			set_field(meters, key, traffic_add_meter(lab, job, row->from, row->to));
		pair = pair_json(row->from, row->to, (uint32_t)field_of(meters, key));
		set_field(pair, "size", row->bytes);
		set_field(pair, "at", job->record->start_ns + row->start_ns);
		if (!json_object_get(job->request, "dscp"))
			set_field(pair, "dscp", row->dscp);
		json_array_append_new(pairs, pair);
		if (row->start_ns > job->quiet_ns)
			job->quiet_ns = row->start_ns;
	}
	json_object_set_new(job->request, "pairs", pairs);
	json_decref(meters);
}

/* The rows are one job, so they can end only together. */
static void end_with_rows(struct job *job, const struct flow_list *list, const char *path,
			  struct findings *notes)
{
	uint64_t first_ns = NEVER, last_ns = 0;

	for (size_t i = 0; i < list->count; i++) {
		const struct flow_row *row = &list->rows[i];
		uint64_t end_ns = row->limit_ns ? row->start_ns + row->limit_ns : NEVER;

		first_ns = end_ns < first_ns ? end_ns : first_ns;
		last_ns = end_ns > last_ns ? end_ns : last_ns;
	}
	if (last_ns < job->lasting_ns)
		job->lasting_ns = last_ns;
	if (first_ns < job->lasting_ns)
		findings_add(notes, FINDING_NOT_MODELLED, "flow-ends", path, 0,
			     "Its flows have different end times. Each runs until it has finished, "
			     "or until the latest of them.");
}

static void prepare_file(struct lab *lab, struct job *job, struct options *options,
			 const char *name)
{
	char *path = scenario_file(options->folder, name);
	struct findings notes = { 0 };
	struct flow_list list = { 0 };
	struct place hosts = { 0 };

	option_excludes(
		options, "\"file\"",
		(const char *const[]){ "from", "to", "size", "sizes", "load", "arrivals", NULL });
	job->record->subject = xstrdup(path_base(name));
	if (!options->failed && (place_parse_nics(lab->fabric, "*", &hosts, options->error) ||
				 import_read(path, CONTENT_FLOWS,
					     (struct import){ .notes = &notes,
							      .err = options->error,
							      .fabric = lab->fabric,
							      .flows = &list })))
		options_blame(options, NULL);
	if (!list.count)
		options_fail(options, "%s lists no flow.", name);
	if (!options->failed)
		read_shape(lab, job, options, &hosts);
	if (!options->failed && fits(lab, job, options, list.count)) {
		add_rows(lab, job, &list);
		end_with_rows(job, &list, path, &notes);
	}
	pass_on_notes(lab, &notes);
	free(list.rows);
	option_place_free(&hosts);
	free(path);
}

static void prepare(struct lab *lab, struct job *job, struct options *options)
{
	struct place from = { 0 }, to = { 0 };
	const char *file = NULL;

	if (option_text(options, "file", &file)) {
		prepare_file(lab, job, options, file);
		return;
	}
	option_require(options, "from", "\"h2\"");
	option_require(options, "to", "\"h1\"");
	if (option_nics(options, "from", &from) && option_nics(options, "to", &to))
		prepare_between(lab, job, options, &from, &to);
	option_place_free(&from);
	option_place_free(&to);
}

const struct job_type flow_type = {
	.name = "flow",
	.kind = JOB_FLOW,
	.options = (const char *const[]){ "from", "to", "size", "message", "every", "rate", "op",
					  "qps", "dscp", "ttl", "via", "sizes", "load", "arrivals",
					  "transport", "file", NULL },
	.prepare = prepare,
	.start = traffic_start,
	.stop = job_send_stop,
	.event = traffic_event,
};
