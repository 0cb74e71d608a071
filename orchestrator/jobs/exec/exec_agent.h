/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Users' programs as the agent's jobs. The conventions are those of docs/protocol.md.
 *
 * "exec" starts one, in a session of its own:
 *   job, node
 *   cmd or argv     text for /bin/sh -c; or a list of words, the first looked up in PATH
 *   env?            an object of texts, laid over a small fixed default
 *   dir?            absolute; default "/"
 *   io?             "merged" (default): no input, and both outputs in order as stream 1. They go to
 *                   a raw terminal, so that the C library holds no line back;
 *                   "pipes": input, and streams 1 and 2; "terminal": a pseudo-terminal, stream 1
 *   rows?, columns? of the terminal
 * A command that cannot be found says so in its output and exits with 127.
 *
 * These skip a job that has ended:
 *   "input"   job, end?  Queues the blob as input; end closes the input after it. The reply's
 *                        "unwritten" is how many bytes the program has yet to take
 *   "hold"    job, on    While on, its output is left unread, so that it blocks
 *   "resize"  job, rows, columns
 *   "signal"  job, signal  To its process group
 * "stop" kills it and all that it started. If it ends by itself, what it left in the background
 * lives on, with nobody to read its output.
 *
 * Its events, each of which wakes:
 *   "output"  stream, offset, length: any bytes, in the reply's blob
 *   "done"    after all output. exit_code is as a shell reports it, so 128 + signal if one killed
 *             it, and then signal is there too. A stopped program has 137
 *
 * "may_not_repeat" has no job, and comes once: time had to move under a process, named in program,
 * that could not be proved idle.
 */
#ifndef JOBS_EXEC_EXEC_AGENT_H
#define JOBS_EXEC_EXEC_AGENT_H

#include "agent/agent.h"

/* Ends with a NULL name. */
extern const struct request_kind program_requests[];

#endif
