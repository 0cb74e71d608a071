# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Verdicts and notes on work that never began, is stuck, or was cut short. tests/scenarios/verdicts has the figures.
source "$ROOT/tests/script-lib.sh"

test_a_job_that_never_began_fails_the_run() {
	local job
	for job in 'flow { from = "h2", to = "h1"' 'collective { op = "gather", ranks = "h*", size = "1MB"' \
		'exec { on = "h1", cmd = "sleep 1"'; do
		run_lua 1 "wait '1ms' $job } expect(drops(), '==', 0)"
		expect_match said "never ran.*s.lua:2"
		expect_has said "no wait follows its start"
		run_lua 1 "$job, after = '2ms' } wait '1ms' expect(drops(), '==', 0)"
		expect_has said "not due until 2ms"
		expect_json out/result.json '.failures[0].kind == "unstarted"'
		run_lua 1 "stop($job }) wait '1ms' expect(drops(), '==', 0)"
		run_lua 0 "$job, after = '0.5ms' } wait '1ms' expect(drops(), '==', 0)"
	done
	run_lua 1 "capture { at = 'h1', after = '2ms' } wait '1ms'"
	run_lua 1 "local f = flow { from = 'h2', to = 'h1', after = '2ms' } wait '1ms' expect(errors(f), '==', 0) wait '2ms'"
	expect_has said "no data: the flow h2 to h1 had not begun"
}

test_stuck_work_gets_a_note_with_the_job_the_time_and_the_cause() {
	local rest="wait '1ms' fault.storm { at = 'h1' } wait '5ms'" job
	for job in "flow { from = 'h2', to = 'h1' }" "flow { from = 'h2', to = 'h1', transport = 'tcp', dscp = 26 }" \
		"collective { op = 'allreduce', ranks = 'h*', size = '10MB' }"; do
		run_lua 0 "$job $rest"
		expect_match said 'note +The (flow|allreduce) .* is stuck: .* since (0\.9[0-9]*ms|9[0-9]{2}us|1(\.0.)?ms)\. Cause: .*storm'
		run_lua 0 "$job wait '6ms'"
		expect_json out/result.json '.notes == []'
	done
	run_lua 0 "flow { from = 'h2', to = 'h1', rate = '1Mbps' } flow { from = 'h3', to = 'h1', every = '1s' } wait '50ms'"
	expect_json out/result.json '.notes == []'
}

test_a_program_whose_queue_pair_is_stuck_gets_a_note() {
	local run="local server = exec { on = 'h2', cmd = 'ib_write_bw -n 100' } wait(printed(server, 'Waiting'), '1s')
		if param('storm', false) then fault.storm { at = 'h2' } end
		exec { on = 'h1', cmd = 'ib_write_bw -n 100 h2' } wait '3s'"
	run_lua 0 "$run" --set storm=true
	expect_match said 'program ib_write_bw on h1 is stuck: h1 to h2 has made no progress since .*fault.storm at h2'
	run_lua 0 "$run"
	expect_json out/result.json '.notes == []'
}

test_the_time_until_a_failure_or_a_stop_proves_no_upper_bound() {
	local failed="fault.down { at = 'h1' } local job = flow { from = 'h2', to = 'h1', size = '1MB' } wait(job)
		expect(errors(job), '==', 1)"
	run_lua 0 "$failed expect(duration(job), '>', '500ms') expect('1MB' / duration(job), '<', '1Gbps')"
	local claim
	for claim in "duration(job), '<', '1s'" "'1MB' / duration(job), '>', '1Mbps'" "quantity '1s', '>=', duration(job) + '1ms'"; do
		run_lua 1 "$failed expect($claim)"
		expect_has said "only a bound: the flow h2 to h1 failed before it finished"
	done
	run_lua 1 "local job = exec { on = 'h1', cmd = 'sleep 9', lasting = '1s' } wait(job) expect(duration(job), '<', '5s')"
	run_lua 0 "local job = exec { on = 'h1', cmd = 'sleep 1' } wait(job) expect(duration(job), '<', '5s')"
}

test_a_queue_that_waits_for_credit_in_no_cycle_is_a_deadlock() {
	local run="flow { from = 'h1', to = 'h2' } wait '1ms'"
	run_lua 1 "$run" --set nic.flow_control=credit
	expect_has said "h1>leaf1 waits for credit, and leaf1>h1 gives none"
	run_lua 0 "$run expect(deadlocks(), '==', 1) set('*', { flow_control = 'credit' }) wait '1us'
		expect(deadlocks(wait '1ms'), '==', 0) expect(delivered(), '>', '1MB')" --set nic.flow_control=credit
	expect_json out/result.json '.deadlocks | map([.at, .end, .cycle]) == [[0, 1000000, ["h1>leaf1"]]]'
}

test_a_fault_earns_nothing_from_another() {
	local traffic="wait(flow { from = 'h1', to = 'h2', size = '1MB' })"
	run_lua 1 "fault.loss { at = 'h1>leaf1', share = '0.0000001%' }
		fault.loss { at = 'h1>leaf1', share = '5%' } $traffic"
	expect_json out/result.json '.failures | map([.kind, .line]) == [["fault", 2]]'
	run_lua 1 "fault.slow { at = 'h2', rate = '1Gbps' }
		fault.slow { at = 'h2', rate = '5Gbps' } $traffic"
	expect_json out/result.json '.failures | map([.kind, .line]) == [["fault", 3]]'
	run_lua 1 "fault.storm { at = 'h2', lasting = '1ms' }
		fault.storm { at = 'h2>leaf1#5', lasting = '1ms' } $traffic"
	expect_json out/result.json '.failures | map([.kind, .line]) == [["fault", 3]]'
}

test_a_via_that_cannot_hold_is_refused() {
	refused "fabric {} flow { from = 'h1', to = 'h2,h5', via = 'spine1' }" 'no route from h1 to h2 passes it'
	refused "fabric { leaves = 3 } flow { from = 'h1', to = 'h5', via = 'leaf3' }" 'via = "leaf3" cannot hold'
}

test_the_count_is_that_of_nccl_tests() {
	local op
	for op in allreduce:3072 allgather:1024 reducescatter:1024 alltoall:1024 gather:1024; do
		run_lua 0 "collective_sweep { op = '${op%:*}', ranks = 'h1..h3', sizes = { '12KiB' } }"
		expect_match said "^ +12288 +${op#*:} +uint32"
	done
}

# Its page tables alone would take a 64th of what the cables can hold, which is 20GB each.
test_memory_follows_the_traffic_and_not_the_cables() {
	echo 'fabric { cable = "20000km", rate = "800G", hosts_per_leaf = 1, nic = { roce = { timeout = "1s" } } }
		local f = flow { from = "h1", to = "h2", size = "1MB" } wait(f) expect(errors(f), "==", 0)' >s.lua
	ulimit -v $((8 << 20))
	expect_status 0 "$ROCELAB" run s.lua
}
