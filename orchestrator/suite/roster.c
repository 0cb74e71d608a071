// SPDX-License-Identifier: GPL-2.0-only
#include "suite/roster.h"

#include <csv.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "base/text_file.h"
#include "suite/find.h"

#define SEED_DIGITS 15

struct roster_reader {
	struct roster *roster;
	int head_line; /* 0 if there is no head */
	size_t student_column, seed_column;
};

static void add_field(void *field, size_t length, void *data)
{
	g_autofree char *text = xstrndup(field ?: "", length);
	struct paths *fields = data;

	*ARRAY_PUSH(fields->items, fields->count) = xstrdup(text_trim(text));
}

/* libcsv takes one separator, so the other two become commas; a name may hold any, in quotes. */
static void split_fields(char *line, struct paths *fields)
{
	struct csv_parser parser;
	bool quoted = false;

	for (char *c = line; *c; c++) {
		quoted ^= *c == '"';
		if (!quoted && strchr(";\t", *c))
			*c = ',';
	}
	csv_init(&parser, 0);
	csv_parse(&parser, line, strlen(line), add_field, NULL, fields);
	csv_fini(&parser, add_field, NULL, fields);
	csv_free(&parser);
}

const struct student *roster_find(const struct roster *roster, const char *name)
{
	for (size_t i = 0; i < roster->count; i++)
		if (text_is(roster->students[i].name, name))
			return &roster->students[i];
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
	*ARRAY_PUSH(reader->roster->students, reader->roster->count) =
		(struct student){ xstrdup(student), strtoull(seed, NULL, 10) };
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
		if (fields.count && *line != '#' && lines.number > reader->head_line)
			failed = read_row(reader, &fields, err);
		paths_free(&fields);
	}
	if (failed)
		return error_locate(err, path, lines.number);
	if (reader->roster->count)
		return 0;
	error_input(err, "this lists nobody. Write a line a student, as in \"ada,17\".");
	return error_locate(err, path, 0);
}

int roster_read(struct roster *roster, const char *path, struct error *err)
{
	g_autofree char *text = text_read(path, err);

	return text ? read_rows(&(struct roster_reader){ roster }, text, path, err) : -1;
}

void roster_free(struct roster *roster)
{
	for (size_t i = 0; i < roster->count; i++)
		free(roster->students[i].name);
	free(roster->students);
}
