/* SPDX-License-Identifier: GPL-2.0-only */
/* What a gate has to say of a switch, and the verdict that follows from it. */
#ifndef GATE_REVIEW_H
#define GATE_REVIEW_H

#include "base/error.h"
#include "base/strbuf.h"
#include "gate/whole_switch.h"

/* In the order in which they are printed. */
enum remark_kind {
	REMARK_ASSUMED,
	REMARK_CHANGED,
	REMARK_PASSED,
	REMARK_RISK,
	REMARK_UNTESTED, /* it withholds the verdict */
	REMARK_WRONG,
	REMARK_KINDS,
};

/* Starts as { 0 }. */
struct review {
	char *title;
	struct remark {
		enum remark_kind kind;
		char *text;
		GPtrArray *ports; /* their names; none if it is of the whole switch */
	} * remarks;
	size_t count;
};

/* Adds a remark, or a port to the one with the same words. port may be NULL or empty. */
void review_add(struct review *review, enum remark_kind kind, const char *port, const char *format,
		...) PRINTF_LIKE(4, 5);

/* The same for every port of a kind, or of the whole switch if that is NULL. */
void review_add_kind(struct review *review, enum remark_kind kind, const struct whole_switch *whole,
		     const struct port_kind *ports, const char *format, ...) PRINTF_LIKE(5, 6);

size_t review_count(const struct review *review, enum remark_kind kind);

/* What is wrong outranks what is untested. */
enum status review_status(const struct review *review);

/* Each appends the review. report is the path of its page. */
void review_print_text(struct strbuf *out, const struct review *review, const char *report,
		       bool colour);
void review_print_markdown(struct strbuf *out, const struct review *review);
void review_print_json(struct strbuf *out, const struct review *review);

/* The review as a run's result, so that it stands beside those of the traffic. */
json_t *review_result(const struct review *review);

void review_free(struct review *review);

#endif
