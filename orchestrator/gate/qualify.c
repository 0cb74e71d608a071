// SPDX-License-Identifier: GPL-2.0-only
/* The gate's traffic: scenarios of lua-scenarios/qualify, on each kind of port and on all at once.
 */
#include <stdlib.h>
#include <string.h>
#include <inttypes.h>

#include "base/alloc.h"
#include "base/doc.h"
#include "base/file.h"
#include "base/names.h"
#include "base/quantity.h"
#include "fabric/settings/buffer_sums.h"
#include "gate/gate.h"
#include "report/figure.h"
#include "result/verdict.h"
#include "suite/find.h"
#include "suite/folder.h"
#include "suite/pool.h"
#include "fabric/place.h"

/* Filling a larger slice takes too much of the guest's memory. */
#define LARGEST_SLICE 256e6
#define CROWD "crowd"

struct qualification {
	const struct whole_switch *whole;
	struct batch *batch;
	struct review *review;
	char *scenarios; /* their folder */
	GHashTable *folders;
	struct planned {
		const char *test;
		const struct port_kind *kind; /* NULL for all together */
	} * plan;			      /* of each run but the batch's first */
	size_t count;
};

static bool has_watchdog(const struct port_kind *kind)
{
	return kind_setting(kind, 0, SETTING_WATCHDOG_ACTION) != ROCE_WD_OFF;
}

static bool has_marking(const struct port_kind *kind)
{
	return kind_setting(kind, PRIO_ROCE, SETTING_ECN_MODE) == ROCE_ECN_ON;
}

static const struct {
	const char *name;
	bool (*applies)(const struct port_kind *kind); /* NULL for always */
} tests[] = {
	{ "pause" },   { "ecn", has_marking },
	{ "sharing" }, { "watchdog", has_watchdog },
	{ "incast" },  { CROWD },
};

static char *find_scenarios_folder(struct error *err)
{
	static const char *const places[] = { "lua-scenarios/qualify",
					      "../share/rocelab/lua-scenarios/qualify" };
	g_autofree char *home = program_folder();

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		g_autofree char *folder = path_join(home, places[i]);

		if (is_folder(folder))
			return realpath(folder, NULL);
	}
	error_system(err, "the gate's scenarios are not in %s/%s. Install rocelab again.",
		     home ?: ".", places[1]);
	return NULL;
}

static void PRINTF_LIKE(2, 3) add_set(struct run *run, const char *format, ...)
{
	g_autofree char *assignment = FORMATTED(format);

	run_add_set(run, assignment);
}

static void limit_buffer(struct qualification *work, const struct port_kind *kind, struct run *run)
{
	if (buffer_shared(kind->fabric, kind->port->node) <= LARGEST_SLICE)
		return;
	add_set(run, "buffer.size=%.0fB",
		LARGEST_SLICE * kind_setting(kind, 0, SETTING_BUFFER_SLICES));
	add_set(run, "buffer.set_aside=0B");
	review_add(work->review, REMARK_ASSUMED, NULL,
		   "The traffic fills only %s of the pool. The rules on paper take all of it.",
		   size_text(LARGEST_SLICE).text);
}

static struct run *add_run(struct qualification *work, const char *test,
			   const struct port_kind *like, bool alone)
{
	const struct port_kind *kind = alone ? like : NULL;

	g_autofree char *stem = xasprintf("%s-%s", test,
					  !alone	     ? "all" :
					  *like->first->name ? like->first->name :
							       "port");
	const char *name = names_claim(work->folders, stem, "");
	g_autofree char *leaf = folder_name(name), *folder = path_join(work->batch->folder, leaf);
	g_autofree char *scenario = xasprintf("%s/%s.lua", work->scenarios, test);
	struct run *run = runs_add(&work->batch->runs, name, scenario, folder,
				   alone ? &like->options : &work->whole->options);

	*ARRAY_PUSH(work->plan, work->count) = (struct planned){ test, kind };
	add_set(run, "roce.dscp=%.0f",
		setting_at(like->fabric, like->port->peer, 0, SETTING_ROCE_DSCP));
	limit_buffer(work, like, run);
	return run;
}

/* As crowd.lua takes them: "24x40Gbps@25ns". */
static void describe_ports(struct strbuf *list, const struct port_kind *kind)
{
	strbuf_separate(list, ",");
	strbuf_printf(
		list, "%zux%s@%s", kind->count,
		quantity_exact((struct quantity){ (double)kind->port->rate_bps, DIM_RATE }).text,
		quantity_exact((struct quantity){ (double)kind->port->delay_ns, DIM_TIME }).text);
}

static void plan_runs(struct qualification *work)
{
	const struct whole_switch *whole = work->whole;
	struct strbuf all = { 0 };

	for (const struct port_kind *kind = whole->kinds; kind < whole->kinds + whole->kind_count;
	     kind++) {
		for (size_t i = 0; i < ARRAY_SIZE(tests); i++) {
			struct run *run;

			if (tests[i].applies && !tests[i].applies(kind))
				continue;
			run = add_run(work, tests[i].name, kind, true);
			add_set(run, "rate=%" PRIu64 "bps", kind->port->rate_bps);
			add_set(run, "cable=%" PRIu64 "ns", kind->port->delay_ns);
			if (!strcmp(tests[i].name, CROWD) && *kind->first->name)
				add_set(run, "ports=%zu", kind->count);
		}
		describe_ports(&all, kind);
	}
	if (whole->kind_count > 1)
		add_set(add_run(work, CROWD, whole->kinds, false), "ports=%s", all.data);
	strbuf_free(&all);
}

static void judge_run(const struct qualification *work, const struct planned *planned,
		      const struct run *run)
{
	const json_t *entry;

	doc_for_each(entry, run->result, "expectations")
		if (!doc_true(entry, "ok"))
			review_add_kind(work->review, REMARK_WRONG, work->whole, planned->kind,
					"With traffic (%s.lua): %s is %s, and should be %s.%s%s",
					planned->test, doc_text(entry, "name"),
					judged_text(entry).text, wanted_text(entry).text,
					*doc_text(entry, "hint") ? " " : "",
					doc_text(entry, "hint"));
	doc_for_each(entry, run->result, "failures")
		review_add_kind(work->review, REMARK_WRONG, work->whole, planned->kind,
				"With traffic (%s.lua): %s", planned->test,
				doc_text(entry, "text"));
	if (doc_verdict(run->result) != VERDICT_PASS && doc_verdict(run->result) != VERDICT_FAIL)
		review_add_kind(work->review, REMARK_UNTESTED, work->whole, planned->kind,
				"%s.lua has no verdict: %s", planned->test,
				run->error ?: "it judged nothing.");
}

static void say_passed(const struct qualification *work, const struct port_kind *kind)
{
	struct strbuf passed = { 0 };

	for (size_t i = 0; i < work->count; i++) {
		if (work->plan[i].kind == kind &&
		    doc_verdict(work->batch->runs.items[i + 1].result) == VERDICT_PASS) {
			strbuf_separate(&passed, ", ");
			strbuf_puts(&passed, work->plan[i].test);
		}
	}
	if (passed.length)
		review_add_kind(work->review, REMARK_PASSED, work->whole, kind, "%s: %s.",
				kind ? kind_medium(kind).text : "All kinds together", passed.data);
	strbuf_free(&passed);
}

static int run_all(struct qualification *work, size_t jobs, struct error *err)
{
	struct runs *runs = &work->batch->runs;
	struct pool_options pool = { jobs, NULL, run_slim_among, runs, true };

	if (batch_begin(work->batch, err) || folder_claim_parent(runs->items->folder, err) ||
	    (work->count && pool_run(runs->items + 1, work->count, &pool, err)))
		return -1;
	for (size_t i = 0; i < work->count; i++)
		judge_run(work, &work->plan[i], &runs->items[i + 1]);
	for (size_t i = 0; i < work->whole->kind_count; i++)
		say_passed(work, &work->whole->kinds[i]);
	say_passed(work, NULL);
	return folder_save(runs->items, err) || batch_write_report(work->batch, err) ? -1 : 0;
}

int gate_with_traffic(const struct whole_switch *whole, struct batch *batch, size_t jobs,
		      struct review *review, struct error *err)
{
	g_autofree char *scenarios = find_scenarios_folder(err),
			*folder = path_join(batch->folder, "paper");
	g_autoptr(GHashTable) folders = names_new();
	struct qualification work = { whole, batch, review, scenarios, folders };
	int result;

	if (!scenarios)
		return -1;
	if (review_count(review, REMARK_WRONG))
		review_add(review, REMARK_ASSUMED, NULL,
			   "No traffic was sent, since the settings are wrong on paper.");
	runs_add(&batch->runs, "paper", NULL, folder, NULL)->result = review_result(review);
	if (!review_count(review, REMARK_WRONG))
		plan_runs(&work);
	result = run_all(&work, jobs, err);
	free(work.plan);
	return result;
}
