# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A live lab: its life, its programs, its prompt and its views.
source "$ROOT/tests/live.sh"

programs_are() {
	[[ $(rocelab status --json | jq '.[0].programs') == "$1" ]]
}

test_default_lab_comes_and_goes() {
	on_exit rocelab down --all
	expect_status 2 rocelab exec h1 -- true
	expect_has stderr "rocelab up"
	expect_status 0 rocelab up
	expect_status 0 rocelab exec h1 -- ping -c 1 h2
	mapfile -t processes < <(lab_processes)
	expect_between ${#processes[@]} 2 100 "the count of processes"
	expect_status 0 rocelab down
	eventually have_ended "${processes[@]}"
	expect_equal "$(ls -A state)" ""
	expect_status 0 rocelab down
}

test_a_bad_scenario_leaves_nothing() {
	echo 'fabric { leafs = 2 }' >bad.lua
	expect_status 2 rocelab up bad.lua
	expect_has stderr "bad.lua:1:"
	expect_status 2 rocelab up --lab ../escape
	expect_equal "$(ls -A state)" ""
}

test_exec_has_streams_and_status() {
	lab_up
	expect_status 7 rocelab exec h2 -- sh -c 'hostname; echo oops >&2; exit 7'
	expect_equal "$(<stdout)|$(<stderr)" "h2|oops"
	COLOUR=red expect_status 0 rocelab exec leaf1 sh -c 'echo "$COLOUR|$1|$PWD"' - 'a  $b; c'
	expect_equal "$(<stdout)" "red|a  \$b; c|$PWD"
	expect_status 127 rocelab exec h1 -- no-such-program
	expect_status 139 rocelab exec h1 -- sh -c 'kill -SEGV $$'
	expect_status 2 rocelab exec h9 -- true
	expect_status 2 rocelab exec h1 -t -- true
	expect_status 2 rocelab exec h1..h2 -- true

	head -c 3000000 /dev/urandom >noise
	expect_status 0 rocelab exec h1 -- cat <noise
	expect_same stdout noise
}

test_a_stalled_reader_holds_up_only_its_own_program() {
	lab_up
	mkfifo pipe go
	"$ROCELAB" exec h1 -- head -c 20000000 /dev/zero >pipe &
	{ read -r <go && wc -c >count; } <pipe &
	eventually programs_are 1
	expect_status 0 rocelab exec h2 -- sleep 1
	programs_are 1 || fail "20 MB were taken from a program that nobody reads"
	echo >go
	wait
	expect_equal "$(<count)" 20000000
}

test_signals_reach_the_program() {
	local status=0
	lab_up
	"$ROCELAB" exec h1 -- sh -c 'trap "exit 9" TERM; echo ready; sleep 1000 & wait' >said &
	eventually grep -q ready said
	kill -TERM $!
	wait $! || status=$?
	expect_equal $status 9

	"$ROCELAB" exec h1 -- sleep 1000 &
	eventually programs_are 1
	rocelab exec h1 -- pgrep -nx sleep >pid
	kill -KILL $!
	eventually programs_are 0
	eventually rocelab exec h1 -- test ! -e "/proc/$(<pid)"
}

cpu_ticks() {
	for pid; do
		cut -d ')' -f 2- "/proc/$pid/stat"
	done | awk '{ ticks += $12 + $13 } END { print ticks }'
}

# Left to itself an idle guest races through hours in a second, on a whole CPU.
test_the_clock_keeps_behind_the_wall() {
	lab_up
	mapfile -t processes < <(lab_processes)
	before=$(cpu_ticks "${processes[@]}")
	sleep 2
	expect_between $(($(cpu_ticks "${processes[@]}") - before)) 0 10 "hundredths of a CPU second"
	expect_status 0 rocelab exec h1 -- sleep 1
	verbs 'wait "500ms"'
	rocelab status --json >status.json
	expect_json status.json '.[0] | .lab_ns >= 1.5e9 and .lab_ns <= .wall_ns'
}

test_several_labs() {
	lab_up --lab red
	expect_status 2 rocelab up --lab red
	expect_has stderr "already up"
	expect_status 0 rocelab up small.lua --lab blue --set ecn.kmin=7KB
	expect_status 2 rocelab exec h1 -- true
	expect_has stderr "blue, red"
	ROCELAB_LAB=blue expect_status 0 rocelab exec leaf1 -- tc qdisc show dev h1
	expect_has stdout "ecn.kmin 7KB"
	expect_status 0 rocelab down blue
	expect_status 0 rocelab exec leaf1 -- tc qdisc show dev h1
	expect_has stdout "ecn.kmin 400KB"
}

test_only_the_owner_reaches_a_lab() {
	lab_up
	expect_equal "$(stat -c %a state state/small.sock | xargs)" "700 600"
	cp "$ROCELAB" program
	expect_status 3 as_nobody ./program exec h1 -- true
	expect_status 3 as_nobody ./program down
	expect_has stderr "must be a folder of yours"

	# Even with the socket laid open in the other user's own folder, the daemon hangs up.
	as_nobody mkdir -m 700 theirs
	chmod 666 state/small.sock
	ln state/small.sock theirs/
	expect_status 3 as_nobody env ROCELAB_STATE_DIR=theirs ./program exec h1 -- echo inside
	expect_lacks stdout inside
	expect_status 0 rocelab exec h1 -- true
}

test_a_killed_daemon_is_cleared() {
	lab_up
	mapfile -t processes < <(lab_processes)
	kill -KILL "${processes[0]}"
	eventually have_ended "${processes[@]}"
	expect_status 0 rocelab up small.lua

	mapfile -t processes < <(lab_processes)
	kill -KILL "${processes[0]}"
	eventually have_ended "${processes[@]}"
	expect_status 0 rocelab down
	expect_equal "$(ls -A state)" ""
}

test_a_dead_guest_is_reported() {
	lab_up
	mapfile -t processes < <(lab_processes)
	kill -KILL "${processes[1]}"
	eventually have_ended "${processes[@]}"
	expect_status 0 rocelab status
	expect_has stdout "No lab is up"
	expect_has stderr 'The lab "small" has ended'
	expect_has stderr guest
}

test_the_prompt_takes_verbs() {
	lab_up
	verbs 'local span = wait(flow {' 'from = "h3", to = "h1", size = "1MB" }, "1s")' \
		'expect(utilization("h3>leaf2", span), ">", "90%")' '6 * 7'
	expect_has stdout 42
	expect_status 1 rocelab shell <<<$'\xef\xbb\xbf-- caf\xe9\rexpect(drops(), "==", 1)\r'
	expect_status 2 rocelab shell <<<$'flow { from = "h9", to = "h1" }\nprint "went on"'
	expect_lacks stdout "went on"
	expect_status 2 rocelab shell <<<'flow {'

	verbs 'fabric { leaves = 1, spines = 0, hosts_per_leaf = 9 }'
	expect_status 0 rocelab exec h9 -- ping -c 1 h1
}

test_a_line_that_never_ends_can_be_ended() {
	lab_up
	for line in 'wait "60min"' 'while true do end'; do
		"$ROCELAB" shell <<<"print 'begun' $line" >said &
		eventually grep -q begun said
		[[ $line != wait* ]] || expect_status 0 rocelab exec h1 -- ping -c 1 h3
		kill -TERM $!
		! wait $! || fail "an interrupted line ended with 0"
		verbs 'drops()'
		rm said
	done
}

test_show_topology_and_routes() {
	lab_up
	show_json topology
	expect_json view.json 'length == 2 * (4 + 4) and all(.rate_bps == 1e10 and .link == "up")'
	show_json routes leaf1
	expect_json view.json 'any(.via == ["spine1", "spine2"])'
	rocelab exec leaf1 -- ip route add blackhole 10.99.0.0/16
	expect_status 0 rocelab show routes leaf1
	expect_match stdout '^ *leaf1 +10.99.0.0/16 +0 +none$'
	expect_status 2 rocelab show queus
	expect_has stderr '"queues"'
	expect_status 2 rocelab show queues leaf7
}

test_show_pfc_queues_and_drops() {
	lab_up --set cc=none --set pfc.threshold=50KB
	verbs 'wait(flow { from = "h2,h3", to = "h1", size = "2MB" }, "1s")' 'pauses_sent("leaf1>h2")'
	show_json pfc counters leaf1-h2
	expect_json view.json 'INDEX(.port) | .["leaf1>h2"].tx_pfc3 as $sent |
		$sent > 0 and $sent == .["h2>leaf1"].rx_pfc3'
	expect_status 0 rocelab show pfc counters 'leaf1>h1'
	cat >wanted <<-'END'
		  Port Rx    PFC0    PFC1    PFC2    PFC3    PFC4    PFC5    PFC6    PFC7
		---------  ------  ------  ------  ------  ------  ------  ------  ------
		 leaf1>h1       0       0       0       0       0       0       0       0

		  Port Tx    PFC0    PFC1    PFC2    PFC3    PFC4    PFC5    PFC6    PFC7
		---------  ------  ------  ------  ------  ------  ------  ------  ------
		 leaf1>h1       0       0       0       0       0       0       0       0
	END
	expect_same stdout wanted
	show_json queues 'leaf1>h1#3'
	expect_json view.json '.[0].tx_packets >= 4e6 / 4096'
	show_json drops
	expect_json view.json '. == []'

	verbs 'flow { from = "h3", to = "h1", size = "4KiB", ttl = 2 }' 'wait "1ms"'
	show_json drops
	expect_json view.json 'length == 1 and .[0].drop_ttl > 0 and .[0].drops == .[0].drop_ttl'
}

test_show_pfcwd_stats() {
	lab_up --set watchdog.action=drop --set watchdog.detect=1ms --set watchdog.restore=1ms
	verbs 'storm = fault.storm { at = "h1" }' 'flow { from = "h2", to = "h1", size = "100KB" }' 'wait "5ms"'
	expect_status 0 rocelab show pfcwd stats 'leaf1>h1'
	expect_match stdout '^ *QUEUE +STATUS +STORM DETECTED/RESTORED +TX OK/DROP +RX OK/DROP +TX LAST OK/DROP +RX LAST OK/DROP$'
	expect_match stdout '^leaf1>h1:3 +stormed +1/0 +0/[1-9]'
	verbs 'stop(storm)' 'wait "10ms"'
	expect_status 0 rocelab show pfcwd stats 'leaf1>h1'
	expect_match stdout '^leaf1>h1:3 +operational +1/1 '
}

test_a_piped_shell_fails_as_a_run_does_but_only_for_its_own_input() {
	lab_up
	echo 'wait(exec { on = "h1", cmd = "exit 1" }) wait(flow { from = "h2", to = "h4", size = "1KB", ttl = 1 })' >lines
	expect_status 1 rocelab shell <lines
	expect_has stdout "exited with 1"
	expect_has stdout "IBV_WC_RETRY_EXC_ERR"
	verbs 'p = exec { on = "h1", cmd = "exit 1" }' 'wait(p)' 'expect(exit_code(p), "==", 1)'
	verbs 'later = fault.loss { at = "h3", share = "1%" }' 'flow { from = "h1", to = "h2", size = "1KB", after = "1s" }'
	echo 'wait(fault.loss { at = "h4", share = "1%", lasting = "1ms" })' >lines
	expect_status 1 rocelab shell <lines
	expect_has stdout "fault.loss at h4 touched nothing"
}

test_a_port_that_is_set_down_shows_and_is_routed_round() {
	lab_up
	rocelab exec leaf2 -- ip link set spine1 down
	show_json topology leaf2-spine1
	expect_json view.json 'map(.link) == ["down", "down"]'
	verbs 'wait "10ms"' 'wait(flow { from = "h1,h2", to = "h3,h4", qps = 4, size = "100KB" }, "5ms")' 'expect(drops(), "==", 0)'
	rocelab exec leaf2 -- ip link set spine1 up
	show_json topology leaf2-spine1
	expect_json view.json 'map(.link) == ["up", "up"]'
}
