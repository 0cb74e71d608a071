// SPDX-License-Identifier: GPL-2.0-only
#include "suite/worker.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/doc.h"
#include "base/timers.h"
#include "result/version.h"
#include "suite/folder.h"
#include "suite/resume.h"
#include "suite/lock.h"

#define REAP_PAUSE_US 1000
#define REAP_PAUSES 500

volatile sig_atomic_t interrupted;

static void on_interrupt(int signal_number)
{
	interrupted = signal_number;
}

static void on_write_refused(int signal_number)
{
	(void)signal_number;
}

/* With no SA_RESTART, a blocked call returns and its caller sees the flag. */
static void catch_signal(int signal_number, void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler };

	sigaction(signal_number, &action, NULL);
}

void interrupts_catch(void)
{
	struct sigaction hangup;

	catch_signal(SIGINT, on_interrupt);
	catch_signal(SIGTERM, on_interrupt);
	catch_signal(SIGXFSZ, on_write_refused);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		catch_signal(SIGHUP, on_interrupt);
}

static void note_progress(void *context, uint64_t now_ns, uint64_t until_ns)
{
	struct worker_clock *clock = context;

	if (until_ns != clock->until_ns || now_ns < clock->now_ns || now_ns == until_ns)
		clock->wait++;
	clock->now_ns = now_ns;
	clock->until_ns = until_ns;
}

/* A process counts in getrusage() only once it is reaped, and a guest's orphans fall to us. */
static void reap_guest_processes(void)
{
	for (int pauses = 0; pauses < REAP_PAUSES;) {
		pid_t pid = waitpid(-1, NULL, WNOHANG | __WALL);

		if (pid < 0)
			return;
		if (!pid) {
			usleep(REAP_PAUSE_US);
			pauses++;
		}
	}
}

static double cpu_ns(const struct rusage *usage)
{
	return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1e9 +
	       (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1e3;
}

static json_t *new_cost(const json_t *result, uint64_t started_ns)
{
	json_t *cost = json_object();
	struct rusage own, guest;
	const json_t *lab;
	double frames = 0;

	getrusage(RUSAGE_SELF, &own);
	getrusage(RUSAGE_CHILDREN, &guest);
	doc_for_each(lab, result, "labs")
		frames += doc_number(json_object_get(lab, "ledger"), "sent");
	doc_set_number(cost, "wall_ns", (double)(clock_ns(CLOCK_MONOTONIC) - started_ns));
	doc_set_number(cost, "cpu_ns", cpu_ns(&own) + cpu_ns(&guest));
	doc_set_number(cost, "peak_memory_bytes", (double)(own.ru_maxrss + guest.ru_maxrss) * 1024);
	doc_set_number(cost, "virtual_ns", result_virtual_ns(result));
	doc_set_number(cost, "frames", frames);
	doc_set_text(cost, "version", ROCELAB_VERSION);
	return cost;
}

static void run_script(struct run *run, struct worker_clock *clock, FILE *output)
{
	struct script_options options = run->options;
	struct result *result = run_new_result(run);

	options.out_dir = run->folder;
	options.output = output;
	options.interrupted = &interrupted;
	options.progress = note_progress;
	options.progress_context = clock;
	script_run(run->scenario, &options, result);
	if (result_error(result))
		run->error = error_text(result_error(result));
	run->result = result_finish(result);
	result_free(result);
}

/* A result that could not be saved is still printed, but its verdict becomes "no verdict". */
static void withdraw_verdict(struct run *run, const struct error *err)
{
	free(run->error);
	run->error = error_text(err);
	doc_set_text(run->result, "verdict", verdict_name(VERDICT_ERROR));
	doc_set_number(run->result, "status", STATUS_NO_VERDICT);
	doc_set_text(run->result, "error", run->error);
	json_object_del(run->result, "points");
}

static void send_outcome(const struct run *run, int fd)
{
	json_t *outcome = json_pack("{sOsO}", "result", run->result, "cost", run->cost);
	FILE *stream = fdopen(fd, "w");

	doc_set_text(outcome, "error", run->error);
	if (stream) {
		/*
		 * The same digits as in result.json, so that a run reads alike when loaded later.
		 */
		json_dumpf(outcome, stream, JSON_COMPACT | JSON_REAL_PRECISION(DOC_DIGITS));
		fclose(stream);
	}
	json_decref(outcome);
}

static void block_interrupts(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
}

void worker_main(struct run *run, struct worker_clock *clock, int output_fd, int outcome_fd)
{
	uint64_t started_ns = clock_ns(CLOCK_MONOTONIC);
	FILE *output = fdopen(output_fd, "w");
	json_t *inputs = resume_watch(run);
	struct error err;

	if (!output)
		exit(STATUS_NO_VERDICT);
	setlinebuf(output);
	catch_signal(SIGPIPE, on_write_refused);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (folder_lock(run->folder, &err)) {
		run_set_error(run, &err);
		run->cost = new_cost(run->result, started_ns);
		send_outcome(run, outcome_fd);
		exit(0);
	}
	run_script(run, clock, output);
	block_interrupts();
	fflush(output);
	reap_guest_processes();
	if (folder_save(run, &err))
		withdraw_verdict(run, &err);
	run->cost = new_cost(run->result, started_ns);
	json_object_set_new(run->cost, "inputs", inputs);
	if (folder_write_doc(run->folder, COST_FILE, run->cost, &err))
		error_print(&err, output);
	send_outcome(run, outcome_fd);
	exit(0);
}

bool worker_take_outcome(struct run *run, const struct strbuf *outcome)
{
	json_t *parts = json_loadb(strbuf_text(outcome), outcome->length, 0, NULL);

	if (!parts)
		return false;
	run->result = json_incref(json_object_get(parts, "result"));
	run->cost = json_incref(json_object_get(parts, "cost"));
	if (json_object_get(parts, "error"))
		run->error = xstrdup(doc_text(parts, "error"));
	json_decref(parts);
	return true;
}
