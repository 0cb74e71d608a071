// SPDX-License-Identifier: GPL-2.0-only
/*
 * The agent is the first process of a PID namespace, so the kernel ends every program with it; and
 * only its descriptors hold the lab's network namespaces. However it dies, the lab is gone.
 */
#include "agent/native/native.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/guest_files.h"
#include "agent/native/machine.h"
#include "base/alloc.h"
#include "base/file.h"

#define AGENT_CLAIM_FD 4
#define OPEN_FILES (1 << 20)
#define TIDY_END_MS 10000

struct native {
	struct channel channel;
	pid_t pid;
	int claim;
	bool reaped;
	int wait_status;
};

static void raise_open_files(void)
{
	struct rlimit files = { OPEN_FILES, OPEN_FILES };

	if (setrlimit(RLIMIT_NOFILE, &files) && !getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

/* Keeps standard error, the channel and the claim, and nothing else of the parent's. */
static int keep_descriptors(int channel_fd, int claim)
{
	int nothing = open("/dev/null", O_RDWR);

	channel_fd = fcntl(channel_fd, F_DUPFD, AGENT_CLAIM_FD + 1);
	claim = fcntl(claim, F_DUPFD, AGENT_CLAIM_FD + 1);
	if (dup2(nothing, STDIN_FILENO) < 0 || dup2(nothing, STDOUT_FILENO) < 0 ||
	    dup2(channel_fd, NATIVE_CHANNEL_FD) < 0 || dup2(claim, AGENT_CLAIM_FD) < 0)
		return -1;
	closefrom(AGENT_CLAIM_FD + 1);
	return 0;
}

static int become_agent(int channel_fd, int claim, struct error *err)
{
	g_autofree char *folder = guest_folder(true, err);
	g_autofree char *agent = folder ? path_join(folder, GUEST_AGENT_FILE) : NULL;
	struct sched_param urgent = { .sched_priority = 1 };

	if (!agent)
		return -1;
	for (int number = 1; number < SIGRTMIN; number++)
		signal(number, number == SIGPIPE ? SIG_IGN : SIG_DFL);
	/* If the parent has died already, the channel says so. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);

	if (setsid() < 0 || keep_descriptors(channel_fd, claim) || chdir("/"))
		return error_errno(err, "cannot set the agent up");
	if (unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) ||
	    mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL))
		return error_errno(err, "cannot give the agent a /proc of its own");
	raise_open_files();
	/* It answers completions for every host, so it should not wait behind their programs. */
	sched_setscheduler(0, SCHED_RR | SCHED_RESET_ON_FORK, &urgent);
	execl(agent, "rocelab-agent", "native", NULL);
	return error_errno(err, "cannot run %s", agent);
}

/* As fork(), but the child starts a PID namespace. This process's later children do not. */
static pid_t fork_as_init(void)
{
	int own = open("/proc/self/ns/pid", O_RDONLY | O_CLOEXEC), error;
	pid_t pid = -1;

	if (own < 0)
		return -1;
	if (!unshare(CLONE_NEWPID)) {
		pid = fork();
		error = errno;
		if (pid)
			setns(own, CLONE_NEWPID);
		errno = error;
	}
	close(own);
	return pid;
}

static int spawn(struct native *native, struct error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_errno(err, "cannot make the agent's channel");
	native->channel = (struct channel){ ends[0] };
	native->pid = fork_as_init();
	if (!native->pid)
		_exit(become_agent(ends[1], native->claim, err) ? error_print(err, stderr) : 0);
	if (native->pid < 0)
		error_errno(err, "cannot start the agent in a PID namespace");
	close(ends[1]);
	return native->pid < 0 ? -1 : 0;
}

struct native *native_start(struct error *err)
{
	int claim = machine_claim(err);
	struct native *native;

	if (claim < 0)
		return NULL;
	native = xcalloc(1, sizeof(*native));
	native->claim = claim;
	native->channel.fd = -1;
	if (!spawn(native, err))
		return native;
	native_stop(native, NULL);
	return NULL;
}

struct channel *native_channel(struct native *native)
{
	return &native->channel;
}

uint32_t native_lab_id(const struct native *native)
{
	return (uint32_t)native->pid;
}

/* At the channel's end the agent removes the lab tidily. It is killed if it takes too long. */
static void end_agent(struct native *native)
{
	struct pollfd gone = { .events = POLLIN };

	if (native->pid <= 0 || native->reaped)
		return;
	gone.fd = (int)syscall(SYS_pidfd_open, native->pid, 0);
	shutdown(native->channel.fd, SHUT_RDWR);
	if (gone.fd >= 0) {
		poll(&gone, 1, TIDY_END_MS);
		close(gone.fd);
	}
	kill(native->pid, SIGKILL);
	while (waitpid(native->pid, &native->wait_status, 0) < 0 && errno == EINTR)
		;
	native->reaped = true;
}

int native_explain(struct native *native, struct error *err)
{
	end_agent(native);
	if (WIFSIGNALED(native->wait_status))
		return error_system(err, "The native lab's agent died: %s. dmesg may say why.",
				    strsignal(WTERMSIG(native->wait_status)));
	return error_system(err, "The native lab's agent ended with status %d.",
			    WEXITSTATUS(native->wait_status));
}

int native_stop(struct native *native, struct error *err)
{
	struct error ignored;

	if (!native)
		return 0;
	end_agent(native);
	channel_close(&native->channel);
	close(native->claim);
	free(native);
	return machine_restore(err ? err : &ignored);
}

int native_clear(struct error *err)
{
	return machine_restore(err);
}
