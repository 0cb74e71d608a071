/* SPDX-License-Identifier: GPL-2.0-only */
/* From a scenario's tables to a fabric, and changes to it afterwards. */
#ifndef FABRIC_BUILD_H
#define FABRIC_BUILD_H

#include <jansson.h>

#include "fabric/overrides.h"
#include "fabric/place.h"

/*
 * A Lua table arrives as a JSON object whose integer keys are written in decimal:
 * { "mlx5", dscp = { [26] = 3 } } is { "1": "mlx5", "dscp": { "26": 3 } }. A JSON array stands for
 * the keys "1" to "n". The order of keys does not matter. A quantity is a string with its unit
 * (see quantity_exact()), a count is a number, and true and false are themselves.
 */

/* The call that the tables come from. */
struct call_site {
	const char *file; /* as messages name the script; NULL for none */
	int line;
	const char *folder; /* files are looked for here, then in the working folder; may be NULL */
};

/*
 * tables is a JSON array of fabric()'s arguments. overrides may be NULL. Returns NULL for bad
 * input, with the error located.
 */
struct fabric *fabric_build(json_t *tables, const struct call_site *caller,
			    struct overrides *overrides, struct error *err);

/*
 * set(place, settings), all or nothing. Ports outside the place may change too, since NICs inherit:
 * compare fabric_port_config() before and after, for every port.
 */
int fabric_set(struct fabric *fabric, const struct place *place, json_t *settings,
	       const struct call_site *caller, struct error *err);

#endif
