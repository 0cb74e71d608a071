// SPDX-License-Identifier: GPL-2.0-only
#include "suite/resume.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/doc.h"
#include "base/hash.h"
#include "base/text_file.h"
#include "suite/folder.h"

struct digest {
	char text[17];
};

static json_t *files_read;

static struct digest digest_of(const char *text)
{
	struct digest digest;

	snprintf(digest.text, sizeof(digest.text), "%016" PRIx64, hash_name(0, text));
	return digest;
}

/* A budget does not change a run that reached its verdict. */
static struct digest digest_command(const struct run *run)
{
	struct run unlimited = *run;
	struct strbuf text = { 0 };
	struct stat program = { 0 };
	struct digest digest;

	unlimited.options.budget_ns = 0;
	stat("/proc/self/exe", &program);
	run_print_arguments(&text, &unlimited);
	strbuf_printf(&text, " %jd %jd", (intmax_t)program.st_size, (intmax_t)program.st_mtime);
	digest = digest_of(text.data);
	strbuf_free(&text);
	return digest;
}

static void note_file(const char *path, const char *text)
{
	json_t *key = doc_new_text(path);

	doc_set_text(files_read, json_string_value(key), digest_of(text).text);
	json_decref(key);
}

json_t *resume_watch(const struct run *run)
{
	files_read = json_object();
	text_watch(note_file);
	return json_pack("{ssso}", "command", digest_command(run).text, "files", files_read);
}

static bool files_unchanged(json_t *files)
{
	const json_t *digest;
	struct error ignored;
	const char *path;

	json_object_foreach(files, path, digest) {
		char *text = text_read(path, &ignored);
		bool same = text && !strcmp(digest_of(text).text, json_string_value(digest) ?: "");

		free(text);
		if (!same)
			return false;
	}
	return json_object_size(files) > 0;
}

bool resume_run(struct run *run)
{
	struct error ignored;
	const json_t *inputs;

	if (folder_load(run, &ignored))
		return false;
	inputs = json_object_get(run->cost, "inputs");
	if (doc_verdict(run->result) != VERDICT_ERROR &&
	    doc_is(inputs, "command", digest_command(run).text) &&
	    files_unchanged(json_object_get(inputs, "files")))
		return true;
	run_forget(run);
	return false;
}
