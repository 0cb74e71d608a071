// SPDX-License-Identifier: GPL-2.0-only
#include "suite/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/timers.h"
#include "suite/folder.h"
#include "suite/progress.h"
#include "suite/lock.h"

#define TICK_MS 100
/* How long a worker may take to stop by itself, after an interruption or past its budget. */
#define GRACE_NS 5000000000ULL
#define HELD_OUTPUT_BYTES 65536

enum {
	OUTPUT,
	OUTCOME,
	PIPES
};

struct worker_slot {
	struct run *run; /* NULL while the slot is free */
	pid_t pid;
	struct pollfd *pipes;
	struct strbuf received[PIPES];
	struct worker_clock *clock;
	struct pace pace;
	uint64_t started_ns;
	uint64_t kill_at_ns; /* 0 for never */
	bool told_to_stop;
	bool killed;
};

struct pool {
	const struct pool_options *options;
	struct run *runs;
	size_t count;
	size_t next_to_start, next_to_report;
	size_t to_do, finished; /* of the runs that came without a result */
	struct worker_slot *slots;
	struct pollfd *pipes;
	struct worker_clock *clocks;
	size_t slot_count;
	uint64_t started_ns;
};

static void close_pipes(struct pollfd *pipes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (pipes[i].fd >= 0)
			close(pipes[i].fd);
		pipes[i] = (struct pollfd){ .fd = -1 };
	}
}

/*
 * Saves why a worker died. If that cannot be written, the earlier "no verdict" stays in
 * result.json.
 */
static void give_up(struct run *run, const struct error *why)
{
	struct error ignored;

	run_set_error(run, why);
	folder_save(run, &ignored);
}

static pid_t fork_worker(struct pool *pool, struct worker_slot *slot, struct run *run)
{
	struct pollfd far_ends[PIPES] = { { .fd = -1 }, { .fd = -1 } };
	pid_t parent = getpid(), pid = -1;
	int opened = 0, ends[2], saved_errno;

	for (; opened < PIPES && !pipe2(ends, O_CLOEXEC); opened++) {
		fcntl(ends[0], F_SETFL, O_NONBLOCK);
		slot->pipes[opened] = (struct pollfd){ .fd = ends[0], .events = POLLIN };
		far_ends[opened].fd = ends[1];
	}
	if (opened == PIPES) {
		fflush(NULL);
		pid = fork();
	}
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (getppid() != parent)
			_exit(STATUS_NO_VERDICT);
		close_pipes(pool->pipes, pool->slot_count * PIPES);
		if (pool->options->guards_stdout)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		worker_main(run, slot->clock, far_ends[OUTPUT].fd, far_ends[OUTCOME].fd);
	}
	saved_errno = errno;
	close_pipes(far_ends, PIPES);
	errno = saved_errno;
	return pid;
}

static void start(struct pool *pool, struct worker_slot *slot, struct run *run)
{
	struct error err;

	*slot = (struct worker_slot){ .pipes = slot->pipes, .clock = slot->clock };
	*slot->clock = (struct worker_clock){ 0 };
	slot->pid = fork_worker(pool, slot, run);
	if (slot->pid < 0) {
		error_errno(&err, "cannot start a process for the run; try a lower -j");
		close_pipes(slot->pipes, PIPES);
		give_up(run, &err);
		return;
	}
	slot->run = run;
	slot->started_ns = clock_ns(CLOCK_MONOTONIC);
	if (run->options.budget_ns)
		slot->kill_at_ns = slot->started_ns + run->options.budget_ns + GRACE_NS;
}

static void start_more(struct pool *pool)
{
	size_t free_slot = 0;
	struct error err;

	for (; pool->next_to_start < pool->count; pool->next_to_start++) {
		struct run *run = &pool->runs[pool->next_to_start];

		if (run->result)
			continue;
		if (interrupted) {
			error_system(&err, "Interrupted before this run began.");
			run_set_error(run, &err);
			continue;
		}
		while (free_slot < pool->slot_count && pool->slots[free_slot].run)
			free_slot++;
		if (free_slot == pool->slot_count)
			return;
		start(pool, &pool->slots[free_slot], run);
	}
}

/* Reads a pipeful at most, so that a script that prints without end starves nothing. */
static bool receive(const struct pool *pool, struct worker_slot *slot, int which)
{
	FILE *live = which == OUTPUT ? pool->options->output : NULL;
	char bytes[65536];
	ssize_t length;

	if (slot->pipes[which].fd < 0)
		return false;
	length = read(slot->pipes[which].fd, bytes, sizeof(bytes));
	if (!length)
		close_pipes(&slot->pipes[which], 1);
	if (length <= 0)
		return false;
	if (live) {
		progress_clear();
		fwrite(bytes, 1, length, live);
		fflush(live);
	} else if (which == OUTCOME || slot->received[which].length < HELD_OUTPUT_BYTES) {
		strbuf_add(&slot->received[which], bytes, length);
	}
	return true;
}

static void explain_death(const struct worker_slot *slot, int status, struct error *err)
{
	if (slot->killed && slot->told_to_stop)
		error_system(err, "Interrupted. The run did not stop by itself, and was killed.");
	else if (slot->killed)
		error_system(err, "The budget of %s is spent. Raise it with --budget.",
			     time_text((double)slot->run->options.budget_ns).text);
	else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
		error_system(err, "The run was killed, perhaps for want of memory.");
	else if (WIFSIGNALED(status))
		error_system(err, "The run crashed (%s).", strsignal(WTERMSIG(status)));
	else
		error_system(err, "The run exited with status %d before it reached a verdict.",
			     WEXITSTATUS(status));
}

static void finish(struct pool *pool, struct worker_slot *slot, int status)
{
	struct run *run = slot->run;
	struct error err;

	for (int which = 0; which < PIPES; which++)
		while (receive(pool, slot, which))
			;
	close_pipes(slot->pipes, PIPES);
	if (status || !worker_take_outcome(run, &slot->received[OUTCOME])) {
		explain_death(slot, status, &err);
		give_up(run, &err);
	}
	if (slot->received[OUTPUT].length)
		run->output = strbuf_take(&slot->received[OUTPUT]);
	strbuf_free(&slot->received[OUTCOME]);
	slot->run = NULL;
	pool->finished++;
}

static void enforce_limits(struct worker_slot *slot)
{
	if (interrupted && !slot->told_to_stop) {
		slot->told_to_stop = true;
		slot->kill_at_ns = clock_ns(CLOCK_MONOTONIC) + GRACE_NS;
		kill(slot->pid, SIGINT);
	}
	if (slot->kill_at_ns && clock_ns(CLOCK_MONOTONIC) >= slot->kill_at_ns) {
		slot->killed = true;
		kill(slot->pid, SIGKILL);
	}
}

static void tend(struct pool *pool, struct worker_slot *slot)
{
	int status;

	receive(pool, slot, OUTPUT);
	receive(pool, slot, OUTCOME);
	enforce_limits(slot);
	/* Only its exit closes a worker's output, so the wait is then a short one. */
	if (waitpid(slot->pid, &status, slot->pipes[OUTPUT].fd < 0 ? 0 : WNOHANG) == slot->pid)
		finish(pool, slot, status);
	else
		progress_follow(&slot->pace, slot->run, slot->clock);
}

static void report_finished(struct pool *pool)
{
	while (pool->next_to_report < pool->count && pool->runs[pool->next_to_report].result) {
		struct run *run = &pool->runs[pool->next_to_report++];

		progress_clear();
		if (pool->options->done)
			pool->options->done(run, pool->options->context);
	}
}

static void show_progress(const struct pool *pool)
{
	const struct worker_slot *only = &pool->slots[0];
	uint64_t elapsed_ns = clock_ns(CLOCK_MONOTONIC) - pool->started_ns;

	if (pool->to_do > 1)
		progress_show_runs(pool->finished, pool->to_do, elapsed_ns);
	else if (only->run)
		progress_show_run(only->run, &only->pace, only->clock, elapsed_ns);
}

static void drive(struct pool *pool)
{
	for (;;) {
		start_more(pool);
		report_finished(pool);
		if (pool->next_to_report == pool->count)
			return;
		show_progress(pool);
		poll(pool->pipes, pool->slot_count * PIPES, TICK_MS);
		for (size_t i = 0; i < pool->slot_count; i++)
			if (pool->slots[i].run)
				tend(pool, &pool->slots[i]);
	}
}

static int drive_in_slots(struct pool *pool, struct error *err)
{
	size_t clock_bytes = pool->slot_count * sizeof(*pool->clocks);

	pool->clocks =
		mmap(NULL, clock_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (pool->clocks == MAP_FAILED)
		return error_errno(err, "cannot map memory for the runs");
	pool->slots = xcalloc(pool->slot_count, sizeof(*pool->slots));
	pool->pipes = xcalloc(pool->slot_count * PIPES, sizeof(*pool->pipes));
	for (size_t i = 0; i < pool->slot_count * PIPES; i++)
		pool->pipes[i].fd = -1;
	for (size_t i = 0; i < pool->slot_count; i++) {
		pool->slots[i].pipes = &pool->pipes[i * PIPES];
		pool->slots[i].clock = &pool->clocks[i];
	}
	drive(pool);
	munmap(pool->clocks, clock_bytes);
	free(pool->slots);
	free(pool->pipes);
	return 0;
}

int pool_run(struct run *runs, size_t count, const struct pool_options *options, struct error *err)
{
	struct pool pool = {
		.options = options,
		.runs = runs,
		.count = count,
		.started_ns = clock_ns(CLOCK_MONOTONIC),
	};
	int refused = 0;

	for (size_t i = 0; i < count; i++)
		if (!runs[i].result && folder_check_free(runs[i].folder, err))
			return -1;
	interrupts_catch();
	signal(SIGCHLD, SIG_DFL);
	/*
	 * Goes on past a folder that cannot be written, so that the others lose their old verdicts.
	 */
	for (size_t i = 0; i < count; i++) {
		if (runs[i].result)
			continue;
		refused |= folder_claim(&runs[i], err);
		pool.to_do++;
	}
	if (refused)
		return error_append(err, " Nothing was run; --out says where results go.");
	pool.slot_count = (options->jobs < pool.to_do ? options->jobs : pool.to_do) ?: 1;
	return drive_in_slots(&pool, err);
}
