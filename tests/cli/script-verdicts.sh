# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The ways in which a script could pass when it should not.
source "$ROOT/tests/script-lib.sh"

test_each_operator_can_fail() {
	run_lua 1 '
		local q = quantity "2ms"
		expect(q, "==", "2001us") expect(q, "~=", "2000us") expect(q, "<", "2ms") expect(q, "<=", "1999us")
		expect(q, ">", "2ms") expect(q, ">=", "2001us") expect(q, "in", "0ms..1ms") expect(q, "in", { "3ms", "4ms" })
		expect("a.c", "has", "a..") expect("a.c", "lacks", ".") expect("a", "==", "A") expect("a", "~=", "a")
		expect(true, "==", false) expect(false, "~=", false) expect(true, "==", 0) expect(false, "==", 1)'
	expect_json out/result.json '[.expectations[].ok] == [range(16) | false]'
}

test_what_an_expectation_records() {
	run_lua 1 'local spread = 3
		local held = expect(spread * 2, "<", 5, { hint = "Spread it.", points = 2 })
		expect(held, "==", false, { name = "it returns the outcome", points = 1 })
		expect(quantity "50Gbps", "in", "45G..55G")'
	expect_json out/result.json '.expectations[0] | .name == "spread * 2" and .line == 3 and .value == 6 and .hint == "Spread it."'
	expect_json out/result.json '.expectations[2] | .ok and .unit == "bps" and .wanted == [45e9, 55e9]'
	expect_json out/result.json '.points == { earned: 1, possible: 3 }'
}

test_unlike_things_are_never_compared() {
	refused 'expect(drops(), "<", "2MB")' 'cannot compare drops (a count) with 2MB (a size)'
	refused 'expect(drops(), "==", "0Gbps")' 'cannot compare'
	refused 'expect(quantity "1Gbps", ">", 90)' 'needs a unit'
	refused 'expect(quantity "1Gbps", ">", quantity "1B")' 'cannot compare 1Gbps (a rate) with 1B (a size)'
	refused 'expect(quantity "5%", "<", 0.2)' 'could mean 0.2% or 20%'
	refused 'expect(97.8, "<", "90Gbps")' 'Give the number its unit'
	refused 'expect(5, "in", "0ms..1s")' 'cannot compare'
	refused 'expect(quantity "1ms", "in", { "2ms", "1ms" })' 'is empty'
	refused 'if quantity "1ms" ~= quantity "1MB" then end' 'cannot compare'
	refused 'expect(drops(), "lacks", "1")' 'is not text'
	refused 'expect("abc", "has", "")' 'must be text'
}

test_a_comparison_in_plain_lua_is_not_an_expectation() {
	refused 'expect(drops() == 0)' 's.lua:2: expect got true or false. Write expect(drops(), "==", 0).'
	refused 'assert(drops() ~= 0, "there were none")' 'there were none'
	refused 'expect(drops, "==", 0)' 'Call it'
	refused 'expect(("text"):match "%d+", "~=", 0)' 'expect got nil'
	refused 'local jobs = {} expect(errors(jobs.incast), "==", 0)' 'errors got nil'
}

test_no_data_never_passes() {
	run_lua 1 '
		local job = flow { from = "h2", to = "h1", size = "1GB" }
		expect(drops(), "==", 0)
		wait "20us"
		expect(duration(job), "<", "1s") expect(duration(job) * 2, "~=", "1s")
		expect(quantity "1ms", ">", duration(job)) expect(marks() / drops(), "<", 1)
		expect(0 / 0, "~=", 0) expect(1 / 0, ">", 0)
		record("unknown", duration(job))'
	expect_json out/result.json '[.expectations[].ok] == [range(7) | false] and .records.unknown.value == null'
	expect_has said 'has not finished'
	expect_has said 'it divides by drops, which is zero'
	refused 'local job = flow { from = "h2", to = "h1" } if duration(job) < "1s" then end' 'has no value'
}

test_a_script_cannot_end_early_with_a_pass() {
	refused 'expect(1, "==", 1) os.exit(0)' 'os.exit would end the run with no verdict'
	refused 'expect(1, "==", 1) pcall(os.exit, true)' 'os.exit'
	refused 'expect(1, "==", 1) coroutine.yield() expect(1, "==", 2)' 'would end the script early'
	run_lua 0 'do return end expect(1, "==", 1)'
	expect_json out/result.json '.verdict == "unjudged"'
}

test_nothing_catches_a_lab_that_failed() {
	local guard
	for guard in 'pcall(long)' 'xpcall(long, tostring)' 'coroutine.resume(coroutine.create(long))'; do
		run_lua 3 "flow { from = 'h2', to = 'h1' } local function long() wait '1min' end
			$guard expect(1, '==', 1)" --budget 300ms
		expect_json out/result.json '.verdict == "error" and .expectations == []'
	done
	refused 'pcall(string.rep, "x", 2e9 // 1) expect(1, "==", 1)' 'limit'
}

test_a_failure_is_explained() {
	run_lua 1 'flow { from = "h2,h3", to = "h1" } local early = wait "300us"
		expect(queue("leaf1>h1", early).max / 2, "<", "1KB")' --set cc=none --set pfc.threshold=50KB
	expect_json out/result.json '.expectations[0] | .span == [0, 300000] and .trace.series == "queue"'
	expect_json out/result.json '.expectations[0].diagnosis | any(test("pause"))'
}
