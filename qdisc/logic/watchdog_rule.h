/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The PFC watchdog of one queue, after SONiC's rule for Broadcom switches: a storm is a pause that
 * no resume has ended for the detection time. It looks only at polls: those of watchdog.poll,
 * or else ten to a detection time.
 */
#ifndef ROCE_LOGIC_WATCHDOG_RULE_H
#define ROCE_LOGIC_WATCHDOG_RULE_H

#include "logic/base.h"

struct roce_pause_history {
	bool paused; /* as the neighbour asks, whether or not the queue obeys */
	bool stormed;
	bool unwatched; /* its priority is not in watchdog.priorities */
	__u64 since;
	__u64 last_frame_at;
};

static inline __u64 roce_round_up(__u64 value, __u64 step)
{
	return (value + step - 1) / step * step;
}

/* SONiC needs one poll to see the state, and then takes a poll off the time at each that follows.
 */
static inline __u64 roce_poll_after(const struct roce_port_params *port, __u64 since, __u64 time_ns)
{
	if (port->poll_ns)
		return roce_round_up(since, port->poll_ns) + roce_round_up(time_ns, port->poll_ns);
	return roce_round_up(since + time_ns,
			     roce_max(roce_min(port->detect_ns, port->restore_ns) / 10, 1));
}

/*
 * When the watchdog will trip, or restore if it has tripped, unless the history changes first. It
 * never restores under a running pause, so a short restoration time cannot split one storm in many.
 */
static inline __u64 roce_watchdog_due(const struct roce_pause_history *history,
				      const struct roce_port_params *port)
{
	if (port->watchdog == ROCE_WD_OFF || history->unwatched)
		return history->stormed ? 0 : ROCE_NEVER;
	if (history->paused == history->stormed)
		return ROCE_NEVER;
	if (history->paused)
		return roce_poll_after(port, history->since, port->detect_ns);
	if (port->watchdog == ROCE_WD_ALERT)
		return 0;
	return roce_poll_after(port, history->last_frame_at, port->restore_ns);
}

#endif
