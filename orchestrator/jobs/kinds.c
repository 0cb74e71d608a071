// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/kinds.h"

#include "jobs/fault/fault.h"

#define DECLARE_JOB(name) extern const struct job_type name##_type;
#define DECLARE_FAULT(name) extern const struct fault_kind fault_##name;
#define JOB(name) &name##_type,
#define FAULT(name) &fault_##name.job,

JOB_KINDS(DECLARE_JOB, DECLARE_FAULT)

const struct job_type *const job_types[] = { JOB_KINDS(JOB, FAULT) NULL };

const struct job_type *job_type_named(const char *name)
{
	const struct job_type *const *type = job_types;

	while (*type && strcmp((*type)->name, name) != 0)
		type++;
	return *type;
}
