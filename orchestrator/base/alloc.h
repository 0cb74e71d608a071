/* SPDX-License-Identifier: GPL-2.0-only */
/* Allocation that cannot fail: with no memory left, the process says so and exits with 3. */
#ifndef BASE_ALLOC_H
#define BASE_ALLOC_H

#include <stdarg.h>
#include <stddef.h>

#include "base/error.h"

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif

#ifndef container_of
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#endif

#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

/* As the C library's. Release with free(). A size of zero is allowed. */
void *xmalloc(size_t size) NEVER_NULL;
void *xcalloc(size_t count, size_t size) NEVER_NULL;
void *xrealloc(void *memory, size_t size) NEVER_NULL;
void *xmemdup(const void *memory, size_t size) NEVER_NULL;
char *xstrdup(const char *text) NEVER_NULL;
char *xstrndup(const char *text, size_t length) NEVER_NULL;
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) NEVER_NULL;
char *xvasprintf(const char *format, va_list args) PRINTF_LIKE(1, 0) NEVER_NULL;

/* In a function whose last parameters are a format and "...": the text that they make, to free. */
#define FORMATTED(format)                          \
	({                                         \
		va_list args_;                     \
		char *text_;                       \
		va_start(args_, format);           \
		text_ = xvasprintf(format, args_); \
		va_end(args_);                     \
		text_;                             \
	})

/* Behind ARRAY_PUSH: makes room for item number count, and zeroes it. */
void *array_grow(void *items, size_t count, size_t item_size) NEVER_NULL;

/*
 * Appends a zeroed item to an array and gives its address: *ARRAY_PUSH(ids, count) = id.
 * The capacity follows from the count, so the array must start as NULL and grow only this way.
 */
#define ARRAY_PUSH(items, count) \
	((items) = array_grow((items), (count), sizeof(*(items))), &(items)[(count)++])

#endif
