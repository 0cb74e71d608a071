/* SPDX-License-Identifier: GPL-2.0-only */
/* The little of tc's binary interface that the plugin needs. Debian ships no header for it. */
#ifndef ROCE_TC_IPROUTE2_H
#define ROCE_TC_IPROUTE2_H

#include <linux/rtnetlink.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* What tc looks up as KIND_qdisc_util in q_KIND.so. It writes to next. */
struct qdisc_util {
	struct qdisc_util *next;
	const char *id;
	int (*parse_options)(struct qdisc_util *util, int argc, char **argv,
			     struct nlmsghdr *request, const char *device);
	int (*print_options)(struct qdisc_util *util, FILE *out, struct rtattr *options);
	int (*print_stats)(struct qdisc_util *util, FILE *out, struct rtattr *stats);
	void *unused[8]; /* hooks for classes and filters, and room for later ones */
};

/* No more than tc allocates for a request. */
#define TC_REQUEST_BYTES 16384

/* Set by -d. */
extern int show_details;

int addattr_l(struct nlmsghdr *request, int size, int type, const void *data, int length);
struct rtattr *addattr_nest(struct nlmsghdr *request, int size, int type);
int addattr_nest_end(struct nlmsghdr *request, struct rtattr *nest);

struct json_writer;

/* Whether -j was given. */
bool is_json_context(void);
struct json_writer *get_json_writer(void);
void jsonw_name(struct json_writer *writer, const char *name);
void jsonw_printf(struct json_writer *writer, const char *format, ...);
void jsonw_string(struct json_writer *writer, const char *text);
void jsonw_start_object(struct json_writer *writer);
void jsonw_end_object(struct json_writer *writer);
void jsonw_start_array(struct json_writer *writer);
void jsonw_end_array(struct json_writer *writer);

/* Starts a new line of text, or what stands for one under -oneline. */
void print_nl(void);

#endif
