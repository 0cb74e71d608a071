// SPDX-License-Identifier: GPL-2.0-only
/* The entrance of the agent's program: a guest's init, or with "native" a child of the lab. */

#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "agent/init.h"
#include "agent/native/native.h"
#include "agent/serve.h"
#include "jobs/kinds.h"

#define DECLARE(name) extern const struct request_kind name##_requests[];
#define ROW(name) name##_requests,
#define NONE(name)

JOB_KINDS(DECLARE, NONE)

int main(int argc, char **argv)
{
	static const struct request_kind *const jobs[] = { JOB_KINDS(ROW, NONE) NULL };
	static struct channel channel = { NATIVE_CHANNEL_FD };
	struct error err;

	prctl(PR_SET_NAME, "rocelab-agent");
	if (getpid() != 1)
		error_input(&err, "this program is started by rocelab, as the first of a lab's.");
	else if (argc < 2 || strcmp(argv[1], "native") != 0)
		guest_init(jobs);
	else if (!agent_serve(&channel, true, jobs, &err))
		return 0;
	return error_print(&err, stderr);
}
