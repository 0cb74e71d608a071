// SPDX-License-Identifier: GPL-2.0-only
#include "base/inputs.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/doc.h"
#include "base/hash.h"
#include "base/limits.h"

const char *const input_fields[INPUT_KINDS] = { "files", "opened", "environment" };

static json_t *inputs;

struct digest digest_of(const char *text)
{
	struct digest digest = { "none" };

	if (text)
		snprintf(digest.text, sizeof(digest.text), "%016" PRIx64, hash_name(0, text));
	return digest;
}

struct digest input_digest(enum input_kind kind, const char *name)
{
	g_autofree char *bytes = NULL, *sum = NULL;
	struct stat status;
	size_t length;

	if (kind == INPUT_VARIABLE)
		return digest_of(getenv(name));
	if (stat(name, &status))
		return digest_of(NULL);
	if (!S_ISREG(status.st_mode) || status.st_size > LIMIT_FILE_BYTES ||
	    !g_file_get_contents(name, &bytes, &length, NULL))
		return (struct digest){ "" };
	sum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, length);
	return digest_of(sum);
}

void inputs_record(json_t *record)
{
	inputs = record;
	for (enum input_kind kind = 0; kind < INPUT_KINDS; kind++)
		json_object_set_new(inputs, input_fields[kind], json_object());
}

void inputs_doubt(const char *why)
{
	if (inputs && !json_object_get(inputs, "doubt"))
		doc_set_text(inputs, "doubt", why);
}

static void note_digest(enum input_kind kind, const char *name, struct digest digest)
{
	json_t *digests = json_object_get(inputs, input_fields[kind]);

	if (!digest.text[0] || !g_utf8_validate(name, -1, NULL))
		inputs_doubt("it reads a file that cannot be compared");
	else if (json_object_get(digests, name) && !doc_is(digests, name, digest.text))
		inputs_doubt("a file changed while it ran");
	else
		doc_set_text(digests, name, digest.text);
}

void inputs_note(enum input_kind kind, const char *name)
{
	if (inputs)
		note_digest(kind, name, input_digest(kind, name));
}

void inputs_note_text(const char *path, const char *text)
{
	if (inputs)
		note_digest(INPUT_TEXT, path, digest_of(text));
}

bool input_exists(const char *path)
{
	if (!access(path, F_OK))
		return true;
	inputs_note(INPUT_BYTES, path);
	return false;
}
