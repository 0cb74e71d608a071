/* SPDX-License-Identifier: GPL-2.0-only */
/* A result's values, as people read them. */
#ifndef REPORT_FIGURE_H
#define REPORT_FIGURE_H

#include <jansson.h>

/* Returned by value, so that figure_text(...).text can be an argument of printf. */
struct figure {
	char text[160];
};

/* A number with its unit, text in quotes and shortened, a pair as a range, or "no value". */
struct figure figure_text(const json_t *value, const char *unit);

/* The same for a plain number. */
struct figure number_text(double number, const char *unit);

/* "LOW..HIGH", or one figure if they read alike. */
struct figure spread_text(double low, double high, const char *unit);

/* The "value" of an object that has a "unit". */
struct figure measured_text(const json_t *object);

/* An expectation's value, with more digits if it would read the same as a bound that it is not. */
struct figure judged_text(const json_t *expectation);

/* An expectation's operator and bound: ">= 90Gbps". */
struct figure wanted_text(const json_t *expectation);

/* Wall time, coarsely: "0.9s", "42s", "12min". */
struct figure wall_text(double ns);

#endif
