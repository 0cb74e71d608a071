// SPDX-License-Identifier: GPL-2.0-only
/*
 * Forwarding follows the namespace's FIB, as an ASIC under Linux does. Each node keeps a copy of
 * the answers by destination, and forgets it whenever the FIB's generation changes. So "ip route"
 * is the truth, while the choice among next hops is the module's (logic/path.h).
 */
#include "switch/fib.h"

#include <linux/unaligned.h>
#include <net/ip.h>
#include <net/nexthop.h>

#include "logic/frames.h"
#include "stats/tally.h"

/* The cache of routes is emptied when full, which only a scan of addresses can cause. */
#define MOST_ROUTES 16384

struct roce_route {
	struct hlist_node link;
	__be32 to;
	bool local;
	struct roce_hop_group group; /* empty if there is no route */
	struct roce_hop *hops[];
};

bool roce_routes_init(struct roce_node *node)
{
	node->route_bits = node->is_nic ? 6 : 11;
	node->routes = kcalloc(BIT(node->route_bits), sizeof(*node->routes), GFP_KERNEL);
	return node->routes;
}

void roce_routes_forget(struct roce_node *node)
{
	struct roce_route *route;
	struct hlist_node *next;

	node->own_address = 0;
	for (u32 bucket = 0; node->route_count; bucket++) {
		hlist_for_each_entry_safe(route, next, &node->routes[bucket], link) {
			hlist_del(&route->link);
			kfree(route);
			node->route_count--;
		}
	}
}

void roce_routes_free(struct roce_node *node)
{
	roce_routes_forget(node);
	kfree(node->routes);
}

static void add_hops(struct roce_node *node, struct roce_route *route, struct fib_info *info,
		     unsigned int paths)
{
	for (unsigned int path = 0; path < paths; path++) {
		struct fib_nh_common *hop = fib_info_nhc(info, path);
		struct roce_port *port =
			hop && hop->nhc_dev ? node->lab->port_of(hop->nhc_dev) : NULL;

		if (port && port->dev && port->node == node && !(hop->nhc_flags & RTNH_F_DEAD))
			route->hops[route->group.count++] = &port->hop;
	}
}

static struct roce_route *look_up(struct roce_node *node, __be32 to)
{
	struct flowi4 key = { .daddr = to, .flowi4_iif = LOOPBACK_IFINDEX };
	struct fib_result result = {};
	struct roce_route *route;
	unsigned int paths;

	guard(rcu)();
	if (ipv4_is_multicast(to) || ipv4_is_lbcast(to))
		result.type = RTN_BROADCAST;
	else if (fib_lookup(node->net, &key, &result, FIB_LOOKUP_IGNORE_LINKSTATE))
		result.type = RTN_UNREACHABLE;
	paths = result.type == RTN_UNICAST ? fib_info_num_path(result.fi) : 0;

	route = roce_alloc(node->lab, struct_size(route, hops, paths));
	if (!route)
		return NULL;
	route->to = to;
	route->local = result.type == RTN_LOCAL || result.type == RTN_BROADCAST;
	route->group.hops = route->hops;
	route->group.turn[0] = route->group.turn[1] =
		(u16)roce_mix(node->chooser.salt ^ be32_to_cpu(to));
	add_hops(node, route, result.fi, paths);
	return route;
}

static void follow_fib(struct roce_node *node)
{
	int version = rt_genid_ipv4(node->net);

	if (unlikely(version != node->routes_version || node->route_count >= MOST_ROUTES)) {
		roce_routes_forget(node);
		node->routes_version = version;
	}
}

/* Good until the next follow_fib(). Gives NULL only if there is no memory. */
static struct roce_route *find(struct roce_node *node, __be32 to)
{
	struct hlist_head *bucket = &node->routes[hash_32(be32_to_cpu(to), node->route_bits)];
	struct roce_route *route;

	hlist_for_each_entry(route, bucket, link)
		if (route->to == to)
			return route;

	route = look_up(node, to);
	if (route) {
		hlist_add_head(&route->link, bucket);
		node->route_count++;
	}
	return route;
}

bool roce_route_is_local(struct roce_node *node, __be32 to)
{
	struct roce_route *route;

	follow_fib(node);
	if (to && to == node->own_address)
		return true;
	route = find(node, to);
	if (!route || !route->local)
		return false;
	node->own_address = to;
	return true;
}

static struct roce_flow_fields fields_of(const struct sk_buff *skb)
{
	const struct iphdr *ip = roce_ip(skb);
	const u8 *ports = (const u8 *)(ip + 1);
	struct roce_flow_fields flow = {
		.from = ntohl(ip->saddr),
		.to = ntohl(ip->daddr),
		.protocol = ip->protocol,
	};
	enum {
		PORTS_BYTES = 4,
		QPN_OFFSET = 13
	};

	if ((ip->protocol != IPPROTO_UDP && ip->protocol != IPPROTO_TCP) || ip->ihl != 5 ||
	    ip_is_fragment(ip) || skb_headlen(skb) < ETH_HLEN + sizeof(*ip) + PORTS_BYTES)
		return flow;
	flow.from_port = get_unaligned_be16(ports);
	flow.to_port = get_unaligned_be16(ports + 2);
	if (flow.to_port == ROCE_UDP_PORT && skb_headlen(skb) >= ETH_HLEN + ROCE_HEADER_BYTES)
		flow.qpn = get_unaligned_be24(ports + QPN_OFFSET);
	return flow;
}

struct roce_port *roce_route_choose(struct roce_node *node, const struct sk_buff *skb)
{
	struct roce_flow_fields flow;
	struct roce_route *route;
	u32 at = 0;

	follow_fib(node);
	route = find(node, roce_ip(skb)->daddr);
	if (!route || !route->group.count)
		return NULL;
	if (route->group.count > 1) {
		flow = fields_of(skb);
		at = roce_path_choose(&node->chooser, &route->group, &flow, roce_wire_bytes(skb),
				      roce_now(node->lab));
	}
	return container_of(route->hops[at == ROCE_NO_HOP ? 0 : at], struct roce_port, hop);
}
