// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "cli/commands.h"
#include "cli/live_flags.h"
#include "live/client.h"
#include "live/registry.h"

static int run_exec(const struct args *args)
{
	struct lab_name name;
	struct error err;

	if (args->operands[1][0] == '-')
		return usage_error(args, "\"%s\" is no command. Flags go before the node.",
				   args->operands[1]);
	if (registry_choose(args_value(args, "lab"), &name, &err))
		return error_print(&err, stderr);
	return client_exec(&name, args->operands[0], args->operands + 1, args_has(args, "tty"));
}

static const struct flag flags[] = {
	FLAG_LAB,
	{ "tty", NULL, "give the program a terminal", 't' },
	{ 0 },
};

const struct command command_exec = {
	.name = "exec",
	.operands = "NODE -- COMMAND [ARG...]",
	.summary = "Run a program on a node of a live lab",
	.details =
		"The program gets this command's folder, environment, standard streams and signals, and\n"
		"its exit status becomes this command's. Flags go before NODE.",
	.flags = flags,
	.min_operands = 2,
	.max_operands = ANY_NUMBER,
	.verbatim_after = 1,
	.run = run_exec,
};
