// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/flow/flow_agent.h"

#include <math.h>
#include <stdlib.h>

#include "agent/latency.h"
#include "base/alloc.h"
#include "base/hash.h"

/* A size distribution has this many transfers under way only if the fabric cannot carry it. */
#define MAX_BACKLOG 20000

/* The Poisson process of one sender. */
struct arrivals {
	struct flow *flow;
	const struct sender *sender;
	struct timer timer;
	struct rng rng;
	double mean_gap_ns;
	double next_ns;
};

static struct subflow *subflow_of(struct transfer *transfer, uint32_t index)
{
	return (struct subflow *)(transfer->subflows +
				  index * transfer->flow->transport->subflow_size);
}

/* Timed messages take the subflows in turn, and so stay whole; otherwise the bytes are shared. */
static uint64_t subflow_bytes(const struct flow_spec *spec, uint64_t size, uint32_t index)
{
	uint64_t unit = spec->every_ns ? spec->message : 1, units = size / unit;
	uint64_t extra = units % spec->qps;

	if (size == ENDLESS)
		return ENDLESS;
	return (units / spec->qps + (index < extra)) * unit + (index == extra ? size % unit : 0);
}

static uint32_t subflow_message(const struct flow_spec *spec, uint64_t bytes)
{
	return bytes < spec->message ? (uint32_t)bytes : spec->message;
}

static void describe_subflow(struct transfer *transfer, uint32_t index)
{
	const struct flow_spec *spec = &transfer->flow->spec;
	struct subflow *subflow = subflow_of(transfer, index);

	subflow->transfer = transfer;
	subflow->bytes = subflow_bytes(spec, transfer->pair.size, index);
	subflow->message = subflow_message(spec, subflow->bytes);
	subflow->first_due_ns = transfer->start_ns + index * spec->every_ns;
	subflow->period_ns = spec->every_ns * spec->qps;
	subflow->options = spec->options;
	subflow->options.meter = transfer->pair.meter;
	subflow->options.dscp = transfer->pair.dscp;
	subflow->options.rate_bps =
		(spec->options.rate_bps + transfer->subflow_count - 1) / transfer->subflow_count;
}

static void close_transfer(struct transfer *transfer)
{
	for (uint32_t i = 0; i < transfer->subflow_count; i++)
		transfer->flow->transport->close(subflow_of(transfer, i));
	*transfer->link = transfer->next;
	if (transfer->next)
		transfer->next->link = transfer->link;
	transfer->flow->transfer_count--;
	free(transfer);
}

static int open_transfer(struct flow *flow, const struct pair *pair, struct error *err)
{
	struct transfer *transfer;
	uint32_t subflows = 1;

	while (subflows < flow->spec.qps && subflow_bytes(&flow->spec, pair->size, subflows))
		subflows++;
	transfer = xcalloc(1, sizeof(*transfer) + subflows * flow->transport->subflow_size);
	transfer->flow = flow;
	transfer->pair = *pair;
	transfer->start_ns = loop_now(flow->task.agent->loop);
	transfer->subflow_count = subflows;
	transfer->subflows_left = subflows;
	transfer->next = flow->transfers;
	transfer->link = &flow->transfers;
	if (transfer->next)
		transfer->next->link = &transfer->next;
	flow->transfers = transfer;
	flow->transfer_count++;
	for (uint32_t i = 0; i < subflows; i++)
		describe_subflow(transfer, i);
	for (uint32_t i = 0; i < subflows; i++) {
		if (flow->transport->open(subflow_of(transfer, i), err))
			return -1;
	}
	return 0;
}

/* Opens all the pairs before any sends, so that on the user's kernel too they start together. */
static int start_transfers(struct flow *flow, const struct pair *pairs, size_t count,
			   struct error *err)
{
	struct transfer **opened = (struct transfer **)xcalloc(count, sizeof(struct transfer *));
	int status = 0;

	for (size_t i = 0; i < count && !status; i++) {
		status = open_transfer(flow, &pairs[i], err);
		opened[i] = flow->transfers;
	}
	if (status)
		verbs_abandon(flow->task.agent);
	else
		status = verbs_commit(flow->task.agent, err);
	for (size_t i = 0; i < count && !status; i++) {
		for (uint32_t subflow = 0; subflow < opened[i]->subflow_count; subflow++)
			flow->transport->start(subflow_of(opened[i], subflow));
	}
	free((void *)opened);
	return status;
}

static int check_memory(const struct flow *flow, const struct pair *pairs, size_t count,
			struct error *err)
{
	const struct flow_spec *spec = &flow->spec;
	uint64_t entries = 0;

	for (size_t i = 0; i < count && !spec->tcp; i++) {
		uint64_t bytes = subflow_bytes(spec, pairs[i].size, 0);

		entries += rdma_subflow_depth(spec, &pairs[i], bytes, subflow_message(spec, bytes));
	}
	return connection_check_memory(count * spec->qps, entries * spec->qps, err);
}

static int start_due_pairs(struct flow *flow, struct error *err)
{
	const struct pair *first = flow->spec.pairs + flow->pairs_started;
	size_t left = flow->spec.pair_count - flow->pairs_started, due = 0;
	struct loop *loop = flow->task.agent->loop;

	while (due < left && first[due].at_ns <= loop_now(loop))
		due++;
	flow->pairs_started += due;
	if (due < left)
		timer_set(loop, &flow->next_pair, first[due].at_ns);
	if (check_memory(flow, first, due, err))
		return -1;
	return start_transfers(flow, first, due, err);
}

static void next_pair_due(struct timer *timer)
{
	struct flow *flow = container_of(timer, struct flow, next_pair);
	struct error err;

	if (start_due_pairs(flow, &err))
		agent_break(flow->task.agent, &err);
}

static void plan_arrival(struct arrivals *arrivals)
{
	arrivals->next_ns -= arrivals->mean_gap_ns * log1p(-rng_unit(&arrivals->rng));
	if (arrivals->next_ns < fmin((double)arrivals->flow->arrivals_end_ns, (double)FIELD_MAX))
		timer_set(arrivals->flow->task.agent->loop, &arrivals->timer,
			  (uint64_t)arrivals->next_ns);
}

static void arrival_due(struct timer *timer)
{
	struct arrivals *arrivals = container_of(timer, struct arrivals, timer);
	struct flow *flow = arrivals->flow;
	const struct flow_spec *spec = &flow->spec;
	struct pair pair = {
		.from = arrivals->sender->node,
		.meter = arrivals->sender->meter,
		.dscp = spec->options.dscp,
		.size = size_cdf_at(&spec->sizes, rng_unit(&arrivals->rng)),
		.peers = 1,
	};
	struct error err;

	do
		pair.to = spec->receivers[rng_below(&arrivals->rng, spec->receiver_count)];
	while (pair.to == pair.from);
	if (flow->transfer_count >= MAX_BACKLOG) {
		error_input(
			&err,
			"%d transfers are waiting: the fabric does not carry this load. Lower it, or stop the flow sooner.",
			MAX_BACKLOG);
	} else if (!start_transfers(flow, &pair, 1, &err)) {
		plan_arrival(arrivals);
		return;
	}
	agent_break(flow->task.agent, &err);
}

static void start_arrivals(struct flow *flow)
{
	const struct flow_spec *spec = &flow->spec;
	double mean_bits = 8 * size_cdf_mean(&spec->sizes);

	flow->arriving = true;
	flow->arrivals_end_ns = NEVER;
	if (spec->arrivals_ns != ENDLESS) {
		flow->arrivals_end_ns = loop_now(flow->task.agent->loop) + spec->arrivals_ns;
		timer_set(flow->task.agent->loop, &flow->arrivals_end, flow->arrivals_end_ns);
	}
	flow->arrivals = xcalloc(spec->sender_count, sizeof(*flow->arrivals));
	for (size_t i = 0; i < spec->sender_count; i++) {
		const struct sender *sender = &spec->senders[i];

		flow->arrivals[i] = (struct arrivals){
			.flow = flow,
			.sender = sender,
			.timer.fire = arrival_due,
			.rng = rng_named(spec->seed,
					 flow->task.agent->net->nodes[sender->node].name),
			.mean_gap_ns = mean_bits / (double)sender->load_bps * (double)NS_PER_S,
			.next_ns = (double)loop_now(flow->task.agent->loop),
		};
		plan_arrival(&flow->arrivals[i]);
	}
}

static void halt(struct flow *flow)
{
	struct loop *loop = flow->task.agent->loop;

	timer_cancel(loop, &flow->next_pair);
	timer_cancel(loop, &flow->arrivals_end);
	for (size_t i = 0; flow->arrivals && i < flow->spec.sender_count; i++)
		timer_cancel(loop, &flow->arrivals[i].timer);
	for (struct transfer *transfer = flow->transfers, *next; transfer; transfer = next) {
		next = transfer->next;
		close_transfer(transfer);
	}
}

static void end_flow(struct task *task)
{
	struct flow *flow = container_of(task, struct flow, task);
	json_int_t unfinished = (json_int_t)flow->transfer_count;

	halt(flow);
	task_done(task, json_pack("{s:I, s:I, s:I, s:I}", "unfinished", unfinished, "messages",
				  (json_int_t)flow->messages, "errors", (json_int_t)flow->errors,
				  "corrupt", (json_int_t)flow->corrupt));
}

static void measure_flow(struct task *task)
{
	struct flow *flow = container_of(task, struct flow, task);

	if (!flow->transport->measure)
		return;
	for (struct transfer *transfer = flow->transfers; transfer; transfer = transfer->next) {
		for (uint32_t i = 0; i < transfer->subflow_count; i++)
			flow->transport->measure(subflow_of(transfer, i));
	}
}

static void release_flow(struct task *task)
{
	struct flow *flow = container_of(task, struct flow, task);

	flow_spec_free(&flow->spec);
	free(flow->arrivals);
	free(flow);
}

/* Posts an event about a transfer, adding its meter and its ends to fields. */
static void report(const struct transfer *transfer, const char *name, json_t *fields)
{
	json_object_set_new(fields, "meter", json_integer(transfer->pair.meter));
	json_object_set_new(fields, "from", json_integer(transfer->pair.from));
	json_object_set_new(fields, "to", json_integer(transfer->pair.to));
	task_event(&transfer->flow->task, name, fields);
}

static void end_if_over(struct flow *flow)
{
	if (!flow->transfers && !flow->arriving && flow->pairs_started == flow->spec.pair_count)
		end_flow(&flow->task);
}

static void arrivals_over(struct timer *timer)
{
	struct flow *flow = container_of(timer, struct flow, arrivals_end);

	flow->arriving = false;
	end_if_over(flow);
}

static void end_transfer(struct transfer *transfer)
{
	struct flow *flow = transfer->flow;

	close_transfer(transfer);
	end_if_over(flow);
}

void subflow_latency(struct subflow *subflow, uint64_t ns)
{
	latency_add(subflow_agent(subflow)->latencies, subflow->transfer->flow->task.id,
		    subflow->options.meter, ns);
}

void subflow_finished(struct subflow *subflow)
{
	struct transfer *transfer = subflow->transfer;

	if (--transfer->subflows_left)
		return;
	report(transfer, "transfer",
	       json_pack("{s:I, s:I}", "bytes", (json_int_t)transfer->pair.size, "start",
			 (json_int_t)transfer->start_ns));
	end_transfer(transfer);
}

void subflow_failed(struct subflow *subflow, const char *status, const char *text)
{
	subflow->transfer->flow->errors++;
	report(subflow->transfer, "error", json_pack("{s:s, s:s}", "status", status, "text", text));
	end_transfer(subflow->transfer);
}

void subflow_corrupt(struct subflow *subflow, const char *text)
{
	if (!subflow->transfer->flow->corrupt++)
		report(subflow->transfer, "corrupt", json_pack("{s:s}", "text", text));
}

int flow_start(struct agent *agent, struct request *request, struct error *err)
{
	static const struct task_ops ops = {
		.stop = end_flow,
		.measure = measure_flow,
		.release = release_flow,
	};
	struct flow *flow = xcalloc(1, sizeof(*flow));

	if (task_init(&flow->task, &ops, agent, request->body, err) ||
	    flow_spec_read(&flow->spec, request->body, agent->net, err)) {
		release_flow(&flow->task);
		return -1;
	}
	flow->transport = flow->spec.tcp ? &tcp_transport : &rdma_transport;
	flow->next_pair.fire = next_pair_due;
	flow->arrivals_end.fire = arrivals_over;
	if (flow->spec.sender_count) {
		start_arrivals(flow);
	} else if (start_due_pairs(flow, err)) {
		halt(flow);
		release_flow(&flow->task);
		return -1;
	}
	task_begin(&flow->task);
	return 0;
}
