// SPDX-License-Identifier: GPL-2.0-only
#include "fabric/import/import.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text_file.h"
#include "base/inputs.h"

/* X(name) is the struct file_format NAME_format. */
/* clang-format off */
#define FORMATS(X) \
	X(sonic) \
	X(plain) \
	X(mlxconfig) \
	X(pg_lookup) \
	X(flow_list) \
	X(size_file) \
	X(ns3_topology)
/* clang-format on */

#define DECLARE(name) extern const struct file_format name##_format;
#define ADDRESS(name) &name##_format,
FORMATS(DECLARE)
static const struct file_format *const formats[] = { FORMATS(ADDRESS) };

static const struct {
	const struct file_format
		*usual; /* reads a file that no other format of this content claims */
	const char *name;
	const char *taker;
} contents[] = {
	[CONTENT_SETTINGS] = { &plain_format },
	[CONTENT_TOPOLOGY] = { &ns3_topology_format, "a topology file",
			       "fabric { topology = ... }" },
	[CONTENT_FLOWS] = { &flow_list_format, "a file of flows", "flow" },
	[CONTENT_SIZES] = { &size_file_format, "a file of flow sizes", "flow" },
};

static const struct file_format *format_of(const char *text)
{
	g_autofree char *copy = xstrdup(text);
	struct rows rows = { .lines.rest = copy };
	char *line;

	while ((line = rows_next_line(&rows))) {
		g_autofree char *words = xstrdup(line = text_trim(line));

		rows.count = text_split(words + (*words == '*'), rows.words, MOST_COLUMNS);
		for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
			if (formats[i]->recognises(line, &rows))
				return formats[i];
	}

	return &plain_format;
}

/* A failed export leaves an empty file, and the defaults must not pass for its settings. */
static int import_nothing(const char *path, struct error *err)
{
	if (text_ends(path, ".json") || text_ends(path, ".ini")) {
		error_input(err, "this file is empty. Did the command that writes it fail?");
		return error_locate(err, path, 0);
	}
	return 0;
}

int import_read(const char *path, enum content wanted, struct import import)
{
	g_autofree char *text = text_read(path, import.err);
	const struct file_format *format = text ? format_of(text) : NULL;

	if (!text)
		return -1;
	import.path = path;
	import.text = text;
	if (wanted == CONTENT_SETTINGS && !*text_skip_blanks(text))
		return import_nothing(path, import.err);
	if (format->content == wanted || wanted != CONTENT_SETTINGS)
		return (format->content == wanted ? format : contents[wanted].usual)->read(&import);
	error_input(import.err, "this looks like %s, and not like settings. Give it to %s.",
		    contents[format->content].name, contents[format->content].taker);
	return error_locate(import.err, path, 0);
}

bool import_is_layer(const char *name)
{
	g_autofree char *path = import_path_of(name);
	struct error ignored;
	g_autofree char *text = text_read(path, &ignored);

	return text && format_of(text)->is_layer;
}

int import_file(const char *name, struct sheet *sheet, struct error *err)
{
	g_autofree char *path = import_path_of(name);
	size_t before = sheet->count;

	if (import_read(path, CONTENT_SETTINGS,
			(struct import){ .notes = &sheet->notes, .err = err, .sheet = sheet }))
		return -1;
	if (name[strlen(path)]) {
		error_input(err, "only a SONiC file has ports to pick from. Leave out %.80s.",
			    name + strlen(path));
		return error_locate(err, path, 0);
	}
	if (sheet->count == before)
		findings_add(&sheet->notes, FINDING_RISK, "empty-file", path, 0,
			     "%s is empty, so it changes nothing.", path_base(path));
	return 0;
}

int import_content_of(const char *name, enum content *content, struct error *err)
{
	g_autofree char *path = import_path_of(name);
	g_autofree char *text = text_read(path, err);

	if (text)
		*content = format_of(text)->content;
	return text ? 0 : -1;
}
