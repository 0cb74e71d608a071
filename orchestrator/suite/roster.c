// SPDX-License-Identifier: GPL-2.0-only
#include "suite/roster.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/doc.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "base/text_file.h"
#include "suite/find.h"

#define SEPARATORS ",;\t"
#define SEED_DIGITS 15

struct roster_reader {
	json_t *roster;
	int head_line; /* 0 if there is no head */
	size_t student_column, seed_column;
};

static void split_fields(const char *line, struct paths *fields)
{
	struct strbuf field = { 0 };
	bool quoted = false;

	do {
		if (*line == '"' && quoted && line[1] == '"') {
			strbuf_putc(&field, *line++);
		} else if (*line == '"') {
			quoted = !quoted;
		} else if (*line && (quoted || !strchr(SEPARATORS, *line))) {
			strbuf_putc(&field, *line);
		} else {
			char *raw = strbuf_take(&field);

			*ARRAY_PUSH(fields->items, fields->count) = xstrdup(text_trim(raw));
			free(raw);
		}
	} while (*line++);
}

const char *roster_find(const json_t *roster, const char *student)
{
	const json_t *seed;
	const char *name;

	json_object_foreach((json_t *)roster, name, seed)
		if (text_is(name, student))
			return name;
	return NULL;
}

/* The student's column is the one so named, or else the first other one that has a name. */
static bool read_head(struct roster_reader *reader, const struct paths *fields)
{
	size_t seed = 0;

	while (seed < fields->count && !text_is(fields->items[seed], "seed"))
		seed++;
	if (seed == fields->count)
		return false;
	reader->seed_column = seed;
	for (size_t i = fields->count; i-- > 0;)
		if (i != seed && *fields->items[i])
			reader->student_column = i;
	for (size_t i = 0; i < fields->count; i++)
		if (text_is(fields->items[i], "student"))
			reader->student_column = i;
	return true;
}

/* Whatever stands above the head, such as a title, is no row. */
static void find_head(struct roster_reader *reader, const char *text)
{
	char *copy = xstrdup(text), *line;
	struct lines lines = { .rest = copy };

	while (!reader->head_line && (line = lines_next(&lines))) {
		struct paths fields = { 0 };

		split_fields(line, &fields);
		if (*line != '#' && read_head(reader, &fields))
			reader->head_line = lines.number;
		paths_free(&fields);
	}
	free(copy);
}

/* Spreadsheets may add ".0". */
static bool is_seed(const char *text)
{
	size_t digits = strspn(text, "0123456789");

	return digits && digits <= SEED_DIGITS && (!text[digits] || !strcmp(text + digits, ".0"));
}

static int read_row(struct roster_reader *reader, const struct paths *fields, struct error *err)
{
	size_t seed_column = reader->seed_column, last = fields->count - 1;
	const char *student, *seed;

	while (last && !*fields->items[last])
		last--;
	if (!*fields->items[last])
		return 0;
	if (!reader->head_line)
		seed_column = last ?: 1;
	student = reader->student_column <= last ? fields->items[reader->student_column] : "";
	seed = seed_column <= last ? fields->items[seed_column] : "";
	if (!*student || !*seed)
		return error_input(err, "this row has no %s. Write both, as in \"ada,17\".",
				   *student ? "seed" : "student");
	if (!is_seed(seed))
		return error_input(err, "the seed \"%s\" is not a whole number of up to %d digits.",
				   seed, SEED_DIGITS);
	if (roster_find(reader->roster, student))
		return error_input(err, "\"%s\" is listed twice. Keep one.", student);
	doc_set_number(reader->roster, student, strtod(seed, NULL));
	return 0;
}

static int read_rows(struct roster_reader *reader, char *text, const char *path, struct error *err)
{
	struct lines lines = { .rest = text };
	int failed = 0;
	char *line;

	find_head(reader, text);
	while (!failed && (line = lines_next(&lines))) {
		struct paths fields = { 0 };

		split_fields(line, &fields);
		if (*line != '#' && lines.number > reader->head_line)
			failed = read_row(reader, &fields, err);
		paths_free(&fields);
	}
	if (failed)
		return error_locate(err, path, lines.number);
	if (json_object_size(reader->roster))
		return 0;
	error_input(err, "this lists nobody. Write a line a student, as in \"ada,17\".");
	return error_locate(err, path, 0);
}

json_t *roster_read(const char *path, struct error *err)
{
	struct roster_reader reader = { .roster = json_object() };
	char *text = text_read(path, err);
	int failed = !text || read_rows(&reader, text, path, err);

	free(text);
	if (!failed)
		return reader.roster;
	json_decref(reader.roster);
	return NULL;
}
