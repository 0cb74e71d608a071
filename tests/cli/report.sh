# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# report.html. A browser is slow to start, so one test takes it through every kind of page.
source "$ROOT/tests/report-lib.sh"
source "$ROOT/tests/browser.sh"

# check_run FOLDER VERDICT: what must hold of any run's page.
check_run() {
	open_report "$1"
	expect_page "document.body.innerText.startsWith('$2')"
	expect_page 'plotsAgreeWith(result.labs[0])'
	expect_page 'shareInView("#charts") === 1'
	browser_drag '#charts [data-chart=goodput] .plot' 0.3 0.5
	browser_eval 'shareInView("#charts")'
	expect_between "$value" 0.18 0.24 "the share in view after a drag over a fifth"
	browser_drag '#charts .reset' 0.5 0.5
	expect_page 'shareInView("#charts") === 1'

	browser_drag '#map input' 0.5 0.001
	browser_eval 'const atStart = document.querySelector(".fabric").innerHTML'
	expect_page 'document.querySelector("#map output").value.startsWith("0 to ")'
	browser_drag '#map input' 0.001 0.999
	expect_page 'document.querySelector("#map input").valueAsNumber === result.labs[0].map.steps - 1'
	expect_page 'document.querySelector(".fabric").innerHTML !== atStart'
	expect_quiet_page
}

check_pass() {
	expect_status 0 "$ROCELAB" run small.lua --seed 2 --set time=2ms --out pass
	check_run pass PASS
	expect_page 'peakIsDrawn(result.labs[0].series.ports[0], "queue")'
	browser_eval 'wordsOnQueueChart()'
	for words in "Kmin 400KB" "Kmax 1.6MB" "Pause threshold"; do
		[[ $value == *"$words"* ]] || fail "the queue chart lacks \"$words\": $value"
	done
	browser_drag '[data-chart=queue] .legend > label input' 0.5 0.5
	expect_page '!document.querySelector("[data-chart=queue] .legend input").checked'
	expect_page 'plotsAgreeWith(result.labs[0])'
	browser_drag '.export' 0.5 0.5
	expect_status 0 "$ROCELAB" report pass --series by-command.csv
	eventually cmp -s series.csv by-command.csv
}

check_failure() {
	expect_status 1 "$ROCELAB" run small.lua --seed 2 --set time=1ms --set ecn.kmin=8MB \
		--set ecn.kmax=10MB --out failure
	check_run failure FAIL
	expect_page 'document.querySelector("#expectations").innerText.includes("pause chain")'
	expect_page 'document.querySelector("#settings td").innerText !== ""'
	expect_page 'document.querySelectorAll(".fabric .paused").length > 0'
}

check_deadlock() {
	expect_status 1 "$ROCELAB" run deadlock.lua --out deadlock
	check_run deadlock FAIL
	expect_page 'markedCycle() === "leaf1>spine2 leaf2>spine1 spine1>leaf1 spine2>leaf2"'
	expect_page 'document.querySelectorAll(".fabric .down").length === 2'
	expect_page 'document.querySelector(".events").innerText.includes("eadlock")'
	browser_drag '#map input' 0.5 0.001
	expect_page 'markedCycle() === "" && !document.querySelector(".fabric .paused")'
}

check_large() {
	expect_status 0 "$ROCELAB" run large.lua --out large
	check_run large PASS
	expect_page 'document.querySelectorAll(".fabric .host").length === 128'
	expect_page 'graphs("#charts").every((graph) => graph.visibility().filter(Boolean).length <= 12)'
}

check_two_labs_with_awkward_names() {
	expect_status 0 "$ROCELAB" run two-labs.lua --set "name=$AWKWARD" --set "record=$AWKWARD" \
		--set "label=$AWKWARD" --out two-labs
	open_report two-labs
	expect_page 'document.querySelector("#expectations").innerText.split(result.params.name.value).length === 4'
	expect_page '!document.getElementById("x")'
	expect_page 'graphs("#overlay")[0].numColumns() === 3'
	choose '.chooser select' 1
	expect_page 'plotsAgreeWith(result.labs[1])'
	expect_quiet_page
}

check_sweep() {
	expect_status 0 "$ROCELAB" sweep small.lua --over "label=$AWKWARD,plain" \
		--over ecn.kmin=100KB,10KB --out sweep
	open_report sweep
	expect_page '!document.getElementById("x") && graphs("#overlay").length > 0'
	choose '#measures select' 1
	browser_eval 'graphs("#measures").at(-1).getValue(0, 2)[1]'
	expect_equal "$value" "$(jq .records.marks.value sweep/label=plain,ecn.kmin=10KB/result.json)" \
		"the marks plotted for the lowest ecn.kmin"
	browser_eval 'decodeURIComponent(document.querySelector("#runs a").pathname)'
	expect_has "$value" "verdict pass"
	expect_quiet_page
}

check_that_noise_is_noticed() {
	echo '<script>console.error("oops")</script><img src="absent.png">' >noisy.html
	browser_open noisy.html
	page_noise >noise
	expect_has noise oops
	expect_has noise absent.png
}

test_every_kind_of_page_in_a_browser() {
	use small deadlock large two-labs
	browser_start
	check_that_noise_is_noticed
	check_pass
	check_failure
	check_deadlock
	check_large
	check_two_labs_with_awkward_names
	check_sweep
}

# The kernel sums the same packets for the series and for the measurements.
test_series_agree_with_the_measurements() {
	use small
	expect_status 0 "$ROCELAB" run small.lua --seed 2 --set time=3ms --out out
	# shellcheck disable=SC2016
	expect_json out/result.json '.labs[0] as { $series, $duration } | $series.total as $total
		| ($series.ports[0] | .name == "leaf1>h1") and
		($series.ports[0].queue | max) == .expectations[1].value and
		($total.marks | add) == .records.marks.value and .records.marks.value > 0 and
		(($total.goodput[:-1] | add * $total.step) +
			$total.goodput[-1] * ($duration - ($total.goodput | length - 1) * $total.step)
			| . / $duration) as $mean | ($mean / .records.goodput.value - 1 | fabs) < 1e-6'
	cp out/report.html first.html
	rm out/report.html
	expect_status 0 "$ROCELAB" report out --series series.csv
	expect_same out/report.html first.html
	expect_equal "$(awk -F, '$2 == "total" && $4 == "marks" { sum += $7 } END { print sum }' series.csv)" \
		"$(jq .records.marks.value out/result.json)" "the marks in the CSV"
}
