// SPDX-License-Identifier: GPL-2.0-only
#include "agent/tcp_meter.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

#define FIRST_SHIFT 10

struct tcp_meters {
	struct tcp_meter **all; /* by ascending number */
	size_t count;
};

struct tcp_meters *tcp_meters_new(void)
{
	return xcalloc(1, sizeof(struct tcp_meters));
}

void tcp_meters_free(struct tcp_meters *meters)
{
	if (!meters)
		return;
	for (size_t i = 0; i < meters->count; i++)
		free(meters->all[i]);
	free((void *)meters->all);
	free(meters);
}

struct tcp_meter *tcp_meter_get(struct tcp_meters *meters, uint32_t number)
{
	size_t low = 0, high = meters->count;
	struct tcp_meter *meter;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (meters->all[middle]->record.key.meter < number)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < meters->count && meters->all[low]->record.key.meter == number)
		return meters->all[low];
	meter = xcalloc(1, sizeof(*meter));
	meter->record.head = (struct roce_rec){ ROCE_REC_METER, sizeof(meter->record) };
	meter->record.key.meter = number;
	meter->shift = FIRST_SHIFT;
	(void)ARRAY_PUSH(meters->all, meters->count);
	for (size_t i = meters->count - 1; i > low; i--)
		meters->all[i] = meters->all[i - 1];
	meters->all[low] = meter;
	return meter;
}

static uint32_t saturated(uint64_t value)
{
	return value > UINT32_MAX ? UINT32_MAX : (uint32_t)value;
}

/* Doubles the buckets until this instant has one, and returns its place. */
static size_t bucket_of(struct tcp_meter *meter, uint64_t now_ns)
{
	struct roce_meter_sample *samples = meter->samples;

	for (; now_ns >> meter->shift >= TCP_METER_SAMPLES; meter->shift++) {
		for (size_t i = 0; i < TCP_METER_SAMPLES / 2; i++)
			samples[i].goodput_bytes =
				saturated((uint64_t)samples[2 * i].goodput_bytes +
					  samples[2 * i + 1].goodput_bytes);
		memset(samples + TCP_METER_SAMPLES / 2, 0, sizeof(meter->samples) / 2);
	}
	return now_ns >> meter->shift;
}

void tcp_meter_read(struct tcp_meter *meter, uint64_t now_ns, uint64_t bytes)
{
	struct roce_meter_sample *sample = &meter->samples[bucket_of(meter, now_ns)];
	struct roce_rec_meter *record = &meter->record;

	sample->goodput_bytes = saturated(sample->goodput_bytes + bytes);
	if (record->last_accept_ns && now_ns - record->last_accept_ns > record->longest_stall_ns)
		record->longest_stall_ns = now_ns - record->last_accept_ns;
	record->last_accept_ns = now_ns;
	meter->changed = true;
}

void tcp_meters_harvest(struct tcp_meters *meters, struct strbuf *records)
{
	for (size_t i = 0; i < meters->count; i++) {
		struct tcp_meter *meter = meters->all[i];

		if (meter->changed)
			strbuf_add(records, &meter->record, sizeof(meter->record));
		meter->changed = false;
		meter->record.longest_stall_ns = 0;
	}
}

void tcp_meters_series(struct tcp_meters *meters, uint64_t now_ns, struct strbuf *records)
{
	for (size_t i = 0; i < meters->count; i++) {
		struct tcp_meter *meter = meters->all[i];
		size_t length = (bucket_of(meter, now_ns) + 1) * sizeof(meter->samples[0]);
		struct roce_rec_meter_series series = {
			.head = { ROCE_REC_METER_SERIES, (uint32_t)(sizeof(series) + length) },
			.key = meter->record.key,
			.shift = meter->shift,
		};

		strbuf_add(records, &series, sizeof(series));
		strbuf_add(records, meter->samples, length);
	}
}
