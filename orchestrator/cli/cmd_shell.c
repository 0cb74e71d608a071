// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/live_flags.h"
#include "live/client.h"
#include "live/prompt.h"
#include "live/registry.h"

static int run_shell(const struct args *args)
{
	char *shell = getenv("SHELL"), prompt[32];
	struct lab_name name;
	struct error err;

	if (registry_choose(args_value(args, "lab"), &name, &err))
		return error_print(&err, stderr);
	if (!args->operand_count)
		return prompt_run(&name);
	if (!shell || access(shell, X_OK))
		shell = "/bin/sh";
	snprintf(prompt, sizeof(prompt), "%s# ", args->operands[0]);
	setenv("PS1", prompt, true);
	return client_exec(&name, args->operands[0], (char *[]){ shell, NULL },
			   isatty(STDIN_FILENO));
}

static const struct flag flags[] = { FLAG_LAB, { 0 } };

const struct command command_shell = {
	.name = "shell",
	.operands = "[NODE]",
	.summary = "Open a shell on a node of a live lab, or a prompt for scenario verbs",
	.flags = flags,
	.max_operands = 1,
	.run = run_shell,
};
