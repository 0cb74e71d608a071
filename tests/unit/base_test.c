// SPDX-License-Identifier: GPL-2.0-only
#include <glob.h>
#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/doc.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/strbuf.h"
#include "base/suggest.h"
#include "base/text_file.h"
#include "fabric_support.h"

#define assert_decodes(bytes, wanted) check_decoding(bytes, sizeof(bytes) - 1, wanted)

static void check_decoding(const char *bytes, size_t length, const char *wanted)
{
	struct error err;
	char *text = text_decode(bytes, length, &err);

	assert_string_equal(text ?: "nothing", wanted);
	free(text);
}

MODEL_TEST(text_comes_as_utf8_with_plain_line_ends)
{
	struct error err;

	assert_decodes("\xef\xbb\xbfx\r\ny\rz\n", "x\ny\nz\n");
	assert_decodes("\xff\xfex\0\r\0\n\0\xb5\0", "x\n\u00b5");
	assert_decodes("\xfe\xff\0x\xd8\x3d\xde\x00", "x\U0001f600");
	assert_decodes("c\0c\0=\0x\0", "cc=x");
	assert_decodes("4\xb5s", "4\u00b5s");
	assert_decodes("4\u00b5s", "4\u00b5s");
	assert_decodes("\xef\xbb\xbf# caf\xe9\n4\u00b5s", "# caf\u00e9\n4\u00b5s");
	assert_decodes("caf\xe9", "caf\u00e9");
	assert_null(text_decode("\x1f\x8b\x08\0\0", 5, &err));
	model_assert_has(err.message, "not a text file");
}

MODEL_TEST(unreadable_files_name_the_cause)
{
	struct error err;

	model_write("huge", "x");
	assert_int_equal(truncate("huge", LIMIT_FILE_BYTES + 1), 0);
	assert_null(text_read("huge", &err));
	model_assert_has(err.message, "limit of 64MiB");
	assert_string_equal(err.file, "huge");
	assert_null(text_read("absent", &err));
	model_assert_has(err.message, "No such file");
	assert_null(text_read(".", &err));
	model_assert_has(err.message, "directory");
}

MODEL_TEST(a_failed_write_leaves_the_old_file_and_nothing_else)
{
	struct rlimit usual, small;
	struct error err;
	glob_t drafts;
	char *text;
	int result;

	model_write("result", "old");
	getrlimit(RLIMIT_FSIZE, &usual);
	small = (struct rlimit){ 4, usual.rlim_max };
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &small);
	result = file_replace("result", "much longer", 11, &err);
	setrlimit(RLIMIT_FSIZE, &usual);
	assert_int_equal(result, -1);
	assert_int_equal(err.status, STATUS_NO_VERDICT);
	model_assert_has(err.message, "Free some space");
	text = text_read("result", &err);
	assert_string_equal(text, "old");
	assert_int_equal(glob("result?*", 0, NULL, &drafts), GLOB_NOMATCH);
	free(text);
}

MODEL_TEST(a_link_is_written_through)
{
	struct stat status;
	struct error err;

	model_write("target", "old");
	assert_int_equal(symlink("target", "link"), 0);
	assert_int_equal(file_replace("link", "newer", 5, &err), 0);
	assert_int_equal(stat("target", &status), 0);
	assert_int_equal(status.st_size, 5);
	assert_int_equal(file_make_folder("a/b//c/", &err), 0);
	assert_int_equal(access("a/b/c", F_OK), 0);
	assert_int_equal(file_make_folder("target/below", &err), -1);
	model_assert_has(err.message, "Not a directory");
}

MODEL_TEST(errors_keep_the_innermost_place_and_stay_utf8)
{
	struct strbuf wide = { 0 };
	struct error err;
	json_t *json;
	char *text;

	error_input(&err, "b");
	error_locate(&err, "inner.conf", 2);
	error_prefix(&err, "a");
	error_append(&err, "c%s", err.message);
	error_locate(&err, "outer.lua", 7);
	text = error_text(&err);
	assert_string_equal(text, "inner.conf:2: abcab");
	free(text);
	for (int i = 0; i < 3000; i++)
		strbuf_puts(&wide, "\u20ac");
	error_input(&err, "%s", wide.data);
	json = doc_new_text(err.message);
	assert_memory_equal(json_string_value(json), wide.data, sizeof(err.message) / 3 * 3);
	json_decref(json);
	strbuf_free(&wide);
}

MODEL_TEST(only_close_names_are_suggested)
{
	static const char *const names[] = { "spines", "ecn.kmin", "ecn.kmax", "rate", NULL };

	assert_string_equal(suggest("spnies", names), "spines");
	assert_string_equal(suggest("ECN_KMAX", names), "ecn.kmax");
	assert_string_equal(suggest("kmin", names), "ecn.kmin");
	assert_null(suggest("colour", names));
}

MODEL_TEST(streams_follow_seed_and_name)
{
	struct rng reference = { 0 }, rng = rng_named(1, "h1");
	int counts[10] = { 0 };

	/* SplitMix64's published first output from a state of zero. */
	assert_int_equal(rng_next(&reference), 0xe220a8397b1dcdafULL);
	assert_int_not_equal(hash_name(1, "h1"), hash_name(2, "h1"));
	assert_int_not_equal(hash_name(1, "h1"), hash_name(1, "h2"));
	assert_int_not_equal(hash_number(1, 2), hash_number(2, 1));
	for (int i = 0; i < 100000; i++)
		counts[rng_below(&rng, 10)]++;
	for (int i = 0; i < 10; i++)
		assert_in_range(counts[i], 9600, 10400);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_comes_as_utf8_with_plain_line_ends),
		cmocka_unit_test(unreadable_files_name_the_cause),
		cmocka_unit_test(a_failed_write_leaves_the_old_file_and_nothing_else),
		cmocka_unit_test(a_link_is_written_through),
		cmocka_unit_test(errors_keep_the_innermost_place_and_stay_utf8),
		cmocka_unit_test(only_close_names_are_suggested),
		cmocka_unit_test(streams_follow_seed_and_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
