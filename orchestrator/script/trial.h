/* SPDX-License-Identifier: GPL-2.0-only */
/* A fabric on which to try files of settings, with no scenario. */
#ifndef SCRIPT_TRIAL_H
#define SCRIPT_TRIAL_H

#include <jansson.h>

#include "script/script.h"

/*
 * A fabric of this shape, which it takes, with a file of settings (or NULL) applied before the
 * flags. NULL on bad input.
 */
struct fabric *trial_fabric(json_t *shape, const char *file, const struct script_options *options,
			    struct error *err);

#endif
