// SPDX-License-Identifier: GPL-2.0-only
#include "suite/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/names.h"

/* The workers of a command that was killed take a moment to go, and a first shard to prepare. */
#define PAUSE_US 10000
#define PAUSES 30
#define SHARD_PAUSES 3000

/* Each folder's descriptor, plus one. A worker inherits both. */
static GHashTable *held;

static int descriptor_of(const char *folder)
{
	return held ? (int)names_get(held, folder) - 1 : -1;
}

static bool take(int fd, int how, int pauses)
{
	while (flock(fd, how | LOCK_NB) && errno == EWOULDBLOCK) {
		if (!pauses--)
			return false;
		usleep(PAUSE_US);
	}
	return true;
}

static int open_folder(const char *folder)
{
	return open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static void keep(const char *folder, int fd)
{
	held = held ?: names_new();
	names_put(held, folder, (size_t)fd + 1);
}

int folder_refuse(const char *folder, struct error *err)
{
	return error_input(
		err,
		"another rocelab command is writing to %s. Wait for it to end, or give this one its own --out.",
		folder);
}

int folder_lock(const char *folder, struct error *err)
{
	int fd;

	if (descriptor_of(folder) >= 0)
		return 0;
	if (file_make_folder(folder, err))
		return -1;
	fd = open_folder(folder);
	if (take(fd, LOCK_EX, PAUSES)) {
		keep(folder, fd);
		return 0;
	}
	close(fd);
	return folder_refuse(folder, err);
}

int folder_check_free(const char *folder, struct error *err)
{
	int fd = descriptor_of(folder) < 0 ? open_folder(folder) : -1;
	bool is_free = fd < 0 || take(fd, LOCK_EX, PAUSES);

	if (fd >= 0)
		close(fd);
	return is_free ? 0 : folder_refuse(folder, err);
}

int folder_join(const char *folder, struct error *err)
{
	int fd;

	if (file_make_folder(folder, err))
		return -1;
	fd = open_folder(folder);
	keep(folder, fd);
	if (take(fd, LOCK_EX, 0))
		return 1;
	return take(fd, LOCK_SH, SHARD_PAUSES) ? 0 : folder_refuse(folder, err);
}

void folder_share(const char *folder)
{
	flock(descriptor_of(folder), LOCK_SH);
}
