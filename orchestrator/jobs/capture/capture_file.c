// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/capture/capture_file.h"

#include <errno.h>
#include <fcntl.h>
#include <pcap/pcap.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/timers.h"

#define SNAPSHOT_BYTES 65535

struct capture_file {
	pcap_t *format;
	pcap_dumper_t *dumper;
	char *path;
	char *draft; /* where it is written until then */
	int error;
};

static void release(struct capture_file *file)
{
	if (file->dumper)
		pcap_dump_close(file->dumper);
	if (file->format)
		pcap_close(file->format);
	unlink(file->draft);
	free(file->draft);
	free(file->path);
	free(file);
}

static struct capture_file *start(struct capture_file *file, int fd, struct error *err)
{
	FILE *stream = fd < 0 ? NULL : fdopen(fd, "wb");

	if (stream)
		file->format = pcap_open_dead_with_tstamp_precision(DLT_EN10MB, SNAPSHOT_BYTES,
								    PCAP_TSTAMP_PRECISION_NANO);
	if (file->format)
		file->dumper = pcap_dump_fopen(file->format, stream);
	if (file->dumper && !pcap_dump_flush(file->dumper))
		return file;
	error_errno(err, "cannot write %s", file->path);
	if (stream && !file->format)
		fclose(stream);
	else if (!stream && fd >= 0)
		close(fd);
	release(file);
	return NULL;
}

struct capture_file *capture_file_open(const char *path, struct error *err)
{
	struct capture_file *file = xcalloc(1, sizeof(*file));

	file->path = xstrdup(path);
	/* A fixed name, so that the next run reuses what a killed one left. */
	file->draft = xasprintf("%s.part", path);
	return start(file,
		     open(file->draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666),
		     err);
}

static int check(struct capture_file *file, bool flush, struct error *err)
{
	if (!file->error &&
	    ((flush && pcap_dump_flush(file->dumper)) || ferror(pcap_dump_file(file->dumper))))
		file->error = errno ? errno : EIO;
	if (!file->error)
		return 0;
	errno = file->error;
	return error_errno(err, "cannot write %s", file->path);
}

int capture_file_append(struct capture_file *file, const void *bytes, size_t length,
			struct error *err)
{
	const unsigned char *at = bytes;
	struct captured_frame frame;

	while (length >= sizeof(frame)) {
		struct pcap_pkthdr header;

		memcpy(&frame, at, sizeof(frame));
		if (frame.length > length - sizeof(frame))
			break;
		/* At nanosecond precision, libpcap takes nanoseconds in tv_usec. */
		header.ts.tv_sec = (time_t)(frame.at_ns / NS_PER_S);
		header.ts.tv_usec = (suseconds_t)(frame.at_ns % NS_PER_S);
		header.caplen = frame.length;
		header.len = frame.length;
		pcap_dump((unsigned char *)file->dumper, &header, at + sizeof(frame));
		at += sizeof(frame) + frame.length;
		length -= sizeof(frame) + frame.length;
	}
	if (length && !file->error)
		file->error = EBADMSG;
	return check(file, false, err);
}

int capture_file_close(struct capture_file *file, struct error *err)
{
	int status = check(file, true, err);

	if (!status && rename(file->draft, file->path))
		status = error_errno(err, "cannot write %s", file->path);
	release(file);
	return status;
}
