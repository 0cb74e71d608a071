// SPDX-License-Identifier: GPL-2.0-only
/* rocelab check: what is wrong or risky in settings, with no packet sent. */
#include <stdio.h>
#include <string.h>

#include "cli/inspect.h"
#include "cli/run_flags.h"
#include "report/columns.h"
#include "report/escape.h"

static void add_finding(struct columns *rows, const char *path, const struct finding *finding)
{
	struct strbuf where = { 0 };

	/* A risk or a wrong cites the origin of each value itself. */
	if (finding->file && finding->line)
		strbuf_printf(&where, "%s:%d: ", finding->file, finding->line);
	else if (finding->file && finding->severity < FINDING_RISK &&
		 strcmp(finding->file, path) != 0)
		strbuf_printf(&where, "%s: ", finding->file);
	columns_row(rows);
	columns_cell(rows, "%s", severity_name(finding->severity));
	columns_cell(rows, "%s%s", strbuf_text(&where), finding->text);
	strbuf_free(&where);
}

static void print_inspection(const char *path, const struct inspection *inspection)
{
	const struct findings *findings = &inspection->findings;
	size_t wrong = findings_count(findings, FINDING_WRONG);
	size_t risks = findings_count(findings, FINDING_RISK);
	struct columns rows = { .indent = 2 };
	struct strbuf out = { 0 };

	escape_line(&out, path);
	strbuf_printf(&out, ": %s\n", inspection->summary);
	for (enum severity severity = FINDING_USED; severity <= FINDING_WRONG; severity++)
		for (size_t i = 0; i < findings->count; i++)
			if (findings->items[i].severity == severity)
				add_finding(&rows, path, &findings->items[i]);
	columns_print(&rows, &out);
	strbuf_puts(&out, wrong ? "FAIL" : "ok");
	if (wrong)
		strbuf_printf(&out, "  %zu wrong", wrong);
	if (risks)
		strbuf_printf(&out, "  %zu risk%s", risks, risks == 1 ? "" : "s");
	puts(strbuf_text(&out));
	fflush(stdout);
	strbuf_free(&out);
}

static int check_file(const char *path, const struct script_options *options)
{
	struct inspection inspection;
	struct error err;
	int status;

	if (inspect(path, options, &inspection, &err)) {
		status = error_print(&err, stderr);
	} else {
		print_inspection(path, &inspection);
		status = findings_count(&inspection.findings, FINDING_WRONG) ? STATUS_FAIL :
									       STATUS_PASS;
	}
	inspection_free(&inspection);
	return status;
}

static int run(const struct args *args)
{
	struct run_flags flags;
	bool usable = run_flags_read(args, &flags);
	int worst = usable ? STATUS_PASS : STATUS_BAD_INPUT;

	for (int i = 0; usable && i < args->operand_count; i++) {
		int status;

		if (i)
			putchar('\n');
		status = check_file(args->operands[i], &flags.options);
		worst = status > worst ? status : worst;
	}
	run_flags_free(&flags);
	return worst;
}

const struct command command_check = {
	.name = "check",
	.operands = "FILE...",
	.summary = "say what is wrong or risky in settings or a scenario, with no packet sent",
	.details =
		"A scenario is read up to its first wait. Each FILE is judged alone; give the other\n"
		"half of a switch's files with --config. It exits with 1 if anything is wrong.",
	.flags = (const struct flag[]){ SETTINGS_FLAGS, { 0 } },
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run,
};
