// SPDX-License-Identifier: GPL-2.0-only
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

/* libedit's readline interface. */
static struct {
	char *(*readline)(const char *prompt);
	int (*add_history)(const char *line);
	int (*read_history)(const char *path);
	int (*write_history)(const char *path);
	void (*stifle_history)(int lines);
	char *(**rl_completion_entry_function)(const char *word, int state);
	const char **rl_basic_word_break_characters;
	int *rl_completion_append_character;
} edit;

#define FIND(library, name) (edit.name = dlsym(library, #name))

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
	*edit.rl_completion_append_character = '\0';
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
		edit.stifle_history(HISTORY_LINES);
		edit.read_history(history_path);
	}
	free(folder);
}

void editor_open(editor_completer *complete)
{
	void *library = dlopen("libedit.so.2", RTLD_NOW);

	if (!library || !FIND(library, add_history) || !FIND(library, read_history) ||
	    !FIND(library, write_history) || !FIND(library, stifle_history) ||
	    !FIND(library, rl_completion_entry_function) ||
	    !FIND(library, rl_basic_word_break_characters) ||
	    !FIND(library, rl_completion_append_character) || !FIND(library, readline)) {
		fputs("For line editing and history, install libedit2.\n", stderr);
		return;
	}
	setlocale(LC_CTYPE, "");
	completer = complete;
	*edit.rl_completion_entry_function = next_match;
	*edit.rl_basic_word_break_characters = " \t\n\"'(){}[],;:=<>+-*/%#~^&|";
	open_history();
}

static void on_interrupt(int signal __attribute__((unused)))
{
	got_interrupt = true;
}

static char *read_plainly(const char *prompt)
{
	char *line = NULL;
	size_t size = 0;

	fputs(prompt, stdout);
	fflush(stdout);
	clearerr(stdin);
	if (getline(&line, &size, stdin) < 0) {
		free(line);
		return NULL;
	}
	line[strcspn(line, "\n")] = '\0';
	return line;
}

char *editor_read(const char *prompt, bool *interrupted)
{
	char *line;

	got_interrupt = false;
	sigaction(SIGINT, &(struct sigaction){ .sa_handler = on_interrupt }, NULL);
	line = (edit.readline ?: read_plainly)(prompt);
	*interrupted = got_interrupt;
	if (line && *line && edit.readline) {
		edit.add_history(line);
		if (history_path)
			edit.write_history(history_path);
	}
	return line;
}
