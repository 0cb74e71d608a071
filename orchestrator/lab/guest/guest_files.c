// SPDX-License-Identifier: GPL-2.0-only
#include "lab/guest/guest_files.h"

#include <errno.h>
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

static char *checked_folder(const char *folder, const char *remedy, struct error *err)
{
	char *absolute;

	if (check_file(folder, GUEST_KERNEL_FILE, R_OK | X_OK, err) ||
	    check_file(folder, GUEST_MODULE_FILE, R_OK, err)) {
		error_append(err, " %s", remedy);
		return NULL;
	}
	absolute = realpath(folder, NULL);
	if (!absolute)
		error_errno(err, "cannot find the guest in %s", folder);
	return absolute;
}

static char *folder_near(const char *program, struct error *err)
{
	char *home = path_folder(program);
	char *built = path_join(home, "guest");
	char *installed = path_join(home, "../lib/rocelab/guest");
	char *found = checked_folder(
		access(built, F_OK) && !access(installed, F_OK) ? installed : built,
		"Run \"make\" in rocelab's source folder to build the guest, or set ROCELAB_GUEST to a folder that holds one.",
		err);

	free(home);
	free(built);
	free(installed);
	return found;
}

char *guest_folder(struct error *err)
{
	const char *chosen = getenv("ROCELAB_GUEST");
	char *program;
	char *found;

	if (chosen && *chosen)
		return checked_folder(
			chosen,
			"Set ROCELAB_GUEST to a folder such as the build/guest that \"make\" leaves, or unset it.",
			err);
	program = realpath("/proc/self/exe", NULL);
	if (!program) {
		error_system(
			err,
			"cannot find this program's own file, which the guest runs. Is /proc mounted? If rocelab was rebuilt or upgraded meanwhile, run it again.");
		return NULL;
	}
	found = folder_near(program, err);
	free(program);
	return found;
}
