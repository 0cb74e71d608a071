// SPDX-License-Identifier: GPL-2.0-only
#include "lab/guest/guest_log.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/alloc.h"

#define QUOTE_MAX 300

#define OUT_OF_MEMORY "the guest ran out of memory"
#define MORE_MEMORY "Give it more, as in ROCELAB_MEMORY=4GiB, or use smaller buffers and programs."
#define KERNEL_BUG "the guest's kernel found a bug in itself"
#define REPORT_IT "That is a bug in rocelab: please report it, with the scenario."
#define NO_PTRACE "the guest cannot start, because this machine forbids ptrace"
#define ALLOW_PTRACE                                                                             \
	"Set kernel.yama.ptrace_scope to 0 or 1; in a container, add --cap-add=SYS_PTRACE; and " \
	"do not run rocelab under strace -f."

struct symptom {
	const char *start; /* of a line */
	const char *part;  /* somewhere in that line */
	const char *cause;
	const char *remedy;
};

/* Causes come before their effects: a guest with no memory goes on to crash and panic. */
static const struct symptom symptoms[] = {
	{ "ptrace: ", "", NO_PTRACE, ALLOW_PTRACE },
	{ "", "check_ptrace : ", NO_PTRACE, ALLOW_PTRACE },
	{ "", "check_sysemu", NO_PTRACE, ALLOW_PTRACE },
	{ "", "must be not mounted noexec", "the guest has nowhere to keep its memory",
	  "Set TMPDIR to a folder that is not mounted noexec." },
	{ "", "Bus error - the host", "the host has no room for the guest's memory",
	  "Free some memory, or set TMPDIR to a folder with more room." },
	{ "UML ran out of memory on the host", "", "the host refused the guest more mappings",
	  "Raise the host's vm.max_map_count, or use fewer queue pairs." },
	{ "setup_physmem - mapping", "", "the host refused the guest its memory",
	  "Raise \"ulimit -v\", or ask for less with ROCELAB_MEMORY." },
	{ "Out of memory", "", OUT_OF_MEMORY, MORE_MEMORY },
	{ "", "page allocation failure", OUT_OF_MEMORY, MORE_MEMORY },
	{ "", "vmalloc error: ", OUT_OF_MEMORY, MORE_MEMORY },
	{ GUEST_LOG_INIT, "out of memory", OUT_OF_MEMORY, MORE_MEMORY },
	{ GUEST_LOG_INIT, "error while loading shared libraries",
	  "the guest cannot load rocelab's libraries",
	  "It ignores LD_LIBRARY_PATH: add their folder to /etc/ld.so.conf, or link with -rpath." },
	{ "Kernel panic", "Requested init", "the guest cannot run rocelab's agent",
	  "It must be readable at its full path. If it was rebuilt meanwhile, run it again." },
	{ "BUG: ", "", KERNEL_BUG, REPORT_IT },
	{ "WARNING: ", "", KERNEL_BUG, REPORT_IT },
	{ "unregister_netdevice: waiting", "", KERNEL_BUG, REPORT_IT },
	{ GUEST_LOG_INIT, "unreferenced object", "the guest's kernel leaked memory", REPORT_IT },
	{ GUEST_LOG_INIT, "runtime error: ", "the agent did something undefined", REPORT_IT },
	{ "Kernel panic", "Attempted to kill init", "the agent crashed in the guest", REPORT_IT },
	{ "Kernel panic", "", "the guest's kernel crashed", REPORT_IT },
};

static int quoted_length(const char *line)
{
	size_t length = strcspn(line, "\r\n");

	return length < QUOTE_MAX ? (int)length : QUOTE_MAX;
}

static const char *find_symptom(const char *log, const struct symptom *symptom)
{
	for (const char *line = log; *line;) {
		size_t length = strcspn(line, "\n");

		if (!strncmp(line, symptom->start, strlen(symptom->start)) &&
		    memmem(line, length, symptom->part, strlen(symptom->part)))
			return line;
		line += length + (line[length] == '\n');
	}
	return NULL;
}

int guest_log_check(const char *log, struct error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(symptoms); i++) {
		const char *line = find_symptom(log, &symptoms[i]);

		if (line)
			return error_system(err, "%s (\"%.*s\"). %s", symptoms[i].cause,
					    quoted_length(line), line, symptoms[i].remedy);
	}
	return 0;
}

static const char *last_line(const char *log)
{
	const char *end = log + strlen(log);

	while (end > log && strchr("\r\n", end[-1]))
		end--;
	while (end > log && end[-1] != '\n')
		end--;
	return end;
}

static const char *signal_remedy(int signal)
{
	switch (signal) {
	case SIGKILL:
		return "If nobody killed it, the host ran out of memory: see its dmesg.";
	case SIGXFSZ:
		return "Its memory counts as a file: raise \"ulimit -f\".";
	case SIGXCPU:
		return "Raise \"ulimit -t\".";
	case SIGSYS:
		return "A seccomp filter forbids a call that it needs, such as ptrace.";
	default:
		return "If nobody sent that signal, please report it, with the scenario.";
	}
}

int guest_log_explain(const char *log, int wait_status, struct error *err)
{
	const char *line = last_line(log);

	if (guest_log_check(log, err))
		return -1;
	if (WIFSIGNALED(wait_status))
		return error_system(err, "the guest was killed by signal %d (%s). %s",
				    WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)),
				    signal_remedy(WTERMSIG(wait_status)));
	return error_system(
		err,
		"the guest ended early, with status %d, after \"%.*s\". \"rocelab doctor\" checks this machine.",
		WEXITSTATUS(wait_status), quoted_length(line), line);
}
