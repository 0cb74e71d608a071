// SPDX-License-Identifier: GPL-2.0-only
#include "suite/resume.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "agent/guest_files.h"
#include "base/alloc.h"
#include "base/doc.h"
#include "base/file.h"
#include "base/inputs.h"
#include "base/text_file.h"
#include "suite/folder.h"

static void print_identity(struct strbuf *out, const char *folder, const char *name)
{
	g_autofree char *path = path_join(folder, name);
	struct stat file = { 0 };

	stat(path, &file);
	strbuf_printf(out, " %jd %jd.%ld", (intmax_t)file.st_size, (intmax_t)file.st_mtime,
		      file.st_mtim.tv_nsec);
}

/* A budget does not change a run that reached its verdict. */
static struct digest digest_command(const struct run *run)
{
	struct run unlimited = *run;
	struct strbuf text = { 0 };
	struct digest digest;
	struct error ignored;
	g_autofree char *guest = guest_folder(false, &ignored);

	unlimited.options.budget_ns = 0;
	run_print_arguments(&text, &unlimited);
	print_identity(&text, NULL, "/proc/self/exe");
	print_identity(&text, guest, GUEST_KERNEL_FILE);
	print_identity(&text, guest, GUEST_MODULE_FILE);
	print_identity(&text, guest, GUEST_AGENT_FILE);
	digest = digest_of(text.data);
	strbuf_free(&text);
	return digest;
}

json_t *resume_watch(const struct run *run)
{
	json_t *inputs = json_pack("{ss}", "command", digest_command(run).text);

	inputs_record(inputs);
	return inputs;
}

static struct digest digest_now(enum input_kind kind, const char *name)
{
	struct error ignored;
	g_autofree char *text = NULL;

	/* Reading a pipe would empty it, or wait for ever. */
	if (kind != INPUT_TEXT || !input_digest(INPUT_BYTES, name).text[0])
		return input_digest(kind, name);
	text = text_read(name, &ignored);
	return digest_of(text);
}

static bool inputs_unchanged(const json_t *inputs)
{
	const json_t *digest;
	const char *name;

	for (enum input_kind kind = 0; kind < INPUT_KINDS; kind++)
		json_object_foreach(json_object_get(inputs, input_fields[kind]), name, digest)
			if (strcmp(digest_now(kind, name).text, json_string_value(digest) ?: "?") !=
			    0)
				return false;
	return json_object_size(json_object_get(inputs, input_fields[INPUT_TEXT])) > 0;
}

bool resume_run(struct run *run, char **doubt)
{
	struct error ignored;
	const json_t *inputs;

	if (folder_load(run, &ignored))
		return false;
	inputs = json_object_get(run->cost, "inputs");
	if (doc_verdict(run->result) != VERDICT_ERROR &&
	    doc_is(inputs, "command", digest_command(run).text) && inputs_unchanged(inputs)) {
		if (!*doc_text(inputs, "doubt"))
			return true;
		if (doubt && !*doubt)
			*doubt = xstrdup(doc_text(inputs, "doubt"));
	}
	run_forget(run);
	return false;
}

const char *resume_conflict(json_t *seen, const json_t *cost)
{
	const char *name;
	json_t *digest;

	json_object_foreach(
		json_object_get(json_object_get(cost, "inputs"), input_fields[INPUT_TEXT]), name,
		digest) {
		if (json_object_get(seen, name) && !json_equal(json_object_get(seen, name), digest))
			return name;
		json_object_set(seen, name, digest);
	}
	return NULL;
}
