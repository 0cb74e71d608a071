/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts of traffic as its receiver accepts it, and the check of built-in flows' payload. */
#ifndef ROCE_STATS_METER_H
#define ROCE_STATS_METER_H

#include "logic/series.h"
#include "core/state.h"
#include "uapi/roce_netlink.h"

struct roce_meter {
	struct roce_meter_key key;
	bool dirty;
	u64 first_accept_ns;
	u64 last_accept_ns;
	u64 longest_stall_ns;
	u64 waiting_ns;
	u64 longest_wait_ns;
	struct roce_meter_counters counters;
	struct roce_series series;
	struct list_head in_dirty;
	struct list_head in_lab;
	struct hlist_node by_key;
};

void roce_pattern_init(void);

/* Whether these bytes are the pattern's from `*at`, which moves past them. */
bool roce_pattern_follows(u32 *at, const void *data, u32 bytes);

/* Finds or makes a meter, which lasts as long as the lab. Gives NULL if there is no memory. */
struct roce_meter *roce_meter_get(struct roce_lab *lab, struct roce_meter_key key);

/* Adds to a counter of a meter, and to the channel that charts it. The meter may be NULL. */
static __always_inline void roce_meter_count(struct roce_lab *lab, struct roce_meter *meter,
					     enum meter_counter counter, u64 amount)
{
	if (!meter)
		return;
	if (unlikely(!meter->dirty))
		list_add_tail(&meter->in_dirty, &lab->dirty_meters);
	meter->dirty = true;
	((u64 *)&meter->counters)[counter] += amount;
	roce_series_add(&meter->series, roce_now(lab), roce_meter_column(counter), amount);
}

void roce_meter_accept(struct roce_lab *lab, struct roce_meter *meter, u32 bytes);
/* Notes how long one of its QPs has waited, and whether that wait goes on. The meter may be NULL.
 */
void roce_meter_wait(struct roce_lab *lab, struct roce_meter *meter, u64 ns, bool goes_on);

void roce_meters_free(struct roce_lab *lab);

#endif
