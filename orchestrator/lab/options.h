/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads a job's options as the user wrote them. The first mistake is kept and later calls do
 * nothing, so a reader checks `failed` once. Each call returns whether it gave a value.
 */
#ifndef LAB_OPTIONS_H
#define LAB_OPTIONS_H

#include <jansson.h>

#include "base/quantity.h"
#include "fabric/place.h"

/* No time in a scenario is longer than this: 100 days. */
#define LONGEST_NS (100ULL * 24 * 3600 * 1000 * 1000 * 1000)

struct options {
	const char *kind; /* "flow" */
	json_t *json;
	const struct fabric *fabric;
	const char *folder; /* of the scenario, or NULL */
	struct error *error;
	bool failed;
};

/* Records a mistake. Returns false. */
bool options_fail(struct options *options, const char *format, ...) PRINTF_LIKE(2, 3);

/* Takes the error that another reader left as a mistake in this option. Returns false. */
bool options_blame(struct options *options, const char *name);

/* Refuses any option that is in neither of two NULL-terminated lists. */
void options_allow(struct options *options, const char *const *names, const char *const *more);

bool option_given(const struct options *options, const char *name);

/* Refuses the lack of an option, showing an example of its value. */
void option_require(struct options *options, const char *name, const char *example);

/* Refuses any of a NULL-terminated list beside this option, which `as` describes. */
void option_excludes(struct options *options, const char *as, const char *const *others);

/* A whole number of base units within bounds. */
bool option_whole(struct options *options, const char *name, enum dimension dim, uint64_t lowest,
		  uint64_t highest, uint64_t *out);

/* A share from 0 to 1. */
bool option_share(struct options *options, const char *name, double *out);

/* A rate above zero, or a share of `whole_bps`. */
bool option_rate_or_share(struct options *options, const char *name, uint64_t whole_bps,
			  uint64_t *out);

bool option_flag(struct options *options, const char *name, bool *out);
bool option_text(struct options *options, const char *name, const char **out);

/* One of a NULL-terminated list, in any letter case; gives its position. */
bool option_word(struct options *options, const char *name, const char *const *words, int *out);

/* Text, or a list of texts. Gives a new array of them. */
bool option_list(struct options *options, const char *name, json_t **out);

/* A place, or a list of places as one. `out` starts zeroed, and option_place_free() is due. */
bool option_place(struct options *options, const char *name, struct place *out);
bool option_nics(struct options *options, const char *name, struct place *out);
void option_place_free(struct place *place);

/* Exactly one node. */
bool option_node(struct options *options, const char *name, uint32_t *out);

/* A name for a file in the output folder. */
bool option_file_name(struct options *options, const char *name, const char **out);

#endif
