// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading a user's file. Libraries turn its bytes into text: ICU recognises UTF-16, and
 * libunistring reads everything else as UTF-8, or as Latin-1 if it is not valid UTF-8.
 */
#include "base/text_file.h"

#include <errno.h>
#include <glib.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unicode/ucsdet.h>
#include <uniconv.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "base/strbuf.h"
#include "base/text.h"

static void (*watcher)(const char *path, const char *text);

/* A pipe, as in "check <(git show HEAD:qos.json)", gives its text only once. */
static struct pipe_text {
	char *path;
	char *text;
} * pipes;

static size_t pipe_count;

/* Over a longer stretch, ICU's statistics take ASCII with a few accents for other encodings. */
#define SAMPLE_BYTES 32

static char *to_utf8(const char *bytes, size_t length, size_t *size)
{
	UErrorCode status = U_ZERO_ERROR;
	UCharsetDetector *detector = ucsdet_open(&status);
	const UCharsetMatch *match;
	const char *name = "autodetect_utf8";

	ucsdet_setText(detector, bytes, (int32_t)MIN(length, SAMPLE_BYTES), &status);
	match = ucsdet_detect(detector, &status);
	if (match && text_starts(ucsdet_getName(match, &status), "UTF-16") &&
	    ucsdet_getConfidence(match, &status) > 10)
		name = ucsdet_getName(match, &status);
	ucsdet_close(detector);
	return (char *)u8_conv_from_encoding(name, iconveh_question_mark, bytes, length, NULL, NULL,
					     size);
}

char *text_decode(const void *bytes, size_t length, struct error *err)
{
	size_t size = 0;
	g_autofree char *utf8 = to_utf8(bytes, length, &size);
	struct strbuf out = { 0 };

	if (!utf8 || memchr(utf8, '\0', size)) {
		error_input(err, "this is not a text file: it holds NUL bytes. If it is "
				 "compressed, unpack it; otherwise save it as UTF-8.");
		return NULL;
	}
	for (size_t i = 0; i < size; i++) {
		bool line_start = !out.length || out.data[out.length - 1] == '\n';

		/* Joined files leave a byte-order mark at the start of any line. */
		if (line_start && size - i >= 3 && !memcmp(utf8 + i, "\ufeff", 3))
			i += 2;
		else if (utf8[i] == '\r')
			strbuf_putc(&out, '\n');
		else if (utf8[i] != '\n' || !i || utf8[i - 1] != '\r')
			strbuf_putc(&out, utf8[i]);
	}
	return strbuf_take(&out);
}

static int read_bytes(FILE *file, struct strbuf *bytes, struct error *err)
{
	char block[16384];

	while (!feof(file)) {
		size_t length = fread(block, 1, sizeof(block), file);

		if (ferror(file))
			return error_input(err, "cannot read this file: %s.", strerror(errno));
		if (bytes->length + length > LIMIT_FILE_BYTES)
			return error_input(err, "this file is larger than the limit of %dMiB.",
					   LIMIT_FILE_BYTES >> 20);
		strbuf_add(bytes, block, length);
	}
	return 0;
}

void text_watch(void (*seen)(const char *path, const char *text))
{
	watcher = seen;
}

static bool is_pipe(FILE *file)
{
	struct stat status;

	return !fstat(fileno(file), &status) &&
	       (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

static char *read_file(FILE *file, const char *path, struct error *err)
{
	struct strbuf bytes = { 0 };
	char *text = NULL;

	if (!read_bytes(file, &bytes, err))
		text = text_decode(strbuf_text(&bytes), bytes.length, err);
	strbuf_free(&bytes);
	if (!text || !is_pipe(file))
		return text;
	if (!*text) {
		free(text);
		error_input(err,
			    "this pipe is empty, or another run has read it. Save it as a file.");
		return NULL;
	}
	*ARRAY_PUSH(pipes, pipe_count) = (struct pipe_text){ xstrdup(path), xstrdup(text) };
	return text;
}

char *text_read(const char *path, struct error *err)
{
	char *text = NULL;
	FILE *file;

	for (size_t i = 0; i < pipe_count; i++)
		if (!strcmp(pipes[i].path, path))
			return xstrdup(pipes[i].text);
	file = fopen(path, "rbe");
	if (file) {
		text = read_file(file, path, err);
		fclose(file);
	} else {
		error_input(err, "cannot open this file: %s.", strerror(errno));
	}
	if (!text)
		error_locate(err, path, 0);
	else if (watcher)
		watcher(path, text);
	return text;
}
