// SPDX-License-Identifier: GPL-2.0-only
/* The prompt and the dry run. Neither boots a guest, since nothing here waits. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/error.h"
#include "base/file.h"
#include "fabric/fabric.h"
#include "fabric/settings/settings.h"
#include "lab/job.h"
#include "lab/lab.h"
#include "script/script.h"

static const char SCENARIO[] =
	"fabric {} flow { from = 'h8', to = 'h1' } fabric { leaves = 1, hosts_per_leaf = 3 }\n"
	"set('leaf1', { ecn = { kmin = '7KB' } })\n"
	"local crowd = flow { from = { 'h2', 'h3' }, to = 'h1', dscp = 3 }\n"
	"pcall(wait, '1ms')\n"
	"error 'this is after the first wait'\n";

static const struct script_options DEFAULTS = { .out_dir = "." };

static const char *scenario_of(const char *text)
{
	struct error err;

	assert_int_equal(file_replace("scenario.lua", text, strlen(text), &err), 0);
	return "scenario.lua";
}

static struct script_session *open_session(const char *path, const struct script_options *options)
{
	struct error err;
	struct script_session *session = script_session_open(path, options, &err);

	if (!session)
		fail_msg("%s", err.message);
	return session;
}

static void check_line(struct script_session *session, const char *line, enum script_line outcome,
		       const char *start)
{
	char *said = NULL;
	size_t length;
	FILE *out = open_memstream(&said, &length);
	enum script_line got = script_session_eval(session, line, out);

	fclose(out);
	if (got != outcome || strncmp(said, start, strlen(start)) != 0 || (*said && !*start))
		fail_msg("%s gave %d and \"%s\"", line, got, said);
	free(said);
}

static void check_completion(struct script_session *session, const char *text, const char *wanted)
{
	char *words = script_session_complete(session, text);

	assert_string_equal(words, wanted);
	free(words);
}

static void lines_print_their_values_and_keep_their_names(void **state)
{
	struct script_session *session = open_session(NULL, &DEFAULTS);

	(void)state;
	check_line(session, "local n = 2 local gap = n * quantity '1ms'", SCRIPT_LINE_DONE, "");
	check_line(session, "gap * 2, 'x'", SCRIPT_LINE_DONE, "4ms\tx\n");
	check_line(session, "{ 'a', b = { gap } }", SCRIPT_LINE_DONE, "{ \"a\", b = { 2ms } }\n");
	check_line(session, "for i = 1, 2 do", SCRIPT_LINE_INCOMPLETE, "");
	check_line(session, "for i = 1, 2 do\nprint(i) end", SCRIPT_LINE_DONE, "1\n2\n");
	check_line(session, "gap +", SCRIPT_LINE_INCOMPLETE, "");
	check_line(session, "expect(gap, '<', '3ms')", SCRIPT_LINE_DONE, "ok ");
	check_line(session, "expect(gap, '>', '3ms')", SCRIPT_LINE_FAILED, "FAIL ");
	script_session_close(session);
}

static void a_mistake_leaves_the_lab_running(void **state)
{
	volatile sig_atomic_t cancel = 0;
	const struct script_options options = { .out_dir = ".", .cancel = &cancel };
	struct script_session *session = open_session(NULL, &options);
	struct lab *lab = script_session_lab(session);

	(void)state;
	check_line(session, "flwo {}", SCRIPT_LINE_ERROR, "rocelab: \"flwo\" is not defined");
	check_line(session, "1 +* 2", SCRIPT_LINE_ERROR, "rocelab: unexpected symbol");
	check_line(session, "os.exit()", SCRIPT_LINE_ERROR, "rocelab: os.exit");
	check_line(session, "fabric { leafs = 1 }", SCRIPT_LINE_ERROR, "rocelab: fabric has no");
	cancel = 1;
	check_line(session, "while true do end", SCRIPT_LINE_ERROR, "rocelab: cancelled");
	cancel = 0;
	assert_ptr_equal(script_session_lab(session), lab);

	check_line(session, "fabric { leaves = 1, spines = 0, hosts_per_leaf = 7 }",
		   SCRIPT_LINE_DONE, "");
	assert_int_equal(lab_fabric(script_session_lab(session))->host_count, 7);
	script_session_close(session);
}

static void a_session_starts_at_its_scenarios_first_wait(void **state)
{
	struct script_session *session = open_session(scenario_of(SCENARIO), &DEFAULTS);

	(void)state;
	check_line(session, "crowd", SCRIPT_LINE_DONE, "flow h2");
	check_completion(session, "stop(cro", "crowd\n");
	check_completion(session, "fault.d", "fault.delay\nfault.detour\nfault.down\n");
	check_completion(session, "queue('h1').p", ".p50\n.p99\n");
	check_completion(session, "drops(\"lea", "leaf1\n");
	check_completion(session, "setting(\"h1\", \"ecn.k", "ecn.kmax\necn.kmin\n");
	check_completion(session, "nothing.here", "");
	script_session_close(session);
}

static void a_dry_run_gives_the_fabric_and_its_traffic(void **state)
{
	const struct node *leaf;
	struct script_plan plan;
	struct error err;

	(void)state;
	assert_int_equal(script_dry_run(scenario_of(SCENARIO), &DEFAULTS, &plan, &err), 0);
	leaf = fabric_node_named(plan.fabric, "leaf1");
	assert_int_equal(setting_of_node(plan.fabric, leaf->id, SETTING_ECN_KMIN), 7000);
	assert_int_equal(plan.job_count, 1);
	assert_string_equal(plan.jobs[0].from, "h2,h3");
	assert_int_equal(plan.jobs[0].dscp, 3);
	assert_int_equal(plan.jobs[0].line, 3);
	script_plan_free(&plan);

	assert_int_equal(script_dry_run(scenario_of("fabric {} assert(drops() == 0)"), &DEFAULTS,
					&plan, &err),
			 0);
	script_plan_free(&plan);

	assert_int_equal(script_dry_run(scenario_of("local x = 1"), &DEFAULTS, &plan, &err), -1);
	assert_non_null(strstr(err.message, "builds no fabric"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_print_their_values_and_keep_their_names),
		cmocka_unit_test(a_mistake_leaves_the_lab_running),
		cmocka_unit_test(a_session_starts_at_its_scenarios_first_wait),
		cmocka_unit_test(a_dry_run_gives_the_fabric_and_its_traffic),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
