/* SPDX-License-Identifier: GPL-2.0-only */
/* What the PFC watchdog does to a queue; logic/watchdog_rule.h says when. */
#ifndef ROCE_SWITCH_WATCHDOG_H
#define ROCE_SWITCH_WATCHDOG_H

#include "core/state.h"

/* The handler of a queue's watchdog event. */
void roce_watchdog_polls(struct roce_event *event);

/* For a frame that arrives at a stormed queue: drops it and gives true, if the action says to. */
bool roce_watchdog_refuses(struct roce_queue *in, struct sk_buff *skb);

#endif
