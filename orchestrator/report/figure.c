// SPDX-License-Identifier: GPL-2.0-only
#include "report/figure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/doc.h"
#include "base/error.h"
#include "base/quantity.h"

#define SHOWN_BYTES 32

static PRINTF_LIKE(1, 2) struct figure formatted(const char *format, ...)
{
	struct figure out;
	va_list args;

	va_start(args, format);
	vsnprintf(out.text, sizeof(out.text), format, args);
	va_end(args);
	return out;
}

static struct quantity quantity_of(double number, const char *unit)
{
	struct quantity quantity = { number, DIM_COUNT };

	if (!dimension_of_unit(unit, &quantity.dim))
		quantity.dim = DIM_COUNT;
	return quantity;
}

struct figure number_text(double number, const char *unit)
{
	return formatted("%s", quantity_text(quantity_of(number, unit)).text);
}

struct figure spread_text(double low, double high, const char *unit)
{
	struct figure from = number_text(low, unit), to = number_text(high, unit);

	return strcmp(from.text, to.text) ? formatted("%s..%s", from.text, to.text) : from;
}

static struct figure quoted(const char *text)
{
	size_t length = strnlen(text, SHOWN_BYTES);

	while (length && (text[length] & 0xc0) == 0x80)
		length--;
	return formatted("\"%.*s\"%s", (int)length, text, text[length] ? "..." : "");
}

struct figure figure_text(const json_t *value, const char *unit)
{
	if (json_is_string(value))
		return quoted(json_string_value(value));
	if (json_is_number(value))
		return number_text(json_number_value(value), unit);
	if (json_is_array(value))
		return formatted("%s..%s", figure_text(json_array_get(value, 0), unit).text,
				 figure_text(json_array_get(value, 1), unit).text);
	return formatted("no value");
}

struct figure measured_text(const json_t *object)
{
	return figure_text(json_object_get(object, "value"), doc_text(object, "unit"));
}

static bool reads_like(double number, const json_t *bound, const char *unit)
{
	struct quantity shown;
	struct error ignored;

	if (json_is_array(bound))
		return reads_like(number, json_array_get(bound, 0), unit) ||
		       reads_like(number, json_array_get(bound, 1), unit);
	if (!json_is_number(bound) || json_number_value(bound) == number ||
	    quantity_parse(number_text(number, unit).text, DIM_ANY, &shown, &ignored))
		return false;
	return (shown.value - json_number_value(bound)) * (number - json_number_value(bound)) <= 0;
}

struct figure judged_text(const json_t *expectation)
{
	const json_t *value = json_object_get(expectation, "value");
	const char *unit = doc_text(expectation, "unit");
	double number = json_number_value(value);

	if (json_is_number(value) && !doc_true(expectation, "ok") &&
	    reads_like(number, json_object_get(expectation, "wanted"), unit))
		return formatted("%s", quantity_exact(quantity_of(number, unit)).text);
	return figure_text(value, unit);
}

struct figure wanted_text(const json_t *expectation)
{
	const json_t *wanted = json_object_get(expectation, "wanted");

	return formatted("%.8s %s", doc_text(expectation, "op"),
			 figure_text(wanted, doc_text(expectation, "unit")).text);
}

struct figure wall_text(double ns)
{
	double seconds = ns / 1e9;

	if (seconds < 10)
		return formatted("%.1fs", seconds);
	if (seconds < 120)
		return formatted("%.0fs", seconds);
	if (seconds < 7200)
		return formatted("%.0fmin", seconds / 60);
	return formatted("%.1fh", seconds / 3600);
}
