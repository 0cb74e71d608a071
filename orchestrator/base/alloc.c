// SPDX-License-Identifier: GPL-2.0-only
#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *or_exit(void *memory)
{
	if (!memory) {
		fputs("rocelab: out of memory. Try a smaller fabric or fewer runs at once.\n",
		      stderr);
		exit(STATUS_NO_VERDICT);
	}
	return memory;
}

void *xmalloc(size_t size)
{
	return or_exit(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
	return or_exit(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *memory, size_t size)
{
	return or_exit(realloc(memory, size ? size : 1));
}

void *xmemdup(const void *memory, size_t size)
{
	void *copy = xmalloc(size);

	return size ? memcpy(copy, memory, size) : copy;
}

char *xstrdup(const char *text)
{
	return or_exit(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return or_exit(strndup(text, length));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return or_exit(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	return FORMATTED(format);
}

void *array_grow(void *items, size_t count, size_t item_size)
{
	/* The capacity is the least power of two that holds count items. */
	if (!(count & (count - 1)))
		items = or_exit(reallocarray(items, count ? 2 * count : 1, item_size));
	memset((char *)items + count * item_size, 0, item_size);
	return items;
}
