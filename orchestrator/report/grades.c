// SPDX-License-Identifier: GPL-2.0-only
#include "report/grades.h"

#include <math.h>

#include "base/doc.h"
#include "report/escape.h"
#include "report/run_text.h"
#include "report/run_table.h"

struct grade {
	const struct run *run;
	double earned, possible;
	struct strbuf problem;
};

double grade_possible(const json_t *result)
{
	const json_t *points = json_object_get(result, "points");

	return points ? doc_number(points, "possible") : (double)doc_count(result, "expectations");
}

static double grade_earned(const json_t *result)
{
	const json_t *points = json_object_get(result, "points");

	if (doc_verdict(result) == VERDICT_ERROR || doc_count(result, "failures"))
		return 0;
	return points ? doc_number(points, "earned") :
			grade_possible(result) - (double)result_failure_count(result);
}

static struct grade grade_student(const struct run *runs, size_t count, double possible)
{
	struct grade grade = { .run = runs_worst(runs, count) };
	const json_t *expectation;

	for (size_t i = 0; i < count; i++)
		if (grade_earned(runs[i].result) < grade_earned(grade.run->result))
			grade.run = &runs[i];
	grade.earned = grade_earned(grade.run->result);
	grade.possible = fmax(possible, grade_possible(grade.run->result));
	strbuf_puts(&grade.problem, run_problem(grade.run));
	doc_for_each(expectation, grade.run->result, "expectations") {
		if (doc_true(expectation, "ok"))
			continue;
		strbuf_separate(&grade.problem, "; ");
		strbuf_printf(&grade.problem, "failed: %s", doc_text(expectation, "name"));
	}
	return grade;
}

void grades_print_csv(struct strbuf *out, const struct runs *runs, double possible)
{
	strbuf_puts(out, "student,seed,verdict,points,possible,problem\n");
	for (size_t first = 0, count; first < runs->count; first += count) {
		struct strbuf problem = { 0 };
		struct grade grade;

		count = runs_group_size(runs, first);
		grade = grade_student(&runs->items[first], count, possible);
		escape_csv(out, grade.run->name);
		strbuf_printf(out, ",%.0f,%s,%g,%g,", doc_number(grade.run->result, "seed"),
			      verdict_name(doc_verdict(grade.run->result)), grade.earned,
			      grade.possible);
		escape_line(&problem, strbuf_text(&grade.problem));
		escape_csv(out, strbuf_text(&problem));
		strbuf_putc(out, '\n');
		strbuf_free(&problem);
		strbuf_free(&grade.problem);
	}
}

void grades_print_text(struct strbuf *out, const struct runs *runs, double possible, bool colour)
{
	struct columns rows = { .indent = 2, .colour = colour };

	for (size_t first = 0, count; first < runs->count; first += count) {
		struct grade grade;

		count = runs_group_size(runs, first);
		grade = grade_student(&runs->items[first], count, possible);
		columns_row(&rows);
		columns_cell(&rows, "%s", grade.run->name);
		columns_cell(&rows, "%g of %g", grade.earned, grade.possible);
		columns_cell(&rows, "%s", verdict_word(grade.run->result));
		columns_cell(&rows, "%s", strbuf_text(&grade.problem));
		strbuf_free(&grade.problem);
	}
	columns_print(&rows, out);
}
