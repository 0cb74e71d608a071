# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# No result outlives its inputs, no folder mixes two commands' results, and other programs can read every output.
source "$ROOT/tests/report-lib.sh"

# reruns_after LUA COMMAND: the scenario passes, is reused, and fails once the command has changed its input.
reruns_after() {
	rm -rf out
	echo "param('i', 1) $1" >"${scenario:=s.lua}"
	expect_status 0 "$ROCELAB" sweep "$scenario" --over i=1
	expect_status 0 "$ROCELAB" sweep "$scenario" --over i=1
	expect_has stdout "${said:-1 finished earlier}"
	eval "$2"
	expect_status 1 "$ROCELAB" sweep "$scenario" --over i=1
}

test_a_sweep_runs_again_after_any_input_has_changed() {
	local read
	export LIMIT=1
	reruns_after 'expect(tonumber(os.getenv "LIMIT"), "<", 5)' LIMIT=9
	reruns_after 'expect(os.getenv "UNSET" == nil, "==", true)' 'export UNSET='
	for read in 'io.open("v"):read "n"' 'tonumber(io.lines("v")())' 'io.input("v"):read "n"'; do
		echo 1 >v
		reruns_after "expect($read, '<', 5)" 'echo 9 >v'
	done
	reruns_after 'expect(io.open "site.conf" == nil, "==", true)' 'touch site.conf'
	reruns_after 'expect(pcall(require, "site"), "==", false)' 'touch site.lua'
	reruns_after 'expect(pcall(dofile, "extra.lua"), "==", false)' 'touch extra.lua'
	mkdir sub
	echo ecn.kmax=1MB >s.conf
	scenario=sub/s.lua reruns_after 'fabric { switch = "s.conf" } expect(setting("leaf1", "ecn.kmax"), "==", "1MB")' \
		'echo ecn.kmax=3MB >sub/s.conf'
}

test_a_sweep_runs_again_when_it_cannot_know() {
	local use
	for use in 'io.popen("cat v"):read "n"' 'os.execute "grep -q 1 v" and 1 or 9' \
		"(function() fabric {} local p = exec { on = 'h1', cmd = 'cat $PWD/v' } wait(p) return tonumber(output(p)) end)()"; do
		echo 1 >v
		said="are not reused, since it" reruns_after "expect($use, '<', 5)" 'echo 9 >v'
	done
	said="reads standard input" reruns_after 'expect(io.read "n" or 1, "<", 5)' 'exec <v' </dev/null
}

test_a_listed_run_is_missing_until_it_has_been_done() {
	echo 'expect(param("i", 1), "<", require "bound")' >s.lua
	echo 'return 5' >bound.lua
	"$ROCELAB" sweep s.lua --over i=1,2 --list --out o | sh >/dev/null
	"$ROCELAB" sweep s.lua --over i=1,2 --list --out o >/dev/null
	expect_status 0 "$ROCELAB" report o
	echo 'return 2' >bound.lua
	"$ROCELAB" sweep s.lua --over i=1,2 --list --out o | sed -n 1p | sh >/dev/null
	expect_status 3 "$ROCELAB" report o
	expect_has stderr "1 planned run is missing: o/i=2"
}

test_shards_of_different_inputs_are_not_merged() {
	echo 'expect(param("i", 1), "<", param("most", require "bound"))' >s.lua
	echo 'return 5' >bound.lua
	local sweep=("$ROCELAB" sweep s.lua --over "i=1,2" --out o)
	expect_status 0 "${sweep[@]}"
	expect_status 0 "${sweep[@]}" --shard 1/2 --set most=2
	expect_status 3 "$ROCELAB" report o
	expect_has stderr "missing: o/i=2"
	expect_status 0 "${sweep[@]}"
	echo 'return 2' >bound.lua
	expect_status 0 "${sweep[@]}" --shard 1/2
	expect_status 3 "$ROCELAB" report o
	expect_has stderr "did not all read the same bound.lua"
}

test_a_folder_takes_one_command_at_a_time() {
	use paper
	start_endless
	local command
	for command in "run paper.lua" "run paper.lua --seeds 2" "sweep paper.lua --over value=1,2"; do
		# shellcheck disable=SC2086
		expect_status 2 "$ROCELAB" $command --out out
		expect_has stderr "another rocelab command is writing to out"
	done
	expect_json out/result.json '.scenario == "endless.lua"'
	kill -KILL "$pid"
	expect_exit "$pid" 137
	eventually "$ROCELAB" run paper.lua --out out
}

test_shards_of_one_sweep_may_share_a_folder() {
	echo 'local i = param("i", 1) io.open("began" .. i, "w"):close()
		os.execute "while [ ! -e go ]; do sleep 0.05; done" expect(i, "<", 9)' >s.lua
	on_exit touch go
	"$ROCELAB" sweep s.lua --over i=1,2 --out o --shard 1/2 >first &
	eventually test -e began1
	"$ROCELAB" sweep s.lua --over i=1,2 --out o --shard 2/2 >second &
	eventually test -e began2
	expect_status 2 "$ROCELAB" sweep s.lua --over i=1,3 --out o --shard 2/2
	touch go
	wait
	expect_status 0 "$ROCELAB" report o
	expect_has stdout "2 of 2 runs passed"
}

test_invalid_points_are_marked_and_skipped() {
	echo 'fabric {} expect(setting("leaf1", "ecn.kmax"), ">=", param("least", "0B"))' >s.lua
	local grid=(--over "ecn.kmin=1KB,2MB" --over "ecn.kmax=1MB,3MB")
	expect_status 0 "$ROCELAB" sweep s.lua "${grid[@]}" --csv t.csv --out o
	expect_has stdout "3 of 3 runs passed, and 1 skipped as invalid"
	expect_match t.csv '^2MB,1MB,1,invalid,.*is above ecn.kmax'
	expect_status 0 "$ROCELAB" report o
	expect_match stdout '2MB +1MB +INVALID'
	expect_status 0 "$ROCELAB" diff o o
	expect_status 1 "$ROCELAB" sweep s.lua "${grid[@]}" --set least=2MB
	expect_status 2 "$ROCELAB" sweep s.lua --over ecn.kmin=2MB,3MB
	expect_status 2 "$ROCELAB" sweep s.lua --over ecn.kmin=1KB,lots
	expect_status 2 "$ROCELAB" run s.lua --set ecn.kmin=2MB --seeds 2
	expect_status 0 "$ROCELAB" sweep s.lua --lowest ecn.kmax=1KB..1MB --within 1KB --set least=500KB
	expect_match stdout 'lowest ecn.kmax = 50[01]'
}

test_names_are_unique_and_streams_are_clean() {
	echo 'io.stdout:write "{oops" os.execute "echo not ok" record("verdict", "pass") record("seed", 7)
		for i = 1, 3 do expect(i, "<", 3, { name = i == 2 and "same (2)" or "same" }) end param("i", 1)' >s.lua
	expect_status 1 "$ROCELAB" run s.lua --json --junit j.xml
	expect_json stdout '.verdict == "fail"'
	expect_has stderr "{oops"
	expect_equal "$(xmllint --xpath '//testcase/@name' j.xml | xargs)" "name=same name=same (2) name=same (3)"
	expect_status 1 "$ROCELAB" run s.lua --tap --seeds 2
	expect_equal "$(grep -cvE '^(TAP version|(not )?ok [0-9]|#|1\.\.6$)' stdout || true)" 0 "the lines that are not TAP"
	expect_status 1 "$ROCELAB" sweep s.lua --over i=1 --csv t.csv
	expect_equal "$(head -n 1 t.csv | tr , '\n' | sort | uniq -d)" "" "the headers that repeat"
	expect_match t.csv '^i,seed,verdict,.*verdict \(2\),seed \(2\),problem$'
}

test_diff_shows_each_change_once_and_all_of_them_on_request() {
	echo 'fabric { switch = { ecn = { kmax = param("ecn.kmax", "1MB") } } } record("text", param("text", "a"))' >s.lua
	local sets=() dscp long=a-text-that-is-longer-than-the-thirty-two-bytes-of-a-cell
	for dscp in {1..25}; do
		sets+=(--set "dscp.$dscp=7")
	done
	expect_status 0 "$ROCELAB" run s.lua --out a
	expect_status 0 "$ROCELAB" run s.lua --out b --set ecn.kmax=2MB --set leaf:ecn.kmin=1KB --set "text=$long" "${sets[@]}"
	expect_status 0 "$ROCELAB" diff a b
	expect_has stdout "and more: see --all"
	expect_status 0 "$ROCELAB" diff a b --all
	expect_equal "$(grep -c 'dscp\.' stdout) $(grep -c ecn.kmax stdout) $(grep -c ecn.kmin stdout)" "25 1 1"
	expect_match stdout 'leaf:ecn.kmin +400KB +1KB'
	expect_has stdout "$long"
}
