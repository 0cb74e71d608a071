// SPDX-License-Identifier: GPL-2.0-only
/* Reads a command line against a command's description. Flags and operands may mix. */
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <glib.h>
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
	g_autofree char *text = FORMATTED(format);

	fprintf(stderr, "rocelab %s: %s\n", args->command->name, text);
	return STATUS_BAD_INPUT;
}

static void report_unknown_flag(const struct args *args, const char *word)
{
	const char *start = word + strspn(word, "-");
	g_autofree char *name = xstrndup(start, strcspn(start, "="));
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

/* getopt_long() gives a flag as its letter, or else as this plus its position. */
#define FIRST_CODE 256

static int code_of(const struct command *command, const struct flag *flag)
{
	return flag->letter ?: FIRST_CODE + (int)(flag - command->flags);
}

/* Takes what getopt_long() made of a word. Returns false, having said why, on bad usage. */
static bool take_flag(struct args *args, int code, const char *word)
{
	const struct flag *flag = args->command->flags;
	int before = args->given_count;
	int wanted = code == '?' || code == ':' ? optopt : code;

	while (flag && flag->name && code_of(args->command, flag) != wanted)
		flag++;
	/* An abbreviation is refused, since a flag added later could change its meaning. */
	if (!flag || !flag->name ||
	    (word[1] == '-' && strcspn(word + 2, "=") != strlen(flag->name)))
		report_unknown_flag(args, word);
	else if (code == '?' || (!flag->value && word[1] != '-' && word[2]))
		usage_error(args, "--%s takes no value.", flag->name);
	else if (code == ':' ||
		 (flag->value && (!*optarg || (!strncmp(optarg, "--", 2) && !strchr(word, '=')))))
		usage_error(args, "--%s needs a value: --%s %s.", flag->name, flag->name,
			    flag->value);
	else if (flag->value && !flag->repeats && args_has(args, flag->name))
		usage_error(args, "--%s is given twice. Keep one.", flag->name);
	else
		args->given[args->given_count++] = (struct given_flag){ flag, optarg };
	return args->given_count > before;
}

/* Describes a command's flags to getopt_long(). The caller frees both results. */
static struct option *describe_flags(const struct command *command, GString *letters)
{
	struct option *options = NULL;
	size_t count = 0;

	for (const struct flag *flag = command->flags; flag && flag->name; flag++) {
		*ARRAY_PUSH(options, count) =
			(struct option){ flag->name, flag->value ? required_argument : no_argument,
					 NULL, code_of(command, flag) };
		if (flag->letter)
			g_string_append_printf(letters, "%c%s", flag->letter,
					       flag->value ? ":" : "");
	}
	*ARRAY_PUSH(options, count) = (struct option){ "help", no_argument, NULL, 'h' };
	(void)ARRAY_PUSH(options, count);
	return options;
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
	/* The "-" has operands given in their turn, as code 1, and the ":" keeps getopt quiet. */
	g_autoptr(GString) letters = g_string_new("-:h");
	g_autofree struct option *options = describe_flags(command, letters);

	*args = (struct args){
		.command = command,
		.operands = xcalloc(argc, sizeof(*args->operands)),
		.given = xcalloc(argc, sizeof(*args->given)),
	};
	for (int code, at = optind;
	     (code = getopt_long(argc, argv, letters->str, options, NULL)) != -1; at = optind) {
		args->wants_help = code == 'h';
		if (args->wants_help || (code != 1 && !take_flag(args, code, argv[at])))
			return args->wants_help;
		if (code == 1)
			args->operands[args->operand_count++] = optarg;
		if (code == 1 && args->operand_count == command->verbatim_after) {
			optind += optind < argc && !strcmp(argv[optind], "--");
			break;
		}
	}
	while (optind < argc)
		args->operands[args->operand_count++] = argv[optind++];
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
