// SPDX-License-Identifier: GPL-2.0-only
/* Reads a command line against a command's description. Flags and operands may mix. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/suggest.h"
#include "cli/commands.h"

int usage_error(const struct args *args, const char *format, ...)
{
	va_list rest;

	fprintf(stderr, "rocelab %s: ", args->command->name);
	va_start(rest, format);
	vfprintf(stderr, format, rest);
	va_end(rest);
	fputc('\n', stderr);
	return STATUS_BAD_INPUT;
}

static void report_unknown_flag(const struct args *args, const char *word, const char *name)
{
	struct suggestion closest = { .typed = name };

	for (const struct flag *flag = args->command->flags; flag && flag->name; flag++)
		suggest_offer(&closest, flag->name);
	suggest_offer(&closest, "help");
	if (closest.best)
		usage_error(args, "there is no flag \"%s\". Did you mean \"--%s\"?", word,
			    closest.best);
	else
		usage_error(args, "there is no flag \"%s\". See \"rocelab %s --help\".", word,
			    args->command->name);
}

/* Finds the flag that word names. *value is what is joined to it, as in --seed=2 and -j2. */
static const struct flag *find_flag(const struct args *args, const char *word, const char **value)
{
	bool is_long = word[1] == '-';
	const char *start = word + (is_long ? 2 : 1);
	char *name = xstrndup(start, strcspn(start, "="));
	const struct flag *flag = args->command->flags;

	while (flag && flag->name && (is_long ? strcmp(flag->name, name) : flag->letter != *start))
		flag++;
	if (!flag || !flag->name) {
		report_unknown_flag(args, word, name);
		flag = NULL;
	} else if (is_long) {
		*value = start[strlen(name)] ? start + strlen(name) + 1 : NULL;
	} else {
		*value = start[1] ? start + 1 : NULL;
	}
	free(name);
	return flag;
}

/* Takes the flag at the head of words. Returns how many words it used, or 0 on bad usage. */
static int take_flag(struct args *args, char **words)
{
	const char *value = NULL;
	const struct flag *flag = find_flag(args, words[0], &value);
	int used = 1;

	if (!flag)
		return 0;
	if (flag->value && !value && words[1] && strncmp(words[1], "--", 2) != 0)
		value = words[used++];
	if (flag->value && (!value || !*value)) {
		usage_error(args, "--%s needs a value: --%s %s.", flag->name, flag->name,
			    flag->value);
		return 0;
	}
	if (!flag->value && value) {
		usage_error(args, "--%s takes no value.", flag->name);
		return 0;
	}
	if (flag->value && !flag->repeats && args_has(args, flag->name)) {
		usage_error(args, "--%s is given twice. Keep one.", flag->name);
		return 0;
	}
	args->given[args->given_count++] = (struct given_flag){ flag, value };
	return used;
}

static bool check_operands(const struct args *args)
{
	const struct command *command = args->command;
	const char *operands = command->operands ?: "";

	if (args->operand_count < command->min_operands) {
		usage_error(args, "something is missing. Usage: rocelab %s %s", command->name,
			    operands);
		return false;
	}
	if (command->max_operands != ANY_NUMBER && args->operand_count > command->max_operands) {
		usage_error(args, "\"%s\" is one word too many. Usage: rocelab %s %s",
			    args->operands[command->max_operands], command->name, operands);
		return false;
	}
	return true;
}

bool args_parse(struct args *args, const struct command *command, int argc, char **argv)
{
	bool flags_ended = false;

	*args = (struct args){
		.command = command,
		.operands = xcalloc(argc + 1, sizeof(*args->operands)),
		.given = xcalloc(argc, sizeof(*args->given)),
	};
	for (int i = 0, used; i < argc; i += used) {
		const char *word = argv[i];
		bool verbatim =
			command->verbatim_after && args->operand_count >= command->verbatim_after;

		used = 1;
		if (!flags_ended && !strcmp(word, "--")) {
			flags_ended = true;
		} else if (flags_ended || verbatim || word[0] != '-' || !word[1]) {
			args->operands[args->operand_count++] = argv[i];
			flags_ended |= verbatim;
		} else if (!strcmp(word, "--help") || !strcmp(word, "-h")) {
			args->wants_help = true;
			return true;
		} else {
			used = take_flag(args, argv + i);
			if (!used)
				return false;
		}
	}
	return check_operands(args);
}

void args_free(struct args *args)
{
	free(args->operands);
	free(args->given);
}

static const struct given_flag *find_given(const struct args *args, const char *name)
{
	for (int i = args->given_count; i-- > 0;)
		if (!strcmp(args->given[i].flag->name, name))
			return &args->given[i];
	return NULL;
}

bool args_has(const struct args *args, const char *name)
{
	return find_given(args, name);
}

const char *args_value(const struct args *args, const char *name)
{
	const struct given_flag *given = find_given(args, name);

	return given ? given->value : NULL;
}

const char **args_values(const struct args *args, const char *name, size_t *count)
{
	const char **values = xcalloc(args->given_count + 1, sizeof(*values));
	size_t found = 0;

	for (int i = 0; i < args->given_count; i++)
		if (!strcmp(args->given[i].flag->name, name))
			values[found++] = args->given[i].value;
	if (count)
		*count = found;
	return values;
}

bool args_number(const struct args *args, const char *name, uint64_t low, uint64_t high,
		 uint64_t *number)
{
	const char *text = args_value(args, name);
	uint64_t value;
	char *end;

	if (!text)
		return true;
	errno = 0;
	value = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || value < low || value > high) {
		usage_error(args,
			    "--%s \"%s\": give a whole number from %" PRIu64 " to %" PRIu64 ".",
			    name, text, low, high);
		return false;
	}
	*number = value;
	return true;
}
