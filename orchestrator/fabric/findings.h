/* SPDX-License-Identifier: GPL-2.0-only */
/* Remarks on settings and on the files that they came from. */
#ifndef FABRIC_FINDINGS_H
#define FABRIC_FINDINGS_H

#include <stddef.h>

#include "base/error.h"

enum severity {
	FINDING_USED,	      /* a field of a file, and what became of it */
	FINDING_ASSUMED,      /* the file does not say, or says several things */
	FINDING_NOT_MODELLED, /* the lab has nothing for this field; --strict refuses it */
	FINDING_RISK,	      /* it may be meant, but can go wrong */
	FINDING_WRONG,	      /* it defeats what the settings set out to do */
};

struct finding {
	enum severity severity;
	const char *code; /* a stable name, such as "roce-lossy" */
	char *file;	  /* NULL if it has none */
	int line;	  /* 0 if it has none */
	char *text;
};

/* Starts as { 0 }. */
struct findings {
	struct finding *items;
	size_t count;
};

/* "used", "assumed", "not modelled", "risk" or "wrong". */
const char *severity_name(enum severity severity);

/* Adds a finding unless the same one is there. code must outlive the list; file is copied. */
void findings_add(struct findings *list, enum severity severity, const char *code, const char *file,
		  int line, const char *format, ...) PRINTF_LIKE(6, 7);

/* Adds every finding of more. */
void findings_merge(struct findings *list, const struct findings *more);

/* How many have exactly this severity. */
size_t findings_count(const struct findings *list, enum severity severity);

/* Forgets all but the first count. */
void findings_truncate(struct findings *list, size_t count);

/* Releases the findings, and leaves the list as new. */
void findings_free(struct findings *list);

#endif
