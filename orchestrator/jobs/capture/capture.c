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
#include "lab/options.h"
#include "observe/job_record.h"

#define SUFFIX ".pcap"
#define LONGEST_STEM 200

struct capture_job {
	char *stem;
	struct capture_file *file; /* NULL unless it runs, and there is an output folder */
};

/* Either end sees all of a cable's frames, so each cable is listed once. */
static json_t *ports_of(const struct fabric *fabric, const struct place *place)
{
	bool *listed = xcalloc(fabric->cable_count, sizeof(*listed));
	json_t *ports = json_array();

	for (uint32_t i = 0; i < place->port_count; i++) {
		if (!listed[port_cable(place->ports[i])])
			json_array_append_new(ports, json_integer(place->ports[i]));
		listed[port_cable(place->ports[i])] = true;
	}
	free(listed);
	return ports;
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
	struct place place = { 0 };
	struct capture_job *capture;
	const char *name = NULL;

	option_require(options, "at", "\"leaf1>h1\"");
	option_file_name(options, "name", &name);
	if (!option_place(options, "at", &place))
		return;
	if (place.prio != PRIO_ROCE)
		options_fail(options,
			     "\"%s\": a capture takes every priority. Leave the \"#\" out.",
			     place.text);
	job->own = capture = xcalloc(1, sizeof(*capture));
	capture->stem = stem_of(name ? name : place.text);
	job->record->subject = xasprintf("at %s", place.text);
	job->record->endless = true;
	job->request = json_pack("{ssso}", "do", "capture", "ports", ports_of(lab->fabric, &place));
	place_free(&place);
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
	free(capture);
}

const struct job_type capture_type = {
	.name = "capture",
	.kind = JOB_CAPTURE,
	.options = (const char *const[]){ "at", "name", NULL },
	.prepare = prepare,
	.start = start,
	.stop = job_send_stop,
	.event = take_event,
	.release = release,
};
