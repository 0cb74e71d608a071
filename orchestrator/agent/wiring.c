// SPDX-License-Identifier: GPL-2.0-only
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/ether.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "agent/net/module.h"
#include "agent/requests.h"
#include "base/fields.h"
#include "base/limits.h"

#define SMALLEST_MTU 68

static struct in_addr read_address(struct fields *fields, const char *name)
{
	const char *text = field_text(fields, name, INET_ADDRSTRLEN, "0.0.0.0");
	struct in_addr address = { 0 };

	if (inet_pton(AF_INET, text, &address) != 1)
		field_refuse(fields, name, "is \"%s\", which is not an IPv4 address", text);
	return address;
}

static void read_node(struct fields *fields, struct net_node *node)
{
	snprintf(node->name, sizeof(node->name), "%s",
		 field_text(fields, "name", sizeof(node->name) - 1, NULL));
	node->address = read_address(fields, "address");
	node->rdma = field_flag(fields, "rdma");
}

static void read_port(struct fields *fields, struct net_port *port)
{
	const char *text = field_text(fields, "mac", 3 * ETH_ALEN - 1, NULL);
	struct ether_addr mac = { 0 };

	if (!ether_aton_r(text, &mac))
		field_refuse(fields, "mac", "is \"%s\", which is not a MAC address", text);
	memcpy(port->mac, mac.ether_addr_octet, ETH_ALEN);
	snprintf(port->name, sizeof(port->name), "%s",
		 field_text(fields, "name", sizeof(port->name) - 1, NULL));
	port->mtu = (uint32_t)field_number(fields, "mtu", SMALLEST_MTU, UINT16_MAX);
	port->gateway = read_address(fields, "gateway");
}

static bool is_wired(const struct net *net, uint32_t port)
{
	const struct roce_identity *identity = &net->ports[port].config.identity;

	return identity->port == port && identity->node < net->node_count && identity->scale &&
	       identity->peer < net->port_count && identity->peer != port &&
	       net->ports[identity->peer].config.identity.peer == port;
}

static struct net *read_net(const struct request *request, bool native, struct error *err)
{
	struct fields fields = fields_of(request->body, err);
	const json_t *nodes = field_list(&fields, "nodes", 1, LIMIT_NODES);
	const json_t *ports = field_list(&fields, "ports", 2, 2 * (size_t)LIMIT_CABLES);
	const struct roce_config *configs = request->blob;
	struct net *net;

	if (request->blob_length != json_array_size(ports) * sizeof(*configs))
		field_refuse(&fields, "ports", "needs a configuration for each in the blob");
	if (fields_status(&fields))
		return NULL;
	net = net_new((uint32_t)json_array_size(nodes), (uint32_t)json_array_size(ports), native);
	for (uint32_t i = 0; i < net->node_count; i++) {
		fields.object = json_array_get(nodes, i);
		read_node(&fields, &net->nodes[i]);
	}
	for (uint32_t i = 0; i < net->port_count; i++) {
		fields.object = json_array_get(ports, i);
		read_port(&fields, &net->ports[i]);
		net->ports[i].config = configs[i];
	}
	for (uint32_t i = 0; i < net->port_count; i++) {
		if (!is_wired(net, i))
			field_refuse(&fields, "ports", "has a wrong identity for port %u", i);
	}
	if (!fields_status(&fields))
		return net;
	net_free(net);
	return NULL;
}

/*
 * Sleeps to the guest's next whole second. The kernel's link work finishes meanwhile, and timers
 * that count in ticks, such as TCP's, then stand the same way whatever the building took.
 */
static void await_fixed_instant(void)
{
	struct timespec start;

	clock_gettime(CLOCK_MONOTONIC, &start);
	start.tv_sec++;
	start.tv_nsec = 0;
	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &start, NULL) == EINTR)
		;
}

static int start_clock(struct agent *agent, struct error *err)
{
	uint64_t origin_ns;

	if (!agent->native)
		await_fixed_instant();
	if (module_start(agent->net, &origin_ns, err))
		return -1;
	loop_set_clock(agent->loop, origin_ns, agent->net->scale);
	return 0;
}

int serve_build(struct agent *agent, struct request *request, struct error *err)
{
	if (agent->net)
		return error_system(err, "The lab is built already.");
	agent->net = read_net(request, agent->native, err);
	if (!agent->net)
		return -1;
	if (!net_build(agent->net, err) && !serve_routes(agent, request, err) &&
	    !start_clock(agent, err))
		return 0;
	net_free(agent->net);
	agent->net = NULL;
	return -1;
}
