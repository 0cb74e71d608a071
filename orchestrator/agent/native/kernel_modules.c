// SPDX-License-Identifier: GPL-2.0-only
#include "agent/native/kernel_modules.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>
#include <glib.h>

#include "base/alloc.h"
#include "base/file.h"

/* Only the project's rxe exports this. */
#define PATCHED_SYMBOL " rxe_nic_register\t[" MODULE_RXE "]"

bool module_is_loaded(const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/module/%s", name);
	return !access(path, F_OK);
}

/* In $ROCELAB_MODULES, or else in modules/RELEASE beside this program. The caller frees it. */
static char *module_path(const char *name)
{
	const char *chosen = getenv("ROCELAB_MODULES");
	struct utsname kernel = { 0 };
	g_autofree char *home = program_folder();

	if (chosen && *chosen)
		return xasprintf("%s/%s.ko", chosen, name);
	uname(&kernel);
	return xasprintf("%s/modules/%s/%s.ko", home ?: ".", kernel.release, name);
}

static int check_built(const char *name, struct error *err)
{
	char *path = module_path(name);
	int status = 0;

	if (!module_is_loaded(name) && access(path, R_OK))
		status = error_system(
			err,
			"Native mode needs the module %s, and there is no %s. Run \"make modules\" in rocelab's source folder, or set ROCELAB_MODULES to a folder that holds it.",
			name, path);
	free(path);
	return status;
}

int module_check_available(struct error *err)
{
	if (access("/proc/modules", F_OK))
		return error_system(
			err,
			"This kernel cannot load modules, so it cannot run a native lab. Leave out --native: the guest needs none.");
	return check_built(MODULE_RXE, err) ? -1 : check_built(MODULE_QDISC, err);
}

int module_refuse_stock_rxe(struct error *err)
{
	bool patched = false;
	char line[1024];
	FILE *symbols;

	/* sch_roce links only against the project's. */
	if (!module_is_loaded(MODULE_RXE) || module_is_loaded(MODULE_QDISC))
		return 0;
	symbols = fopen("/proc/kallsyms", "re");
	if (!symbols)
		return error_errno(err, "cannot tell which rxe is loaded: /proc/kallsyms");
	while (!patched && fgets(line, sizeof(line), symbols))
		patched = strstr(line, PATCHED_SYMBOL);
	fclose(symbols);
	if (patched)
		return 0;
	return error_system(
		err,
		"The kernel's own rdma_rxe is loaded. It is not patched for the lab: it sends only in the first network namespace and has no place for the NIC model, so links would look active and carry nothing. Unload it with \"rmmod rdma_rxe\", and rocelab loads its own.");
}

/* These stay loaded, as they would if the kernel had asked for them itself. */
static int load_dependencies(struct error *err)
{
	static char *const words[] = { "modprobe",	 "-a",	     "ib_uverbs", "udp_tunnel",
				       "ip6_udp_tunnel", "rdma_ucm", NULL };
	static char *const environment[] = { NULL };
	int status = 0, error;
	pid_t pid;

	error = posix_spawn(&pid, "/sbin/modprobe", NULL, NULL, words, environment);
	if (error)
		return error_system(err, "cannot run /sbin/modprobe: %s. Install kmod.",
				    strerror(error));
	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		;
	if (status)
		return error_system(
			err,
			"modprobe could not load ib_uverbs, rdma_ucm and the UDP tunnel modules. Install this kernel's full set of modules.");
	return 0;
}

static const char *remedy(int error)
{
	if (error == EKEYREJECTED || error == ENOKEY || error == EPERM)
		return "This kernel takes only signed modules, or none: sign it, or leave out --native.";
	return "Run \"make modules\" again, on this kernel; dmesg may say more.";
}

int module_load(const char *name, struct error *err)
{
	int status = 0, fd;
	char *path;

	if (!strcmp(name, MODULE_RXE) && load_dependencies(err))
		return -1;
	path = module_path(name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || syscall(SYS_finit_module, fd, "", 0))
		status = error_system(err, "cannot load %s: %s. %s", path, strerror(errno),
				      remedy(errno));
	if (fd >= 0)
		close(fd);
	free(path);
	return status;
}

int module_unload(const char *name, struct error *err)
{
	int error;

	if (!syscall(SYS_delete_module, name, O_NONBLOCK) || errno == ENOENT)
		return 0;
	error = errno;
	error_system(err, "cannot unload the module %s: %s", name,
		     error == EWOULDBLOCK ? "it is in use" : strerror(error));
	errno = error;
	return -1;
}
