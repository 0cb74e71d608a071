// SPDX-License-Identifier: GPL-2.0-only
#include "agent/guest_files.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

static int check_file(const char *folder, const char *name, int mode, struct error *err)
{
	char *path = path_join(folder, name);
	int status = access(path, mode);

	if (status)
		error_system(err, "cannot use the guest's file %s: %s.", path, strerror(errno));
	free(path);
	return status;
}

static char *checked_folder(const char *folder, bool native, const char *remedy, struct error *err)
{
	char *absolute;

	if ((!native && (check_file(folder, GUEST_KERNEL_FILE, R_OK | X_OK, err) ||
			 check_file(folder, GUEST_MODULE_FILE, R_OK, err))) ||
	    check_file(folder, GUEST_AGENT_FILE, R_OK | X_OK, err)) {
		error_append(err, " %s", remedy);
		return NULL;
	}
	absolute = realpath(folder, NULL);
	if (!absolute)
		error_errno(err, "cannot find the guest in %s", folder);
	return absolute;
}

char *guest_folder(bool native, struct error *err)
{
	const char *chosen = getenv("ROCELAB_GUEST");
	g_autofree char *home = program_folder();
	g_autofree char *built = path_join(home, "guest");
	g_autofree char *installed = path_join(home, "../lib/rocelab/guest");

	if (chosen && *chosen)
		return checked_folder(
			chosen, native,
			"Set ROCELAB_GUEST to a folder such as the build/guest that \"make\" leaves, or unset it.",
			err);
	if (home)
		return checked_folder(
			access(built, F_OK) && !access(installed, F_OK) ? installed : built, native,
			"Run \"make\" in rocelab's source folder to build the guest, or set ROCELAB_GUEST to a folder that holds one.",
			err);
	error_system(
		err,
		"cannot find this program's own file, beside which the guest is. Is /proc mounted? If rocelab was rebuilt or upgraded meanwhile, run it again.");
	return NULL;
}
