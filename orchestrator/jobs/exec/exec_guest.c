// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/exec/exec_guest.h"

#include <fcntl.h>
#include <jansson.h>
#include <unistd.h>

#define DROP_QUIETLY "4"
#define DROP_NAMES "2"

/* Static, since a guest runs only one lab in its life. */
static struct {
	struct watch watch;
	struct agent *agent;
} pace;

/* /dev/pace turns readable once, with the name of the process. */
static void pace_ready(struct watch *watch, uint32_t events)
{
	char name[32] = "";
	ssize_t size = read(watch->fd, name, sizeof(name) - 1);

	(void)events;
	for (ssize_t i = 0; i < size; i++)
		if (name[i] < ' ' || name[i] > '~')
			name[i] = '?';
	agent_event(pace.agent, "may_not_repeat", json_pack("{ss}", "program", name));
	loop_unwatch(pace.agent->loop, watch);
	close(watch->fd);
}

static int watch_pace(struct agent *agent, struct error *err)
{
	pace.watch = (struct watch){ open("/dev/pace", O_RDONLY | O_CLOEXEC), pace_ready };
	if (pace.watch.fd < 0)
		return error_errno(err, "cannot open the guest's /dev/pace");
	pace.agent = agent;
	return loop_watch(agent->loop, &pace.watch, EPOLLIN, err);
}

/* The overlay on /tmp remembers which of the host's files it has seen, and their contents. */
static int forget_host_files(struct error *err)
{
	int fd = open("/proc/sys/vm/drop_caches", O_WRONLY | O_CLOEXEC);
	int status = 0;

	if (fd < 0 || pwrite(fd, DROP_QUIETLY, 1, 0) != 1 || pwrite(fd, DROP_NAMES, 1, 0) != 1)
		status = error_errno(err, "cannot drop the guest's caches");
	if (fd >= 0)
		close(fd);
	return status;
}

int program_prepare_guest(struct agent *agent, struct error *err)
{
	if (agent->native)
		return 0;
	if (!pace.agent && watch_pace(agent, err))
		return -1;
	return forget_host_files(err);
}
