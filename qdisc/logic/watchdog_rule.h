/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The PFC watchdog of one queue, after SONiC's rule for Broadcom switches: a storm is a pause that
 * no resume has ended for the detection time. It looks only at polls, ten to a detection time.
 */
#ifndef ROCE_LOGIC_WATCHDOG_RULE_H
#define ROCE_LOGIC_WATCHDOG_RULE_H

#include "logic/base.h"

struct roce_pause_history {
	bool paused; /* as the neighbour asks, whether or not the queue obeys */
	bool stormed;
	__u64 since;
	__u64 last_frame_at;
};

static inline __u64 roce_next_poll(__u64 at, __u64 period_ns)
{
	__u64 step = roce_max(period_ns / 10, 1);

	return (at + step - 1) / step * step;
}

/*
 * When the watchdog will trip, or restore if it has tripped, unless the history changes first. It
 * never restores under a running pause, so a short restoration time cannot split one storm in many.
 */
static inline __u64 roce_watchdog_due(const struct roce_pause_history *history,
				      const struct roce_port_params *port)
{
	__u64 period_ns = roce_min(port->detect_ns, port->restore_ns);

	if (port->watchdog == ROCE_WD_OFF)
		return history->stormed ? 0 : ROCE_NEVER;
	if (history->paused == history->stormed)
		return ROCE_NEVER;
	if (history->paused)
		return roce_next_poll(history->since + port->detect_ns, period_ns);
	if (port->watchdog == ROCE_WD_ALERT)
		return 0;
	return roce_next_poll(history->last_frame_at + port->restore_ns, period_ns);
}

#endif
