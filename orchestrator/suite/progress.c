// SPDX-License-Identifier: GPL-2.0-only
#include "suite/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/quantity.h"
#include "base/timers.h"
#include "report/escape.h"
#include "report/figure.h"

#define QUIET_START_NS 400e6
#define PACE_KNOWN_NS 2e9
#define LONG_WAIT_NS 60e9

static bool line_shown;

void progress_clear(void)
{
	if (line_shown)
		fputs("\r\033[K", stderr);
	line_shown = false;
}

/* Wrapping is off while the line is drawn, since a wrapped line could not be taken back. */
static void show(struct strbuf *line, uint64_t elapsed_ns)
{
	if ((double)elapsed_ns >= QUIET_START_NS && isatty(STDERR_FILENO) &&
	    strcmp(getenv("TERM") ?: "", "dumb") != 0) {
		fprintf(stderr, "\r\033[?7l%s\033[K\033[?7h", strbuf_text(line));
		line_shown = true;
	}
	strbuf_free(line);
}

/* The wall time that the rest of the wait will take, or 0 if that is not yet known. */
static double time_left_ns(const struct pace *pace, uint64_t now_ns)
{
	double watched = (double)(clock_ns(CLOCK_MONOTONIC) - pace->first_wall_ns);

	if (watched < PACE_KNOWN_NS || now_ns <= pace->first_ns || pace->until_ns <= now_ns)
		return 0;
	return watched * (double)(pace->until_ns - now_ns) / (double)(now_ns - pace->first_ns);
}

void progress_follow(struct pace *pace, const struct run *run, const struct worker_clock *clock)
{
	uint64_t wait = clock->wait, now_ns = clock->now_ns, until_ns = clock->until_ns;
	double left_ns;

	if (wait != pace->wait || until_ns != pace->until_ns)
		*pace = (struct pace){ wait, until_ns, now_ns, clock_ns(CLOCK_MONOTONIC),
				       pace->warned };
	left_ns = time_left_ns(pace, now_ns);
	if (pace->warned || left_ns < LONG_WAIT_NS)
		return;
	pace->warned = true;
	progress_clear();
	fprintf(stderr,
		"%s: at this pace the wait until %s takes about %s more. Ctrl-C stops the run and keeps what was measured.\n",
		path_base(run->scenario), time_text((double)until_ns).text,
		wall_text(left_ns).text);
}

void progress_show_run(const struct run *run, const struct pace *pace,
		       const struct worker_clock *clock, uint64_t elapsed_ns)
{
	double left_ns = time_left_ns(pace, clock->now_ns);
	struct strbuf line = { 0 };

	escape_line(&line, path_base(run->scenario));
	strbuf_printf(&line, ": %s", time_text((double)clock->now_ns).text);
	if (pace->until_ns)
		strbuf_printf(&line, " of %s", time_text((double)pace->until_ns).text);
	strbuf_printf(&line, " virtual, %s wall", wall_text((double)elapsed_ns).text);
	if (left_ns > 0)
		strbuf_printf(&line, ", about %s more in this wait", wall_text(left_ns).text);
	show(&line, elapsed_ns);
}

void progress_show_runs(size_t done, size_t total, uint64_t elapsed_ns)
{
	double elapsed = (double)elapsed_ns;
	struct strbuf line = { 0 };

	strbuf_printf(&line, "%zu of %zu runs done, %s wall", done, total, wall_text(elapsed).text);
	if (done)
		strbuf_printf(&line, ", about %s more",
			      wall_text(elapsed / (double)done * (double)(total - done)).text);
	show(&line, elapsed_ns);
}
