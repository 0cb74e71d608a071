/* SPDX-License-Identifier: GPL-2.0-only */
/* The process that does one run. */
#ifndef SUITE_WORKER_H
#define SUITE_WORKER_H

#include <signal.h>

#include "report/run.h"

/* Where a run's clock stands. It lies in memory that the worker and its parent share. */
struct worker_clock {
	volatile uint64_t now_ns;
	volatile uint64_t until_ns; /* the end of the current wait, or 0 */
	volatile uint64_t wait;	    /* counts waits, of which many may end at the same time */
};

/* Set by SIGINT, SIGTERM and SIGHUP, once interrupts_catch() has been called. */
extern volatile sig_atomic_t interrupted;
void interrupts_catch(void);

/*
 * Does the run in a newly forked process, writes its files and exits. The script prints to
 * output_fd, and the outcome goes to outcome_fd.
 */
void worker_main(struct run *run, struct worker_clock *clock, int output_fd, int outcome_fd)
	__attribute__((noreturn));

/* Fills in the run from all that its worker wrote to outcome_fd. False if that is incomplete. */
bool worker_take_outcome(struct run *run, const struct strbuf *outcome);

#endif
