/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding what is wrong or risky in one file of any kind, for rocelab check. */
#ifndef CLI_INSPECT_H
#define CLI_INSPECT_H

#include "fabric/findings.h"
#include "script/script.h"

struct inspection {
	char *summary; /* what the file is, or what it was tried on */
	struct findings findings;
};

/* The inspection must be freed, whether or not this succeeds. */
int inspect(const char *path, const struct script_options *options, struct inspection *out,
	    struct error *err);
void inspection_free(struct inspection *inspection);

#endif
