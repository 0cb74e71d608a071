/* SPDX-License-Identifier: GPL-2.0-only */
/* What a job has done so far. The lab writes it, and measurements read it. */
#ifndef OBSERVE_JOB_RECORD_H
#define OBSERVE_JOB_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/strbuf.h"
#include "observe/track.h"

/* A bit each, so that a measurement can list the kinds that it takes. */
enum job_kind {
	JOB_FLOW = 1,
	JOB_COLLECTIVE = 2,
	JOB_PROGRAM = 4,
	JOB_CAPTURE = 8,
	JOB_FAULT = 16,
};

#define JOB_TRAFFIC (JOB_FLOW | JOB_COLLECTIVE)
#define JOB_ANY (JOB_TRAFFIC | JOB_PROGRAM | JOB_CAPTURE | JOB_FAULT)

enum job_state {
	JOB_QUEUED,
	JOB_RUNNING,
	JOB_ENDED,
};

/* A finished transfer of a flow, or a finished round of a collective. */
struct transfer_record {
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t bytes;
	uint32_t epoch;
};

/* A QP or a connection that failed. */
struct mishap {
	uint64_t at_ns;
	uint32_t epoch;
	char *text;
	bool asked;
};

struct job_record {
	enum job_kind kind;
	enum job_state state;
	char *subject; /* "h5..h12 to h1" */
	char *label;   /* "flow h5..h12 to h1" */
	int line;
	bool started;
	bool endless; /* it has no end of its own but an error */
	bool stopped; /* by `stop`, `lasting` or the end of the lab */
	uint64_t start_ns;
	uint64_t end_ns;

	/* Traffic. */
	uint32_t first_meter;
	uint32_t meter_count;
	struct transfer_record *transfers;
	size_t transfer_count;
	uint64_t unfinished; /* transfers of a distribution that its end cut off */
	struct mishap *mishaps;
	size_t mishap_count;
	uint64_t wrong;	    /* times that a collective or TCP received wrong data */
	uint8_t priorities; /* a bit for each that its RoCE packets were given */
	struct {
		const char *op;
		uint64_t bytes;
		double bus_factor; /* bus bandwidth over algorithm bandwidth */
		bool reduces;
		bool rooted;
	} collective;

	/* A program. */
	uint32_t node;
	struct strbuf output;	  /* its latest */
	uint64_t output_dropped;  /* how much came before that */
	struct track output_size; /* of both */
	int exit_code;
	bool exit_asked;

	/* A fault. */
	struct track touched;
	bool took_effect;
};

#endif
