// SPDX-License-Identifier: GPL-2.0-only
#include "fabric_support.h"

#include <ftw.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "fabric/build.h"
#include "fabric/place.h"
#include "fabric/settings/settings.h"

static char scratch[] = "/tmp/rocelab-model-XXXXXX";

void model_assert_has(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("\"%s\" lacks \"%s\"", text, part);
}

char *model_quoted(const char *text)
{
	char *copy = xstrdup(text);

	for (char *at = copy; (at = strchr(at, '\''));)
		*at = '"';
	return copy;
}

static json_t *list_of(const char *tables)
{
	char *list = xasprintf("[%s]", tables), *text = model_quoted(list);
	json_t *json = json_loads(text, 0, NULL);

	if (!json)
		fail_msg("not JSON: %s", text);
	free(text);
	free(list);
	return json;
}

struct fabric *model_try(const char *tables, struct overrides *overrides, struct error *err)
{
	json_t *json = list_of(tables);
	struct fabric *fabric =
		fabric_build(json, &(struct call_site){ "test.lua", 2, NULL }, overrides, err);

	json_decref(json);
	return fabric;
}

struct fabric *model_fabric(const char *tables)
{
	struct error err;
	struct fabric *fabric = model_try(tables, NULL, &err);

	if (!fabric) {
		fail_msg("%s: %s", tables, err.message);
		abort();
	}
	return fabric;
}

void model_assert_refused(const char *tables, const char *part)
{
	struct error err = { 0 };
	char *text;

	if (model_try(tables, NULL, &err))
		fail_msg("%s was accepted", tables);
	text = error_text(&err);
	model_assert_has(text, part);
	assert_int_equal(err.status, STATUS_BAD_INPUT);
	free(text);
}

static struct place place_of(const struct fabric *fabric, const char *text)
{
	struct place place;
	struct error err;

	if (place_parse(fabric, text, &place, &err)) {
		fail_msg("%s", err.message);
		abort();
	}
	return place;
}

int model_set(struct fabric *fabric, const char *place, const char *table, struct error *err)
{
	struct place where = place_of(fabric, place);
	json_t *json = list_of(table);
	int result = fabric_set(fabric, &where, json_array_get(json, 0),
				&(struct call_site){ "test.lua", 9, NULL }, err);

	json_decref(json);
	place_free(&where);
	return result;
}

uint32_t model_node(const struct fabric *fabric, const char *name)
{
	struct place place = place_of(fabric, name);
	uint32_t id = place.nodes[0];

	place_free(&place);
	return id;
}

uint32_t model_port(const struct fabric *fabric, const char *place)
{
	struct place where = place_of(fabric, place);
	uint32_t id = where.ports[0];

	place_free(&where);
	return id;
}

struct roce_config model_config(const struct fabric *fabric, const char *place)
{
	struct roce_config config;

	fabric_port_config(fabric, model_port(fabric, place), &config);
	return config;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *where)
{
	(void)status;
	(void)type;
	(void)where;
	return remove(path);
}

static void remove_scratch(void)
{
	nftw(scratch, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

void model_write(const char *name, const char *text)
{
	struct error err;

	if (strstr(scratch, "XXXXXX")) {
		assert_non_null(mkdtemp(scratch));
		assert_int_equal(chdir(scratch), 0);
		assert_int_equal(atexit(remove_scratch), 0);
	}
	assert_int_equal(file_replace(name, text, strlen(text), &err), 0);
}

const struct finding *model_finding(const struct findings *findings, const char *code)
{
	for (size_t i = 0; i < findings->count; i++)
		if (!strcmp(findings->items[i].code, code))
			return &findings->items[i];
	return NULL;
}
