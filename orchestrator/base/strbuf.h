/* SPDX-License-Identifier: GPL-2.0-only */
/* A string that grows. */
#ifndef BASE_STRBUF_H
#define BASE_STRBUF_H

#include <stddef.h>

#include "base/error.h"

/* Starts as { 0 }. data is NULL until something is added, and NUL-terminated after. */
struct strbuf {
	char *data;
	size_t length;
	size_t capacity;
};

/* Each of these appends. */
void strbuf_add(struct strbuf *buf, const void *bytes, size_t length);
void strbuf_puts(struct strbuf *buf, const char *text);
void strbuf_putc(struct strbuf *buf, char c);
void strbuf_printf(struct strbuf *buf, const char *format, ...) PRINTF_LIKE(2, 3);

/* Appends the separator unless the buffer is empty. */
void strbuf_separate(struct strbuf *buf, const char *separator);

/* The text so far; never NULL. */
const char *strbuf_text(const struct strbuf *buf);

/* Empties the buffer and keeps its memory. */
void strbuf_clear(struct strbuf *buf);

/* Hands the text, never NULL, to the caller to free, and leaves the buffer as new. */
char *strbuf_take(struct strbuf *buf);

/* Releases the memory, and leaves the buffer as new. */
void strbuf_free(struct strbuf *buf);

#endif
