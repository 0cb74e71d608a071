// SPDX-License-Identifier: GPL-2.0-only
#include "fabric/findings.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

/*
 * Repeats come from one file read twice, or one cause at many ports, so they are never far apart.
 */
#define REPEAT_WINDOW 1024

const char *severity_name(enum severity severity)
{
	static const char *const names[] = {
		[FINDING_USED] = "used",
		[FINDING_ASSUMED] = "assumed",
		[FINDING_NOT_MODELLED] = "not modelled",
		[FINDING_RISK] = "risk",
		[FINDING_WRONG] = "wrong",
	};

	return names[severity];
}

static bool is_repeat(const struct findings *list, const char *file, int line, const char *text)
{
	size_t first = list->count > REPEAT_WINDOW ? list->count - REPEAT_WINDOW : 0;

	for (size_t i = first; i < list->count; i++) {
		const struct finding *old = &list->items[i];

		if (old->line == line && !strcmp(old->text, text) &&
		    !strcmp(old->file ? old->file : "", file ? file : ""))
			return true;
	}
	return false;
}

void findings_add(struct findings *list, enum severity severity, const char *code, const char *file,
		  int line, const char *format, ...)
{
	g_autofree char *text = FORMATTED(format);

	if (!is_repeat(list, file, line, text))
		*ARRAY_PUSH(list->items, list->count) =
			(struct finding){ severity, code, g_strdup(file), line,
					  g_steal_pointer(&text) };
}

void findings_merge(struct findings *list, const struct findings *more)
{
	for (size_t i = 0; i < more->count; i++) {
		const struct finding *one = &more->items[i];

		findings_add(list, one->severity, one->code, one->file, one->line, "%s", one->text);
	}
}

size_t findings_count(const struct findings *list, enum severity severity)
{
	size_t count = 0;

	for (size_t i = 0; i < list->count; i++)
		count += list->items[i].severity == severity;
	return count;
}

void findings_truncate(struct findings *list, size_t count)
{
	while (list->count > count) {
		list->count--;
		free(list->items[list->count].file);
		free(list->items[list->count].text);
	}
}

void findings_free(struct findings *list)
{
	findings_truncate(list, 0);
	free(list->items);
	*list = (struct findings){ 0 };
}
