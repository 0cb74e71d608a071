// SPDX-License-Identifier: GPL-2.0-only
#include "logic/frames.h"

#define CONTROL_OPCODE 0x0101

/* Offsets in a control frame. */
enum {
	SOURCE_MAC = 6,
	ETHERTYPE = 12,
	OPCODE = 14,
	VECTOR = 16,
	VALUES = 18
};

/* Offsets from the IPv4 header. */
enum {
	IP_TOS = 1,
	IP_LENGTH = 2,
	IP_ID = 4,
	IP_FRAGMENT = 6,
	IP_TTL = 8,
	IP_PROTOCOL = 9,
	IP_CHECKSUM = 10,
	IP_FROM = 12,
	IP_TO = 16,
	UDP_FROM = 20,
	UDP_TO = 22,
	UDP_LENGTH = 24,
	UDP_CHECKSUM = 26,
	BTH_OPCODE = 28,
	BTH_PKEY = 30,
	BTH_ECN = 32,
	BTH_QPN = 33,
	BTH_ACK = 36,
	BTH_PSN = 37,
};

enum {
	PLAIN_IPV4 = 0x45,
	DONT_FRAGMENT = 0x4000,
	UDP = 17,
	BECN = 0x40,
	NOTICE_TTL = 64
};

static void put(__u8 *at, unsigned int bytes, __u32 value)
{
	while (bytes--) {
		at[bytes] = value;
		value >>= 8;
	}
}

static __u32 get(const __u8 *at, unsigned int bytes)
{
	__u32 value = 0;

	while (bytes--)
		value = value << 8 | *at++;
	return value;
}

void roce_control_build(__u8 *frame, const __u8 *source_mac, const struct roce_control *control)
{
	static const __u8 link_local[] = { 0x01, 0x80, 0xc2, 0x00, 0x00, 0x01 };
	size_t width = control->credit ? 4 : 2;

	memset(frame, 0, ROCE_MIN_FRAME);
	memcpy(frame, link_local, sizeof(link_local));
	memcpy(frame + SOURCE_MAC, source_mac, sizeof(link_local));
	put(frame + ETHERTYPE, 2, control->credit ? ROCE_ETHERTYPE_CREDIT : ROCE_ETHERTYPE_PFC);
	put(frame + OPCODE, 2, CONTROL_OPCODE);
	put(frame + VECTOR, 2, control->prios);
	for (size_t prio = 0; prio < ROCE_PRIOS; prio++)
		if (control->prios & 1U << prio)
			put(frame + VALUES + prio * width, width, control->value[prio]);
}

bool roce_control_parse(const __u8 *frame, size_t bytes, struct roce_control *control)
{
	size_t width;

	if (bytes < ROCE_MIN_FRAME || get(frame + OPCODE, 2) != CONTROL_OPCODE)
		return false;
	control->credit = get(frame + ETHERTYPE, 2) == ROCE_ETHERTYPE_CREDIT;
	if (!control->credit && get(frame + ETHERTYPE, 2) != ROCE_ETHERTYPE_PFC)
		return false;

	width = control->credit ? 4 : 2;
	control->prios = frame[VECTOR + 1];
	for (size_t prio = 0; prio < ROCE_PRIOS; prio++)
		control->value[prio] =
			control->prios & 1U << prio ? get(frame + VALUES + prio * width, width) : 0;
	return true;
}

bool roce_packet_parse(const __u8 *ip, size_t bytes, struct roce_packet *packet)
{
	if (bytes < ROCE_HEADER_BYTES + ROCE_ICRC_BYTES || ip[0] != PLAIN_IPV4 ||
	    ip[IP_PROTOCOL] != UDP || get(ip + UDP_TO, 2) != ROCE_UDP_PORT ||
	    get(ip + IP_FRAGMENT, 2) != DONT_FRAGMENT || get(ip + IP_LENGTH, 2) != bytes ||
	    get(ip + UDP_LENGTH, 2) != bytes - UDP_FROM)
		return false;

	memcpy(&packet->from, ip + IP_FROM, sizeof(packet->from));
	memcpy(&packet->to, ip + IP_TO, sizeof(packet->to));
	packet->udp_port = get(ip + UDP_FROM, 2);
	packet->number = get(ip + IP_ID, 2);
	packet->qpn = get(ip + BTH_QPN, 3);
	packet->psn = get(ip + BTH_PSN, 3);
	packet->tos = ip[IP_TOS];
	packet->opcode = ip[BTH_OPCODE];
	packet->attempt = ip[BTH_ACK] & ROCE_MAX_ATTEMPT;
	packet->ecn_echo = ip[BTH_ECN] & BECN && packet->opcode != ROCE_OPCODE_CNP;
	return true;
}

void roce_packet_number(__u8 *ip, __u16 number, __u8 attempt)
{
	put(ip + IP_ID, 2, number);
	ip[BTH_ACK] = (ip[BTH_ACK] & ~ROCE_MAX_ATTEMPT) | attempt;
}

void roce_packet_echo(__u8 *ip)
{
	ip[BTH_ECN] |= BECN;
}

void roce_notice_build(__u8 *ip, const struct roce_packet *notice)
{
	memset(ip, 0, ROCE_NOTICE_BYTES);
	ip[0] = PLAIN_IPV4;
	ip[IP_TOS] = notice->tos;
	put(ip + IP_LENGTH, 2, ROCE_NOTICE_BYTES);
	put(ip + IP_FRAGMENT, 2, DONT_FRAGMENT);
	ip[IP_TTL] = NOTICE_TTL;
	ip[IP_PROTOCOL] = UDP;
	memcpy(ip + IP_FROM, &notice->from, sizeof(notice->from));
	memcpy(ip + IP_TO, &notice->to, sizeof(notice->to));
	put(ip + UDP_FROM, 2, notice->udp_port);
	put(ip + UDP_TO, 2, ROCE_UDP_PORT);
	put(ip + UDP_LENGTH, 2, ROCE_NOTICE_BYTES - UDP_FROM);
	ip[BTH_OPCODE] = notice->opcode;
	put(ip + BTH_PKEY, 2, 0xffff);
	ip[BTH_ECN] = notice->opcode == ROCE_OPCODE_CNP || notice->ecn_echo ? BECN : 0;
	put(ip + BTH_QPN, 3, notice->qpn);
	put(ip + BTH_PSN, 3, notice->psn);
	roce_packet_number(ip, notice->number, notice->attempt);
}

/* It starts from eight bytes of ones, and reads as ones every field that a router may change. */
static __u32 icrc(const __u8 *ip, size_t bytes, roce_crc_fn *crc32)
{
	__u8 masked[8 + ROCE_HEADER_BYTES], *header = masked + 8;
	__u32 crc;

	memset(masked, 0xff, 8);
	memcpy(header, ip, ROCE_HEADER_BYTES);
	header[IP_TOS] = header[IP_TTL] = header[BTH_ECN] = 0xff;
	put(header + IP_CHECKSUM, 2, 0xffff);
	put(header + UDP_CHECKSUM, 2, 0xffff);
	crc = crc32(~0U, masked, sizeof(masked));
	crc = crc32(crc, ip + ROCE_HEADER_BYTES, bytes - ROCE_HEADER_BYTES - ROCE_ICRC_BYTES);
	return __builtin_bswap32(~crc); /* it travels least significant byte first */
}

void roce_packet_seal(__u8 *ip, size_t bytes, roce_crc_fn *crc32)
{
	__u32 sum = 0;

	put(ip + IP_CHECKSUM, 2, 0);
	for (size_t at = 0; at < UDP_FROM; at += 2)
		sum += get(ip + at, 2);
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	put(ip + IP_CHECKSUM, 2, ~sum);
	put(ip + bytes - ROCE_ICRC_BYTES, ROCE_ICRC_BYTES, icrc(ip, bytes, crc32));
}

bool roce_icrc_good(const __u8 *ip, size_t bytes, roce_crc_fn *crc32)
{
	return get(ip + bytes - ROCE_ICRC_BYTES, ROCE_ICRC_BYTES) == icrc(ip, bytes, crc32);
}
