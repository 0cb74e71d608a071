// SPDX-License-Identifier: GPL-2.0-only
/* What keeps a script from taking all the memory or all the time. */
#include <stdlib.h>
#include <time.h>

#include "base/limits.h"
#include "script/engine.h"

#define HOOK_INSTRUCTIONS 10000

/* Counted and not timed, so that a script is refused on every machine or on none. */
#define IDLE_INSTRUCTIONS 300000000

/* Stands before each block, and keeps malloc's alignment. */
struct block_header {
	_Alignas(max_align_t) uint64_t serial;
};

void *limits_allocate(void *data, void *block, size_t old_size, size_t size)
{
	struct block_header *header = block ? (struct block_header *)block - 1 : NULL;
	struct engine *engine = data;
	size_t others = engine->memory - (block ? old_size + sizeof(*header) : 0);

	if (!size) {
		engine->memory = others;
		free(header);
		return NULL;
	}
	if (size > LIMIT_SCRIPT_BYTES || others + size + sizeof(*header) > LIMIT_SCRIPT_BYTES)
		return NULL;
	header = realloc(header, sizeof(*header) + size);
	if (!header)
		return NULL;
	header->serial = ++engine->allocations;
	engine->memory = others + size + sizeof(*header);
	return header + 1; // NOLINT(clang-analyzer-unix.Malloc): Lua hands it back.
}

uint64_t limits_serial(const void *object)
{
	return ((const struct block_header *)object - 1)->serial;
}

uint64_t limits_deadline(uint64_t budget_ns)
{
	return budget_ns ? clock_ns(CLOCK_MONOTONIC) + budget_ns : 0;
}

static int check_limits(const struct engine *engine, struct error *err)
{
	if (engine->options.interrupted && *engine->options.interrupted)
		return error_system(err, "interrupted.");
	if (engine->options.cancel && *engine->options.cancel)
		return error_input(err, "cancelled.");
	if (engine->deadline_ns && clock_ns(CLOCK_MONOTONIC) > engine->deadline_ns)
		return error_system(
			err, "the budget of %s is spent. Raise --budget, or shorten the scenario.",
			time_text((double)engine->options.budget_ns).text);
	if (engine->work > IDLE_INSTRUCTIONS)
		return error_input(
			err,
			"the script ran %d million steps without waiting, which is its limit. Only wait moves the lab's clock, so a loop that watches the lab needs a wait in it.",
			IDLE_INSTRUCTIONS / 1000000);
	return 0;
}

void limits_charge(lua_State *L, unsigned int instructions)
{
	struct engine *engine = engine_of(L);
	struct error err;

	engine->work += instructions;
	if (engine->halt)
		engine_halt(L, engine->halt, &engine->halt_error);
	if (check_limits(engine, &err))
		engine_halt(L, HALT_SCRIPT, &err);
}

static void count_hook(lua_State *L, lua_Debug *unused)
{
	(void)unused;
	limits_charge(L, HOOK_INSTRUCTIONS);
}

void limits_watch(lua_State *L)
{
	lua_sethook(L, count_hook, LUA_MASKCOUNT, HOOK_INSTRUCTIONS);
}
