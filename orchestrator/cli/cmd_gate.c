// SPDX-License-Identifier: GPL-2.0-only
/* rocelab gate: one switch's whole configuration, on paper and with traffic. */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/file.h"
#include "cli/run_flags.h"
#include "gate/gate.h"
#include "report/cases.h"
#include "report/run_text.h"
#include "suite/folder.h"
#include "suite/lock.h"

struct gating {
	const struct args *args;
	struct run_flags flags;
	struct whole_switch whole, base;
	struct review review;
	struct batch batch;
};

static char *title_of(const struct gating *gating)
{
	const struct whole_switch *whole = &gating->whole;
	struct strbuf title = { 0 };
	size_t ports = 0;

	for (int i = 0; i < gating->args->operand_count; i++) {
		strbuf_separate(&title, ", ");
		strbuf_puts(&title, gating->args->operands[i]);
	}
	for (size_t i = 0; i < whole->kind_count; i++)
		ports += whole->kinds[i].count;
	if (*whole->kinds->first->name)
		strbuf_printf(&title, ": RoCE on %zu of %zu ports, of %zu kind%s", ports,
			      whole->file.port_count, whole->kind_count,
			      whole->kind_count == 1 ? "" : "s");
	return strbuf_take(&title);
}

static int judge(struct gating *gating, struct error *err)
{
	size_t base_count;
	g_autofree const char **bases = args_values(gating->args, "base", &base_count);
	const struct whole_switch *whole = &gating->whole,
				  *base = base_count ? &gating->base : NULL;
	struct script_options options = gating->flags.options;
	struct review *review = &gating->review;

	/* The gate has its own, narrower sense of --strict. */
	options.strict = false;
	if (whole_switch_open(&gating->whole, (const char *const *)gating->args->operands, &options,
			      GATE_NIC, err) ||
	    (base && whole_switch_open(&gating->base, bases, &options, GATE_NIC, err)) ||
	    gate_choose_dscp(whole, base, review, err) ||
	    gate_on_paper(whole, gating->flags.options.strict, review, err))
		return -1;
	review->title = title_of(gating);
	if (base)
		gate_changes(whole, base, review);
	return gate_with_traffic(whole, &gating->batch, gating->flags.jobs, review, err);
}

static int publish(const struct gating *gating, const char *junit, struct error *err)
{
	g_autofree char *report = path_join(gating->batch.folder, REPORT_FILE);
	struct strbuf out = { 0 };

	if (args_has(gating->args, "markdown"))
		review_print_markdown(&out, &gating->review);
	else if (args_has(gating->args, "json"))
		review_print_json(&out, &gating->review);
	else
		review_print_text(&out, &gating->review, report, text_wants_colour());
	text_flush(&out);
	return write_junit(junit, &gating->batch.runs, err);
}

/* Bad input must not leave an earlier verdict standing. */
static int clear(const char *folder, const char *junit, struct error *err)
{
	if (clear_named_file(junit, err) || folder_lock(folder, err))
		return -1;
	return folder_claim_parent(folder, err);
}

static int run(const struct args *args)
{
	const char *junit = args_value(args, "junit");
	struct gating gating = { args };
	int status = STATUS_BAD_INPUT;
	struct error err;

	if (args_has(args, "json") && args_has(args, "markdown"))
		return usage_error(args,
				   "--json and --markdown both take standard output. Keep one.");
	if (run_flags_read(args, &gating.flags)) {
		gating.batch.folder = xstrdup(gating.flags.out ?: DEFAULT_OUT "/gate");
		if (clear(gating.batch.folder, junit, &err) || judge(&gating, &err) ||
		    publish(&gating, junit, &err))
			status = error_print(&err, stderr);
		else
			status = review_status(&gating.review);
	}
	batch_free(&gating.batch);
	review_free(&gating.review);
	whole_switch_close(&gating.base);
	whole_switch_close(&gating.whole);
	run_flags_free(&gating.flags);
	return status;
}

static const struct flag flags[] = {
	{ "base", "FILE", "a layer of the earlier configuration; also judge the change",
	  .repeats = true },
	SETTINGS_FLAGS,
	WORK_FLAGS,
	{ "junit", "FILE", "also write JUnit XML", 0, false },
	{ "markdown", NULL, "print Markdown in place of text, as for a pull request", 0, false },
	{ "json", NULL, "print JSON in place of text", 0, false },
	{ 0 },
};

const struct command command_gate = {
	.name = "gate",
	.operands = "FILE...",
	.summary = "Judge a switch's whole configuration, on paper and with traffic",
	.details =
		"The files are layers of one switch, in any order. It exits with 1 if anything is wrong,\n"
		"and with 3 if something that bears on RoCE could not be tested.",
	.flags = flags,
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run,
};
