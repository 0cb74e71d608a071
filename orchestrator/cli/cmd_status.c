// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/live_flags.h"
#include "live/client.h"
#include "live/registry.h"
#include "live/view_table.h"

static const struct view_column columns[] = {
	{ "LAB", "name" },
	{ "MODE", "mode" },
	{ "PID", "pid" },
	{ "UP FOR", "wall_ns", CELL_TIME },
	{ "LAB TIME", "lab_ns", CELL_TIME },
	{ "PROGRAMS", "programs" },
	{ "FABRIC", "fabric" },
	{ "FILES IN", "out" },
	{ 0 },
};

static int run_status(const struct args *args)
{
	const char *given = args_value(args, "lab");
	struct lab_name chosen, *names;
	int status = STATUS_PASS;
	struct error err;
	size_t count = 1;
	json_t *labs;

	names = &chosen;
	if (given ? registry_choose(given, &chosen, &err) : registry_list(&names, &count, &err))
		return error_print(&err, stderr);
	labs = json_array();
	for (size_t i = 0; i < count; i++) {
		int answered;

		json_array_append_new(
			labs, client_ask(&names[i], json_pack("{ss}", "do", "status"), &answered));
		status = status ?: answered;
	}
	if (args_has(args, "json"))
		print_json(labs);
	else if (count)
		view_table_print(stdout, columns, labs);
	else
		puts("No lab is up.");
	json_decref(labs);
	if (!given)
		free(names);
	return status;
}

static const struct flag flags[] = {
	{ "lab", "NAME", "only this lab; exit with 2 if it is not up", 'l' },
	FLAG_JSON,
	{ 0 },
};

const struct command command_status = {
	.name = "status",
	.operands = "",
	.summary = "List your live labs",
	.flags = flags,
	.run = run_status,
};
