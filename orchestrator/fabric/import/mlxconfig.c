// SPDX-License-Identifier: GPL-2.0-only
/*
 * What "mlxconfig query" prints: headings, and then a name and a value on each line. With -e there
 * are three values, and a star before the lines that differ from the default.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/strbuf.h"
#include "fabric/import/import.h"
#include "fabric/settings/mlx5_names.h"

#define MOST_WORDS 8
#define WITH_ALL_COLUMNS 4 /* the name, the default, the current value and the next boot's */

struct mlxconfig_reader {
	const char *path;
	struct lines lines;
	struct sheet *sheet;
	int devices;
	struct strbuf used;
	struct strbuf left_out;
	bool second_port;
};

/* "True(1)" gives "1". */
static char *bare_value(char *word)
{
	char *open = strchr(word, '(');

	if (!open)
		return word;
	*strchrnul(open, ')') = '\0';
	return open + 1;
}

static void add(struct mlxconfig_reader *reader, const char *name, const char *value,
		const char *key)
{
	struct origin origin = { reader->path, reader->lines.number, key };

	sheet_add(reader->sheet,
		  (struct entry){ .place = "nic", .name = name, .value = value, .origin = origin });
	strbuf_separate(&reader->used, ", ");
	strbuf_puts(&reader->used, key);
}

/* A mask of the priorities that have congestion control; the lab has it for all or none. */
static void add_priority_mask(struct mlxconfig_reader *reader, const char *value, const char *key)
{
	unsigned long mask = strtoul(value, NULL, 0);

	add(reader, "cc", mask ? "dcqcn" : "none", key);
	if (mask && mask != 0xff)
		findings_add(&reader->sheet->notes, FINDING_ASSUMED, "mlxconfig", reader->path,
			     reader->lines.number, "%s takes in RoCE's priority.", key);
}

static void read_field(struct mlxconfig_reader *reader, const char *key, const char *value)
{
	char *name = xstrndup(key, strlen(key) - (text_ends(key, "_P1") ? strlen("_P1") : 0));
	const struct mlx5_name *known = mlx5_name_find(name);

	if (text_ends(key, "_P2") || reader->devices > 1) {
		reader->second_port = true;
	} else if (known) {
		add(reader, known->name, value, key);
		if (known->assumed)
			findings_add(&reader->sheet->notes, FINDING_ASSUMED, "mlxconfig",
				     reader->path, reader->lines.number, "%s %s.", key,
				     known->assumed);
	} else if (text_is(name, "ROCE_CC_PRIO_MASK") && isdigit((unsigned char)*value)) {
		add_priority_mask(reader, value, key);
	} else {
		strbuf_separate(&reader->left_out, ", ");
		strbuf_puts(&reader->left_out, key);
	}
	free(name);
}

static int read_line(struct mlxconfig_reader *reader, char *line, struct error *err)
{
	char *all[MOST_WORDS], **words = all;
	size_t count;

	if (text_starts(line, "Device #"))
		reader->devices++;
	*strchrnul(line, '#') = '\0';
	count = text_split(line + (*line == '*'), words, MOST_WORDS);
	if (count && text_is(words[0], "RO")) {
		words++;
		count--;
	}
	if (!count || (!strchr(words[0], '_') && count != 2) || strchr(words[0], ':') ||
	    !isalpha((unsigned char)words[0][0]) || text_is(words[0], "Device"))
		return 0;
	if (count == 1) {
		error_input(err, "%.80s has no value. Is the file cut short?", words[0]);
		return error_locate(err, reader->path, reader->lines.number);
	}
	read_field(
		reader, words[0],
		bare_value(words[count >= WITH_ALL_COLUMNS && (isdigit((unsigned char)*words[2]) ||
							       strchr(words[2], '(')) ?
					 2 :
					 1]));
	return 0;
}

static int finish(struct mlxconfig_reader *reader, struct error *err)
{
	struct findings *notes = &reader->sheet->notes;

	if (!reader->used.length) {
		error_input(
			err,
			"this mlxconfig output has no congestion control field for the first "
			"port, such as RPG_AI_RATE_P1. Save all that \"mlxconfig query\" prints.");
		return error_locate(err, reader->path, 0);
	}
	findings_add(notes, FINDING_USED, "mlxconfig", reader->path, 0, "%s.", reader->used.data);
	if (reader->second_port)
		findings_add(
			notes, FINDING_ASSUMED, "mlxconfig", reader->path, 0,
			"Every NIC is like the first port of the first device. Fields that end in _P2, "
			"and further devices, are not read.");
	if (reader->left_out.length)
		findings_add(notes, FINDING_NOT_MODELLED, "mlxconfig", reader->path, 0, "%s.",
			     reader->left_out.data);
	return 0;
}

static int read_file(const struct import *import)
{
	struct mlxconfig_reader reader = { .path = import->path,
					   .lines.rest = import->text,
					   .sheet = import->sheet };
	int result = 0;
	char *line;

	/* What the output leaves out is at the factory's value, and not at the lab's default. */
	sheet_add(import->sheet, (struct entry){ .place = "nic",
						 .name = ENTRY_LOAD,
						 .value = "mlx5",
						 .origin.file = import->path });
	while (!result && (line = lines_next(&reader.lines)))
		result = read_line(&reader, line, import->err);
	if (!result)
		result = finish(&reader, import->err);
	strbuf_free(&reader.used);
	strbuf_free(&reader.left_out);
	return result;
}

static bool recognises(const char *line, const struct rows *row)
{
	return text_starts(line, "Configurations:") ||
	       (row->count > 1 && text_ends(row->words[0], "_P1"));
}

const struct file_format mlxconfig_format = { CONTENT_SETTINGS, false, recognises, read_file };
