// SPDX-License-Identifier: GPL-2.0-only
#include "base/error.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

/* The parts may point into the error itself. */
static int set_message(struct error *err, const char *first, const char *second)
{
	g_autofree char *text = xasprintf("%s%s", first, second);

	g_strlcpy(err->message, text, sizeof(err->message));
	return -1;
}

/* Takes over the text. */
static int start_error(struct error *err, enum status status, char *text)
{
	*err = (struct error){ .status = status };
	set_message(err, text, "");
	free(text);
	return -1;
}

int error_input(struct error *err, const char *format, ...)
{
	return start_error(err, STATUS_BAD_INPUT, FORMATTED(format));
}

int error_system(struct error *err, const char *format, ...)
{
	return start_error(err, STATUS_NO_VERDICT, FORMATTED(format));
}

int error_errno(struct error *err, const char *format, ...)
{
	int number = errno;

	start_error(err, STATUS_NO_VERDICT, FORMATTED(format));
	error_append(err, ": %s", strerror(number));
	errno = number;
	return -1;
}

int error_prefix(struct error *err, const char *format, ...)
{
	g_autofree char *text = FORMATTED(format);

	return set_message(err, text, err->message);
}

int error_append(struct error *err, const char *format, ...)
{
	g_autofree char *text = FORMATTED(format);

	return set_message(err, err->message, text);
}

int error_locate(struct error *err, const char *file, int line)
{
	if (file && !err->file[0]) {
		snprintf(err->file, sizeof(err->file), "%s", file);
		err->line = line;
	}
	return -1;
}

char *error_text(const struct error *err)
{
	if (!err->file[0])
		return xstrdup(err->message);
	if (!err->line)
		return xasprintf("%s: %s", err->file, err->message);
	return xasprintf("%s:%d: %s", err->file, err->line, err->message);
}

int error_print(const struct error *err, FILE *out)
{
	char *text = error_text(err);

	fprintf(out, "%s%s\n", err->file[0] ? "" : "rocelab: ", text);
	free(text);
	return (int)err->status;
}
