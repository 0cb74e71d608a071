// SPDX-License-Identifier: GPL-2.0-only
/* Errors on their way into Lua and out of it, each at the user's file and line. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/limits.h"
#include "script/engine.h"

/* Finding a frame takes time in proportion to its depth. */
#define DEEPEST_FRAME 200

static const struct script_file *file_named(const struct engine *engine, const char *name,
					    size_t length)
{
	for (size_t i = 0; i < engine->file_count; i++) {
		const struct script_file *file = &engine->files[i];

		if (strlen(file->name) == length && !memcmp(file->name, name, length))
			return file;
	}
	return NULL;
}

const struct script_file *engine_where(lua_State *L, int *line)
{
	lua_Debug frame;

	for (int level = 0; level < DEEPEST_FRAME && lua_getstack(L, level, &frame); level++) {
		const struct script_file *file;

		lua_getinfo(L, "Sl", &frame);
		file = file_named(engine_of(L), frame.short_src, strlen(frame.short_src));
		if (file && frame.currentline > 0) {
			*line = frame.currentline;
			return file;
		}
	}
	*line = 0;
	return NULL;
}

static void locate(lua_State *L, struct error *err)
{
	int line;
	const struct script_file *file = engine_where(L, &line);

	if (file)
		error_locate(err, file->path, line);
}

/* What pcall gives the script. */
static const char *push_text(lua_State *L, const struct error *err)
{
	if (!err->file[0])
		return lua_pushstring(L, err->message);
	if (!err->line)
		return lua_pushfstring(L, "%s: %s", path_base(err->file), err->message);
	return lua_pushfstring(L, "%s:%d: %s", path_base(err->file), err->line, err->message);
}

int engine_halt(lua_State *L, enum engine_halt halt, struct error *err)
{
	struct engine *engine = engine_of(L);

	if (!engine->halt) {
		engine->halt = halt;
		if (err->status == STATUS_BAD_INPUT)
			locate(L, err);
		engine->halt_error = *err;
	}
	push_text(L, &engine->halt_error);
	return lua_error(L);
}

int engine_raise(lua_State *L, struct error *err)
{
	if (err->status != STATUS_BAD_INPUT)
		return engine_halt(L, HALT_LAB, err);
	locate(L, err);
	engine_of(L)->raised = *err;
	push_text(L, err);
	return lua_error(L);
}

/* Lua starts a message with "name:line: ". Moves that into the error's own fields. */
static void take_message(const struct engine *engine, const char *message, struct error *err)
{
	for (const char *colon = strchr(message, ':'); colon; colon = strchr(colon + 1, ':')) {
		const struct script_file *file = file_named(engine, message, colon - message);
		char *end;
		long line = strtol(colon + 1, &end, 10);

		if (file && line > 0 && !strncmp(end, ": ", 2)) {
			error_input(err, "%s", end + 2);
			error_locate(err, file->path, (int)line);
			return;
		}
	}
	error_input(err, "%s", message);
}

/* Lua's own messages name a cause; these add the way out. */
static const struct {
	const char *cause;
	const char *advice;
} ADVICE[] = {
	{ "stack overflow",
	  "Calls nest too deeply: look for a function that calls itself without end." },
	{ "got quantity)", "A quantity is not a bare number; its .value is." },
	{ "got job)", "Measure a job, as in duration(job) or output(job)." },
	{ "malformed number", "A quantity is written in quotes, as in wait \"20ms\"." },
	{ "'}' expected", "Look for a missing comma or brace, or for text that needs quotes." },
	{ "near '!'", "In Lua, \"not equal\" is ~=." },
	{ "near '#'", "In Lua, a comment starts with --." },
	{ "near '//'", "In Lua, a comment starts with --." },
	{ "near '<\\",
	  "Retype the line: a pasted curly quote, dash or no-break space is not Lua." },
	{ "with string",
	  "Text has no size of its own; quantity(\"2MB\") or tonumber(text) gives it one." },
};

static void advise(struct error *err)
{
	for (size_t i = 0; i < sizeof(ADVICE) / sizeof(ADVICE[0]); i++) {
		if (strstr(err->message, ADVICE[i].cause)) {
			error_append(err, ". %s", ADVICE[i].advice);
			return;
		}
	}
}

static void explain_thrown(lua_State *thread, struct error *err)
{
	struct engine *engine = engine_of(thread);
	const char *message;

	if (!lua_isstring(thread, -1)) {
		error_input(err, "the script raised a %s as an error. Give error() a message.",
			    luaL_typename(thread, -1));
		return;
	}
	message = lua_tostring(thread, -1);
	/* coroutine.wrap puts its own place in front of a message. */
	if (engine->raised.status && strstr(message, push_text(engine->lua, &engine->raised))) {
		*err = engine->raised;
	} else {
		take_message(engine, message, err);
		advise(err);
	}
}

void engine_memory_error(struct error *err)
{
	error_input(
		err,
		"the script needs more than its limit of %s of memory. Look for a table or a string that grows without end.",
		size_text(LIMIT_SCRIPT_BYTES).text);
}

void engine_explain(lua_State *thread, int status, struct error *err)
{
	struct engine *engine = engine_of(thread);

	if (engine->halt)
		*err = engine->halt_error;
	else if (status == LUA_ERRMEM)
		engine_memory_error(err);
	else if (status == LUA_YIELD)
		error_input(
			err,
			"coroutine.yield outside a coroutine would end the script early. To let time pass, use wait.");
	else
		explain_thrown(thread, err);

	if (err->status != STATUS_BAD_INPUT)
		return;
	locate(thread, err);
	if (engine->options.traceback && status != LUA_ERRMEM) {
		luaL_traceback(engine->lua, thread, NULL, 0);
		error_append(err, "\n%s", lua_tostring(engine->lua, -1));
	}
}
