/* SPDX-License-Identifier: GPL-2.0-only */
/* Putting entries into force. */
#ifndef FABRIC_SETTINGS_APPLY_H
#define FABRIC_SETTINGS_APPLY_H

#include "fabric/settings/sheet.h"

/*
 * Applies one entry, and loads what it names, until store_commit() or store_undo(). Files are
 * looked for in folder, which may be NULL, and then in the working folder. The error is located.
 */
int entry_apply(struct fabric *fabric, const struct entry *entry, const char *folder,
		struct error *err);

/* The same for each entry of a sheet. Its notes join the fabric's. */
int sheet_apply(struct fabric *fabric, const struct sheet *sheet, const char *folder,
		struct error *err);

/* Refuses settings that contradict each other, at the origin of the later one. */
int settings_cross_check(const struct fabric *fabric, struct error *err);

#endif
