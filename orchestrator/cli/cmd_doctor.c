// SPDX-License-Identifier: GPL-2.0-only
/* `rocelab doctor`: tries each thing that a lab needs, and stops at the first that fails. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/guest_files.h"
#include "agent/native/native.h"
#include "base/alloc.h"
#include "base/file.h"
#include "cli/commands.h"
#include "lab/guest/guest.h"
#include "lab/lab.h"
#include "script/script.h"

#define TRIAL_MEMORY_BYTES (256 << 20)
#define TRIAL_FABRIC "fabric { leaves = 2, spines = 1, hosts_per_leaf = 1 } "
#define TRIAL_FLOW                                                              \
	TRIAL_FABRIC "local f = flow { from = 'h1', to = 'h2', size = '1MB' } " \
		     "wait(f, '2ms') expect(errors(f), '==', 0)"
#define TRIAL_PROGRAM                                     \
	"local p = exec { on = 'h1', cmd = 'hostname' } " \
	"wait(p, '1s') expect(output(p), 'has', 'h1')"

/* Slow enough for any machine: the trial's data then takes under a second. */
#define TRIAL_SCALE 5000

static void passed(const char *what)
{
	printf("  ok    %s\n", what);
	fflush(stdout);
}

static int check_files(struct error *err)
{
	char *folder = guest_folder(false, err);
	char *text;

	if (!folder)
		return -1;
	text = xasprintf("the guest is in %s", folder);
	passed(text);
	free(text);
	free(folder);
	return 0;
}

static int check_boot(struct error *err)
{
	const struct guest_options options = { .memory_bytes = TRIAL_MEMORY_BYTES, .seed = 1 };
	struct guest *guest = guest_start(&options, err);

	if (!guest || guest_stop(guest, err))
		return -1;
	passed("it boots, and loads its module");
	return 0;
}

static int try_line(struct script_session *session, const char *line, const char *what,
		    struct error *err)
{
	char *said = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&said, &size);
	enum script_line outcome;

	if (!out)
		return error_errno(err, "cannot try a lab");
	outcome = script_session_eval(session, line, out);
	fclose(out);
	if (outcome == SCRIPT_LINE_DONE)
		passed(what);
	else
		error_system(err, "it is not so that %s:\n%s", what, said);
	free(said);
	return outcome == SCRIPT_LINE_DONE ? 0 : -1;
}

static int check_lab(struct error *err)
{
	const struct script_options options = { 0 };
	struct script_session *session = script_session_open(NULL, &options, err);
	int status;

	if (!session)
		return -1;
	status = try_line(session, TRIAL_FLOW, "RDMA traffic crosses a fabric", err) ?:
			 try_line(session, TRIAL_PROGRAM, "programs run on its hosts", err);
	script_session_close(session);
	return status;
}

static int check_native(struct error *err)
{
	const struct script_options options = { .native = true, .scale = TRIAL_SCALE };
	struct script_session *session = script_session_open(NULL, &options, err);
	const struct history *history;
	int status;

	if (!session)
		return -1;
	status = try_line(session, TRIAL_FLOW, "RDMA traffic crosses a fabric on this kernel", err);
	history = status ? NULL : lab_history(script_session_lab(session));
	if (history && history_job_total(history, history->jobs[0], METER_corrupt_packets))
		status = error_system(err, "The data arrived damaged. dmesg may say why.");
	else if (history)
		passed("it arrived intact");
	script_session_close(session);
	if (status || native_clear(err))
		return -1;
	passed("the machine is as it was");
	return 0;
}

static bool is_installed(const char *program)
{
	static const char *const folders[] = { "/usr/local/sbin", "/usr/local/bin", "/usr/sbin",
					       "/usr/bin",	  "/sbin",	    "/bin" };
	bool found = false;

	for (size_t i = 0; !found && i < ARRAY_SIZE(folders); i++) {
		char *path = path_join(folders[i], program);

		found = !access(path, X_OK);
		free(path);
	}
	return found;
}

static void note_missing_tools(void)
{
	static const char *const tools[][2] = {
		{ "tc", "iproute2" },
		{ "tcpdump", "tcpdump" },
		{ "ibv_devinfo", "ibverbs-utils" },
		{ "ib_write_bw", "perftest" },
		{ "rping", "rdmacm-utils" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(tools); i++)
		if (!is_installed(tools[i][0]))
			printf("  note  to run %s in a lab, install %s\n", tools[i][0],
			       tools[i][1]);
}

static int run(const struct args *args)
{
	bool native = args_has(args, "native");
	struct error err = { 0 };

	if (native ? check_native(&err) :
		     check_files(&err) || check_boot(&err) || check_lab(&err)) {
		printf("  FAIL  %s\n\nThis machine cannot run a %slab yet.\n", err.message,
		       native ? "native " : "");
		return STATUS_NO_VERDICT;
	}
	note_missing_tools();
	printf("\nThis machine can run a %slab.\n", native ? "native " : "");
	return STATUS_PASS;
}

const struct command command_doctor = {
	.name = "doctor",
	.operands = "",
	.summary = "Say whether this machine can run a lab, and what to do if not",
	.flags =
		(const struct flag[]){
			{ "native", NULL, "check for labs on this machine's own kernel, as root" },
			{ 0 },
		},
	.run = run,
};
