// SPDX-License-Identifier: GPL-2.0-only
/* How slow a native lab's clock must run, and whether the machine kept up with it. */
#include <inttypes.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "agent/native/native.h"
#include "base/quantity.h"
#include "base/timers.h"

/* A packet's whole way is taken to cost as much as this many datagrams on a socket pair. */
#define DATAGRAMS_PER_PACKET 8
#define PROBE_DATAGRAMS 500
#define PROBE_BYTES 4096
#define FALLBACK_DATAGRAM_NS 2000

/* The most that the lab may run behind its own clock. */
#define MOST_LATE_NS 200000

static double datagram_ns(void)
{
	static char bytes[PROBE_BYTES];
	uint64_t start_ns, spent_ns;
	int ends[2], sent = 0;

	if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends))
		return FALLBACK_DATAGRAM_NS;
	start_ns = clock_ns(CLOCK_MONOTONIC);
	while (sent < PROBE_DATAGRAMS && write(ends[0], bytes, sizeof(bytes)) > 0 &&
	       read(ends[1], bytes, sizeof(bytes)) > 0)
		sent++;
	spent_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
	close(ends[0]);
	close(ends[1]);
	return sent ? (double)spent_ns / sent : FALLBACK_DATAGRAM_NS;
}

uint64_t native_choose_scale(uint64_t hosts_bps, uint32_t mtu)
{
	double packets_per_ns = (double)hosts_bps / 8 / mtu / 1e9;
	double needed = packets_per_ns * DATAGRAMS_PER_PACKET * datagram_ns();

	/* A round number, so that the same machine mostly chooses the same one. */
	for (uint64_t decade = 1; decade < NATIVE_MAX_SCALE; decade *= 10) {
		if ((double)decade >= needed)
			return decade;
		if (2.0 * (double)decade >= needed)
			return 2 * decade;
		if (5.0 * (double)decade >= needed)
			return 5 * decade;
	}
	return NATIVE_MAX_SCALE;
}

int native_check_pace(uint64_t late_ns, uint64_t scale, struct error *err)
{
	if (late_ns <= MOST_LATE_NS)
		return 0;
	return error_system(
		err,
		"The CPU could not keep up: at scale %" PRIu64
		" the lab ran %s behind its clock, and %s is the most that leaves its figures sound. Give a larger --scale, or leave out --native.",
		scale, time_text((double)late_ns).text, time_text(MOST_LATE_NS).text);
}
