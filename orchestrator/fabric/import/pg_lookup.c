// SPDX-License-Identifier: GPL-2.0-only
/* SONiC's pg_profile_lookup.ini: rows of "speed cable size xon xoff threshold [xon_offset]". */
#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "fabric/import/import.h"
#include "fabric/settings/setting_table.h"

enum lookup_column {
	SPEED,
	CABLE,
	SIZE,
	XON,
	XOFF,
	THRESHOLD,
	XON_OFFSET,
};

struct profile {
	uint64_t xoff;
	uint64_t xon_offset;
	bool has_xon_offset;
	double alpha;
	int line;
};

struct lookup {
	struct rows rows;
	struct profile *profiles;
	struct medium *media; /* of each profile */
	size_t count;
};

static int read_row(struct lookup *lookup, struct error *err)
{
	struct rows *rows = &lookup->rows;
	struct profile profile = { .line = rows->lines.number,
				   .has_xon_offset = rows->count > XON_OFFSET };
	struct medium medium = { 0 };
	struct quantity exponent;
	uint64_t unused;
	size_t count = lookup->count;

	if (rows->count <= THRESHOLD || rows->count > XON_OFFSET + 1)
		return rows_refuse(rows, err,
				   "a row here is speed, cable, size, xon, xoff, threshold and "
				   "perhaps xon_offset. Start a comment with #.");
	if (count == LIMIT_SWITCH_FILE_PORTS)
		return rows_refuse(rows, err, "this file has more than the limit of %zu rows.",
				   count);
	if (rows_whole(rows, rows->words[SPEED], "the speed in Mb/s", ROCE_MAX_BPS / 1000000,
		       &medium.rate_bps, err) ||
	    medium_parse_cable(rows->words[CABLE], &medium.delay_ns, err) ||
	    rows_whole(rows, rows->words[SIZE], "size", ROCE_MAX_BYTES, &unused, err) ||
	    rows_whole(rows, rows->words[XON], "xon", ROCE_MAX_BYTES, &unused, err) ||
	    rows_whole(rows, rows->words[XOFF], "xoff", ROCE_MAX_BYTES, &profile.xoff, err) ||
	    (profile.has_xon_offset && rows_whole(rows, rows->words[XON_OFFSET], "xon_offset",
						  ROCE_MAX_BYTES, &profile.xon_offset, err)))
		return error_locate(err, rows->path, rows->lines.number);
	if (quantity_parse(rows->words[THRESHOLD], DIM_COUNT, &exponent, err) ||
	    exponent.value < -8 || exponent.value > 7 || !medium.rate_bps)
		return rows_refuse(rows, err,
				   "the speed must be above 0, and the threshold from -8 to 7.");
	medium.rate_bps *= 1000000;
	profile.alpha = exp2(exponent.value);
	*ARRAY_PUSH(lookup->media, count) = medium;
	*ARRAY_PUSH(lookup->profiles, lookup->count) = profile;
	return 0;
}

static void add_value(struct sheet *sheet, struct entry entry, enum setting_id id, double value,
		      const char *column)
{
	struct value_text text = setting_format(id, value);

	/* The lossy priorities have an alpha of their own. */
	entry.name = id == SETTING_BUFFER_ALPHA ? "buffer.alpha.3..4" : setting_table[id].name;
	entry.value = text.text;
	entry.origin.key = column;
	sheet_add(sheet, entry);
}

static void add_profiles(const struct lookup *lookup, struct sheet *sheet)
{
	struct entry entry = { .place = "switch", .origin.file = lookup->rows.path, .guess = true };

	add_value(sheet, entry, SETTING_PFC_HEADROOM, VALUE_SPECIAL, "no row for this rate");
	entry.guess = false;
	for (size_t i = 0; i < lookup->count; i++) {
		const struct profile *profile = &lookup->profiles[i];

		entry.origin.line = profile->line;
		entry.filter = filter_for(lookup->media[i], lookup->media, lookup->count);
		add_value(sheet, entry, SETTING_PFC_HEADROOM, (double)profile->xoff, "xoff");
		add_value(sheet, entry, SETTING_BUFFER_ALPHA, profile->alpha, "threshold");
		if (profile->has_xon_offset)
			add_value(sheet, entry, SETTING_PFC_XON, (double)profile->xon_offset,
				  "xon_offset");
		sheet_add_sample(sheet, "", lookup->media[i].rate_bps, lookup->media[i].delay_ns);
	}
}

static void add_notes(const char *path, struct findings *notes)
{
	findings_add(
		notes, FINDING_USED, "pg-lookup", path, 0,
		"xoff as pfc.headroom, threshold as buffer.alpha of priorities 3 and 4, xon_offset as pfc.xon.");
	findings_add(
		notes, FINDING_ASSUMED, "pg-lookup", path, 0,
		"A port takes the row of its speed with the shortest cable that is long enough, or else "
		"the longest. xon is a floor on the point of resuming, and plays no part.");
	findings_add(notes, FINDING_NOT_MODELLED, "pg-lookup", path, 0,
		     "size, the buffer that is reserved for a priority group.");
}

static int read_file(const struct import *import)
{
	struct lookup lookup = { .rows = { .lines.rest = import->text, .path = import->path } };
	int result = 0;

	while (!result && rows_next(&lookup.rows))
		if (!text_is(lookup.rows.words[0], "speed"))
			result = read_row(&lookup, import->err);
	if (!result) {
		add_profiles(&lookup, import->sheet);
		add_notes(import->path, import->notes);
	}
	free(lookup.profiles);
	free(lookup.media);
	return result;
}

static bool recognises(const char *line G_GNUC_UNUSED, const struct rows *row)
{
	return rows_leading_numbers(row) && row->count >= 4 && text_ends(row->words[CABLE], "m");
}

const struct file_format pg_lookup_format = { CONTENT_SETTINGS, false, recognises, read_file };
