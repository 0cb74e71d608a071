// SPDX-License-Identifier: GPL-2.0-only
#include "agent/agent_meter.h"

#include "base/alloc.h"
#include <sys/param.h>

#define TCP_SAMPLES 512
#define TCP_FIRST_SHIFT 10

struct agent_meter *agent_meter(struct agent *agent, uint32_t number)
{
	while (agent->meter_count <= number)
		(void)ARRAY_PUSH(agent->meters, agent->meter_count);
	if (!agent->meters[number])
		agent->meters[number] = xcalloc(1, sizeof(struct agent_meter));
	return agent->meters[number];
}

struct agent_meter *agent_tcp_meter(struct agent *agent, uint32_t number)
{
	struct agent_meter *meter = agent_meter(agent, number);

	if (meter->series.values)
		return meter;
	meter->record =
		(struct roce_rec_meter){ { ROCE_REC_METER, sizeof(meter->record) }, { number } };
	meter->series =
		(struct roce_series){ xcalloc(TCP_SAMPLES, ROCE_METER_COLUMNS * sizeof(__u32)),
				      TCP_SAMPLES, ROCE_METER_COLUMNS, .shift = TCP_FIRST_SHIFT };
	return meter;
}

void agent_meter_read(struct agent_meter *meter, uint64_t now_ns, uint64_t bytes)
{
	struct roce_rec_meter *record = &meter->record;

	roce_series_add(&meter->series, now_ns, roce_meter_column(METER_goodput_bytes), bytes);
	if (record->last_accept_ns && now_ns - record->last_accept_ns > record->longest_stall_ns)
		record->longest_stall_ns = now_ns - record->last_accept_ns;
	record->first_accept_ns = record->first_accept_ns ?: now_ns;
	record->last_accept_ns = now_ns;
	meter->changed = true;
}

void agent_meter_wait(struct agent_meter *meter, uint64_t ns, bool goes_on)
{
	meter->record.longest_wait_ns = MAX(meter->record.longest_wait_ns, ns);
	if (goes_on)
		meter->record.waiting_ns = MAX(meter->record.waiting_ns, ns);
	meter->changed = true;
}

static void put_times(struct roce_histogram *times, size_t number, uint16_t kind,
		      struct strbuf *records)
{
	struct roce_rec_level level = { .port = number, .kind = kind };

	roce_histogram_take(times, &level);
	strbuf_add(records, &level, sizeof(level));
	strbuf_add(records, times->bins, level.head.size - sizeof(level));
}

void agent_meters_harvest(struct agent *agent, struct strbuf *records)
{
	for (size_t number = 0; number < agent->meter_count; number++) {
		struct agent_meter *meter = agent->meters[number];
		bool had_overdue;

		if (!meter)
			continue;
		if (meter->changed)
			strbuf_add(records, &meter->record, sizeof(meter->record));
		/* The next harvest must say whether a wait has ended, and what is still overdue. */
		meter->changed = meter->record.waiting_ns;
		meter->record.longest_stall_ns = 0;
		meter->record.waiting_ns = meter->record.longest_wait_ns = 0;
		had_overdue = meter->had_overdue;
		meter->had_overdue = meter->overdue.count;
		if (meter->latencies.count)
			put_times(&meter->latencies, number, ROCE_LEVEL_LATENCY, records);
		if (meter->abandoned.count)
			put_times(&meter->abandoned, number, ROCE_LEVEL_ABANDONED, records);
		if (meter->overdue.count || had_overdue)
			put_times(&meter->overdue, number, ROCE_LEVEL_OVERDUE, records);
	}
}

void agent_meters_series(struct agent *agent, struct strbuf *records)
{
	for (size_t number = 0; number < agent->meter_count; number++) {
		struct agent_meter *meter = agent->meters[number];
		struct roce_rec_meter_series record = { .key.meter = number };
		size_t bytes;

		if (!meter || !meter->series.values)
			continue;
		bytes = roce_series_bytes(&meter->series, loop_now(agent->loop));
		record.head = (struct roce_rec){ ROCE_REC_METER_SERIES, sizeof(record) + bytes };
		record.shift = meter->series.shift;
		strbuf_add(records, &record, sizeof(record));
		strbuf_add(records, meter->series.values, bytes);
	}
}

void agent_meters_free(struct agent *agent)
{
	for (size_t number = 0; number < agent->meter_count; number++) {
		if (!agent->meters[number])
			continue;
		free(agent->meters[number]->latencies.bins);
		free(agent->meters[number]->abandoned.bins);
		free(agent->meters[number]->overdue.bins);
		free(agent->meters[number]->series.values);
		free(agent->meters[number]);
	}
	free((void *)agent->meters);
}
