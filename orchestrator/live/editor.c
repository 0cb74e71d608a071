// SPDX-License-Identifier: GPL-2.0-only
#include <editline/readline.h>
#include "live/editor.h"

#include <dlfcn.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/file.h"

#define HISTORY_LINES 1000

static editor_completer *completer;
static char *history_path;
static volatile sig_atomic_t got_interrupt;

static char *next_match(const char *word, int state)
{
	static char *matches, *rest;
	char *match;

	if (!state) {
		free(matches);
		rest = matches = completer(word);
	}
	rl_completion_append_character = '\0';
	match = strsep(&rest, "\n");
	return match && *match ? xstrdup(match) : NULL;
}

static void open_history(void)
{
	const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
	struct error ignored;
	char *folder;

	if (state && *state)
		folder = path_join(state, "rocelab");
	else if (home && *home)
		folder = path_join(home, ".local/state/rocelab");
	else
		return;
	if (!file_make_folder(folder, &ignored)) {
		history_path = path_join(folder, "history");
		stifle_history(HISTORY_LINES);
		read_history(history_path);
	}
	free(folder);
}

void editor_open(editor_completer *complete)
{
	setlocale(LC_CTYPE, "");
	completer = complete;
	rl_completion_entry_function = next_match;
	rl_basic_word_break_characters = " \t\n\"'(){}[],;:=<>+-*/%#~^&|";
	open_history();
}

static void on_interrupt(int signal __attribute__((unused)))
{
	got_interrupt = true;
}

char *editor_read(const char *prompt, bool *interrupted)
{
	char *line;

	got_interrupt = false;
	sigaction(SIGINT, &(struct sigaction){ .sa_handler = on_interrupt }, NULL);
	line = readline(prompt);
	*interrupted = got_interrupt;
	if (line && *line) {
		add_history(line);
		if (history_path)
			write_history(history_path);
	}
	return line;
}
