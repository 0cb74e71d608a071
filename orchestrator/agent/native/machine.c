// SPDX-License-Identifier: GPL-2.0-only
#include "agent/native/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/native/kernel_modules.h"
#include "agent/net/rdma.h"
#include "base/alloc.h"

/* A file for each change. Like the changes, they do not outlast a reboot. */
#define JOURNAL "/run/rocelab-native"
#define CLAIMS JOURNAL "/claims"

/* The kernel takes a dead lab's namespaces down in its own time. */
#define UNDO_TRIES 600
#define UNDO_PAUSE_US 50000

struct machine_change {
	const char *name;
	const char *module; /* or NULL, for the namespace mode */
};

/* In the order in which they are made. */
static const struct machine_change changes[] = {
	{ "loaded-" MODULE_RXE, MODULE_RXE },
	{ "loaded-" MODULE_QDISC, MODULE_QDISC },
	{ "rdma-exclusive", NULL },
};

static int note(int journal, const struct machine_change *change, struct error *err)
{
	int fd = openat(journal, change->name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	if (fd < 0)
		return error_errno(err, "cannot write in " JOURNAL);
	close(fd);
	return 0;
}

static int load(int journal, const struct machine_change *change, struct error *err)
{
	if (module_is_loaded(change->module))
		return 0;
	if (note(journal, change, err) || module_load(change->module, err))
		return -1;
	fprintf(stderr, "rocelab: loaded the module %s until the lab ends\n", change->module);
	return 0;
}

/* The kernel allows the change only while there is no network namespace but the first. */
static int isolate_devices(int journal, const struct machine_change *change, struct error *err)
{
	bool shared;

	if (rdma_get_shared(&shared, err))
		return -1;
	if (!shared)
		return 0;
	if (note(journal, change, err))
		return -1;
	if (!rdma_set_shared(false, err)) {
		fprintf(stderr,
			"rocelab: set \"rdma system netns\" to exclusive until the lab ends\n");
		return 0;
	}
	if (errno != EBUSY)
		return -1;
	unlinkat(journal, change->name, 0);
	fprintf(stderr,
		"rocelab: other network namespaces exist, so RDMA devices stay shared: every node sees all of them, and a program must open $ROCELAB_DEVICE\n");
	return 0;
}

static int undo(const struct machine_change *change, struct error *err)
{
	for (int tries = 1;; tries++) {
		if (!(change->module ? module_unload(change->module, err) :
				       rdma_set_shared(true, err)))
			return 0;
		if ((errno != EBUSY && errno != EWOULDBLOCK) || tries == UNDO_TRIES)
			return error_append(err, ". Run \"rocelab down\" as root to try again.");
		usleep(UNDO_PAUSE_US);
	}
}

/* The modules go first: once they have, so have the lab's namespaces. */
static int undo_all(int journal, struct error *err)
{
	static const size_t order[] = { 1, 0, 2 };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		const struct machine_change *change = &changes[order[i]];

		if (faccessat(journal, change->name, F_OK, 0))
			continue;
		if (undo(change, err))
			return -1;
		unlinkat(journal, change->name, 0);
	}
	return 0;
}

/* The journal's folder, locked, so that labs change the machine one at a time. */
static int lock_journal(struct error *err)
{
	int journal = open(JOURNAL, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (journal >= 0 && !flock(journal, LOCK_EX))
		return journal;
	error_errno(err, "cannot lock " JOURNAL);
	if (journal >= 0)
		close(journal);
	return -1;
}

static int open_claims(struct error *err)
{
	int fd = open(CLAIMS, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);

	return fd >= 0 ? fd : error_errno(err, "cannot open " CLAIMS);
}

int machine_restore(struct error *err)
{
	int journal, claims, status;

	if (geteuid() || access(JOURNAL, F_OK))
		return 0;
	journal = lock_journal(err);
	if (journal < 0)
		return -1;
	claims = open_claims(err);
	status = claims < 0 ? -1 : 0;
	if (claims >= 0) {
		if (!flock(claims, LOCK_EX | LOCK_NB))
			status = undo_all(journal, err);
		close(claims);
	}
	close(journal);
	return status;
}

static int make_changes(int journal, struct error *err)
{
	if (module_refuse_stock_rxe(err))
		return -1;
	for (const struct machine_change *change = changes; change < changes + ARRAY_SIZE(changes);
	     change++) {
		if (change->module ? load(journal, change, err) :
				     isolate_devices(journal, change, err))
			return -1;
	}
	return 0;
}

int machine_claim(struct error *err)
{
	struct error ignored;
	int journal, claim;

	if (geteuid())
		return error_system(
			err,
			"Native mode makes namespaces and loads modules, so it needs root. Use sudo, or leave out --native.");
	if (module_check_available(err))
		return -1;
	if (mkdir(JOURNAL, 0700) && errno != EEXIST)
		return error_errno(err, "cannot make " JOURNAL);
	journal = lock_journal(err);
	if (journal < 0)
		return -1;
	claim = open_claims(err);
	if (claim >= 0 && (flock(claim, LOCK_SH) ? error_errno(err, "cannot lock " CLAIMS) :
						   make_changes(journal, err))) {
		close(claim);
		claim = -1;
	}
	close(journal);
	if (claim < 0)
		machine_restore(&ignored);
	return claim;
}
