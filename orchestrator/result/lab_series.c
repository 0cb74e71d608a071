// SPDX-License-Identifier: GPL-2.0-only
/* Gathers a lab's series and ranks them. */
#include "result/lab_series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/names.h"

/* An expectation about more ports or flows than this does not raise their rank. */
#define FEW_MEMBERS 16
#define PAUSER_PLACES 4
#define BUSY_PLACES 4
#define MOST_TRACES 64

static struct series *add_series(struct lab_series *lab, const char *name, struct samples samples)
{
	struct series_list *list = samples.of_flow ? &lab->flows : &lab->ports;
	struct series *series = ARRAY_PUSH(list->items, list->count);

	series->name = xstrdup(name);
	series->samples = samples;
	if (samples.shift > lab->shift)
		lab->shift = samples.shift;
	return series;
}

void lab_series_add_port(struct lab_series *lab, const struct result_port_series *port)
{
	struct samples samples = {
		.words =
			xmemdup(port->samples, port->count * ROCE_QUEUE_COLUMNS * sizeof(uint32_t)),
		.count = port->count,
		.shift = port->shift,
	};
	struct series *series = add_series(lab, port->port, samples);

	series->alias = xasprintf("%s#%u", port->port, port->priority);
	series->port = *port;
}

void lab_series_add_flow(struct lab_series *lab, const struct result_flow_series *flow)
{
	struct samples samples = {
		.words =
			xmemdup(flow->samples, flow->count * ROCE_METER_COLUMNS * sizeof(uint32_t)),
		.count = flow->count,
		.shift = flow->shift,
		.of_flow = true,
	};
	struct series *series = add_series(lab, flow->flow, samples);

	series->alias = flow->job ? xstrdup(flow->job) : NULL;
	memcpy(series->ends, flow->ends, sizeof(series->ends));
}

void lab_series_favour(struct lab_series *lab, struct result_names names, enum interest interest)
{
	if (!lab->interest)
		lab->interest = names_new();
	for (size_t i = 0; i < names.count; i++)
		if (names_get(lab->interest, names.names[i]) < interest)
			names_put(lab->interest, names.names[i], interest);
}

void lab_series_watch(struct lab_series *lab, const char *measure, struct result_names members,
		      json_t *failed)
{
	if (members.count <= FEW_MEMBERS)
		lab_series_favour(lab, members, failed ? INTEREST_FAILED : INTEREST_JUDGED);
	for (enum roce_channel channel = 0; failed && channel < CHANNELS; channel++) {
		g_auto(GStrv) explained = g_strsplit(channels[channel].explains, " ", 0);
		struct awaited_trace *watch;

		if (!g_strv_contains((const char *const *)explained, measure) ||
		    lab->trace_count == MOST_TRACES)
			continue;
		watch = ARRAY_PUSH(lab->traces, lab->trace_count);
		*watch = (struct awaited_trace){ failed, names_new(), channel };
		for (size_t j = 0; j < members.count; j++)
			names_put(watch->members, members.names[j], 1);
	}
}

static int compare_ranks(const void *left, const void *right)
{
	const struct series *a = left, *b = right;

	for (size_t i = 0; i < RANK_KEYS; i++)
		if (a->rank[i] != b->rank[i])
			return a->rank[i] > b->rank[i] ? -1 : 1;
	return strverscmp(a->name, b->name) ?: strverscmp(a->alias ?: "", b->alias ?: "");
}

static void sort_list(struct series_list *list)
{
	if (list->count)
		qsort(list->items, list->count, sizeof(*list->items), compare_ranks);
}

static double interest_in(const struct lab_series *lab, const struct series *series)
{
	if (!lab->interest)
		return INTEREST_NONE;
	return (double)MAX(names_get(lab->interest, series->name),
			   names_get(lab->interest, series->alias ?: ""));
}

/*
 * A port that sends pauses, or that is merely busy, may have no queue of its own. So from this
 * place on, the kept ports are those with the most of a channel.
 */
static void seat_from(const struct series_list *ports, size_t first, enum roce_channel channel)
{
	struct series_list rest;

	if (ports->count <= KEPT_PORTS)
		return;
	rest = (struct series_list){ ports->items + first, ports->count - first };
	for (size_t i = 0; i < rest.count; i++)
		rest.items[i].rank[0] = samples_total(&rest.items[i].samples, channel);
	sort_list(&rest);
}

static void rank_ports(struct lab_series *lab)
{
	for (size_t i = 0; i < lab->ports.count; i++) {
		struct series *port = &lab->ports.items[i];
		double depth = samples_total(&port->samples, CHANNEL_QUEUE);

		/* A port's control priority is not what an expectation on the port is about. */
		port->rank[0] = depth > 0 || port->port.kmin || port->port.pause_threshold ?
					interest_in(lab, port) :
					INTEREST_NONE;
		port->rank[1] = samples_total(&port->samples, CHANNEL_DROPS) > 0;
		port->rank[2] = samples_total(&port->samples, CHANNEL_MARKS) > 0;
		port->rank[3] = depth;
		port->rank[4] = samples_total(&port->samples, CHANNEL_PAUSED);
		port->rank[5] = samples_total(&port->samples, CHANNEL_RATE);
	}
	sort_list(&lab->ports);
	seat_from(&lab->ports, KEPT_PORTS - BUSY_PLACES - PAUSER_PLACES, CHANNEL_RATE);
	seat_from(&lab->ports, KEPT_PORTS - PAUSER_PLACES, CHANNEL_PAUSES_SENT);
}

/* The slowest and the fastest flows show the spread, so those in between rank last. */
static void rank_flows(struct lab_series *lab)
{
	struct series_list *flows = &lab->flows;

	for (size_t i = 0; i < flows->count; i++)
		flows->items[i].rank[2] = -samples_total(&flows->items[i].samples, CHANNEL_GOODPUT);
	sort_list(flows);
	for (size_t i = 0; i < flows->count; i++) {
		flows->items[i].rank[0] = interest_in(lab, &flows->items[i]);
		flows->items[i].rank[1] = fabs((double)i - (double)(flows->count - 1) / 2);
	}
	sort_list(flows);
}

void lab_series_rank(struct lab_series *lab)
{
	rank_ports(lab);
	rank_flows(lab);
}

static void free_list(struct series_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		free(list->items[i].name);
		free(list->items[i].alias);
		free(list->items[i].samples.words);
	}
	free(list->items);
}

void lab_series_free(struct lab_series *lab)
{
	free_list(&lab->ports);
	free_list(&lab->flows);
	for (size_t i = 0; i < lab->trace_count; i++)
		g_hash_table_unref(lab->traces[i].members);
	free(lab->traces);
	g_clear_pointer(&lab->interest, g_hash_table_unref);
}
