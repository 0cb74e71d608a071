# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Jobs' options, waits, files, and measurements with nothing behind them.
source "$ROOT/tests/script-lib.sh"

test_bad_options_are_refused() {
	refused 'flow { from = "h1", to = "h2", sise = "1MB" }' 's.lua:2: flow has no option "sise". Did you mean "size"?'
	refused 'flow { "h1", "h2" }' 'flow takes options by name'
	refused 'flow { from = "h1" }' 'flow needs "to"'
	refused 'flow { from = "h1", to = "h1" }' 'cannot send to itself'
	refused 'flow { from = "h1", to = "h2", size = 1000 }' 'size: '
	refused 'flow { from = "h1", to = "h2", qps = 1.5 }' 'whole number'
	refused 'flow { from = "h1", to = "h2", op = "wirte" }' 'Did you mean "write"?'
	refused 'flow { from = "h1", to = "h2", via = "h3" }' 'is a host'
	refused 'flow { from = "h1", to = "h2", load = "30%" }' 'needs "sizes"'
	refused 'flow { from = "h1", to = "h2", transport = "tcp", op = "read" }' 'takes no "op"'
	refused 'collective { op = "allreduce", ranks = "h1", size = "1MB" }' 'at least two'
	refused 'exec { on = "h1,h2", cmd = "true" }' 'must be one node'
	refused 'exec { on = "h1", cmd = "true", dir = "nowhere" }' 'is not a folder'
	refused 'capture { at = "h1", name = "../x" }' 'plain file name'
	refused 'wait(flow { from = "h1", to = "h2" })' 'never ends'
	refused 'counter("h1", "np_cnp_send")' 'Did you mean "np_cnp_sent"?'
	refused 'busbw(flow { from = "h1", to = "h2" })' 'busbw takes a collective'
}

# Each of these would pass if its lack of data were read as zero.
test_no_data_never_passes() {
	run_lua 1 'local big = flow { from = "h1", to = "h2", size = "1GB" }
		expect(drops(), "==", 0)
		local early = wait "10us"
		expect(drops(wait "0us"), "==", 0)
		expect(duration(big), "<", "1s")
		expect(latency(big, early).p99, "<", "1s")
		stop(big)
		expect(duration(big), "<", "1s")
		local ring = collective { op = "allreduce", ranks = "h1..h3", size = "100MB" }
		local late = exec { on = "h1", cmd = "echo error", after = "1s" }
		wait "10us"
		expect(busbw(ring), "<", "1000Gbps")
		expect(exit_code(late), "==", 0)
		expect(output(late), "lacks", "error")
		expect(goodput(late), "<", "1Gbps")
		expect(touched(), "==", 0)'
	expect_json out/result.json '.expectations | length == 10 and all(.ok == false and .value == null)'
}

test_after_and_lasting_are_exact() {
	run_lua 0 'local job = flow { from = "h1", to = "h2", after = "30us", lasting = "100us" }
		expect(running(job), "==", false)
		expect(delivered(job, wait "30us"), "==", 0)
		expect(running(job), "==", true)
		expect(wait(job).length, "==", "100us")
		expect(duration(job), "==", "100us")
		expect(delivered(job, wait "100us"), "==", 0)
		expect(delivered(job), "in", "110KB..123KB")'
}

test_programs_leave_their_output() {
	run_lua 0 'wait { exec { on = "h1", cmd = "echo one" }, exec { on = "h1", cmd = { "echo", "two;" } } }
		fabric { leaves = 1, spines = 0, hosts_per_leaf = 2 }
		wait(exec { on = "h1", cmd = "echo $N", env = { N = 3 } })
		wait(exec { on = "h2", cmd = "echo four", name = "mine" })'
	expect_equal "$(cat out/h1-echo.log out/h1-echo-2.log out/h1-echo-3.log out/mine.log)" $'one\ntwo;\n3\nfour'
}

test_a_wait_for_a_program_ends() {
	run_lua 1 'wait(exec { on = "h1", cmd = "echo asleep; sleep 100000" })'
	expect_has said "wait gave up"
	expect_has said "| asleep"
	run_lua 1 'wait(printed(exec { on = "h1", cmd = "echo one" }, "two"))'
	expect_has said 'ended without printing "two"'
	run_lua 1 'wait(exec { on = "h1", cmd = "echo why; exit 7" })'
	expect_has said "exited with 7"
	run_lua 0 'local p = exec { on = "h1", cmd = "exit 7" } wait(p) expect(exit_code(p), "==", 7)'
}

test_completion_times_by_size() {
	printf '%s\n' '0 0' '1000 50' '100000 100' >sizes.txt
	run_lua 0 'local load = flow { from = "h1..h3", to = "h1..h3", sizes = "sizes.txt", load = "20%" }
		wait "10ms"
		completion_times(load)
		expect(goodput(load), "in", "4.5Gbps..7.5Gbps")'
	# The smallest take a round trip, and the largest at least 10KB's time on the wire.
	expect_json out/result.json '.tables[0].rows | map(.[0]) == [1e3, 1e4, 1e5] and .[0][2] > 1000 and .[2][2] > 8000'
}

test_a_flow_file_keeps_its_starts_and_its_end() {
	printf '%s\n' 2 '0 1 3 100 50000 2.0' '2 1 3 100 50000 2.001' >hpcc.txt
	printf '%s\n' 2 '0 1 3 1000000 2.0 2.0002' '2 1 3 1000000 2.0 2.0001' >ns3.txt
	# 50KB take 41us at 10Gbps.
	run_lua 0 'local listed = flow { file = "hpcc.txt" }
		wait(listed)
		expect(delivered(listed), "==", "100KB")
		expect(duration(listed).max, "in", "41us..50us")
		expect(duration(listed), "in", "1041us..1050us")
		expect(wait(flow { file = "ns3.txt" }).length, "==", "200us")'
	expect_has said "ns3.txt: Its flows have different end times"
}

test_a_program_never_starts_in_the_wrong_folder() {
	run_lua 0 'wait(exec { on = "h1", cmd = "pwd; echo $ROCELAB_OUT" })'
	expect_equal "$(cat out/h1-pwd.log)" "$(pwd -P; cd out && pwd -P)"
	mkdir $'caf\xe9'
	cd $'caf\xe9' || fail "no folder"
	refused 'exec { on = "h1", cmd = "pwd" }' 'not UTF-8'
}

test_a_look_at_the_wrong_priority_gets_a_note() {
	local traffic='flow { from = "h2,h3", to = "h1", dscp = 8 } wait "100us"'
	run_lua 0 "$traffic expect(queue('leaf1>h1').max, '<', '1KB')"
	expect_has said 'write "leaf1>h1#1"'
	run_lua 0 "$traffic expect(queue('leaf1>h1#1').max, '>', '1KB')"
	expect_json out/result.json '.notes == []'
}

# Twice as much arrives as the link can carry.
test_arrivals_let_the_slowest_transfers_finish() {
	printf '%s\n' '9999 0' '10000 100' >sizes.txt
	local load='local load = flow { from = "h2", to = "h1", sizes = "sizes.txt", load = "20Gbps",'
	run_lua 0 "$load lasting = '1ms' } wait(load) completion_times(load)"
	expect_match said "with [0-9]+ unfinished"
	expect_has said "count only with their age"
	run_lua 0 "$load arrivals = '1ms' } wait(load) completion_times(load)
		expect(duration(load), 'in', '1.5ms..2.6ms')"
	expect_lacks said "unfinished"
}
