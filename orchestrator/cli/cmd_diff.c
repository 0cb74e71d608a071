// SPDX-License-Identifier: GPL-2.0-only
/* rocelab diff: what changed between two results. */
#include <stdio.h>

#include "base/strbuf.h"
#include "cli/commands.h"
#include "report/diff.h"
#include "report/run_text.h"
#include "suite/batch.h"
#include "suite/find.h"
#include "suite/gather.h"

static int gather_side(struct batch *batch, char *path, struct error *err)
{
	struct paths missing = { 0 };
	int failed = batch_gather(batch, &path, 1, &missing, err);

	if (!failed && missing.count)
		failed = error_input(
			err,
			"%zu of the runs planned in %s are missing, such as %s. Finish them first.",
			missing.count, path, missing.items[0]);
	paths_free(&missing);
	return failed;
}

static int run(const struct args *args)
{
	struct diff_style style = { args_has(args, "markdown"), args_has(args, "all") };
	struct batch a = { 0 }, b = { 0 };
	struct strbuf out = { 0 };
	struct error err;
	int status;

	if (gather_side(&a, args->operands[0], &err) || gather_side(&b, args->operands[1], &err))
		status = error_print(&err, stderr);
	else
		status = diff_print(&out, (struct diff_side){ args->operands[0], &a.runs },
				    (struct diff_side){ args->operands[1], &b.runs }, style);
	text_flush(&out);
	batch_free(&a);
	batch_free(&b);
	return status;
}

static const struct flag flags[] = {
	{ "markdown", NULL, "print Markdown, as for a pull request", 0, false },
	{ "all", NULL, "also list the measures that are the same, and cut nothing short", 0,
	  false },
	{ 0 },
};

const struct command command_diff = {
	.name = "diff",
	.operands = "A B",
	.summary = "Compare two results, or two folders of them",
	.details = "With several seeds a side, it tells a real change from the spread over seeds.\n"
		   "It exits 1 if B fails where A did not, and 3 if a run of B has no verdict.",
	.flags = flags,
	.min_operands = 2,
	.max_operands = 2,
	.run = run,
};
