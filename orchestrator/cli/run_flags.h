/* SPDX-License-Identifier: GPL-2.0-only */
/* The flags that run, sweep and grade share. */
#ifndef CLI_RUN_FLAGS_H
#define CLI_RUN_FLAGS_H

#include "cli/commands.h"
#include "suite/batch.h"

/* clang-format off */
#define SETTINGS_FLAGS                                                                           \
	{ "set", "NAME=VALUE", "change a setting or a param", .repeats = true },                 \
	{ "config", "FILE", "apply a file of settings, before any --set", .repeats = true },     \
	{ "strict", NULL, "refuse a settings file with a field that is not modelled", 0, false }

#define BATCH_FLAGS                                                                              \
	{ "seed", "N", "the seed; with --seeds, the first", 0, false },                          \
	{ "seeds", "N", "run this many seeds, and judge on the worst", 0, false }, \
	WORK_FLAGS

#define WORK_FLAGS \
	{ "out", "DIR", "where results go (default: under out/)", 0, false },                    \
	{ "jobs", "N", "do this many runs at a time; 0 for one a CPU (default: 1)", 'j', false }, \
	{ "budget", "TIME", "end a run with no verdict after this much wall time", 0, false }
/* clang-format on */

#define DEFAULT_OUT "out"

struct run_flags {
	struct script_options options;
	uint64_t seeds; /* 1 without --seeds */
	uint64_t jobs;
	const char *out; /* NULL without --out */
};

/* Reads whichever of these flags were given. Returns false, having said why, on bad usage. */
bool run_flags_read(const struct args *args, struct run_flags *flags);
void run_flags_free(struct run_flags *flags);

/* Refuses a scenario or a --config that is a pipe, which all runs but one would find empty. */
int run_flags_check_reusable(const struct run_flags *flags, const char *scenario,
			     struct error *err);

/* Adds a run a seed, in folder or, for several, in its "seed-N". Returns the first. */
struct run *run_flags_add_seeds(const struct run_flags *flags, struct runs *runs, const char *name,
				const char *scenario, const char *folder);

/* Writes a file that a flag such as --csv names, making its folder if need be. */
int write_named_file(const char *path, const struct strbuf *text, struct error *err);

/* Writes the batch's table to such a file, if one is named. */
int write_batch_csv(const char *path, const struct batch *batch, struct error *err);

/* The same for runs as JUnit XML. */
int write_junit(const char *path, const struct runs *runs, struct error *err);

/* Empties such a file, if one is named: a bad path shows early, and no earlier verdict stays. */
int clear_named_file(const char *path, struct error *err);

#endif
