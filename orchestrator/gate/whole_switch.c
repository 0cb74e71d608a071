// SPDX-License-Identifier: GPL-2.0-only
#include "gate/whole_switch.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "base/quantity.h"
#include "fabric/import/import.h"
#include "fabric/settings/apply.h"
#include "script/trial.h"

/* Where the files name no ports. */
#define USUAL_PORTS 32

static void add_config(struct script_options *options, char *name)
{
	char **configs = (char **)options->configs;

	*ARRAY_PUSH(configs, options->config_count) = name;
	options->configs = (const char *const *)configs;
}

static void free_configs(struct script_options *options)
{
	for (size_t i = 0; i < options->config_count; i++)
		free((char *)options->configs[i]);
	free((char **)options->configs);
}

static struct script_options without_configs(struct script_options options)
{
	options.configs = NULL;
	options.config_count = 0;
	return options;
}

static json_t *shape_of(size_t ports, struct medium medium, const char *nic)
{
	json_t *shape = json_pack("{sisiss*}", "spines", 0, "hosts_per_leaf",
				  (int)CLAMP(ports, 2, LIMIT_NODE_PORTS), "nic", nic);
	struct quantity rate = { (double)medium.rate_bps, DIM_RATE };
	struct quantity delay = { (double)medium.delay_ns, DIM_TIME };

	if (medium.rate_bps)
		json_object_set_new(shape, "rate", json_string(quantity_exact(rate).text));
	if (medium.delay_ns)
		json_object_set_new(shape, "cable", json_string(quantity_exact(delay).text));
	return shape;
}

static int add_kind(struct whole_switch *whole, const struct switch_port *first, const char *nic,
		    struct error *err)
{
	struct port_kind *kind = ARRAY_PUSH(whole->kinds, whole->kind_count);
	bool to_pick = *first->name;

	*kind = (struct port_kind){ first, 0, without_configs(whole->options) };
	for (size_t i = 0; i < whole->file.port_count; i++)
		kind->count += whole->file.ports[i].kind == first->kind;
	for (size_t i = 0; i < whole->options.config_count; i++) {
		const char *name = whole->options.configs[i];
		bool picks = to_pick && !strcmp(name, whole->layers.paths[0]);

		add_config(&kind->options,
			   picks ? xasprintf("%s@%s", name, first->name) : xstrdup(name));
	}
	kind->fabric = trial_fabric(shape_of(to_pick		 ? whole->file.port_count :
					     whole->layers.count ? 2 :
								   USUAL_PORTS,
					     first->medium, nic),
				    NULL, &kind->options, err);
	if (!kind->fabric)
		return -1;
	kind->port =
		&kind->fabric->ports[kind->fabric->ports[kind->fabric->nodes[0].ports[0]].peer];
	return 0;
}

/* A first fabric finds bad input, and says which chip the flags name. */
static int read_ports(struct whole_switch *whole, struct error *err)
{
	struct fabric *fabric =
		trial_fabric(shape_of(2, (struct medium){ 0 }, NULL), NULL, &whole->options, err);
	struct sheet unused = { 0 };
	int result;

	if (!fabric)
		return -1;
	layers_fit(&whole->layers, fabric, fabric->nodes[fabric->node_count - 1].ports, 1);
	fabric_free(fabric);
	if (!whole->layers.count) {
		*ARRAY_PUSH(whole->file.ports, whole->file.port_count) =
			(struct switch_port){ xstrdup(""), .up = true, .lossless = true,
					      .carries_roce = true };
		return 0;
	}
	result = layers_read(&whole->layers, &unused, &whole->file, err);
	sheet_free(&unused);
	return result;
}

int whole_switch_open(struct whole_switch *whole, const char *const *files,
		      const struct script_options *options, const char *nic, struct error *err)
{
	*whole = (struct whole_switch){ without_configs(*options) };
	for (; *files; files++)
		add_config(&whole->options, xstrdup(*files));
	for (size_t i = 0; i < options->config_count; i++)
		add_config(&whole->options, xstrdup(options->configs[i]));
	for (size_t i = 0; i < whole->options.config_count; i++)
		if (import_is_layer(whole->options.configs[i]))
			layers_add(&whole->layers, whole->options.configs[i]);
	if (whole->layers.port)
		return error_input(err,
				   "all of a switch's ports are judged together. Leave out @%.80s.",
				   whole->layers.port);
	if (read_ports(whole, err))
		return -1;
	for (size_t i = 0; i < whole->file.port_count; i++) {
		const struct switch_port *port = &whole->file.ports[i];

		if (port->carries_roce && port->kind == i && add_kind(whole, port, nic, err))
			return -1;
	}
	return 0;
}

void whole_switch_close(struct whole_switch *whole)
{
	for (size_t i = 0; i < whole->kind_count; i++) {
		free_configs(&whole->kinds[i].options);
		fabric_free(whole->kinds[i].fabric);
	}
	free(whole->kinds);
	free_configs(&whole->options);
	layers_free(&whole->layers);
	switch_file_free(&whole->file);
}

const struct port_kind *whole_switch_kind(const struct whole_switch *whole,
					  const struct switch_port *port)
{
	for (size_t i = 0; port && i < whole->kind_count; i++)
		if (whole->kinds[i].first->kind == port->kind)
			return &whole->kinds[i];
	return NULL;
}

double kind_setting(const struct port_kind *kind, int index, enum setting_id id)
{
	return setting_at(kind->fabric, kind->port->id, index, id);
}

bool kind_is_lossless(const struct port_kind *kind, int dscp)
{
	return fabric_lossless(kind->fabric, kind->port->id,
			       (int)kind_setting(kind, dscp, SETTING_DSCP));
}

bool kind_marks(const struct port_kind *kind, int dscp)
{
	return kind_setting(kind, (int)kind_setting(kind, dscp, SETTING_DSCP), SETTING_ECN_MODE) !=
	       ROCE_ECN_OFF;
}

struct value_text kind_medium(const struct port_kind *kind)
{
	struct quantity length = { (double)kind->port->delay_ns / CABLE_NS_PER_METRE, DIM_LENGTH };
	struct value_text text;

	snprintf(text.text, sizeof(text.text), "%s, %s",
		 rate_text((double)kind->port->rate_bps).text, quantity_text(length).text);
	return text;
}
