// SPDX-License-Identifier: GPL-2.0-only
/* capture: the frames of some cables, in a pcap file. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/channel.h"
#include "base/text.h"
#include "fabric/fabric.h"
#include "fabric/place.h"
#include "jobs/capture/capture_file.h"
#include "lab/job.h"
#include "observe/job_record.h"

#define SUFFIX ".pcap"
#define LONGEST_STEM 200

struct capture_job {
	struct place at;
	const char *name;
	char *stem;
	struct capture_file *file; /* NULL unless it runs, and there is an output folder */
};

static const struct job_option capture_options[] = {
	{ "at", FIELD(capture_job, at), .form = FORM_PLACE, .example = "\"leaf1>h1\"" },
	{ "name", FIELD(capture_job, name), .form = FORM_FILE_NAME },
	{ 0 },
};

/* Either end sees all of a cable's frames, so each cable is listed once. */
static void list_ports(const struct fabric *fabric, const struct place *place, struct strbuf *blob)
{
	g_autofree bool *listed = xcalloc(fabric->cable_count, sizeof(*listed));

	for (uint32_t i = 0; i < place->port_count; i++) {
		if (!listed[port_cable(place->ports[i])])
			strbuf_add(blob, &place->ports[i], sizeof(place->ports[i]));
		listed[port_cable(place->ports[i])] = true;
	}
}

static char *stem_of(const char *name)
{
	char *stem = xstrndup(name, LONGEST_STEM);

	if (text_ends(stem, SUFFIX))
		stem[strlen(stem) - strlen(SUFFIX)] = '\0';
	for (char *slash = stem; (slash = strchr(slash, '/'));)
		*slash = '_';
	return stem;
}

static void prepare(struct lab *lab, struct job *job, struct options *options)
{
	struct capture_job *capture = job->own;

	if (capture->at.prio != PRIO_ROCE)
		options_fail(options,
			     "\"%s\": a capture takes every priority. Leave the \"#\" out.",
			     capture->at.text);
	capture->stem = stem_of(capture->name ?: capture->at.text);
	job->record->subject = xasprintf("at %s", capture->at.text);
	job->record->endless = true;
	list_ports(lab->fabric, &capture->at, &job->blob);
}

static int start(struct lab *lab, struct job *job, struct error *error)
{
	struct capture_job *capture = job->own;
	char *path = lab_claim_file(lab, capture->stem, SUFFIX);
	bool failed;

	if (path)
		capture->file = capture_file_open(path, error);
	failed = path && !capture->file;
	free(path);
	return failed ? -1 : job_send_request(lab, job, error);
}

static int close_file(struct capture_job *capture, struct error *error)
{
	struct capture_file *file = capture->file;

	capture->file = NULL;
	return file ? capture_file_close(file, error) : 0;
}

static int take_event(struct lab *lab, struct job *job, json_t *event, const struct message *reply,
		      struct error *error)
{
	struct capture_job *capture = job->own;
	size_t length;
	const char *bytes = event_bytes(event, reply, &length);

	(void)lab;
	if (!json_object_get(event, "offset"))
		return close_file(capture, error);
	return bytes && capture->file ? capture_file_append(capture->file, bytes, length, error) :
					0;
}

/* What was captured before a guest died is worth keeping. */
static void release(struct job *job)
{
	struct capture_job *capture = job->own;
	struct error ignored;

	close_file(capture, &ignored);
	free(capture->stem);
}

const struct job_type capture_type = {
	.name = "capture",
	.kind = JOB_CAPTURE,
	.size = sizeof(struct capture_job),
	.options = capture_options,
	.prepare = prepare,
	.start = start,
	.stop = job_send_stop,
	.event = take_event,
	.release = release,
};
