/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts of traffic as its receiver accepts it, and the check of built-in flows' payload. */
#ifndef ROCE_METER_H
#define ROCE_METER_H

#include "logic/series.h"
#include "state.h"
#include "uapi/roce_netlink.h"

struct roce_meter {
	struct roce_meter_key key;
	bool dirty;
	u64 last_accept_ns;
	u64 longest_stall_ns;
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

/* Its counters, to add to. */
struct roce_meter_counters *roce_meter_count(struct roce_lab *lab, struct roce_meter *meter);

void roce_meter_accept(struct roce_lab *lab, struct roce_meter *meter, u32 bytes);
void roce_meter_cnp(struct roce_lab *lab, struct roce_meter *meter);
void roce_meters_free(struct roce_lab *lab);

#endif
