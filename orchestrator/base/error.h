/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What went wrong, where, and the exit status that it leads to.
 *
 * Throughout the program, a function that can fail takes a struct error, fills it in and returns -1
 * or NULL. Only the function that finds the fault words it; callers may add the file and the line,
 * and the command prints it once. Bad input (status 2) names a cause and a way out. Anything else
 * is a run with no verdict (status 3). Running out of memory is no error but an exit (alloc.h).
 */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdio.h>
#include <stdbool.h>

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

enum status {
	STATUS_PASS,
	STATUS_FAIL,
	STATUS_BAD_INPUT,
	STATUS_NO_VERDICT,
};

/*
 * A function that can fail takes one of these last, and fills it in when it returns -1 or NULL.
 * It owns no memory. A message is whole sentences: the offending text, the cause, a way out.
 */
struct error {
	enum status status;
	bool contradiction; /* settings that are each in range cannot hold together */
	int line;	    /* 0 if unknown */
	char file[512];	    /* empty if unknown */
	char message[2048];
};

/* The user's mistake: status 2. Clears the location and returns -1. */
int error_input(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Not the user's mistake: status 3. Clears the location and returns -1. */
int error_system(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* As error_system(), followed by ": " and the text of errno. */
int error_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Says where, unless an inner call already has or file is NULL. Returns -1. */
int error_locate(struct error *err, const char *file, int line);

/* Put text before or after the message, exactly as given. Both return -1. */
int error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
int error_append(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* "file:line: message", without the parts that are unknown. The caller frees it. */
char *error_text(const struct error *err);

/* Prints that as a line, after "rocelab: " if no file is known. Returns the status. */
int error_print(const struct error *err, FILE *out);

#endif
