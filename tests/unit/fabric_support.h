/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tests of base/ and fabric/ share. Tables are JSON, with ' for ". */
#ifndef TESTS_FABRIC_SUPPORT_H
#define TESTS_FABRIC_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "fabric/fabric.h"
#include "fabric/overrides.h"

#define MODEL_TEST(name) static void name(__attribute__((unused)) void **state)

void model_assert_has(const char *text, const char *part);

/* A copy with " for each '. The caller frees it. */
char *model_quoted(const char *text);

/* tables may be several, with commas between them. They stand at test.lua:2. */
struct fabric *model_try(const char *tables, struct overrides *overrides, struct error *err);
struct fabric *model_fabric(const char *tables);
void model_assert_refused(const char *tables, const char *part);

/* set(place, table), at test.lua:9. */
int model_set(struct fabric *fabric, const char *place, const char *table, struct error *err);

uint32_t model_node(const struct fabric *fabric, const char *name);
uint32_t model_port(const struct fabric *fabric, const char *place);
struct roce_config model_config(const struct fabric *fabric, const char *place);

/* Moves to a new folder that is removed at exit, and writes a file there. */
void model_write(const char *name, const char *text);

/* The first finding with this code, or NULL. */
const struct finding *model_finding(const struct findings *findings, const char *code);

#endif
