// SPDX-License-Identifier: GPL-2.0-only
#include "live/prompt.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/strbuf.h"
#include "base/text.h"
#include "base/text_file.h"
#include "live/client.h"
#include "live/editor.h"

static const struct lab_name *completing_lab;

static char *complete(const char *text)
{
	json_t *request = json_pack("{ss ss}", "do", "complete", "text", text);
	int status;
	json_t *answer = client_ask(completing_lab, request, &status);
	char *words = xstrdup(json_string_value(json_array_get(answer, 0)) ?: "");

	json_decref(answer);
	return words;
}

/* Adds a line to the statement, and runs that unless it needs more. */
static int offer(const struct lab_name *lab, struct strbuf *statement, const char *line)
{
	int status;

	strbuf_separate(statement, "\n");
	strbuf_puts(statement, line);
	if (!statement->length)
		return STATUS_PASS;
	status = client_request(lab, json_pack("{ss ss}", "do", "eval", "text", statement->data),
				CLIENT_SIGNALS, NULL);
	if (status != EXIT_INCOMPLETE)
		strbuf_clear(statement);
	return status;
}

static int run_terminal(const struct lab_name *lab, struct strbuf *statement)
{
	char *first = xasprintf("%s> ", lab->text);
	int status = STATUS_PASS;

	completing_lab = lab;
	editor_open(complete);
	puts("Type a scenario's verbs, such as drops(). Tab completes; Ctrl-D leaves the lab running.");
	while (status != STATUS_NO_VERDICT) {
		bool interrupted;
		char *line = editor_read(statement->length ? ">> " : first, &interrupted);

		if (!line)
			putchar('\n');
		if (!line && interrupted) {
			strbuf_clear(statement);
			continue;
		}
		if (!line || !strcmp(line, "exit") || !strcmp(line, "quit")) {
			free(line);
			break;
		}
		status = offer(lab, statement, line);
		free(line);
	}
	free(first);
	return status == STATUS_NO_VERDICT ? status : STATUS_PASS;
}

/* The same for a line as a file has it, in any encoding and with its line end. */
static int offer_bytes(const struct lab_name *lab, struct strbuf *statement, const char *bytes,
		       size_t length)
{
	struct error err;
	char *line = text_decode(bytes, length, &err);
	int status;

	if (!line)
		return error_print(&err, stderr);
	if (text_ends(line, "\n"))
		line[strlen(line) - 1] = '\0';
	status = offer(lab, statement, line);
	free(line);
	return status;
}

static int run_stream(const struct lab_name *lab, struct strbuf *statement)
{
	int worst = STATUS_PASS, number = 0;
	char *line = NULL;
	size_t size = 0;
	ssize_t length;
	json_t *judge = client_ask(lab, json_pack("{ss}", "do", "mark"), &worst);

	if (!judge)
		return worst;
	while (worst <= STATUS_FAIL && (length = getline(&line, &size, stdin)) >= 0) {
		int status = offer_bytes(lab, statement, line, length);

		worst = MAX(worst, status);
		number++;
	}
	free(line);
	if (worst > STATUS_FAIL) {
		fprintf(stderr, "rocelab: stopped at line %d of the input.\n", number);
	} else if (statement->length) {
		fputs("rocelab: the input ends in the middle of a statement.\n", stderr);
		worst = STATUS_BAD_INPUT;
	} else {
		/* As at the end of a run: what went wrong, and no expect asked about. */
		int status = client_request(lab, json_incref(judge), CLIENT_SIGNALS, NULL);

		worst = MAX(worst, status);
	}
	json_decref(judge);
	return worst;
}

int prompt_run(const struct lab_name *lab)
{
	struct strbuf statement = { 0 };
	int status = (isatty(STDIN_FILENO) ? run_terminal : run_stream)(lab, &statement);

	strbuf_free(&statement);
	return status;
}
