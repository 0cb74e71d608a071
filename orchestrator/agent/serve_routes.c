// SPDX-License-Identifier: GPL-2.0-only
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/net/netlink.h"
#include "agent/net/route.h"
#include "agent/requests.h"
#include "base/fields.h"
#include "base/limits.h"

#define PREFIX_TEXT_SIZE (INET_ADDRSTRLEN + 3)

static void read_prefix(struct fields *fields, struct net_route *route)
{
	const char *text = field_text(fields, "to", PREFIX_TEXT_SIZE, NULL);
	const char *slash = strchrnul(text, '/');
	char address[PREFIX_TEXT_SIZE + 1], *end = NULL;

	snprintf(address, sizeof(address), "%.*s", (int)(slash - text), text);
	route->prefix_length = *slash ? (unsigned int)strtoul(slash + 1, &end, 10) : 32;
	if (inet_pton(AF_INET, address, &route->to) != 1 || route->prefix_length > 32 ||
	    (end && (*end || end == slash + 1)))
		field_refuse(fields, "to", "is \"%s\", which is not an IPv4 prefix", text);
}

static void read_route(struct fields *fields, const struct net *net, struct net_route *route)
{
	const json_t *ports = field_list(fields, "ports", 0, LIMIT_NEXT_HOPS);

	route->node = (uint32_t)field_number(fields, "node", 0, net->node_count - 1);
	read_prefix(fields, route);
	route->metric = (uint32_t)field_number_or(fields, "metric", 0, UINT32_MAX, 0);
	route->remove = field_flag(fields, "remove");
	route->port_count = (uint32_t)json_array_size(ports);
	for (uint32_t i = 0; i < route->port_count; i++)
		route->ports[i] = (uint32_t)field_item(fields, "ports", json_array_get(ports, i), 0,
						       net->port_count - 1);
}

int serve_routes(struct agent *agent, struct request *request, struct error *err)
{
	struct fields fields = fields_of(request->body, err);
	const json_t *routes = field_list(&fields, "routes", 0, SIZE_MAX);
	struct netlink_batch *batch = netlink_batch_new();
	struct net_route route;

	for (size_t i = 0; i < json_array_size(routes); i++) {
		fields.object = json_array_get(routes, i);
		read_route(&fields, agent->net, &route);
		if (fields_status(&fields))
			break;
		route_change(batch, agent->net, &route);
	}
	return netlink_batch_finish(batch, err) ? -1 : fields_status(&fields);
}

static void list_route(const struct net_route *route, void *list)
{
	char address[INET_ADDRSTRLEN];
	json_t *ports = json_array();

	for (uint32_t i = 0; i < route->port_count; i++)
		json_array_append_new(ports, json_integer(route->ports[i]));
	inet_ntop(AF_INET, &route->to, address, sizeof(address));
	json_array_append_new(list, json_pack("{s:o, s:I, s:o}", "to",
					      json_sprintf("%s/%u", address, route->prefix_length),
					      "metric", (json_int_t)route->metric, "ports", ports));
}

int serve_table(struct agent *agent, struct request *request, struct error *err)
{
	struct fields fields = fields_of(request->body, err);
	uint32_t node = (uint32_t)field_number(&fields, "node", 0, agent->net->node_count - 1);
	json_t *list;

	if (fields_status(&fields))
		return -1;
	list = json_array();
	json_object_set_new(request->reply, "routes", list);
	return route_list(agent->net, node, list_route, list, err);
}
