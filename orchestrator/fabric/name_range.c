// SPDX-License-Identifier: GPL-2.0-only
#include "fabric/name_range.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define MOST_DIGITS 9

/* Reads "h5" or "h5/2" into the prefix, first and suffix of a range. */
static bool read_end(const char *text, size_t length, struct name_range *out)
{
	char name[NAME_SIZE];
	char *slash, *digits;

	if (length >= sizeof(name))
		return false;
	memcpy(name, text, length);
	name[length] = '\0';
	slash = strchrnul(name, '/');
	snprintf(out->suffix, sizeof(out->suffix), "%s", slash);
	*slash = '\0';
	for (digits = slash; digits > name && isdigit((unsigned char)digits[-1]);)
		digits--;
	if (digits == slash || slash - digits > MOST_DIGITS)
		return false;
	out->first = (uint32_t)strtoul(digits, NULL, 10);
	*digits = '\0';
	snprintf(out->prefix, sizeof(out->prefix), "%s", name);
	return true;
}

int name_range_parse(const char *text, struct name_range *out, struct error *err)
{
	const char *dots = strstr(text, "..");
	struct name_range end;

	if (!read_end(text, (size_t)(dots - text), out) ||
	    !read_end(dots + 2, strlen(dots + 2), &end) ||
	    (end.prefix[0] && !text_is(end.prefix, out->prefix)) ||
	    (out->suffix[0] && strcmp(out->suffix, end.suffix) != 0))
		return error_input(err, "the ends of a range differ only in their numbers, "
					"as in h5..h12.");
	if (end.first < out->first)
		return error_input(err, "this range runs backwards. Write %s%u..%s%u.", out->prefix,
				   end.first, out->prefix, out->first);
	out->last = end.first;
	memcpy(out->suffix, end.suffix, sizeof(out->suffix));
	return 0;
}

struct range_member name_range_member(const struct name_range *range, uint32_t number)
{
	struct range_member member;

	snprintf(member.text, sizeof(member.text), "%s%u%s", range->prefix, number, range->suffix);
	return member;
}
