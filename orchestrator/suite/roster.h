/* SPDX-License-Identifier: GPL-2.0-only */
/* A class list: which seed each student has. */
#ifndef SUITE_ROSTER_H
#define SUITE_ROSTER_H

#include <jansson.h>
#include <stdint.h>

#include "base/error.h"

/* Starts as { 0 }. */
struct roster {
	struct student {
		char *name;
		uint64_t seed;
	} * students;
	size_t count;
};

/*
 * Reads CSV with a student and a seed on each line: the columns that a head calls so, or else the
 * first and the last. Commas, semicolons and tabs all separate. roster_free() is due either way.
 */
int roster_read(struct roster *roster, const char *path, struct error *err);
void roster_free(struct roster *roster);

/* A student by name, whatever its letter case; NULL if absent. */
const struct student *roster_find(const struct roster *roster, const char *name);

#endif
