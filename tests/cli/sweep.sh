# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
source "$ROOT/tests/report-lib.sh"

GRID=(small.lua --over "ecn.kmin=10KB,400KB" --over "limit=1KB,2MB")

test_a_grid_has_a_row_a_point_and_a_column_a_measure() {
	use paper
	expect_status 1 "$ROCELAB" sweep paper.lua --over value=1,5 --over "least = 2, 4 ,9" --csv t.csv
	expect_equal "$(cut -d, -f1-5 t.csv | xargs)" \
		"value,least,seed,verdict,value (2) 1,2,1,fail,1 1,4,1,fail,1 1,9,1,fail,1 5,2,1,pass,5 5,4,1,pass,5 5,9,1,fail,5"
	expect_match stdout '^  5 +9 +FAIL +5 ! '
	expect_has stdout "4 of 6 runs failed"
}

test_a_measure_whose_name_varies_keeps_one_column() {
	printf '%s\n' 'local n = param("n", 1)' 'expect(n, ">", 0, { name = "senders h1..h" .. n })' >s.lua
	expect_status 0 "$ROCELAB" sweep s.lua --over n=2,16 --csv t.csv
	expect_equal "$(xargs -d '\n' <t.csv)" "n,seed,verdict,senders (line 2),problem 2,1,pass,2, 16,1,pass,16,"
}

test_a_refused_point_costs_only_its_row() {
	use small
	expect_status 2 "$ROCELAB" sweep small.lua --over ecn.kmin=1MB,9ms,2KB --csv t.csv
	expect_equal "$(cut -d, -f3 t.csv | xargs)" "verdict pass error pass"
	expect_has stdout '"9ms"'
}

test_bad_grids_are_refused() {
	use paper
	local flags message
	while IFS='|' read -r flags message; do
		# shellcheck disable=SC2086
		expect_status 2 "$ROCELAB" sweep paper.lua $flags
		expect_has stderr "$message"
	done <<-'END'
		|say what to vary
		--over value|write a name and its values
		--over value=1,,2|value 2 is empty
		--over value=1,1|"1" is there twice
		--over value=1 --over value=2|varied twice
		--over value=1 --set value=2|also varied
		--over value=1 --shard 0/2|K from 1 to N
		--over value=1 --shard 3/2|K from 1 to N
		--lowest value=9..1|--lowest value:
		--lowest value=1..9 --list|--list cannot go with --lowest
	END
	[[ ! -e out ]] || fail "a refused sweep made a folder"
}

test_values_stay_text_in_csv_and_paths() {
	use paper
	expect_status 0 "$ROCELAB" sweep paper.lua --over "label=$AWKWARD,../../up,a\\,b" --csv t.csv --out out
	expect_has t.csv "\"'${AWKWARD//\"/\"\"}\",1,pass"
	expect_has t.csv '"a,b",1,pass'
	expect_equal "$(find . -name result.json | grep -c '^./out/[^/]*/result.json$')" 3
}

test_shards_merged_equal_the_whole() {
	use small
	expect_status 1 "$ROCELAB" sweep "${GRID[@]}" --out whole --csv whole.csv -j 2
	for shard in 1 2 3; do
		"$ROCELAB" sweep "${GRID[@]}" --shard $shard/3 --out parts/$shard >stdout || (($? == 1))
	done
	expect_equal "$(find parts -name result.json | wc -l)" 4 "the number of runs"
	expect_status 0 "$ROCELAB" report parts/3 parts/1 parts/2 --csv merged.csv
	expect_same merged.csv whole.csv
	expect_status 0 "$ROCELAB" report parts --csv below.csv
	expect_same below.csv whole.csv

	expect_status 3 "$ROCELAB" report parts/1 parts/3 --csv short.csv
	expect_has stderr "1 planned run is missing"
	[[ ! -e short.csv ]] || fail "a table with a gap was written"
	expect_status 0 "$ROCELAB" report parts/1 parts/3 --partial
	"$ROCELAB" sweep "${GRID[@]}" --set time=1us --list --out foreign >/dev/null
	expect_status 2 "$ROCELAB" report parts/1 foreign
	expect_has stderr "not part of the same sweep"
}

test_gnu_parallel_gives_the_same_table() {
	use small
	local grid=(small.lua --over "ecn.kmin=10KB,400KB" --over "label=plain,$AWKWARD")
	expect_status 0 "$ROCELAB" sweep "${grid[@]}" --out whole --csv whole.csv
	expect_status 0 "$ROCELAB" sweep "${grid[@]}" --list --out "by parallel"
	expect_equal "$(find "by parallel" -name result.json)" "" "what --list ran"
	HOME=$PWD parallel --will-cite -j 2 <stdout >parallel.log
	expect_status 0 "$ROCELAB" report "by parallel" --csv merged.csv
	expect_same merged.csv whole.csv
}

test_an_interrupted_sweep_resumes() {
	use endless
	local sweep=("$ROCELAB" sweep endless.lua --over "time=1us,2us,10min" --out out)
	"${sweep[@]}" >stdout &
	on_exit end_jobs
	eventually test -e out/time=2us/cost.json
	kill -KILL $!
	cp out/time=1us/cost.json first-cost.json
	expect_status 3 "${sweep[@]}" --budget 500ms
	expect_has stdout "2 finished earlier"
	expect_same out/time=1us/cost.json first-cost.json
}

test_a_run_is_reused_only_while_its_inputs_stand() {
	use paper
	echo "least = 1" >my.conf
	local sweep=("$ROCELAB" sweep paper.lua --over "value=1,2" --config my.conf)
	expect_status 0 "${sweep[@]}"
	expect_status 0 "${sweep[@]}"
	expect_has stdout "2 finished earlier"
	expect_status 0 "${sweep[@]}" --fresh
	expect_lacks stdout "finished earlier"
	expect_status 1 "${sweep[@]}" --set least=3
	expect_status 0 "${sweep[@]}"
	echo "least = 3" >my.conf
	expect_status 1 "${sweep[@]}"
	echo 'expect(' >>paper.lua
	expect_status 2 "${sweep[@]}"
}

test_lowest_finds_an_exact_edge_or_says_why_not() {
	use paper
	expect_status 0 "$ROCELAB" sweep paper.lua --lowest value=0..1000 --over least=1,377,1000 --csv whole.csv
	expect_has stdout "least=1: lowest value = 1 (0 fails)"
	expect_has stdout "least=377: lowest value = 377 (376 fails)"
	expect_has stdout "least=1000: lowest value = 1000 (999 fails)"
	for shard in 1 2; do
		expect_status 0 "$ROCELAB" sweep paper.lua --lowest value=0..1000 --over least=1,377,1000 \
			--shard $shard/2 --out parts
	done
	expect_status 0 "$ROCELAB" report parts --csv merged.csv
	expect_same merged.csv whole.csv
	expect_status 3 "$ROCELAB" report parts/shard-1-of-2

	expect_status 1 "$ROCELAB" sweep paper.lua --lowest value=0..9 --set least=10
	expect_has stdout "no value passes"
	expect_status 0 "$ROCELAB" sweep paper.lua --lowest value=5..9
	expect_has stdout "lowest value = 5 (nothing that was tried fails"
	echo 'record("n", param("n", 1))' >quiet.lua
	expect_status 2 "$ROCELAB" sweep quiet.lua --lowest n=0..9
	expect_has stdout "no expect to judge by"
}

# The need is rate x (2 x cable delay + response) + two largest frames + a PFC frame, in wire bytes.
# 100 Gb/s is 12.5 B/ns, and a metre takes 5 ns.
test_lowest_finds_the_headroom_formula_within_two_frames() {
	use headroom
	local frame=$((4096 + 98)) metres need found
	expect_status 0 "$ROCELAB" sweep headroom.lua --lowest pfc.headroom=1KB..100KB --within 500B \
		--over cable=5m,300m --csv t.csv
	for metres in 5 300; do
		need=$(((2 * 5 * metres + 1000) * 25 / 2 + 2 * frame + 84))
		found=$(sed -n "s/^cable=${metres}m: lowest pfc.headroom = \([^ ]*\) .*/\1/p" stdout)
		found=$(jq '.settings["pfc.headroom"].value' \
			"out/headroom-sweep/cable=${metres}m,pfc.headroom=$found/result.json")
		echo "${metres}m: the formula gives $need B, and the search $found B"
		expect_between "$found" $((need - 2 * frame)) $((need + 500)) "the headroom for ${metres}m"
	done
}
