// SPDX-License-Identifier: GPL-2.0-only
/* Primitives about the script itself: its files, its errors and its output. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/suggest.h"
#include "base/text_file.h"
#include "script/engine.h"
#include "base/inputs.h"

/* Lua cuts a chunk's name at LUA_IDSIZE; this leaves room for a number after it. */
#define LONGEST_NAME (LUA_IDSIZE - 16)

static void read_error(lua_State *L, struct error *err)
{
	error_input(err, "%s", luaL_checkstring(L, 1));
	error_locate(err, luaL_optstring(L, 2, NULL), (int)luaL_optinteger(L, 3, 0));
}

/* fail(message, path or nil, line or nil): a mistake, by default at the user's line */
static int fail(lua_State *L)
{
	struct error err;

	read_error(L, &err);
	return engine_raise(L, &err);
}

/* halt(message): a mistake that pcall does not catch */
static int halt(lua_State *L)
{
	struct error err;

	read_error(L, &err);
	return engine_halt(L, HALT_SCRIPT, &err);
}

/* caught(what was thrown): throws again what the script may not catch */
static int caught(lua_State *L)
{
	struct error err;

	limits_charge(L, 0);
	if (lua_type(L, 1) != LUA_TSTRING || strcmp(lua_tostring(L, 1), "not enough memory") != 0)
		return 0;
	engine_memory_error(&err);
	return engine_halt(L, HALT_SCRIPT, &err);
}

/* where() -> the user's path and line, or nil */
static int where(lua_State *L)
{
	int line;
	const struct script_file *file = engine_where(L, &line);

	lua_pushstring(L, file ? file->path : NULL);
	lua_pushinteger(L, line);
	return 2;
}

/* suggest(typed, names) -> the closest name, or nil */
static int closest(lua_State *L)
{
	struct suggestion suggestion = { .typed = luaL_checkstring(L, 1) };

	luaL_checktype(L, 2, LUA_TTABLE);
	for (lua_Integer i = 1; lua_rawgeti(L, 2, i) == LUA_TSTRING; i++) {
		suggest_offer(&suggestion, lua_tostring(L, -1));
		lua_pop(L, 1);
	}
	lua_pushstring(L, suggestion.best);
	return 1;
}

static const char *file_name(struct engine *engine, const char *path)
{
	char *name = xstrndup(path_base(path), LONGEST_NAME);

	for (size_t i = 0; i < engine->file_count; i++) {
		const struct script_file *file = &engine->files[i];

		if (!strcmp(file->path, path)) {
			free(name);
			return file->name;
		}
		if (!strcmp(file->name, name)) {
			free(name);
			name = xasprintf("%s (%zu)", file->name, engine->file_count);
		}
	}
	*ARRAY_PUSH(engine->files, engine->file_count) =
		(struct script_file){ name, xstrdup(path) };
	return name;
}

/* read(path) -> its text, and the name to compile it under */
static int read_script(lua_State *L)
{
	const char *path = luaL_checkstring(L, 1);
	struct error err;
	char *text = text_read(path, &err);

	if (!text)
		return engine_raise(L, &err);
	lua_pushstring(L, text);
	free(text);
	lua_pushstring(L, file_name(engine_of(L), path));
	return 2;
}

/* uses("file" or "variable", name), or uses("unknown", why): the run depends on it */
static int uses(lua_State *L)
{
	static const char *const kinds[] = { "unknown", "file", "variable", NULL };
	int kind = luaL_checkoption(L, 1, NULL, kinds);
	const char *name = luaL_checkstring(L, 2);

	if (kind)
		inputs_note(kind == 1 ? INPUT_BYTES : INPUT_VARIABLE, name);
	else
		inputs_doubt(name);
	return 0;
}

/* write(text) */
static int write_text(lua_State *L)
{
	FILE *output = engine_of(L)->output;
	size_t length;
	const char *text = luaL_checklstring(L, 1, &length);

	limits_charge(L, 1000);
	if (output) {
		fwrite(text, 1, length, output);
		fflush(output);
	}
	return 0;
}

/* serial(value) -> its place in the order of creation, or nil unless a table or a Lua function */
static int serial(lua_State *L)
{
	if (!lua_istable(L, 1) && (!lua_isfunction(L, 1) || lua_iscfunction(L, 1)))
		return 0;
	lua_pushinteger(L, (lua_Integer)limits_serial(lua_topointer(L, 1)));
	return 1;
}

/* nesting_limit() -> how deep a table of options may go */
static int nesting_limit(lua_State *L)
{
	lua_pushinteger(L, LIMIT_NESTING);
	return 1;
}

const luaL_Reg core_script[] = {
	{ "module", core_module },
	{ "fail", fail },
	{ "halt", halt },
	{ "caught", caught },
	{ "where", where },
	{ "suggest", closest },
	{ "read", read_script },
	{ "uses", uses },
	{ "write", write_text },
	{ "serial", serial },
	{ "nesting_limit", nesting_limit },
	{ NULL, NULL },
};
