// SPDX-License-Identifier: GPL-2.0-only
/* Primitives of the running lab: its settings, its jobs and its clock. */
#include "jobs/kinds.h" /* job_types */
#include <strings.h>

#include "base/alloc.h"
#include "script/engine.h"

static void show_progress(void *context, const struct lab_progress *progress)
{
	const struct script_options *options = context;

	options->progress(options->progress_context, progress->now_ns, progress->until_ns);
}

int core_start_lab(lua_State *L, struct fabric *fabric)
{
	struct engine *engine = engine_of(L);
	const struct lab_options options = {
		.dry = engine->plan != NULL,
		.native = engine->options.native,
		.live = engine->options.live,
		.scale = engine->options.scale,
		.previous = engine->lab_count ? engine->labs[engine->lab_count - 1] : NULL,
		.out_dir = engine->options.out_dir,
		.result = engine->result,
		.deadline_ns = engine->deadline_ns,
		.interrupted = engine->options.interrupted,
		.progress = engine->options.progress ? show_progress : NULL,
		.context = &engine->options,
	};
	struct error err;
	struct lab *lab = lab_start(fabric, &options, &err);

	if (!lab)
		return engine_halt(L, HALT_LAB, &err);
	*ARRAY_PUSH(engine->labs, engine->lab_count) = lab;
	engine->lab_running = true;
	if (engine->plan)
		plan_forget_jobs(engine->plan);
	return (int)engine->lab_count;
}

struct lab *check_running(lua_State *L)
{
	struct lab *lab = engine_lab(engine_of(L));

	limits_charge(L, 0);
	if (!lab)
		luaL_error(L, "no lab is running");
	return lab;
}

/* now() -> nanoseconds */
static int now(lua_State *L)
{
	lua_pushinteger(L, (lua_Integer)lab_now(check_running(L)));
	return 1;
}

/* set(place, JSON) */
static int set(lua_State *L)
{
	struct lab *lab = check_running(L);
	const char *place = luaL_checkstring(L, 1);
	struct error err;
	int line, failed;
	const struct script_file *file = engine_where(L, &line);
	json_t *settings;

	limits_charge(L, 5000);
	settings = check_json(L, 2);
	failed = lab_set(lab, place, settings, file ? file->path : NULL, line, &err);
	json_decref(settings);
	return failed ? engine_raise(L, &err) : 0;
}

/* job_kinds() -> a list of { name = "fault.down", usage, traffic, program } */
static int job_kinds(lua_State *L)
{
	lua_newtable(L);
	for (int i = 0; job_types[i]; i++) {
		lua_newtable(L);
		lua_pushstring(L, job_types[i]->name);
		lua_setfield(L, -2, "name");
		lua_pushstring(L, job_types[i]->usage);
		lua_setfield(L, -2, "usage");
		lua_pushboolean(L, (int)(job_types[i]->kind & JOB_TRAFFIC));
		lua_setfield(L, -2, "traffic");

		lua_rawseti(L, -2, i + 1);
	}
	return 1;
}

/* start(a name from job_kinds(), JSON) -> the job's number and label */
static int start(lua_State *L)
{
	struct lab *lab = check_running(L);
	const struct job_type *type = job_type_named(luaL_checkstring(L, 1));
	struct error err;
	int line;
	const struct script_file *file = engine_where(L, &line);
	json_t *options = check_json(L, 2);
	int job = lab_job_start(lab, type, options, file ? file->path : NULL, line, &err);

	json_decref(options);
	if (job < 0)
		return engine_raise(L, &err);
	lua_pushinteger(L, job);
	lua_pushstring(L, lab_job_label(lab, job));
	return 2;
}

/* plan{kind, from, to, dscp, transport}: tells a dry run of traffic that has started */
static int plan(lua_State *L)
{
	struct script_plan *plan = engine_of(L)->plan;
	const char *from = getfield_text(L, 1, "from");
	const char *to = getfield_text(L, 1, "to");
	const char *transport = getfield_text(L, 1, "transport");
	struct script_job *job;

	if (!plan)
		return 0;
	job = ARRAY_PUSH(plan->jobs, plan->job_count);
	job->kind = xstrdup(getfield_text(L, 1, "kind"));
	job->from = xstrdup(from ?: "h*");
	job->to = xstrdup(to ?: "h*");
	job->dscp = (int)getfield_number(L, 1, "dscp");
	job->tcp = transport && !strcasecmp(transport, "tcp");
	engine_where(L, &job->line);
	return 0;
}

/* stop(a job's number) */
static int stop(lua_State *L)
{
	struct error err;

	if (lab_job_stop(check_running(L), (int)luaL_checkinteger(L, 1), &err))
		return engine_raise(L, &err);
	return 0;
}

/* wait{duration or jobs, printed, limit} -> the span's two ends, and whether the wait was met */
static int wait_for(lua_State *L)
{
	struct engine *engine = engine_of(L);
	struct lab *lab = check_running(L);
	struct lab_until until = {
		.duration_ns = (uint64_t)getfield_number(L, 1, "duration"),
		.printed = getfield_text(L, 1, "printed"),
		.limited = lua_getfield(L, 1, "limit") != LUA_TNIL,
		.limit_ns = (uint64_t)getfield_number(L, 1, "limit"),
	};
	const struct script_file *file = engine_where(L, &until.line);
	struct span span;
	struct error err;
	int waited;

	if (engine->halt_at_wait) {
		error_input(&err, "the script ends at its first wait.");
		return engine_halt(L, HALT_AT_WAIT, &err);
	}
	until.jobs = getfield_integers(L, 1, "jobs", &until.job_count);
	until.file = file ? file->path : NULL;
	waited = lab_wait(lab, &until, &span, &err);
	if (waited < 0)
		return engine_raise(L, &err);
	engine->disappointed |= waited != LAB_WAIT_DONE;
	if (span.to_ns > span.from_ns)
		engine->work = 0;
	else
		limits_charge(L, 100000);
	lua_pushinteger(L, (lua_Integer)span.from_ns);
	lua_pushinteger(L, (lua_Integer)span.to_ns);
	lua_pushboolean(L, waited == LAB_WAIT_DONE);
	return 3;
}

const luaL_Reg core_lab[] = {
	{ "now", now },	  { "set", set },   { "job_kinds", job_kinds }, { "start", start },
	{ "plan", plan }, { "stop", stop }, { "wait", wait_for },	{ NULL, NULL },
};

void plan_forget_jobs(struct script_plan *plan)
{
	for (size_t i = 0; i < plan->job_count; i++) {
		free(plan->jobs[i].kind);
		free(plan->jobs[i].from);
		free(plan->jobs[i].to);
	}
	free(plan->jobs);
	plan->jobs = NULL;
	plan->job_count = 0;
}

struct lab *engine_lab(const struct engine *engine)
{
	return engine->lab_running ? engine->labs[engine->lab_count - 1] : NULL;
}

int engine_end_lab(struct engine *engine, bool complete, struct error *err)
{
	struct lab *lab = engine_lab(engine);

	engine->lab_running = false;
	return lab ? lab_end(lab, complete, err) : 0;
}
