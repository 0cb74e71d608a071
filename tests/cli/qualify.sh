# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# lua-scenarios/qualify, and the chips' figures.
source "$ROOT/tests/switch-lib.sh"

QUALIFY=$ROOT/lua-scenarios/qualify

test_a_sound_switch_passes_them_all() {
	edit .
	expect_status 0 "$ROCELAB" run "$QUALIFY" --config base.json -j 2
	# (30MB - 2458752B) / 256B / 2, beyond 16 reserved cells; then 80000B of headroom.
	expect_json out/thresholds/result.json '.records["cells at first pause"].value == 53808'
	expect_json out/thresholds/result.json '.records["cells at first drop"].value == 53808 + 312 + 1'
}

test_each_fails_a_switch_that_is_broken_for_it() {
	local name setting failure
	edit .
	while read -r name setting failure; do
		expect_status 1 "$ROCELAB" run "$QUALIFY/$name.lua" --config base.json --set "$setting"
		expect_match stdout "FAIL +$failure"
	done <<-'CASES'
		pause pfc.headroom=8KB drops of priority 3
		pause roce.dscp=26 RoCE has PFC
		response late=5000 drops when the sender is in time
		ecn buffer.alpha=1/256 marks in a deep queue
		sharing ets.weight.0=strict RoCE's share
		watchdog watchdog.priorities=4 trips in a long storm
		watchdog watchdog.restore=1min restorations
		incast buffer.egress_limit=100KB drops
		crowd buffer.headroom_pool=100KB drops for want of headroom
		crowd buffer.egress_limit=20MB drops at the egress
		thresholds pause_at=53800 the first pause
		thresholds buffer.egress_pool=1MB drops before the pause
		groups buffer.egress_limit=1MB drops before the pauses
		lossy-queue drop_at=100 the first drop
		resume pfc.xon_floor=1GB resumes after one frame
	CASES
}

test_the_watchdog_follows_the_files_poll() {
	edit '.PFC_WD.GLOBAL.POLL_INTERVAL = "900" | .PFC_WD[].detection_time |= (values | "1000")'
	expect_status 0 "$ROCELAB" run "$QUALIFY/watchdog.lua" --config new.json --out out
	# Up to one poll to see the pause, and two to count 1000ms down.
	expect_json out/result.json '.records["detected within"].value | . >= 1.8e9 and . <= 2.8e9'
}

test_chips_pause_and_drop_at_their_published_cells() {
	local chip
	for chip in 'Trident 2' Tomahawk 'Tomahawk 2, D108C10' 'Trident 3'; do
		expect_status 0 "$ROCELAB" run "$ROOT/lua-scenarios/validation/switch-chips.lua" --set "chip=$chip"
		expect_has stdout 'cells at the first drop'
	done
	expect_status 1 "$ROCELAB" run "$ROOT/lua-scenarios/validation/switch-chips.lua" --set chip=Tomahawk \
		--set buffer.slices=1
}
