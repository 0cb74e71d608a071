// SPDX-License-Identifier: GPL-2.0-only
#include "gate/review.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/doc.h"
#include "report/columns.h"
#include "report/escape.h"
#include "result/result.h"

#define MOST_NAMED 8

static const struct {
	const char *word;
	const char *heading;
} kinds[REMARK_KINDS] = {
	{ "assumed", "Assumed" }, { "changed", "Changed" },	{ "passed", "Passed" },
	{ "risk", "Risks" },	  { "untested", "Not tested" }, { "wrong", "Wrong" },
};

static const char *const verdicts[] = {
	[STATUS_PASS] = "PASS", [STATUS_FAIL] = "FAIL", [STATUS_NO_VERDICT] = "NO VERDICT"
};

#define for_each_remark(remark, review, wanted)                                \
	for (const struct remark *remark = (review)->remarks;                  \
	     remark && remark < (review)->remarks + (review)->count; remark++) \
		if (remark->kind == (wanted))

void review_add(struct review *review, enum remark_kind kind, const char *port, const char *format,
		...)
{
	g_autofree char *text = FORMATTED(format);
	GPtrArray *ports = NULL;

	for_each_remark(remark, review, kind)
		if (!strcmp(remark->text, text))
			ports = remark->ports;
	if (!ports) {
		ports = g_ptr_array_new_with_free_func(free);
		*ARRAY_PUSH(review->remarks, review->count) =
			(struct remark){ kind, xstrdup(text), ports };
	}
	if (port && *port && !g_ptr_array_find_with_equal_func(ports, port, g_str_equal, NULL))
		g_ptr_array_add(ports, xstrdup(port));
}

void review_add_kind(struct review *review, enum remark_kind kind, const struct whole_switch *whole,
		     const struct port_kind *ports, const char *format, ...)
{
	g_autofree char *text = FORMATTED(format);

	review_add(review, kind, NULL, "%s", text);
	for (size_t i = 0; ports && i < whole->file.port_count; i++)
		if (whole->file.ports[i].kind == ports->first->kind)
			review_add(review, kind, whole->file.ports[i].name, "%s", text);
}

size_t review_count(const struct review *review, enum remark_kind kind)
{
	size_t count = 0;

	for_each_remark(remark, review, kind)
		count++;
	return count;
}

enum status review_status(const struct review *review)
{
	return review_count(review, REMARK_WRONG)    ? STATUS_FAIL :
	       review_count(review, REMARK_UNTESTED) ? STATUS_NO_VERDICT :
						       STATUS_PASS;
}

/* A change names every port, since a reviewer looks for one. */
static char *list_ports(const struct remark *remark)
{
	size_t count = remark->ports->len,
	       named = remark->kind == REMARK_CHANGED ? count : MIN(count, MOST_NAMED);
	struct strbuf list = { 0 };

	for (size_t i = 0; i < named; i++) {
		strbuf_separate(&list, ", ");
		strbuf_puts(&list, remark->ports->pdata[i]);
	}
	if (named < count)
		strbuf_printf(&list, " and %zu more", count - named);
	return strbuf_take(&list);
}

static void print_tally(struct strbuf *out, const struct review *review)
{
	const char *separator = "  ";

	for (enum remark_kind kind = REMARK_WRONG; kind > REMARK_ASSUMED; kind--) {
		size_t count = review_count(review, kind);

		if (!count || kind == REMARK_PASSED)
			continue;
		strbuf_printf(out, "%s%zu %s%s", separator, count, kinds[kind].word,
			      kind == REMARK_RISK && count > 1 ? "s" : "");
		separator = ", ";
	}
}

void review_print_text(struct strbuf *out, const struct review *review, const char *report,
		       bool colour)
{
	struct columns rows = { .indent = 2 };

	escape_line(out, review->title);
	strbuf_putc(out, '\n');
	for (enum remark_kind kind = 0; kind < REMARK_KINDS; kind++) {
		for_each_remark(remark, review, kind) {
			g_autofree char *ports = list_ports(remark);

			columns_row(&rows);
			columns_cell(&rows, "%s", kinds[kind].word);
			columns_cell(&rows, "%s", remark->text);
			if (*ports)
				columns_below(&rows, "  at %s", ports);
		}
	}
	columns_print(&rows, out);
	print_verdict_word(out, verdicts[review_status(review)], colour);
	print_tally(out, review);
	strbuf_puts(out, "  ");
	escape_line(out, report);
	strbuf_putc(out, '\n');
}

static void print_section(struct strbuf *out, const struct review *review, enum remark_kind kind)
{
	struct columns rows = { 0 };

	if (!review_count(review, kind))
		return;
	strbuf_printf(out, "\n### %s\n\n", kinds[kind].heading);
	columns_row(&rows);
	columns_cell(&rows, "What");
	columns_cell(&rows, "Ports");
	for_each_remark(remark, review, kind) {
		g_autofree char *ports = list_ports(remark);

		columns_row(&rows);
		columns_cell(&rows, "%s", remark->text);
		columns_cell(&rows, "%s", ports);
	}
	columns_print_markdown(&rows, out);
}

void review_print_markdown(struct strbuf *out, const struct review *review)
{
	static const enum remark_kind order[] = { REMARK_WRONG, REMARK_UNTESTED, REMARK_CHANGED,
						  REMARK_RISK,	REMARK_PASSED,	 REMARK_ASSUMED };

	strbuf_printf(out, "## RoCE gate: %s\n\n", verdicts[review_status(review)]);
	escape_markdown(out, review->title);
	strbuf_putc(out, '\n');
	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		print_section(out, review, order[i]);
}

void review_print_json(struct strbuf *out, const struct review *review)
{
	json_t *doc = json_pack("{sssi}", "verdict", verdicts[review_status(review)], "status",
				review_status(review));

	doc_set_text(doc, "title", review->title);
	for (enum remark_kind kind = 0; kind < REMARK_KINDS; kind++) {
		json_object_set_new(doc, kinds[kind].word, json_array());
		for_each_remark(remark, review, kind) {
			json_t *entry = doc_append(doc, kinds[kind].word), *ports = json_array();

			doc_set_text(entry, "text", remark->text);
			for (size_t i = 0; i < remark->ports->len; i++)
				json_array_append_new(ports, doc_new_text(remark->ports->pdata[i]));
			json_object_set_new(entry, "ports", ports);
		}
	}
	doc_print(out, doc);
	json_decref(doc);
}

static void add_to_result(struct result *result, const struct review *review,
			  const struct remark *remark)
{
	g_autofree char *ports = list_ports(remark);
	g_autofree char *text = xasprintf(*ports ? "%s At %s." : "%s%s", remark->text, ports);
	struct error err;

	if (remark->kind == REMARK_WRONG) {
		result_add_failure(result, &(struct result_failure){ "settings", text });
		return;
	}
	result_add_note(result, "%s: %s", kinds[remark->kind].heading, text);
	if (remark->kind == REMARK_UNTESTED && review_status(review) == STATUS_NO_VERDICT) {
		error_system(&err, "%s", text);
		result_set_error(result, &err);
	}
}

json_t *review_result(const struct review *review)
{
	struct result *result = result_new("paper", DEFAULT_SEED);
	size_t wrong = review_count(review, REMARK_WRONG);
	json_t *doc;

	result_add_expectation(result,
			       &(struct result_expectation){ .name = "things wrong on paper",
							     .ok = !wrong,
							     .value.quantity.value = (double)wrong,
							     .op = "==" });
	for (size_t i = 0; i < review->count; i++)
		add_to_result(result, review, &review->remarks[i]);
	doc = result_finish(result);
	result_free(result);
	return doc;
}

void review_free(struct review *review)
{
	for (size_t i = 0; i < review->count; i++) {
		free(review->remarks[i].text);
		g_ptr_array_unref(review->remarks[i].ports);
	}
	free(review->remarks);
	free(review->title);
}
