/* SPDX-License-Identifier: GPL-2.0-only */
/* A SONiC configuration as rows of fields, each of which remembers what became of it. */
#ifndef FABRIC_IMPORT_SONIC_DB_H
#define FABRIC_IMPORT_SONIC_DB_H

#include <glib.h>
#include <stdbool.h>

#include "fabric/settings/sheet.h"

struct sonic_field {
	char *name; /* in lower case */
	char *value;
	enum severity fate; /* FINDING_NOT_MODELLED until it is read */
	const char *remark; /* what it became, or what was assumed; NULL if nothing */
};

struct sonic_row {
	char *table; /* in upper case */
	char *key;
	struct sonic_field *fields;
	size_t field_count;
	bool reached; /* some port's settings led to it */
};

/* After the first mistake, failed is set and err keeps it; readers carry on harmlessly. */
struct sonic_db {
	const char *path;
	struct sonic_row *rows;
	size_t row_count;
	GHashTable *
		index; /* "table|key" and "table|port|3", in lower case, to a row's number from 1 */
	GHashTable *ports; /* every port that has QoS rows: its name in lower case, to its name */
	struct findings *notes;
	struct error *err;
	bool failed;
};

/* db has its path, notes and err. Reads nested tables, flat "TABLE|key" files and Redis dumps. */
int sonic_db_load(struct sonic_db *db, const char *text);
void sonic_db_free(struct sonic_db *db);

/* Whether the rows of a table are keyed by ports. */
bool sonic_is_port_table(const char *table);

bool sonic_has_table(const struct sonic_db *db, const char *table);

/* These mark the row that they find as reached, and give NULL if there is none. */
struct sonic_row *sonic_row(struct sonic_db *db, const char *table, const char *key);
struct sonic_row *sonic_port_row(struct sonic_db *db, const char *table, const char *port,
				 int index);

/* The row of a table that has exactly one. */
struct sonic_row *sonic_only_row(struct sonic_db *db, const char *table);

/* These accept a NULL row, and give NULL, false or the fallback if the field is absent. */
const char *sonic_peek(const struct sonic_row *row, const char *field);
const char *sonic_use(struct sonic_row *row, const char *field, const char *became);
const char *sonic_assume(struct sonic_row *row, const char *field, const char *assumption);
long long sonic_number(struct sonic_db *db, struct sonic_row *row, const char *field,
		       const char *became, long long lowest, long long highest, long long fallback);

/* The row of table that a field names, as "AZURE" or "[TABLE|AZURE]". It must exist. */
struct sonic_row *sonic_follow(struct sonic_db *db, struct sonic_row *row, const char *field,
			       const char *table);

/* Records a mistake in a field, unless one is recorded already. */
void sonic_refuse(struct sonic_db *db, const struct sonic_row *row, const char *field,
		  const char *format, ...) PRINTF_LIKE(4, 5);

/* Adds a note for every field of the file. */
void sonic_note_fates(const struct sonic_db *db);

struct sonic_port {
	struct sonic_db *db;
	const char *name; /* empty in a file that has profiles and no ports */
	struct sheet sheet;
	unsigned int lossless;	  /* pfc_enable, a bit for each priority */
	int queue_of[ROCE_PRIOS]; /* the egress queue of each of the lab's priorities */
	uint64_t rate_bps;	  /* 0 if the file does not say */
	uint64_t delay_ns;	  /* of its cable; the same */
};

/* The priority or the DSCP of a setting that has none. */
#define NO_INDEX (-1)

/* Adds a setting, whose origin is a field of a row. */
void sonic_emit(struct sonic_port *port, enum setting_id id, int index, double value,
		const struct sonic_row *row, const char *field);

/* The same, where the origin is that the file lacks something. */
void sonic_emit_lack(struct sonic_port *port, enum setting_id id, int index, double value,
		     const char *lack);

/* In this order: the maps decide which queue and which priority group a priority has. */
void sonic_read_maps(struct sonic_port *port);
void sonic_read_queues(struct sonic_port *port);
void sonic_read_watchdog(struct sonic_port *port);
void sonic_read_buffers(struct sonic_port *port, bool file_has_headroom);

/* Whether any priority group of the file is lossless. */
bool sonic_has_headroom(struct sonic_db *db);

#endif
