// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/exec/exec_stdio.h"

#include <fcntl.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

static int duplicate(int fd, int *copy)
{
	*copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return *copy < 0 ? -1 : 0;
}

static int open_pipes(struct stdio_ends *ends)
{
	for (int fd = 0; fd < 3; fd++) {
		int pair[2];

		if (pipe2(pair, O_CLOEXEC))
			return -1;
		ends->ours[fd] = pair[fd == STDIN_FILENO];
		ends->theirs[fd] = pair[fd != STDIN_FILENO];
		if (fcntl(ends->ours[fd], F_SETFL, O_NONBLOCK))
			return -1;
	}
	return 0;
}

static int open_terminal_output(struct stdio_ends *ends, const struct winsize *size)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);

	ends->ours[STDOUT_FILENO] = master;
	if (master < 0 || unlockpt(master) || ioctl(master, TIOCSWINSZ, size))
		return -1;
	ends->theirs[STDOUT_FILENO] = ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
	return duplicate(ends->theirs[STDOUT_FILENO], &ends->theirs[STDERR_FILENO]);
}

static int open_terminal(struct stdio_ends *ends, const struct winsize *size)
{
	if (open_terminal_output(ends, size) ||
	    duplicate(ends->ours[STDOUT_FILENO], &ends->ours[STDIN_FILENO]))
		return -1;
	return duplicate(ends->theirs[STDOUT_FILENO], &ends->theirs[STDIN_FILENO]);
}

static int open_merged(struct stdio_ends *ends, const struct winsize *size)
{
	struct termios modes;

	if (open_terminal_output(ends, size) || tcgetattr(ends->theirs[STDOUT_FILENO], &modes))
		return -1;
	cfmakeraw(&modes);
	ends->theirs[STDIN_FILENO] = open("/dev/null", O_RDONLY | O_CLOEXEC);
	if (ends->theirs[STDIN_FILENO] < 0)
		return -1;
	return tcsetattr(ends->theirs[STDOUT_FILENO], TCSANOW, &modes);
}

int stdio_open(struct stdio_ends *ends, enum stdio_kind kind, const struct winsize *size,
	       struct error *err)
{
	int status;

	*ends = (struct stdio_ends){ { -1, -1, -1 }, { -1, -1, -1 } };
	if (kind == STDIO_PIPES)
		status = open_pipes(ends);
	else
		status = kind == STDIO_TERMINAL ? open_terminal(ends, size) :
						  open_merged(ends, size);
	if (!status)
		return 0;
	error_errno(err, "cannot open a program's input and output");
	stdio_close(ends->ours);
	stdio_close(ends->theirs);
	return -1;
}

void stdio_close(int fds[3])
{
	for (int i = 0; i < 3; i++) {
		if (fds[i] >= 0)
			close(fds[i]);
		fds[i] = -1;
	}
}
