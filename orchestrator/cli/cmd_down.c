// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/native/native.h"
#include "cli/commands.h"
#include "cli/live_flags.h"
#include "live/daemon.h"
#include "live/registry.h"

static int take_down(const struct lab_name *name)
{
	struct error err;

	if (daemon_stop(name, &err))
		return error_print(&err, stderr);
	printf("The lab \"%s\" is down.\n", name->text);
	return STATUS_PASS;
}

/* With no lab up there is nothing to do, so clean-up scripts may always call this. */
static int run_down(const struct args *args)
{
	const char *given = args->operands[0] ?: args_value(args, "lab");
	struct lab_name chosen, *names;
	int status = STATUS_PASS;
	struct error err;
	size_t count;

	if (args->operand_count + args_has(args, "lab") + args_has(args, "all") > 1)
		return usage_error(args, "name one lab, or give --all.");
	if (registry_list(&names, &count, &err))
		return error_print(&err, stderr);
	if (!count) {
		puts("No lab is up.");
	} else if (args_has(args, "all")) {
		for (size_t i = 0; i < count; i++)
			status = take_down(&names[i]) ?: status;
	} else if (registry_choose(given, &chosen, &err)) {
		status = error_print(&err, stderr);
	} else {
		status = take_down(&chosen);
	}
	free(names);
	if (!geteuid() && native_clear(&err))
		status = error_print(&err, stderr);
	return status;
}

static const struct flag flags[] = { FLAG_LAB, { "all", NULL, "every lab of yours", 'a' }, { 0 } };

const struct command command_down = {
	.name = "down",
	.operands = "[NAME]",
	.summary = "End a live lab, and clear what dead ones left",
	.flags = flags,
	.max_operands = 1,
	.run = run_down,
};
