// SPDX-License-Identifier: GPL-2.0-only
#include "live/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "live/server.h"

/* How long a daemon gets to end its lab before it is killed, which kills its guest too. */
#define GRACE_MS 20000

static int open_lab(struct server *server, struct script_options *options, struct error *err)
{
	char *out_dir = registry_path(&server->name, ".out");

	if (!file_make_folder(options->out_dir ?: out_dir, err)) {
		server->out_dir = realpath(options->out_dir ?: out_dir, NULL);
		if (!server->out_dir)
			error_errno(err, "cannot enter %s", options->out_dir ?: out_dir);
	}
	free(out_dir);
	if (!server->out_dir)
		return -1;

	server_prepare(server);
	options->out_dir = server->out_dir;
	options->live = &server->hooks;
	options->cancel = &server_line_cancelled;
	server->session = script_session_open(server->file, options, err);
	if (!server->session)
		return -1;
	server->lab = script_session_lab(server->session);
	return lab_step(server->lab, lab_now(server->lab), err);
}

/* Leaves the terminal and whatever pipes `up` was given. Last words go to the lab's log. */
static int detach(const struct lab_name *name, struct error *err)
{
	char *path = registry_path(name, ".log");
	int log = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600), null = open("/dev/null", O_RDWR);

	fflush(NULL);
	if (log < 0 || null < 0) {
		error_errno(err, "cannot write %s", path);
		free(path);
		return -1;
	}
	free(path);
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	close(null);
	close(log);
	return 0;
}

static void log_failure(const struct error *err)
{
	char *text = error_text(err);

	fprintf(stderr, LOG_FAILURE "%s\n", text);
	free(text);
}

/* Writes a byte to `ready` once the lab is up. Returns the status of a start that failed, or 0. */
static int daemon_main(struct server *server, struct script_options *options, int ready)
{
	struct error *err = &server->failure;
	int status = STATUS_PASS;

	server->listener = registry_claim(&server->name, err);
	if (server->listener < 0)
		return error_print(err, stderr);
	if (open_lab(server, options, err) || detach(&server->name, err)) {
		status = error_print(err, stderr);
	} else if (write(ready, "", 1) == 1) {
		close(ready);
		server_run(server);
		server_dismiss(server);
		if (server->failed || lab_end(server->lab, false, err))
			log_failure(err);
	}
	if (server->session)
		script_session_close(server->session);
	free((char *)server->out_dir);
	return status;
}

static pid_t starting;

static void abandon_start(int signal __attribute__((unused)))
{
	kill(starting, SIGTERM);
}

/* The daemon has left this terminal, so Ctrl-C is passed on to it until it is up. */
static int await_start(const struct lab_name *name, int ready)
{
	struct sigaction abandon = { .sa_handler = abandon_start, .sa_flags = SA_RESTART };
	struct error err;
	int status;
	char byte;

	sigaction(SIGINT, &abandon, NULL);
	sigaction(SIGTERM, &abandon, NULL);
	if (read(ready, &byte, 1) == 1)
		return STATUS_PASS;
	waitpid(starting, &status, 0);
	registry_clear(name);
	if (WIFEXITED(status) && WEXITSTATUS(status))
		return WEXITSTATUS(status);
	error_system(&err, "the lab was ended before it came up.");
	return error_print(&err, stderr);
}

int daemon_start(const struct lab_name *name, const char *file, struct script_options options)
{
	struct server server = { .name = *name, .file = file, .native = options.native };
	int ready[2], status;

	fflush(NULL);
	if (pipe2(ready, O_CLOEXEC) || (starting = fork()) < 0) {
		error_errno(&server.failure, "cannot start the lab's daemon");
		return error_print(&server.failure, stderr);
	}
	if (!starting) {
		int first_free = STDERR_FILENO + 1;

		setsid();
		if (ready[1] != first_free)
			dup3(ready[1], first_free, O_CLOEXEC);
		closefrom(first_free + 1);
		exit(daemon_main(&server, &options, first_free));
	}
	close(ready[1]);
	status = await_start(name, ready[0]);
	close(ready[0]);
	return status;
}

int daemon_stop(const struct lab_name *name, struct error *err)
{
	int fd = registry_connect(name, err), process;
	pid_t pid;

	if (fd < 0)
		return -1;
	pid = registry_own_peer(fd);
	close(fd);
	process = pid > 0 ? pidfd_open(pid, 0) : -1;
	if (process < 0 && errno != ESRCH)
		return error_system(err, "cannot find the daemon of the lab \"%s\".", name->text);
	if (process >= 0) {
		struct pollfd ended = { process, POLLIN, 0 };

		kill(pid, SIGTERM);
		kill(pid, SIGCONT);
		if (poll(&ended, 1, GRACE_MS) <= 0) {
			kill(pid, SIGKILL);
			poll(&ended, 1, GRACE_MS);
		}
		close(process);
	}
	if (registry_clear(name))
		return error_system(err, "the lab \"%s\" is down, but did not end well.",
				    name->text);
	return 0;
}
