// SPDX-License-Identifier: GPL-2.0-only
#include "result/verdict.h"

#include <stdlib.h>

#include "base/doc.h"
#include "base/text_file.h"
#include "result/result.h"

static const char *const verdict_names[] = { "pass", "unjudged", "fail", "error" };

enum verdict doc_verdict(const json_t *result)
{
	enum verdict verdict = VERDICT_PASS;

	while (verdict < VERDICT_ERROR && !doc_is(result, "verdict", verdict_names[verdict]))
		verdict++;
	return verdict;
}

const char *verdict_name(enum verdict verdict)
{
	return verdict_names[verdict];
}

bool run_is_skipped(const json_t *result)
{
	return doc_true(result, "skipped");
}

enum status doc_status(const json_t *result)
{
	if (run_is_skipped(result))
		return STATUS_PASS;
	switch (doc_verdict(result)) {
	case VERDICT_PASS:
	case VERDICT_UNJUDGED:
		return STATUS_PASS;
	case VERDICT_FAIL:
		return STATUS_FAIL;
	default:
		return doc_number(result, "status") == STATUS_BAD_INPUT ? STATUS_BAD_INPUT :
									  STATUS_NO_VERDICT;
	}
}

json_t *doc_load(const char *path, struct error *err)
{
	char *text = text_read(path, err);
	json_error_t why;
	json_t *doc;

	if (!text)
		return NULL;
	doc = json_loads(text, 0, &why);
	free(text);
	if (doc_number(doc, "format") == RESULT_FORMAT)
		return doc;
	if (!doc)
		error_input(err, "this is not JSON (%s). Give a file that rocelab wrote.",
			    why.text);
	else if (doc_number(doc, "format") > RESULT_FORMAT)
		error_input(err, "this is format %g, and this rocelab reads format %d. Update it.",
			    doc_number(doc, "format"), RESULT_FORMAT);
	else
		error_input(err, "this has no \"format\": %d, so rocelab did not write it.",
			    RESULT_FORMAT);
	error_locate(err, path, doc || why.line < 0 ? 0 : why.line);
	json_decref(doc);
	return NULL;
}
