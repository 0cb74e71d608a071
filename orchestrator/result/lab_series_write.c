// SPDX-License-Identifier: GPL-2.0-only
/* Writes a bounded part of a lab's series into its result. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/doc.h"
#include "base/names.h"
#include "result/lab_series.h"
#include "base/alloc.h"

#define KEPT_FLOWS 32
#define KEPT_JOBS 16
#define FEWEST_POINTS 100
#define STEP_BYTES 131072
#define TRACE_POINTS 32
#define MAP_MOST_STEPS 100
#define MAP_FEWEST_STEPS 10
#define MAP_PORT_STEPS 40000 /* ports times steps, while the steps allow */

#define FINE_SHARES 10000
#define COARSE_SHARES 100

/* Shares are rounded to 1/parts, and all else to whole units. A pause never rounds to nothing. */
static json_t *new_values(const struct curve *curve, double parts)
{
	json_t *values = json_array();

	for (size_t i = 0; i < curve->grid.count; i++) {
		double rounded = rint(curve->values[i] * parts);

		if (channels[curve->channel].dim == DIM_SHARE && curve->values[i] > 0)
			rounded = fmin(fmax(rounded, 1), parts);
		json_array_append_new(values, doc_new_number(rounded / parts));
	}
	return values;
}

static json_t *new_fine_values(const struct curve *curve)
{
	return new_values(curve, channels[curve->channel].dim == DIM_SHARE ? FINE_SHARES : 1);
}

/* The sum of the rates of the flows' senders, or of their receivers; 0 if one is not known. */
static double rate_of_ends(const struct series *flows, size_t count, int end)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	double sum = 0;

	for (size_t i = 0; i < count; i++) {
		if (!flows[i].ends[end].rate_bps)
			return 0;
		if (g_hash_table_add(seen, GUINT_TO_POINTER(flows[i].ends[end].node)))
			sum += (double)flows[i].ends[end].rate_bps;
	}
	return sum;
}

/* The most that one port, or some flows together, can carry; 0 if that is not known. */
static double line_rate(const struct series *items, size_t count)
{
	double senders, receivers;

	if (!count || !items->samples.of_flow)
		return count && !strcmp(items->name, items[count - 1].name) ?
			       (double)items->port.rate_bps :
			       0;
	senders = rate_of_ends(items, count, 0);
	receivers = rate_of_ends(items, count, 1);
	return senders > 0 && receivers > 0 ? fmin(senders, receivers) : fmax(senders, receivers);
}

static void add_all(struct curve *curve, const struct series *items, size_t count)
{
	for (size_t i = 0; i < count; i++)
		curve_add(curve, &items[i].samples);
	if (channels[curve->channel].dim == DIM_RATE)
		curve_limit(curve, line_rate(items, count));
}

/* Sets every channel that these objects have, taken together. */
static void set_channels(json_t *entry, struct grid grid, const struct series *items, size_t count)
{
	struct curve curve;

	doc_set_number(entry, "step", (double)grid.step_ns);
	for (enum roce_channel channel = 0; channel < CHANNELS; channel++) {
		curve_init(&curve, grid, channel);
		add_all(&curve, items, count);
		if (curve_peak(&curve) > 0)
			json_object_set_new(entry, channels[channel].key, new_fine_values(&curve));
	}
}

static void set_threshold(json_t *entry, const char *field, uint64_t bytes)
{
	if (bytes)
		doc_set_number(entry, field, (double)bytes);
}

static void write_ports(json_t *out, const struct series_list *ports, struct grid grid)
{
	for (size_t i = 0; i < ports->count && i < KEPT_PORTS; i++) {
		const struct series *port = &ports->items[i];
		json_t *entry = doc_append(out, "ports");

		doc_set_text(entry, "name", port->name);
		doc_set_number(entry, "priority", port->port.priority);
		set_threshold(entry, "kmin", port->port.kmin);
		set_threshold(entry, "kmax", port->port.kmax);
		set_threshold(entry, "pause_threshold", port->port.pause_threshold);
		set_channels(entry, grid, port, 1);
	}
	doc_set_number(out, "ports_left_out", (double)(ports->count - doc_count(out, "ports")));
}

static void write_flows(json_t *out, const struct series_list *flows, struct grid grid)
{
	for (size_t i = 0; i < flows->count && i < KEPT_FLOWS; i++) {
		json_t *entry = doc_append(out, "flows");

		doc_set_text(entry, "name", flows->items[i].name);
		doc_set_text(entry, "job", flows->items[i].alias);
		set_channels(entry, grid, &flows->items[i], 1);
	}
	doc_set_number(out, "flows_left_out", (double)(flows->count - doc_count(out, "flows")));
}

/* Flows group by their job, and queues by their port. */
static const char *group_of(const struct series *series)
{
	return series->samples.of_flow ? series->alias ?: "programs" : series->name;
}

static int compare_groups(const void *left, const void *right)
{
	const struct series *a = left, *b = right;

	return strverscmp(group_of(a), group_of(b)) ?: strverscmp(a->name, b->name);
}

static void sort_by_group(struct series_list *list)
{
	if (list->count)
		qsort(list->items, list->count, sizeof(*list->items), compare_groups);
}

static size_t group_size(const struct series_list *list, size_t first)
{
	size_t end = first + 1;

	while (end < list->count &&
	       !strcmp(group_of(&list->items[end]), group_of(&list->items[first])))
		end++;
	return end - first;
}

static void write_jobs(json_t *out, struct series_list *flows, struct grid grid)
{
	sort_by_group(flows);
	for (size_t i = 0, size; i < flows->count && doc_count(out, "jobs") < KEPT_JOBS;
	     i += size) {
		json_t *entry;

		size = group_size(flows, i);
		if (size == 1)
			continue;
		entry = doc_append(out, "jobs");
		doc_set_text(entry, "name", group_of(&flows->items[i]));
		set_channels(entry, grid, &flows->items[i], size);
	}
}

static void write_total(json_t *total, const struct lab_series *lab, struct grid grid)
{
	set_channels(total, grid, lab->ports.items, lab->ports.count);
	set_channels(total, grid, lab->flows.items, lab->flows.count);
	json_object_del(total, channels[CHANNEL_RATE].key);
}

static json_t *new_map_port(struct grid grid, const struct series *queues, size_t count)
{
	json_t *entry = json_object();
	struct curve curve;

	curve_init(&curve, grid, CHANNEL_QUEUE);
	add_all(&curve, queues, count);
	if (curve_peak(&curve) > 0)
		json_object_set_new(entry, "queue", new_values(&curve, 1));

	curve_init(&curve, grid, CHANNEL_PAUSED);
	add_all(&curve, queues, count);
	if (curve_peak(&curve) > 0)
		json_object_set_new(entry, "paused", new_values(&curve, COARSE_SHARES));

	curve_init(&curve, grid, CHANNEL_RATE);
	add_all(&curve, queues, count);
	for (size_t i = 0; i < grid.count; i++)
		curve.values[i] = fmin(1, curve.values[i] / (double)(queues->port.rate_bps ?: 1));
	if (rint(curve_peak(&curve) * COARSE_SHARES) > 0)
		json_object_set_new(entry, "busy", new_values(&curve, COARSE_SHARES));
	return entry;
}

static json_t *new_map(struct lab_series *lab, uint64_t end_ns)
{
	double affordable = MAP_PORT_STEPS / fmax(1, (double)lab->ports.count);
	size_t steps = (size_t)fmin(MAP_MOST_STEPS, fmax(MAP_FEWEST_STEPS, affordable));
	struct grid grid = grid_make(end_ns, lab->shift, steps);
	json_t *ports = json_object();

	sort_by_group(&lab->ports);
	for (size_t i = 0, size; i < lab->ports.count; i += size) {
		json_t *port;

		size = group_size(&lab->ports, i);
		port = new_map_port(grid, &lab->ports.items[i], size);
		if (json_object_size(port))
			json_object_set(ports, lab->ports.items[i].name, port);
		json_decref(port);
	}
	return json_pack("{sIsIso}", "step", (json_int_t)grid.step_ns, "steps",
			 (json_int_t)grid.count, "ports", ports);
}

static void write_trace(const struct lab_series *lab, const struct awaited_trace *watch,
			struct grid grid)
{
	const struct series_list *list =
		channel_is_of_flows(watch->channel) ? &lab->flows : &lab->ports;
	g_autofree struct series *members = xcalloc(list->count, sizeof(*members));
	struct curve curve;
	size_t found = 0;

	curve_init(&curve, grid, watch->channel);
	for (size_t i = 0; i < list->count; i++) {
		const struct series *series = &list->items[i];

		if (!g_hash_table_size(watch->members) || names_get(watch->members, series->name) ||
		    names_get(watch->members, series->alias ?: ""))
			members[found++] = *series;
	}
	add_all(&curve, members, found);
	if (found)
		json_object_set_new(watch->expectation, "trace",
				    json_pack("{ssssso}", "series", channels[watch->channel].key,
					      "unit", dimension_unit(channels[watch->channel].dim),
					      "values", new_fine_values(&curve)));
}

/* Rates count whole frames, so steps that hold only a few would make a steady rate look ragged. */
static size_t worthwhile_points(const struct lab_series *lab, uint64_t end_ns)
{
	double points = CURVE_POINTS;

	for (size_t i = 0; i < lab->ports.count; i++) {
		double line_bytes =
			(double)lab->ports.items[i].port.rate_bps / 8e9 * (double)end_ns;

		points = fmin(points, line_bytes / STEP_BYTES);
	}
	return (size_t)fmax(points, FEWEST_POINTS);
}

void lab_series_write(struct lab_series *lab, json_t *entry)
{
	uint64_t end_ns = (uint64_t)doc_number(entry, "duration");
	struct grid grid = grid_make(end_ns, lab->shift, worthwhile_points(lab, end_ns));
	json_t *out;

	if (!end_ns || (!lab->ports.count && !lab->flows.count))
		return;
	out = json_pack("{s{}s[]s[]s[]}", "total", "ports", "jobs", "flows");
	json_object_set_new(entry, "series", out);
	lab_series_rank(lab);
	write_ports(out, &lab->ports, grid);
	write_flows(out, &lab->flows, grid);
	write_jobs(out, &lab->flows, grid);
	write_total(json_object_get(out, "total"), lab, grid);
	json_object_set_new(entry, "map", new_map(lab, end_ns));
	for (size_t i = 0; i < lab->trace_count; i++)
		write_trace(lab, &lab->traces[i], grid_make(end_ns, lab->shift, TRACE_POINTS));
}
