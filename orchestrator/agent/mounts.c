// SPDX-License-Identifier: GPL-2.0-only
#include "agent/mounts.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"

#define LAYERS "/dev/.layers"
#define VERBS_DRIVERS "/etc/libibverbs.d"

static int mount_at(const char *path, const char *type, const char *options, struct error *err)
{
	mkdir(path, 0755);
	if (mount(type, path, type, 0, options))
		return error_errno(err, "the guest cannot mount %s on %s", type, path);
	return 0;
}

int mount_kernel_folders(struct error *err)
{
	static const char *const links[][2] = {
		{ "/dev/fd", "/proc/self/fd" },
		{ "/dev/stdin", "/proc/self/fd/0" },
		{ "/dev/stdout", "/proc/self/fd/1" },
		{ "/dev/stderr", "/proc/self/fd/2" },
	};

	if (mount_at("/dev", "devtmpfs", NULL, err) || mount_at("/dev/pts", "devpts", NULL, err) ||
	    mount_at("/proc", "proc", NULL, err) || mount_at("/sys", "sysfs", NULL, err))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(links); i++)
		if (symlink(links[i][1], links[i][0]))
			return error_errno(err, "the guest cannot make %s", links[i][0]);
	return 0;
}

/* Where the host's folder cannot be shown, an empty one is still better than a read-only one. */
static void make_writable(const char *path, size_t layer)
{
	char *upper = xasprintf(LAYERS "/upper%zu", layer);
	char *work = xasprintf(LAYERS "/work%zu", layer);
	char *options = xasprintf("lowerdir=%s,upperdir=%s,workdir=%s", path, upper, work);

	if (mkdir(upper, 01777) || mkdir(work, 0700) ||
	    mount("overlay", path, "overlay", 0, options))
		mount("tmpfs", path, "tmpfs", 0, NULL);
	free(upper);
	free(work);
	free(options);
}

/* libibverbs loads every driver that is listed, which takes longer than the rest of the boot. */
static void list_only_rxe(void)
{
	int fd;

	if (access(VERBS_DRIVERS "/rxe.driver", R_OK) ||
	    mount("tmpfs", VERBS_DRIVERS, "tmpfs", 0, NULL))
		return;
	fd = open(VERBS_DRIVERS "/rxe.driver", O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
	dprintf(fd, "driver rxe\n");
	close(fd);
}

int mount_user_folders(const char *out_dir, struct error *err)
{
	static const char *const scratch[] = { "/tmp", "/var/tmp", "/run", "/dev/shm" };
	mode_t mask = umask(0);

	if (mount_at(LAYERS, "tmpfs", "size=90%", err))
		return -1;
	/* The guest's own /dev has covered the host's. */
	mkdir("/dev/shm", 01777);
	mount("hostfs", "/dev/shm", "hostfs", MS_RDONLY, "/dev/shm");
	for (size_t i = 0; i < ARRAY_SIZE(scratch); i++)
		make_writable(scratch[i], i);
	umask(mask);
	list_only_rxe();
	return *out_dir ? mount_at(out_dir, "hostfs", out_dir, err) : 0;
}
