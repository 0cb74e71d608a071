// SPDX-License-Identifier: GPL-2.0-only
/*
 * A SONiC file describes its own switch's ports, and the lab has others. So every port of the file
 * is read, and a port of the lab takes the settings of the commonest kind among those of its rate
 * with the shortest cable that is long enough; or, at another rate, of the commonest kind of all.
 */
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/strbuf.h"
#include "fabric/import/import.h"
#include "fabric/import/sonic_db.h"

#define MOST_NAMED 6

/* Ports that have the same settings, rate and cable; the first stands for them all. */
struct kind {
	struct sonic_port port;
	char *settings;
	unsigned int count;
};

struct survey {
	struct sonic_db db;
	struct kind *kinds;
	size_t kind_count;
	bool has_lossless;
};

static void read_medium(struct sonic_port *port)
{
	static const char purpose[] = "the choice of a port's settings";
	struct sonic_db *db = port->db;
	struct sonic_row *lengths = sonic_only_row(db, "CABLE_LENGTH");
	const char *length = sonic_use(lengths, port->name, purpose);
	long long mbps = sonic_number(db, sonic_row(db, "PORT", port->name), "speed", purpose, 1,
				      (long long)ROCE_MAX_BPS / 1000000, 0);
	struct error err;

	port->rate_bps = (uint64_t)mbps * 1000000;
	if (length && medium_parse_cable(length, &port->delay_ns, &err))
		sonic_refuse(db, lengths, port->name, "%s", err.message);
}

static char *settings_text(const struct sheet *sheet)
{
	struct strbuf text = { 0 };

	for (size_t i = 0; i < sheet->count; i++)
		strbuf_printf(&text, "%s=%s\n", sheet->entries[i].name, sheet->entries[i].value);
	return strbuf_take(&text);
}

static void survey_port(struct survey *survey, const char *name, bool file_has_headroom, bool alone)
{
	struct kind kind = { .port = { .db = &survey->db, .name = name }, .count = 1 };

	read_medium(&kind.port);
	sonic_read_maps(&kind.port);
	sonic_read_queues(&kind.port);
	sonic_read_watchdog(&kind.port);
	sonic_read_buffers(&kind.port, file_has_headroom);
	kind.settings = settings_text(&kind.port.sheet);
	survey->has_lossless |= kind.port.lossless != 0;
	for (size_t i = 0; i < survey->kind_count && !alone; i++) {
		struct kind *old = &survey->kinds[i];

		if (old->port.rate_bps == kind.port.rate_bps &&
		    old->port.delay_ns == kind.port.delay_ns &&
		    !strcmp(old->settings, kind.settings)) {
			old->count++;
			sheet_free(&kind.port.sheet);
			free(kind.settings);
			return;
		}
	}
	*ARRAY_PUSH(survey->kinds, survey->kind_count) = kind;
}

static int by_name(const void *left, const void *right)
{
	return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

/* In the order of their names, so that the order of the file's keys changes nothing. */
static void survey_ports(struct survey *survey, const char *chosen)
{
	bool file_has_headroom = sonic_has_headroom(&survey->db);
	const char **names = NULL;
	GHashTableIter ports;
	size_t count = 0;
	void *name;

	g_hash_table_iter_init(&ports, survey->db.ports);
	while (g_hash_table_iter_next(&ports, NULL, &name))
		*ARRAY_PUSH(names, count) = name;
	if (!count)
		*ARRAY_PUSH(names, count) = "";
	qsort(names, count, sizeof(*names), by_name);
	for (size_t i = 0; i < count && !survey->db.failed; i++)
		survey_port(survey, names[i], file_has_headroom,
			    chosen && text_is(names[i], chosen));
	free(names);
}

/* A management port has QoS rows too. */
static bool carries_roce(const struct survey *survey, const struct kind *kind)
{
	return kind->port.lossless || !survey->has_lossless;
}

/* Of the kinds with this rate and cable, or of all if like is NULL. */
static const struct kind *commonest(const struct survey *survey, const struct kind *like)
{
	const struct kind *best = NULL;
	unsigned int most = 0;

	for (const struct kind *kind = survey->kinds; kind < survey->kinds + survey->kind_count;
	     kind++) {
		unsigned int count = like ? kind->count : 0;

		if (!carries_roce(survey, kind) ||
		    (like && (kind->port.rate_bps != like->port.rate_bps ||
			      kind->port.delay_ns != like->port.delay_ns)))
			continue;
		for (size_t i = 0; i < survey->kind_count && !like; i++)
			if (!strcmp(survey->kinds[i].settings, kind->settings))
				count += survey->kinds[i].count;
		if (count > most) {
			most = count;
			best = kind;
		}
	}
	return best;
}

static void add_entries(const struct kind *kind, struct port_filter filter, struct sheet *sheet)
{
	for (size_t i = 0; i < kind->port.sheet.count; i++) {
		struct entry entry = kind->port.sheet.entries[i];

		/* The ends of a cable must agree on these, and the pool is the whole switch's. */
		if (filter.rate_bps &&
		    (text_starts(entry.name, "dscp") || text_is(entry.name, "buffer.size") ||
		     text_is(entry.name, "pfc.priorities")))
			continue;
		entry.filter = filter;
		sheet_add(sheet, entry);
	}
}

static void add_by_medium(const struct survey *survey, struct sheet *sheet)
{
	struct medium *media = NULL;
	size_t count = 0;

	for (size_t i = 0; i < survey->kind_count; i++)
		if (carries_roce(survey, &survey->kinds[i]))
			*ARRAY_PUSH(media, count) =
				(struct medium){ survey->kinds[i].port.rate_bps,
						 survey->kinds[i].port.delay_ns };
	for (const struct kind *kind = survey->kinds; kind < survey->kinds + survey->kind_count;
	     kind++) {
		struct medium own = { kind->port.rate_bps, kind->port.delay_ns };

		if (own.rate_bps && commonest(survey, kind) == kind)
			add_entries(kind, filter_for(own, media, count), sheet);
	}
	free(media);
}

static void list_kind(struct strbuf *list, size_t *listed, const struct kind *kind)
{
	if (++*listed > MOST_NAMED)
		return;
	strbuf_separate(list, ", ");
	strbuf_puts(list, kind->port.name);
	if (kind->count > 1)
		strbuf_printf(list, " and %u like it", kind->count - 1);
	if (*listed == MOST_NAMED)
		strbuf_puts(list, ", ...");
}

static void note_kinds(const struct survey *survey, const struct kind *usual, struct sheet *sheet)
{
	struct strbuf others = { 0 }, idle = { 0 };
	size_t other_count = 0, idle_count = 0;
	const char *path = survey->db.path;

	for (const struct kind *kind = survey->kinds; kind < survey->kinds + survey->kind_count;
	     kind++) {
		if (!carries_roce(survey, kind)) {
			list_kind(&idle, &idle_count, kind);
			continue;
		}
		if (strcmp(kind->settings, usual->settings) != 0)
			list_kind(&others, &other_count, kind);
		sheet->switch_ports += kind->count;
		sheet_add_sample(sheet, kind->port.name, kind->port.rate_bps, kind->port.delay_ns);
	}
	if (other_count)
		findings_add(
			&sheet->notes, FINDING_ASSUMED, "ports-differ", path, 0,
			"The ports differ. The lab's take the settings of one with the same rate and "
			"cable, or else of %s, the commonest kind. The others are %s. To pick one, "
			"write %s@PORT.",
			usual->port.name, others.data, path_base(path));
	if (idle_count)
		findings_add(&sheet->notes, FINDING_ASSUMED, "ports-without-pfc", path, 0,
			     "Ports with no pfc_enable carry no RoCE: %s.", idle.data);
	strbuf_free(&others);
	strbuf_free(&idle);
}

static int add_settings(const struct survey *survey, const char *chosen, struct sheet *sheet,
			struct error *err)
{
	const struct kind *kind = chosen ? NULL : commonest(survey, NULL);

	for (size_t i = 0; i < survey->kind_count && chosen; i++)
		if (text_is(survey->kinds[i].port.name, chosen))
			kind = &survey->kinds[i];
	if (!kind)
		return error_input(err, "this file has no QoS settings for a port \"%.80s\".",
				   chosen);
	if (!kind->port.sheet.count)
		return error_input(
			err, "this JSON file has none of SONiC's QoS or buffer tables that the "
			     "lab can apply, such as PORT_QOS_MAP, QUEUE or BUFFER_PG.");
	add_entries(kind, (struct port_filter){ 0 }, sheet);
	if (!chosen) {
		add_by_medium(survey, sheet);
		note_kinds(survey, kind, sheet);
	}
	return 0;
}

static int read_file(const struct import *import)
{
	struct survey survey = {
		.db = { .path = import->path, .notes = import->notes, .err = import->err }
	};
	int result = sonic_db_load(&survey.db, import->text);

	if (!result)
		survey_ports(&survey, import->port);
	if (survey.db.failed || add_settings(&survey, import->port, import->sheet, import->err))
		result = error_locate(import->err, import->path, 0);
	else
		sonic_note_fates(&survey.db);
	for (size_t i = 0; i < survey.kind_count; i++) {
		sheet_free(&survey.kinds[i].port.sheet);
		free(survey.kinds[i].settings);
	}
	free(survey.kinds);
	sonic_db_free(&survey.db);
	return result;
}

static bool recognises(const char *line, const struct rows *row G_GNUC_UNUSED)
{
	return *line == '{' || text_starts(line, "//") || text_starts(line, "/*");
}

const struct file_format sonic_format = { CONTENT_SETTINGS, true, recognises, read_file };
