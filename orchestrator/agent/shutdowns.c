// SPDX-License-Identifier: GPL-2.0-only
/*
 * Programs may set a device down, as an operator shuts a port. The lab must hear of it, to route
 * round the cable, and to put back the routes that Linux removed once the device is up again.
 */
#include <sys/epoll.h>

#include "agent/net/module.h"
#include "agent/net/veth.h"
#include "agent/requests.h"
#include "base/alloc.h"

static void take_news(const struct nlmsghdr *news, void *data)
{
	struct agent *agent = data;
	struct net *net = agent->net;
	struct netlink_batch *batch;
	struct error ignored;
	bool up;
	uint32_t port = module_read_news(news, &up);

	if (port >= net->port_count)
		return;
	net->ports[port].shut = !up;
	/* This fails only for a device that has been removed, or shut again, since. */
	batch = netlink_batch_new();
	if (up)
		link_add_neighbour(batch, net, port);
	link_settle_carrier(batch, net, port);
	link_settle_carrier(batch, net, (uint32_t)net->ports[port].config.identity.peer);
	netlink_batch_finish(batch, &ignored);
	agent_event(agent, "shutdown", json_pack("{s:i, s:b}", "port", (int)port, "shut", !up));
	agent->wake = true;
}

void shutdowns_take(struct agent *agent)
{
	if (agent->net->watch_socket)
		netlink_drain(agent->net->watch_socket, take_news, agent);
}

static void news_ready(struct watch *watch, uint32_t events)
{
	(void)events;
	shutdowns_take(container_of(watch, struct agent, shutdowns));
}

int shutdowns_watch(struct agent *agent, struct error *err)
{
	if (module_watch(agent->net, err))
		return -1;
	agent->shutdowns = (struct watch){ netlink_fd(agent->net->watch_socket), news_ready };
	return loop_watch(agent->loop, &agent->shutdowns, EPOLLIN, err);
}
