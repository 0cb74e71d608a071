// SPDX-License-Identifier: GPL-2.0-only
#include "agent/net/module.h"

#include <string.h>
#include <linux/genetlink.h>

#include "agent/net/netlink.h"

#define BINDINGS_PER_MESSAGE 128

struct genl_room {
	_Alignas(struct nlmsghdr) char bytes[NETLINK_MESSAGE_ROOM];
};

/* Collects the payload of every attribute of one type. */
struct collector {
	uint16_t type;
	struct strbuf *into;
};

static struct nlmsghdr *begin(struct genl_room *room, uint16_t family, uint8_t command)
{
	struct nlmsghdr *message = mnl_nlmsg_put_header(room->bytes);
	struct genlmsghdr *head = mnl_nlmsg_put_extra_header(message, sizeof(*head));

	message->nlmsg_type = family;
	head->cmd = command;
	head->version = ROCE_GENL_VERSION;
	return message;
}

static struct nlmsghdr *begin_for_lab(struct genl_room *room, const struct net *net,
				      uint8_t command)
{
	struct nlmsghdr *message = begin(room, net->module_family, command);

	mnl_attr_put_u32(message, ROCE_A_LAB, net->lab);
	return message;
}

static void collect(const struct nlmsghdr *reply, void *data)
{
	const struct collector *collector = data;
	const struct nlattr *attr;

	mnl_attr_for_each(attr, reply, sizeof(struct genlmsghdr)) {
		if (mnl_attr_get_type(attr) == collector->type)
			strbuf_add(collector->into, mnl_attr_get_payload(attr),
				   mnl_attr_get_payload_len(attr));
	}
}

/* Asks for an answer with one attribute of a known size. */
static int ask_for(const struct net *net, struct nlmsghdr *message, const char *what, uint16_t type,
		   void *value, size_t size, struct error *err)
{
	struct strbuf answer = { 0 };
	struct collector collector = { type, &answer };
	int status = netlink_ask(net->module_socket, message, what, collect, &collector, err);

	if (!status && answer.length != size)
		status = error_system(err, "cannot %s: the kernel's answer is malformed", what);
	if (!status)
		memcpy(value, answer.data, size);
	strbuf_free(&answer);
	return status;
}

int module_open(struct net *net, struct error *err)
{
	struct nlmsghdr *message;
	struct genl_room room;

	net->module_socket = netlink_open(NETLINK_GENERIC, err);
	if (!net->module_socket)
		return -1;
	message = begin(&room, GENL_ID_CTRL, CTRL_CMD_GETFAMILY);
	mnl_attr_put_strz(message, CTRL_ATTR_FAMILY_NAME, ROCE_GENL_NAME);
	return ask_for(net, message, "find the sch_roce module", CTRL_ATTR_FAMILY_ID,
		       &net->module_family, sizeof(net->module_family), err);
}

int module_start(const struct net *net, uint64_t *origin_ns, struct error *err)
{
	struct genl_room room;

	return ask_for(net, begin_for_lab(&room, net, ROCE_CMD_START), "start the lab's clock",
		       ROCE_A_ORIGIN, origin_ns, sizeof(*origin_ns), err);
}

int module_watch(struct net *net, struct error *err)
{
	struct genl_room room;

	net->watch_socket = netlink_open(NETLINK_GENERIC, err);
	if (!net->watch_socket)
		return -1;
	return netlink_ask(net->watch_socket, begin_for_lab(&room, net, ROCE_CMD_WATCH),
			   "watch the lab's devices", NULL, NULL, err);
}

uint32_t module_read_news(const struct nlmsghdr *news, bool *up)
{
	uint32_t port = NET_NO_PORT;
	const struct nlattr *attr;

	*up = false;
	mnl_attr_for_each(attr, news, sizeof(struct genlmsghdr)) {
		if (mnl_attr_get_type(attr) == ROCE_A_PORT)
			port = mnl_attr_get_u32(attr);
		*up |= mnl_attr_get_type(attr) == ROCE_A_UP;
	}
	return port;
}

int module_settle(const struct net *net, struct error *err)
{
	struct genl_room room;

	return netlink_ask(net->module_socket, begin_for_lab(&room, net, ROCE_CMD_SETTLE),
			   "settle the lab", NULL, NULL, err);
}

int module_bind(const struct net *net, const struct roce_binding *bindings, size_t count,
		struct error *err)
{
	while (count) {
		size_t some = count < BINDINGS_PER_MESSAGE ? count : BINDINGS_PER_MESSAGE;
		struct genl_room room;
		struct nlmsghdr *message = begin_for_lab(&room, net, ROCE_CMD_BIND);

		mnl_attr_put(message, ROCE_A_BINDINGS, some * sizeof(*bindings), bindings);
		if (netlink_ask(net->module_socket, message, "bind queue pairs to their meters",
				NULL, NULL, err))
			return -1;
		bindings += some;
		count -= some;
	}
	return 0;
}

int module_dump(const struct net *net, uint8_t command, struct strbuf *records, struct error *err)
{
	struct collector collector = { ROCE_A_RECORDS, records };
	struct genl_room room;
	struct nlmsghdr *message = begin_for_lab(&room, net, command);

	message->nlmsg_flags = NLM_F_DUMP;
	return netlink_ask(net->module_socket, message, "collect the lab's records", collect,
			   &collector, err);
}
