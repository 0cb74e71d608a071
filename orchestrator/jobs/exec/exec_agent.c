// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/exec/exec_agent.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ttydefaults.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fields.h"
#include "jobs/exec/exec_guest.h"
#include "jobs/exec/exec_spawn.h"
#include "jobs/exec/exec_stdio.h"

#define READ_BYTES (64 << 10)
/* More than a pipe or a terminal holds, yet an end if a leftover process keeps writing. */
#define DRAIN_BYTES (1 << 20)
/* The kernel's limit on one argument. */
#define WORD_MAX_BYTES ((128 << 10) - 1)
#define WORDS_MAX 16384
#define EXIT_SIGNALLED 128

struct stream {
	struct watch watch; /* fd is -1 once closed */
	struct exec_task *program;
	bool watched;
};

struct exec_task {
	struct task task;
	struct process process;
	struct watch exited;
	enum stdio_kind kind;
	struct stream streams[3]; /* by the program's descriptor number */
	struct strbuf input;
	size_t input_written;
	bool input_ends;
};

static const struct task_ops program_ops;

static struct exec_task *program_of(struct task *task)
{
	return task && task->ops == &program_ops ? container_of(task, struct exec_task, task) :
						   NULL;
}

static void stream_watch(struct stream *stream, bool on)
{
	struct agent *agent = stream->program->task.agent;
	uint32_t events = stream == stream->program->streams ? EPOLLOUT : EPOLLIN;
	struct error err;

	if (stream->watch.fd < 0 || on == stream->watched)
		return;
	if (!on) {
		loop_unwatch(agent->loop, &stream->watch);
	} else if (loop_watch(agent->loop, &stream->watch, events, &err)) {
		agent_break(agent, &err);
		return;
	}
	stream->watched = on;
}

static void stream_close(struct stream *stream)
{
	stream_watch(stream, false);
	if (stream->watch.fd >= 0)
		close(stream->watch.fd);
	stream->watch.fd = -1;
}

/* Returns how many bytes it passed on. A terminal that nobody has open reads as EIO. */
static size_t read_output(struct stream *stream)
{
	static char bytes[READ_BYTES];
	struct exec_task *program = stream->program;
	ssize_t size = stream->watch.fd < 0 ? 0 : read(stream->watch.fd, bytes, sizeof(bytes));

	if (size > 0) {
		task_event_bytes(&program->task, "output",
				 json_pack("{si}", "stream", (int)(stream - program->streams)),
				 bytes, size);
		program->task.agent->wake = true;
		return size;
	}
	if (!size || errno != EAGAIN)
		stream_watch(stream, false);
	return 0;
}

static void output_ready(struct watch *watch, uint32_t events)
{
	(void)events;
	read_output(container_of(watch, struct stream, watch));
}

static void write_input(struct exec_task *program)
{
	struct stream *stream = &program->streams[STDIN_FILENO];
	size_t left = program->input.length - program->input_written;
	ssize_t written =
		left ? write(stream->watch.fd, program->input.data + program->input_written, left) :
		       0;

	/* Input that nobody can read any more is dropped. */
	if (written < 0)
		written = errno == EAGAIN ? 0 : (ssize_t)left;
	program->input_written += written;
	stream_watch(stream, (size_t)written < left);
	if ((size_t)written < left)
		return;
	strbuf_clear(&program->input);
	program->input_written = 0;
	if (program->input_ends)
		stream_close(stream);
}

static void input_ready(struct watch *watch, uint32_t events)
{
	struct exec_task *program = container_of(watch, struct stream, watch)->program;

	if (events & EPOLLHUP)
		program->input_written = program->input.length;
	write_input(program);
}

static void finish(struct exec_task *program, int wait_status)
{
	int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
	json_t *fields = json_pack("{si}", "exit_code",
				   signal ? EXIT_SIGNALLED + signal : WEXITSTATUS(wait_status));

	if (signal)
		json_object_set_new(fields, "signal", json_integer(signal));
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		for (size_t total = 0, size = 1; size && total < DRAIN_BYTES; total += size)
			size = read_output(&program->streams[fd]);
	for (int fd = 0; fd < 3; fd++)
		stream_close(&program->streams[fd]);
	loop_unwatch(program->task.agent->loop, &program->exited);
	process_close(&program->process);
	task_done(&program->task, fields);
}

/* As init, the agent also inherits orphans, and stopped programs wait for this too. */
static void reap_children(struct agent *agent)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		struct task *task = agent->tasks;

		while (task && !(program_of(task) && program_of(task)->process.pid == pid))
			task = task->next;
		if (task)
			finish(program_of(task), status);
	}
}

static void exited_ready(struct watch *watch, uint32_t events)
{
	(void)events;
	reap_children(container_of(watch, struct exec_task, exited)->task.agent);
}

static void program_stop(struct task *task)
{
	process_kill_all(&program_of(task)->process);
	finish(program_of(task), W_EXITCODE(0, SIGKILL));
}

static void program_release(struct task *task)
{
	strbuf_free(&program_of(task)->input);
	free(program_of(task));
}

static const struct task_ops program_ops = { .stop = program_stop, .release = program_release };

static bool is_word(const json_t *value)
{
	return json_is_string(value) && json_string_length(value) <= WORD_MAX_BYTES &&
	       strlen(json_string_value(value)) == json_string_length(value);
}

/* The words belong to the request; the caller frees the list. */
static char **read_argv(struct fields *fields)
{
	const json_t *words =
		field_present(fields, "argv") ? field_list(fields, "argv", 1, WORDS_MAX) : NULL;
	const char **argv = xcalloc(json_array_size(words) + 4, sizeof(*argv));
	const json_t *word;
	size_t i;

	json_array_foreach(words, i, word) {
		if (!is_word(word))
			field_refuse(fields, "argv", "must hold only words");
		argv[i] = json_string_value(word);
	}
	if (!words) {
		argv[0] = "/bin/sh";
		argv[1] = "-c";
		argv[2] = field_text(fields, "cmd", WORD_MAX_BYTES, NULL);
	}
	return (char **)argv;
}

static const json_t *read_env(struct fields *fields)
{
	json_t *env = json_object_get(fields->object, "env");
	const char *name;
	json_t *value;

	json_object_foreach(env, name, value)
		if (!*name || strchr(name, '=') || !is_word(value))
			field_refuse(fields, "env", "cannot set \"%s\"", name);
	return env;
}

static struct winsize read_window(struct fields *fields)
{
	return (struct winsize){ .ws_row = field_number_or(fields, "rows", 0, USHRT_MAX, 24),
				 .ws_col = field_number_or(fields, "columns", 0, USHRT_MAX, 80) };
}

static int start(struct exec_task *program, struct spawn *spawn, const struct winsize *window,
		 struct error *err)
{
	struct stdio_ends ends;
	int status;

	if (program_prepare_guest(program->task.agent, err) ||
	    stdio_open(&ends, program->kind, window, err))
		return -1;
	memcpy(spawn->stdio, ends.theirs, sizeof(spawn->stdio));
	spawn->controls_terminal = program->kind == STDIO_TERMINAL;
	status = process_spawn(&program->process, spawn, err);
	stdio_close(ends.theirs);
	program->exited = (struct watch){ program->process.pid_fd, exited_ready };
	if (!status && loop_watch(program->task.agent->loop, &program->exited, EPOLLIN, err)) {
		process_kill_all(&program->process);
		process_close(&program->process);
		status = -1;
	}
	if (status) {
		stdio_close(ends.ours);
		return -1;
	}
	for (int fd = 0; fd < 3; fd++) {
		program->streams[fd] = (struct stream){
			.watch = { ends.ours[fd], fd == STDIN_FILENO ? input_ready : output_ready },
			.program = program,
		};
		stream_watch(&program->streams[fd], fd != STDIN_FILENO);
	}
	return 0;
}

static int serve_exec(struct agent *agent, struct request *request, struct error *err)
{
	static const char *const kinds[] = { "merged", "pipes", "terminal", NULL };
	struct exec_task *program = xcalloc(1, sizeof(*program));
	struct fields fields = fields_of(request->body, err);
	struct winsize window = read_window(&fields);
	struct spawn spawn = { .net = agent->net };
	int status = 0;

	spawn.node = field_number(&fields, "node", 0, agent->net->node_count - 1);
	spawn.argv = read_argv(&fields);
	spawn.env = read_env(&fields);
	spawn.dir = field_text(&fields, "dir", PATH_MAX, "/");
	program->kind = field_word(&fields, "io", kinds, STDIO_MERGED);
	reap_children(agent);
	/* A program may close its input at any time. */
	signal(SIGPIPE, SIG_IGN);
	if (fields_status(&fields) ||
	    task_init(&program->task, &program_ops, agent, request->body, err) ||
	    start(program, &spawn, &window, err)) {
		free(program);
		status = -1;
	} else {
		task_begin(&program->task);
	}
	free(spawn.argv);
	return status;
}

/* NULL if the job has ended, or if any field so far is at fault. */
static struct exec_task *addressee(struct agent *agent, struct fields *fields)
{
	uint32_t id = field_number(fields, "job", 1, UINT32_MAX);

	return fields_status(fields) ? NULL : program_of(task_find(agent, id));
}

static int serve_input(struct agent *agent, struct request *request, struct error *err)
{
	struct fields fields = fields_of(request->body, err);
	bool ends = field_flag(&fields, "end");
	struct exec_task *program = addressee(agent, &fields);
	size_t unwritten = 0;

	if (program && program->streams[STDIN_FILENO].watch.fd >= 0) {
		if (request->blob_length)
			strbuf_add(&program->input, request->blob, request->blob_length);
		if (ends && program->kind == STDIO_TERMINAL)
			strbuf_putc(&program->input, CEOF);
		program->input_ends |= ends;
		write_input(program);
		unwritten = program->input.length - program->input_written;
	}
	json_object_set_new(request->reply, "unwritten", json_integer((json_int_t)unwritten));
	return fields_status(&fields);
}

static int serve_hold(struct agent *agent, struct request *request, struct error *err)
{
	struct fields fields = fields_of(request->body, err);
	bool on = field_flag(&fields, "on");
	struct exec_task *program = addressee(agent, &fields);

	for (int fd = STDOUT_FILENO; program && fd <= STDERR_FILENO; fd++)
		stream_watch(&program->streams[fd], !on);
	return fields_status(&fields);
}

static int serve_resize(struct agent *agent, struct request *request, struct error *err)
{
	struct fields fields = fields_of(request->body, err);
	struct winsize window = read_window(&fields);
	struct exec_task *program = addressee(agent, &fields);

	if (program && program->kind == STDIO_TERMINAL)
		ioctl(program->streams[STDOUT_FILENO].watch.fd, TIOCSWINSZ, &window);
	return fields_status(&fields);
}

static int serve_signal(struct agent *agent, struct request *request, struct error *err)
{
	struct fields fields = fields_of(request->body, err);
	int number = (int)field_number(&fields, "signal", 1, NSIG - 1);
	struct exec_task *program = addressee(agent, &fields);

	if (program)
		kill(-program->process.pid, number);
	return fields_status(&fields);
}

const struct request_kind program_requests[] = {
	{ "exec", serve_exec },	    { "input", serve_input },	{ "hold", serve_hold },
	{ "resize", serve_resize }, { "signal", serve_signal }, { NULL, NULL },
};
