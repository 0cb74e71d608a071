/* SPDX-License-Identifier: GPL-2.0-only */
/* From the options of fault.KIND to a fault. */
#ifndef JOBS_FAULT_FAULT_OPTIONS_H
#define JOBS_FAULT_FAULT_OPTIONS_H

#include "jobs/fault/fault_set.h"
#include "lab/options.h"

/*
 * Fills in a fault whose kind is set, and the place that it was given. Both need freeing even
 * after a mistake.
 */
void fault_read_options(struct fault *fault, struct place *place, struct options *options);

#endif
