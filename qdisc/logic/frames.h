/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The frames that the module makes and reads itself: PFC (IEEE 802.1Qbb), CNPs (IBTA Annex A17),
 * and two of its own, for credits and for selective acknowledgements.
 */
#ifndef ROCE_LOGIC_FRAMES_H
#define ROCE_LOGIC_FRAMES_H

#include "logic/base.h"

#define ROCE_ETH_BYTES 14
#define ROCE_ETHERTYPE_PFC 0x8808
#define ROCE_ETHERTYPE_CREDIT 0x88b5 /* IEEE 802's first for local experiments */

#define ROCE_UDP_PORT 4791
#define ROCE_HEADER_BYTES 40 /* IPv4, UDP and BTH */
#define ROCE_ICRC_BYTES 4
#define ROCE_NOTICE_BYTES 60 /* a CNP or a SACK, from its IPv4 header */

#define ROCE_OPCODE_CNP 0x81
#define ROCE_OPCODE_SACK 0xc0 /* the first that InfiniBand leaves to manufacturers */

#define ROCE_ECN_MASK 3
#define ROCE_ECT0 2
#define ROCE_CE 3

/* What a link control frame says of each priority in `prios`: pause quanta, or a credit limit. */
struct roce_control {
	bool credit;
	__u8 prios;
	__u32 value[ROCE_PRIOS];
};

/* Fills a frame of ROCE_MIN_FRAME bytes. */
void roce_control_build(__u8 *frame, const __u8 *source_mac, const struct roce_control *control);

/* Gives false for anything but a whole PFC or credit frame. */
bool roce_control_parse(const __u8 *frame, size_t bytes, struct roce_control *control);

/*
 * A RoCEv2 packet's headers. Under selective repeat the NIC numbers a QP's packets in the IP
 * identification field, and says so, with the attempt, in the seven reserved bits after AckReq.
 */
struct roce_packet {
	__be32 from;
	__be32 to;
	__u16 udp_port;
	__u16 number;
	__u32 qpn;
	__u32 psn;
	__u8 tos;
	__u8 opcode;
	__u8 attempt;  /* 0 if the packet is not numbered */
	bool ecn_echo; /* BECN, on anything but a CNP */
};

#define ROCE_MAX_ATTEMPT 127

/* Reads a packet from its IPv4 header. Gives false if it is not well-formed RoCEv2. */
bool roce_packet_parse(const __u8 *ip, size_t bytes, struct roce_packet *packet);

/* Gives a RoCEv2 packet a number and an attempt. It then needs sealing. */
void roce_packet_number(__u8 *ip, __u16 number, __u8 attempt);

/* Sets BECN, which the ICRC does not cover. */
void roce_packet_echo(__u8 *ip);

/*
 * Fills ROCE_NOTICE_BYTES with a CNP or a SACK, which then needs sealing. A SACK's number and
 * attempt are those of the packet that arrived, and its PSN is the first number that is still
 * missing.
 */
void roce_notice_build(__u8 *ip, const struct roce_packet *notice);

/* Carries on a CRC-32, with no inversion at either end: Linux's crc32_le(). */
typedef __u32 roce_crc_fn(__u32 crc, const void *data, size_t bytes);

/* Writes the IPv4 checksum and the ICRC of a RoCEv2 packet. */
void roce_packet_seal(__u8 *ip, size_t bytes, roce_crc_fn *crc32);

bool roce_icrc_good(const __u8 *ip, size_t bytes, roce_crc_fn *crc32);

#endif
