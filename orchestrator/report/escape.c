// SPDX-License-Identifier: GPL-2.0-only
#include "report/escape.h"

#include <csv.h>
#include <ctype.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>

#include "base/alloc.h"

void escape_shell(struct strbuf *out, const char *text)
{
	const char *c = text;

	while (*c && (isalnum((unsigned char)*c) || strchr("_@%+=:,./-", *c)))
		c++;
	if (!*c && *text && *text != '=') {
		strbuf_puts(out, text);
		return;
	}
	strbuf_putc(out, '\'');
	for (c = text; *c; c++) {
		if (*c == '\'')
			strbuf_puts(out, "'\\''");
		else
			strbuf_putc(out, *c);
	}
	strbuf_putc(out, '\'');
}

static void put_visible(struct strbuf *out, char c)
{
	if (c == '\n')
		strbuf_puts(out, "\\n");
	else if (c == '\t')
		strbuf_puts(out, "\\t");
	else if (iscntrl((unsigned char)c))
		strbuf_printf(out, "\\x%02x", c);
	else
		strbuf_putc(out, c);
}

void escape_line(struct strbuf *out, const char *text)
{
	for (; *text; text++)
		put_visible(out, *text);
}

void escape_markup(struct strbuf *out, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	for (text = valid; *text; text++) {
		/* XML has no U+FFFE and no U+FFFF. */
		if (!strncmp(text, "\xef\xbf\xbe", 3) || !strncmp(text, "\xef\xbf\xbf", 3))
			text += 2;
		else if (*text == '<')
			strbuf_puts(out, "&lt;");
		else if (*text == '>')
			strbuf_puts(out, "&gt;");
		else if (*text == '&')
			strbuf_puts(out, "&amp;");
		else if (*text == '"')
			strbuf_puts(out, "&quot;");
		else if (*text == '\n')
			strbuf_putc(out, '\n');
		else
			put_visible(out, *text);
	}
}

void escape_csv(struct strbuf *out, const char *text)
{
	char first = text[strspn(text, " ")];
	g_autofree char *safe =
		xasprintf("%s%s", first && strchr("=+-@\t\r\n", first) ? "'" : "", text);
	size_t room = 2 * strlen(safe) + 2;
	g_autofree char *quoted = xmalloc(room);

	if (strpbrk(text, ",;\"\t\r\n"))
		strbuf_add(out, quoted, csv_write(quoted, room, safe, strlen(safe)));
	else
		strbuf_puts(out, safe);
}

void escape_markdown(struct strbuf *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("\\`*_[]<>|&~#$@", *text))
			strbuf_putc(out, '\\');
		put_visible(out, *text);
	}
}
