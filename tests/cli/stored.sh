# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Results that users have kept must open whole. A file in fixtures/stored is never written again.
source "$ROOT/tests/lib.sh"

test_a_result_of_format_1_opens_whole() {
	cp -r "$ROOT/tests/fixtures/stored/format-1/run" kept
	expect_status 0 "$ROCELAB" report kept --series series.csv
	expect_match stdout "FAIL +drops +$(jq '.expectations[0].value' kept/result.json) +== 0"
	expect_has stdout "1 of 3 points"
	expect_has kept/report.html "Mend the cable."
	expect_has kept/report.html "Completion times by flow size"
	expect_equal "$(grep -c '^1,total,,queue,' series.csv)" "$(jq '.labs[0].series.total.queue | length' kept/result.json)"
	expect_same kept/result.json "$ROOT/tests/fixtures/stored/format-1/run/result.json"

	jq '.records.time.value *= 2' kept/result.json >slower.json
	expect_status 0 "$ROCELAB" diff kept slower.json
	expect_match stdout 'time .*\+100%'
}

take_stored() {
	cp -r "$ROOT"/tests/fixtures/stored/format-1/* .
}

test_a_sweep_of_format_1_gives_the_table_that_it_gave_then() {
	take_stored
	expect_status 0 "$ROCELAB" report sweep --csv again.csv
	expect_same again.csv sweep.csv
	expect_has sweep/report.html "rate=25G"

	rm -r sweep/rate=25G
	expect_status 3 "$ROCELAB" report sweep
	expect_has stderr "rate=25G"
}

test_a_suite_of_format_1_opens_and_compares_with_a_new_one() {
	take_stored
	expect_status 0 "$ROCELAB" report suite
	expect_match stdout "^FAIL +lost: 1 of 1 failed +0.1s wall"
	expect_has stdout "dropped at h2>leaf1#3 (fault)"
	expect_match stdout "^PASS +pair"

	expect_status 1 "$ROCELAB" run lab --out same
	expect_status 0 "$ROCELAB" diff suite same
	expect_status 1 "$ROCELAB" run lab --out slower --set rate=25G
	expect_status 1 "$ROCELAB" diff suite slower
}

test_a_stored_sweep_can_be_run_again_with_its_settings_file() {
	take_stored
	expect_status 1 "$ROCELAB" sweep lab/pair.lua --config quick.conf --over rate=25G,100G --out sweep --csv again.csv
	expect_same again.csv sweep.csv
}
