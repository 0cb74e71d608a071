/* SPDX-License-Identifier: GPL-2.0-only */
/* Line editing, completion and history, by libedit. */
#ifndef LIVE_EDITOR_H
#define LIVE_EDITOR_H

#include <stdbool.h>

/* Gives the words, one a line, that could replace the last word of text. The caller frees them. */
typedef char *editor_completer(const char *text);

/* Loads the history of earlier sessions. */
void editor_open(editor_completer *complete);

/* Returns a line to free; or NULL, at the end of input or with *interrupted set by Ctrl-C. */
char *editor_read(const char *prompt, bool *interrupted);

#endif
