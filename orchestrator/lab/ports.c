// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the agent's ports, netems and routes in step with the settings and the faults. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "fabric/settings/settings.h"
#include "lab/job.h"
#include "observe/publish.h"

/* Time series of a large fabric are coarser, so that all of them fit in about this many buckets. */
#define SAMPLES_IN_ALL (256 * 1024)
#define MOST_SAMPLES 512
#define LEAST_SAMPLES 128

static json_t *address_json(uint32_t address, const char *suffix)
{
	return json_sprintf("%u.%u.%u.%u%s", address >> 24, address >> 16 & 255, address >> 8 & 255,
			    address & 255, suffix);
}

static void add_route(void *context, uint32_t node, const struct route *route, bool remove)
{
	json_t *ports = json_array();
	char length[8];

	snprintf(length, sizeof(length), "/%u", route->length);
	for (uint32_t i = 0; i < route->hop_count; i++)
		json_array_append_new(ports, json_integer(route->hops[i]));
	json_array_append_new(context, json_pack("{sisososo*}", "node", (int)node, "to",
						 address_json(route->prefix, length), "ports",
						 ports, "remove", remove ? json_true() : NULL));
}

static json_t *route_changes(struct lab *lab)
{
	json_t *routes = json_array();

	routing_update(lab->routing, &lab->faults, lab_now(lab), add_route, routes);
	lab->routing_due_ns = routing_next_ns(lab->routing, lab_now(lab));
	return routes;
}

static uint64_t sample_count(const struct fabric *fabric)
{
	uint64_t samples = MOST_SAMPLES;

	while (samples > LEAST_SAMPLES && samples * fabric->port_count > SAMPLES_IN_ALL)
		samples /= 2;
	return samples;
}

static void config_of(const struct lab *lab, uint32_t port, struct roce_config *config)
{
	memset(config, 0, sizeof(*config));
	fabric_port_config(lab->fabric, port, config);
	config->identity.samples = sample_count(lab->fabric);
	if (lab->options.native) {
		config->identity.lab = native_lab_id(lab->native);
		config->identity.scale = lab->options.scale;
	}
	port_trouble_apply(&lab->troubles[port], config);
}

static json_t *port_json(const struct fabric *fabric, const struct port *port)
{
	const uint8_t *mac = port->mac;

	return json_pack("{sssosiso}", "name", port->name, "mac",
			 json_sprintf("%02x:%02x:%02x:%02x:%02x:%02x", mac[0], mac[1], mac[2],
				      mac[3], mac[4], mac[5]),
			 "mtu", (int)fabric->link_mtu, "gateway",
			 address_json(fabric->nodes[port->neighbour].address, ""));
}

int ports_build(struct lab *lab, struct error *error)
{
	const struct fabric *fabric = lab->fabric;
	json_t *nodes = json_array(), *ports = json_array();

	lab->troubles = xcalloc(fabric->port_count, sizeof(*lab->troubles));
	lab->configs = xcalloc(fabric->port_count, sizeof(*lab->configs));
	lab->routing = routing_new(fabric);
	for (uint32_t i = 0; i < fabric->node_count; i++) {
		const struct node *node = &fabric->nodes[i];

		json_array_append_new(nodes, json_pack("{sssosb}", "name", node->safe_name,
						       "address", address_json(node->address, ""),
						       "rdma", node_is_nic(node)));
	}
	for (uint32_t i = 0; i < fabric->port_count; i++) {
		json_array_append_new(ports, port_json(fabric, &fabric->ports[i]));
		config_of(lab, i, &lab->configs[i]);
	}
	return session_call(lab,
			    json_pack("{sssososo}", "do", "build", "nodes", nodes, "ports", ports,
				      "routes", route_changes(lab)),
			    lab->configs, fabric->port_count * sizeof(*lab->configs), NULL, error);
}

/* Considers every port, or only those that `which` flags. */
static int configure(struct lab *lab, const bool *which, struct error *error)
{
	struct roce_config *changed = NULL, config;
	size_t count = 0;
	int status = 0;

	for (uint32_t port = 0; port < lab->fabric->port_count; port++) {
		if (which && !which[port])
			continue;
		config_of(lab, port, &config);
		if (memcmp(&config, &lab->configs[port], sizeof(config)) != 0)
			*ARRAY_PUSH(changed, count) = config;
	}
	if (count)
		status = session_call(lab, json_pack("{ss}", "do", "configure"), changed,
				      count * sizeof(*changed), NULL, error);
	for (size_t i = 0; !status && i < count; i++)
		lab->configs[changed[i].identity.port] = changed[i];
	free(changed);
	return status;
}

int ports_configure(struct lab *lab, struct error *error)
{
	return configure(lab, NULL, error);
}

int ports_route(struct lab *lab, struct error *error)
{
	json_t *routes = route_changes(lab);
	size_t count = json_array_size(routes);

	if (!count) {
		json_decref(routes);
		return 0;
	}
	publish_event(lab->options.result, lab_now(lab), "routes", NULL, "%zu route%s changed",
		      count, count == 1 ? "" : "s");
	return session_call(lab, json_pack("{ssso}", "do", "routes", "routes", routes), NULL, 0,
			    NULL, error);
}

static bool same_netem(const struct netem_setting *a, const struct netem_setting *b)
{
	return a->loss == b->loss && a->corrupt == b->corrupt && a->undelayed == b->undelayed &&
	       a->delay_ns == b->delay_ns && a->jitter_ns == b->jitter_ns;
}

/* A netem that is no longer needed stays, idle, since removing it would lose what it holds. */
static json_t *netem_json(struct lab *lab, uint32_t port)
{
	const struct netem_setting *netem = &lab->troubles[port].netem;
	uint64_t seed = hash_name(lab->fabric->seed, lab->fabric->ports[port].place);

	/* Each change restarts netem's stream, so a repeated fault must not get the same one. */
	seed = hash_number(seed, lab_now(lab));
	return json_pack("{sisfsfsfsIsIsI}", "port", (int)port, "loss", netem->loss, "corrupt",
			 netem->corrupt, "reorder", netem->undelayed, "delay",
			 (json_int_t)netem->delay_ns, "jitter", (json_int_t)netem->jitter_ns,
			 "seed", (json_int_t)(seed >> 1));
}

static bool same_options(const struct port_trouble *a, const struct port_trouble *b)
{
	return !a->downs == !b->downs && a->one_in == b->one_in && a->control == b->control &&
	       a->cable_delay_ns == b->cable_delay_ns && a->storm == b->storm &&
	       a->slow_bps == b->slow_bps;
}

int ports_apply_faults(struct lab *lab, struct error *error)
{
	const struct fabric *fabric = lab->fabric;
	struct port_trouble *before = xmemdup(lab->troubles, fabric->port_count * sizeof(*before));
	bool *changed = xcalloc(fabric->port_count, sizeof(*changed));
	json_t *netems = json_array();
	int status;

	lab->faults_changed = false;
	fault_set_troubles(&lab->faults, fabric, lab->troubles);
	for (uint32_t port = 0; port < fabric->port_count; port++) {
		const struct port_trouble *trouble = &lab->troubles[port];

		changed[port] = !same_options(&before[port], trouble);
		if (!same_netem(&before[port].netem, &trouble->netem))
			json_array_append_new(netems, netem_json(lab, port));
		if (routing_set_cable(lab->routing, port_cable(port), trouble->downs, lab_now(lab)))
			lab->routing_due_ns = lab_now(lab);
	}
	status = configure(lab, changed, error);
	if (!status && json_array_size(netems))
		status = session_call(lab, json_pack("{sssO}", "do", "netem", "cables", netems),
				      NULL, 0, NULL, error);
	json_decref(netems);
	free(changed);
	free(before);
	return status;
}
