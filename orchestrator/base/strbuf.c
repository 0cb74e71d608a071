// SPDX-License-Identifier: GPL-2.0-only
#include "base/strbuf.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

static void reserve(struct strbuf *buf, size_t more)
{
	if (buf->data && buf->length + more < buf->capacity)
		return;
	buf->capacity = 2 * buf->capacity + more + 32;
	buf->data = xrealloc(buf->data, buf->capacity);
}

void strbuf_add(struct strbuf *buf, const void *bytes, size_t length)
{
	reserve(buf, length);
	if (length)
		memcpy(buf->data + buf->length, bytes, length);
	buf->length += length;
	buf->data[buf->length] = '\0';
}

void strbuf_puts(struct strbuf *buf, const char *text)
{
	strbuf_add(buf, text, strlen(text));
}

void strbuf_putc(struct strbuf *buf, char c)
{
	strbuf_add(buf, &c, 1);
}

void strbuf_printf(struct strbuf *buf, const char *format, ...)
{
	g_autofree char *text = FORMATTED(format);

	strbuf_puts(buf, text);
}

void strbuf_separate(struct strbuf *buf, const char *separator)
{
	if (buf->length)
		strbuf_puts(buf, separator);
}

const char *strbuf_text(const struct strbuf *buf)
{
	return buf->data ? buf->data : "";
}

void strbuf_clear(struct strbuf *buf)
{
	buf->length = 0;
	if (buf->data)
		buf->data[0] = '\0';
}

char *strbuf_take(struct strbuf *buf)
{
	char *text = buf->data ? buf->data : xstrdup("");

	*buf = (struct strbuf){ 0 };
	return text;
}

void strbuf_free(struct strbuf *buf)
{
	free(buf->data);
	*buf = (struct strbuf){ 0 };
}
