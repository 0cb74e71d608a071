# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# rocelab gate.
source "$ROOT/tests/switch-lib.sh"

# gate STATUS JQ [FLAG...]
gate() {
	edit "$2"
	expect_status "$1" "$ROCELAB" gate new.json "${@:3}"
}

test_a_sound_switch_passes_and_says_what_was_assumed() {
	gate 0 . --junit junit.xml --strict
	expect_has stdout 'RoCE on 31 of 32 ports, of 2 kinds'
	expect_has stdout 'RoCE has DSCP 3, which the files make lossless'
	expect_has stdout "mlx5's factory settings."
	expect_has stdout 'The chip is Trident 3, by the platform'
	expect_has stdout '100Gbps, 300m: pause, ecn, sharing, watchdog, incast, crowd.'
	expect_has stdout 'All kinds together: crowd.'
	# The paper, six scenarios for each of two kinds, and the crowd of all.
	expect_equal "$(xmllint --xpath 'count(//testsuite)' junit.xml)" 14
	expect_equal "$(xmllint --xpath 'string(/testsuites/@failures)' junit.xml)" 0
	expect_status 0 "$ROCELAB" report out/gate
}

test_layers_come_in_any_order_and_through_pipes() {
	edit '.BUFFER_PROFILE["300m"].xoff = "30000"'
	jq 'with_entries(select(.key | startswith("BUFFER")))' new.json >buffers.json
	jq 'with_entries(select(.key | startswith("BUFFER") | not))' new.json >rest.json
	expect_status 1 "$ROCELAB" gate buffers.json rest.json --json
	expect_json stdout '.wrong | length == 1 and .[0].ports == ["Ethernet112", "Ethernet116", "Ethernet120", "Ethernet124"]'
	jq .wrong stdout >first
	expect_status 1 "$ROCELAB" gate rest.json buffers.json --json
	expect_equal "$(jq .wrong stdout)" "$(cat first)"
	expect_status 0 "$ROCELAB" gate <(cat base.json) --base <(cat base.json)
	expect_has stdout 'Nothing that bears on RoCE differs'
	expect_status 1 "$ROCELAB" gate rest.json
	expect_has stdout 'No file gives the size of the buffer'
}

test_a_given_dscp_is_judged_and_a_chosen_one_dodges_nothing() {
	gate 1 . --set roce.dscp=26
	expect_has stdout 'RoCE has DSCP 26, as it was given'
	gate 1 'del(.QUEUE["Ethernet8|3"].wred_profile)'
	expect_has stdout 'will never hear of congestion'
	gate 1 '.PORT_QOS_MAP.Ethernet8.pfc_enable = "4"'
	expect_has stdout 'RoCE is lossy'
	gate 1 '.PORT[].admin_status = "down"'
	expect_has stdout 'No port with PFC is up'
}

test_only_traffic_finds_what_a_crowd_or_the_scheduler_breaks() {
	# Two uplinks need 2 x 58KB, and 31 ports over 17KB each.
	edit '.BUFFER_POOL.ingress_lossless_pool.xoff = "200000"'
	expect_status 0 "$ROCELAB" check new.json --set roce.dscp=3
	expect_status 1 "$ROCELAB" gate new.json --junit junit.xml
	expect_has stdout 'With traffic (crowd.lua): drops for want of headroom'
	expect_has junit.xml '<failure'
	gate 1 '.SCHEDULER.rest.type = "STRICT"'
	expect_has stdout 'starve RoCE'
	gate 1 '.WRED_PROFILE.MARK += { green_min_threshold: "0", green_max_threshold: "1", green_drop_probability: "100" }'
	expect_has stdout 'With traffic (incast.lua): goodput'
}

test_a_change_is_told_port_by_port() {
	gate 0 '.WRED_PROFILE.MARK.green_min_threshold = "400000" | .PORT.Ethernet8.mtu = "9000" |
		.PORT.Ethernet12.admin_status = "down" | .NTP_SERVER = {}' --base base.json --json
	expect_json stdout '.changed | length == 3'
	expect_json stdout '.changed[] | select(.ports | length == 30).text ==
		"The queue at which marking starts of priority 3,4 goes from 500KB to 400KB."'
	expect_json stdout '.changed | any(.ports == ["Ethernet8"] and .text == "The MTU goes from 9.1KB to 9KB.")'
	expect_json stdout '.changed | any(.ports == ["Ethernet12"] and .text == "The port is now down.")'
}

test_a_port_that_loses_something_fails_against_the_base() {
	local filter lost
	while IFS=: read -r lost filter; do
		gate 0 "$filter"
		gate 1 "$filter" --base base.json --json
		expect_json stdout ".wrong | any(.ports == [\"Ethernet8\"] and (.text | contains(\"has lost $lost\")))"
	done <<-'EDITS'
		PFC:del(.PORT_QOS_MAP.Ethernet8, .PFC_WD.Ethernet8, .BUFFER_PG["Ethernet8|3-4"])
		ECN for DSCP 4:del(.QUEUE["Ethernet8|4"].wred_profile)
		its watchdog:del(.PFC_WD.Ethernet8)
	EDITS
}

test_a_change_with_no_model_withholds_the_verdict() {
	gate 3 '.POLICER = { slow: { cir: "1000" } }' --base base.json --junit junit.xml
	expect_has stdout 'POLICER|slow cir goes from nothing to 1000'
	expect_has junit.xml '<error'
	gate 3 '.SCHEDULER.roce.pir = "1000"'
	gate 2 '.SCHEDULER.rest.pir = "1000"' --strict
	gate 1 '.SCHEDULER.roce.pir = "1000" | .PORT.Ethernet8.mtu = "1500"'
}

test_markdown_keeps_names_as_text() {
	gate 1 '.PORT["<b>|x"] = .PORT.Ethernet8 | .PORT_QOS_MAP["<i>*y*"] = { pfc_to_queue_map: "MAP" }' --markdown
	expect_match stdout '^## RoCE gate: FAIL$'
	expect_match stdout '^### Wrong$'
	expect_lacks stdout ' <i>*y*'
}

test_bad_input_leaves_no_earlier_verdict() {
	gate 0 . --junit junit.xml
	gate 2 '.QUEUE["Ethernet8|3"].wred_profile = "GONE"' --junit junit.xml
	expect_has stderr 'new.json: '
	expect_equal "$(cat junit.xml)" ''
	expect_status 1 test -e out/gate/report.html
	expect_status 2 "$ROCELAB" gate base.json@Ethernet8
	expect_status 2 "$ROCELAB" gate base.json --base missing.json
}

test_no_harmful_edit_passes_and_no_harmless_one_fails() {
	edit .
	expect_status 0 "$ROOT/tests/mutate/run" --every 5 base.json
	expect_has stdout ' 0 judged wrongly'
}

test_the_workflows_step_gates_each_switch_against_its_base() {
	edit 'del(.PFC_WD.Ethernet8)'
	mkdir -p switches/leaf1 bin
	cp new.json switches/leaf1/config_db.json
	ln -s "$ROCELAB" bin/rocelab
	sed -n '/status=0/,/exit "/p' "$ROOT/ci/github-actions.yml" >step.sh
	export PATH=$PWD/bin:$PATH GITHUB_STEP_SUMMARY=summary.md
	expect_status 0 bash -eo pipefail step.sh
	mkdir -p .base/switches/leaf1
	cp base.json .base/switches/leaf1/config_db.json
	expect_status 1 bash -eo pipefail step.sh
	expect_has summary.md 'lost its watchdog'
}
