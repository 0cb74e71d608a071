/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One switch's whole configuration, with a fabric for each kind of port that carries RoCE: a lone
 * switch with as many ports as the files have, all of that kind.
 */
#ifndef GATE_WHOLE_SWITCH_H
#define GATE_WHOLE_SWITCH_H

#include "fabric/fabric.h"
#include "fabric/import/layers.h"
#include "script/script.h"
#include "base/value.h"
#include "fabric/settings/settings.h"

struct port_kind {
	const struct switch_port *first;
	size_t count;
	struct script_options options; /* those of the whole, with this kind picked */
	struct fabric *fabric;
	const struct port *port; /* one of the switch's, in that fabric */
};

struct whole_switch {
	struct script_options options; /* its configs are the files and then those of the flags */
	struct layers layers;
	struct switch_file file; /* with no layers, it has one port with no name */
	struct port_kind *kinds;
	size_t kind_count;
};

/*
 * Reads files, of which any that are no layers act as --config does. nic is a preset, or NULL.
 * Close it whether or not this succeeds.
 */
int whole_switch_open(struct whole_switch *whole, const char *const *files,
		      const struct script_options *options, const char *nic, struct error *err);
void whole_switch_close(struct whole_switch *whole);

/* NULL for a port that carries no RoCE. */
const struct port_kind *whole_switch_kind(const struct whole_switch *whole,
					  const struct switch_port *port);

/* A setting of the switch at a port of this kind. index is as for setting_at(). */
double kind_setting(const struct port_kind *kind, int index, enum setting_id id);

/* Whether traffic of a DSCP is lossless there, and whether it is marked. */
bool kind_is_lossless(const struct port_kind *kind, int dscp);
bool kind_marks(const struct port_kind *kind, int dscp);

/* "100Gbps, 5m". */
struct value_text kind_medium(const struct port_kind *kind);

#endif
