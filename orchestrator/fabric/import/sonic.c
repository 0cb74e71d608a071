// SPDX-License-Identifier: GPL-2.0-only
/*
 * A SONiC configuration describes its own switch's ports, and the lab has others. So every port of
 * the files is read, and a port of the lab takes the settings of the commonest kind among those of
 * its rate with the shortest cable that is long enough; or, at another rate, of the commonest kind
 * of all.
 */
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/names.h"
#include "base/quantity.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "fabric/import/import.h"
#include "fabric/import/sonic_buffer.h"
#include "fabric/topology/shape.h"
#include "fabric/settings/setting_name.h"
#include "fabric/settings/setting_table.h"

#define MOST_NAMED 6

/* A port of the files. */
struct surveyed {
	struct sonic_port port; /* with no sheet */
	const struct sonic_totals *totals;
	size_t settings; /* a number that ports with the same settings share */
	size_t kind;	 /* the first port with those and the same medium */
	size_t count;	 /* of ports of its kind, if it is the first */
	bool has_rows;
	bool carries_roce;
};

struct survey {
	const struct layers *layers;
	struct medium lab; /* stands in where the files give no rate or cable */
	struct sonic_db *dbs;
	struct sonic_totals *totals; /* of each */
	size_t db_count;
	struct surveyed *ports;
	size_t count;
	GHashTable *known; /* the texts of settings and of kinds, to their first ports from 1 */
};

/* The caller frees the sheet. */
static struct sheet read_port(const struct surveyed *surveyed, struct medium at)
{
	struct sonic_port port = surveyed->port;
	struct sonic_row *own = sonic_row(port.db, "PORT", port.name);
	long long mtu = sonic_number(port.db, own, "mtu", "link.mtu", 68, UINT16_MAX, 0);

	port.at = at;
	if (mtu)
		sonic_emit(&port, SETTING_LINK_MTU, NO_INDEX, (double)mtu, own, "mtu");
	if (text_is(sonic_peek(own, "pfc_asym") ?: "", "off"))
		sonic_use(own, "pfc_asym", NULL);
	sonic_read_maps(&port);
	sonic_read_queues(&port);
	sonic_read_watchdog(&port);
	sonic_read_buffers(&port, surveyed->totals);
	return port.sheet;
}

/* Takes the text, and gives the first port that had it. */
static size_t first_with(struct survey *survey, char *text)
{
	size_t number =
		names_get(survey->known, text) ?: names_put(survey->known, text, survey->count);

	free(text);
	return number - 1;
}

static void classify(struct survey *survey, struct surveyed *surveyed)
{
	struct sheet sheet = read_port(surveyed, surveyed->port.at);
	struct strbuf text = { 0 };

	for (size_t i = 0; i < sheet.count; i++)
		strbuf_printf(&text, "%s=%s\n", sheet.entries[i].name, sheet.entries[i].value);
	sheet_free(&sheet);
	surveyed->settings = first_with(survey, strbuf_take(&text));
	surveyed->kind = first_with(survey, xasprintf("%zu %d %d %.0f %.0f", surveyed->settings,
						      surveyed->has_rows, surveyed->port.down,
						      (double)surveyed->port.own.rate_bps,
						      (double)surveyed->port.own.delay_ns));
}

static bool has_row(const struct sonic_port *port, const char *table)
{
	return sonic_row(port->db, table, port->name);
}

/*
 * With no speed in the files, the name that buffermgr gave a profile tells it. Failing that, the
 * lookup file's highest for the port's cable is the likeliest.
 */
static uint64_t likely_rate(const struct sonic_port *port)
{
	static const char stem[] = "pg_lossless_";
	uint64_t rate_bps = 0;

	for (int prio = 0; prio < ROCE_PRIOS; prio++) {
		const char *name = sonic_peek(
			sonic_port_row(port->db, "BUFFER_PG", port->name, prio), "profile");

		name = name ? strstr(name, stem) : NULL;
		rate_bps = name ? strtoull(name + strlen(stem), NULL, 10) : 0;
		if (rate_bps && rate_bps <= ROCE_MAX_BPS / 1000000)
			return rate_bps * 1000000;
	}
	rate_bps = 0;

	sonic_for_each_row(row, port->db, LOOKUP_TABLE)
		if (!port->own.delay_ns || sonic_lookup_medium(row).delay_ns == port->own.delay_ns)
			rate_bps = MAX(rate_bps, sonic_lookup_medium(row).rate_bps);
	return rate_bps;
}

/* A port that has lost only its pfc_enable still has the other rows of a lossless one. */
static void check_pfc(struct sonic_port *port)
{
	struct sonic_row *qos = sonic_row(port->db, "PORT_QOS_MAP", port->name);
	const char *sign = has_row(port, "PFC_WD")		       ? "a PFC_WD row" :
			   *(sonic_peek(qos, "pfcwd_sw_enable") ?: "") ? "pfcwd_sw_enable" :
			   sonic_peek(qos, "pfc_to_queue_map")	       ? "a pfc_to_queue_map" :
									 NULL;

	if (port->lossless || port->down || !(qos || port->known_up) ||
	    !sonic_has_table(port->db, "PORT_QOS_MAP"))
		return;
	for (int prio = 0; prio < ROCE_PRIOS && !sign; prio++) {
		struct sonic_group group = sonic_find_group(port, prio, true);

		if (group.row && group.kind != GROUP_LOSSY)
			sign = "a lossless priority group";
	}
	if (sign)
		findings_add(port->db->notes, FINDING_WRONG, "port-without-pfc",
			     qos ? qos->file : port->db->path, 0,
			     "%.80s has %s, but no pfc_enable, so RoCE through it is lossy.",
			     port->name, sign);
}

static void survey_port(struct survey *survey, struct sonic_db *db, const char *name)
{
	struct surveyed *surveyed = ARRAY_PUSH(survey->ports, survey->count);
	struct findings ignored = { 0 }, *notes = db->notes;

	surveyed->port = sonic_port_open(db, name, survey->lab);
	surveyed->totals = &survey->totals[db - survey->dbs];
	surveyed->has_rows =
		has_row(&surveyed->port, "PORT_QOS_MAP") || has_row(&surveyed->port, "QUEUE") ||
		has_row(&surveyed->port, "BUFFER_PG") || has_row(&surveyed->port, "BUFFER_QUEUE") ||
		has_row(&surveyed->port, "PFC_WD");
	/* Nothing is wrong at a port that is down. */
	db->notes = surveyed->port.down ? &ignored : notes;
	classify(survey, surveyed);
	check_pfc(&surveyed->port);
	db->notes = notes;
	findings_free(&ignored);
	survey->ports[surveyed->kind].count++;
}

static int by_name(const void *left, const void *right)
{
	return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

/* In the order of their names, so that the order of the files' keys changes nothing. */
static int survey_chip(struct survey *survey, struct sonic_db *db)
{
	g_autofree const char **names = NULL;
	GHashTableIter ports;
	size_t count = 0;
	void *name;

	sonic_find_model(db, survey->layers->chip);
	db->has_mask = sonic_has_mask(db);
	survey->totals[db - survey->dbs] = sonic_add_up(db, survey->lab);
	g_hash_table_iter_init(&ports, db->ports);
	while (g_hash_table_iter_next(&ports, NULL, &name))
		*ARRAY_PUSH(names, count) = name;
	if (!count)
		*ARRAY_PUSH(names, count) = "";
	qsort(names, count, sizeof(*names), by_name);
	for (size_t i = 0; i < count && !db->failed; i++)
		survey_port(survey, db, names[i]);
	return db->failed ? -1 : 0;
}

static int fitness(const struct surveyed *surveyed)
{
	return 4 * !!surveyed->port.lossless + 2 * !surveyed->port.down + surveyed->has_rows;
}

/* RoCE is on the ports with PFC that are up; failing those, on the nearest to them. */
static void find_roce(struct survey *survey)
{
	int best = 0;

	for (size_t i = 0; i < survey->count; i++)
		best = MAX(best, fitness(&survey->ports[i]));
	for (size_t i = 0; i < survey->count; i++)
		survey->ports[i].carries_roce = fitness(&survey->ports[i]) == best;
}

static const struct surveyed *commonest(const struct survey *survey)
{
	g_autofree size_t *votes = xcalloc(survey->count, sizeof(*votes));
	const struct surveyed *best = NULL;

	for (size_t i = 0; i < survey->count; i++)
		votes[survey->ports[i].settings] += survey->ports[i].carries_roce;
	for (const struct surveyed *port = survey->ports; port < survey->ports + survey->count;
	     port++)
		if (port->carries_roce && (!best || votes[port->settings] > votes[best->settings]))
			best = port;
	return best;
}

/* NULL if no port of the files could have this rate. */
static const struct surveyed *stand_in(const struct survey *survey, struct medium wanted)
{
	const struct surveyed *best = NULL;

	for (const struct surveyed *port = survey->ports; port < survey->ports + survey->count;
	     port++) {
		struct medium own = port->port.own;

		if (!port->carries_roce || !port->count ||
		    (own.rate_bps ? own.rate_bps != wanted.rate_bps : !own.delay_ns))
			continue;
		if (!best || (own.delay_ns == best->port.own.delay_ns ?
				      port->count > best->count :
				      medium_suits_better(own, best->port.own, wanted)))
			best = port;
	}
	return best;
}

/* The ends of a cable must agree on the first two, and the pools are the whole switch's. */
static bool is_for_all(const struct entry *entry)
{
	struct setting_name name;

	return setting_name_find(entry->name, &name) &&
	       (name.id == SETTING_DSCP || name.id == SETTING_PFC_PRIORITIES ||
		setting_table[name.id].level == LEVEL_NODE);
}

static bool sheet_has(const struct sheet *sheet, const struct entry *entry)
{
	for (const struct entry *old = sheet->entries; old < sheet->entries + sheet->count; old++)
		if (!strcmp(old->name, entry->name) && !strcmp(old->value, entry->value) &&
		    !strcmp(old->origin.key, entry->origin.key) &&
		    old->origin.line == entry->origin.line)
			return true;
	return false;
}

/* The usual port is read for no rate, so that what depends on one is left to each medium. */
static void add_settings(const struct survey *survey, const struct surveyed *usual,
			 struct sheet *out)
{
	const struct layers *layers = survey->layers;
	struct sheet common =
		read_port(usual, layers->media_count ? (struct medium){ 0 } : usual->port.at);

	for (size_t i = 0; i < common.count; i++)
		sheet_add(out, common.entries[i]);
	for (const struct medium *medium = layers->media;
	     medium && medium < layers->media + layers->media_count; medium++) {
		struct sheet own = read_port(
			(layers->port ? NULL : stand_in(survey, *medium)) ?: usual, *medium);

		for (size_t i = 0; i < own.count; i++) {
			struct entry entry = own.entries[i];

			entry.only = *medium;
			if (!is_for_all(&entry) && !sheet_has(&common, &entry))
				sheet_add(out, entry);
		}
		sheet_free(&own);
	}
	sheet_free(&common);
}

/* The kinds that pass a test, as "Ethernet0 and 23 like it, Ethernet96". */
static char *list_kinds(const struct survey *survey, const struct surveyed *usual,
			bool (*test)(const struct surveyed *port, const struct surveyed *usual))
{
	struct strbuf list = { 0 };
	size_t listed = 0;

	for (const struct surveyed *port = survey->ports;
	     port < survey->ports + survey->count && listed <= MOST_NAMED; port++) {
		if (!port->count || !test(port, usual))
			continue;
		strbuf_separate(&list, ", ");
		strbuf_puts(&list, listed++ < MOST_NAMED ? port->port.name : "...");
		if (port->count > 1 && listed <= MOST_NAMED)
			strbuf_printf(&list, " and %zu like it", port->count - 1);
	}
	return strbuf_take(&list);
}

static bool differs(const struct surveyed *port, const struct surveyed *usual)
{
	return port->carries_roce && port->settings != usual->settings;
}

static bool is_idle(const struct surveyed *port, const struct surveyed *usual G_GNUC_UNUSED)
{
	return !port->carries_roce;
}

static void note_kinds(const struct survey *survey, const struct surveyed *usual)
{
	g_autofree char *others = list_kinds(survey, usual, differs),
			*idle = list_kinds(survey, usual, is_idle);
	const struct sonic_db *db = usual->port.db;

	if (*others)
		findings_add(
			db->notes, FINDING_ASSUMED, "ports-differ", db->path, 0,
			"The ports differ. The lab's take the settings of one with the same rate and cable, or else of %s, the commonest kind. The others are %s. To pick one, write %s@PORT.",
			usual->port.name, others, path_base(db->path));
	if (*idle)
		findings_add(db->notes, FINDING_ASSUMED, "ports-without-pfc", db->path, 0,
			     "Ports that are down or have no pfc_enable carry no RoCE: %s.", idle);
}

static void describe_port(const struct surveyed *surveyed, struct medium medium, size_t kind,
			  struct switch_file *file)
{
	*ARRAY_PUSH(file->ports, file->port_count) =
		(struct switch_port){ xstrdup(surveyed->port.name),
				      medium,
				      sonic_has_table(surveyed->port.db, "PORT"),
				      !surveyed->port.down,
				      surveyed->port.lossless,
				      surveyed->carries_roce,
				      kind };
}

/* A lookup file alone has a kind of port for each of its rows. */
static void describe(const struct survey *survey, struct switch_file *file)
{
	for (const struct surveyed *port = survey->ports; port < survey->ports + survey->count;
	     port++) {
		struct medium own = port->port.own;

		if (survey->count > 1 || *port->port.name ||
		    !sonic_has_table(port->port.db, LOOKUP_TABLE)) {
			describe_port(port,
				      (struct medium){ own.rate_bps ?: likely_rate(&port->port),
						       own.delay_ns },
				      port->kind, file);
			continue;
		}
		sonic_for_each_row(row, port->port.db, LOOKUP_TABLE)
			describe_port(port, sonic_lookup_medium(row), file->port_count, file);
	}
}

static int conclude(struct survey *survey, struct sheet *sheet, struct switch_file *file,
		    struct error *err)
{
	const char *chosen = survey->layers->port;
	const struct surveyed *usual;
	size_t before = sheet->count;

	find_roce(survey);
	usual = chosen ? NULL : commonest(survey);
	for (size_t i = 0; i < survey->count && chosen; i++)
		if (text_is(survey->ports[i].port.name, chosen))
			usual = &survey->ports[i];
	if (!usual)
		return error_input(err, "this file has no QoS settings for a port \"%.80s\".",
				   chosen);
	add_settings(survey, usual, sheet);
	for (size_t i = 0; i < survey->db_count; i++)
		if (survey->dbs[i].failed)
			return -1;
	if (sheet->count == before)
		return error_input(
			err,
			"this JSON file has none of SONiC's QoS or buffer tables that the lab can apply, such as PORT_QOS_MAP, QUEUE or BUFFER_PG.");
	if (!chosen)
		note_kinds(survey, usual);
	describe(survey, file);
	for (size_t i = 0; i < survey->db_count; i++)
		sonic_note_fates(&survey->dbs[i], file);
	return 0;
}

int layers_read(const struct layers *layers, struct sheet *sheet, struct switch_file *file,
		struct error *err)
{
	static const struct shape plain;
	struct survey survey = { layers,
				 layers->media_count ? layers->media[0] :
						       shape_medium(&plain, CLASS_HOST),
				 .known = names_new() };
	struct switch_file described = { .unmodelled = json_object(), .untested = json_object() };
	int result = sonic_load(layers, (struct sonic_db){ .notes = &sheet->notes, .err = err },
				&survey.dbs, &survey.db_count);

	survey.totals = xcalloc(survey.db_count, sizeof(*survey.totals));
	for (size_t i = 0; i < survey.db_count && !result; i++)
		result = survey_chip(&survey, &survey.dbs[i]);
	if (result || conclude(&survey, sheet, &described, err))
		result = error_locate(err, survey.dbs->path, 0);
	if (file && !result)
		*file = described;
	else
		switch_file_free(&described);
	for (size_t i = 0; i < survey.db_count; i++)
		sonic_db_free(&survey.dbs[i]);
	free(survey.dbs);
	free(survey.totals);
	free(survey.ports);
	g_hash_table_unref(survey.known);
	return result;
}

/* A settings file's "[place]" is not a list. */
static bool recognises(const char *line, const struct rows *row G_GNUC_UNUSED)
{
	return g_regex_match_simple("^(\\{|//|/\\*|\\[\\s*(\\{|$))", line, 0, 0);
}

const struct file_format sonic_format = { CONTENT_SETTINGS, true, recognises, NULL };
