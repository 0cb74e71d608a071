/* SPDX-License-Identifier: GPL-2.0-only */
/* Looks for deadlocks among the switches' held queues, and journals each once; see waitgraph.h. */
#ifndef ROCE_SWITCH_DEADLOCK_H
#define ROCE_SWITCH_DEADLOCK_H

#include "core/state.h"

void roce_deadlock_init(struct roce_lab *lab);

/* Call when a queue becomes held, or free. */
void roce_deadlock_note(struct roce_queue *queue);

/* Something has changed at this held queue, so a search is due soon. */
void roce_deadlock_suspect(struct roce_queue *queue);

/* Searches now, if one is due. */
void roce_deadlock_search(struct roce_lab *lab);

#endif
