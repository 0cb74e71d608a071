# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The guest: how it starts on awkward machines, and how its end is explained.
source "$ROOT/tests/script-lib.sh"

PASSING='local f = flow { from = "h1", to = "h2", size = "100KB" } wait(f) expect(errors(f), "==", 0)'

# scenario LUA: writes s.lua.
scenario() {
	printf '%s\n' 'fabric { leaves = 1, spines = 0, hosts_per_leaf = 2 }' "$1" >s.lua
}

# no_verdict TEXT COMMAND...: it exits with 3 and says TEXT.
no_verdict() {
	expect_status 3 "${@:2}"
	cat stdout stderr >said
	expect_has said "$1"
}

descendants() {
	local child
	for child in $(pgrep -P "$1"); do
		echo "$child"
		descendants "$child"
	done
}

# Starts an endless run with a program in it. Sets $run, $kernel and $processes.
start_endless() {
	# shellcheck disable=SC2016
	scenario 'exec { on = "h1", cmd = "touch $ROCELAB_OUT/up; sleep 1000" }
		flow { from = "h1", to = "h2" } wait "100s"'
	rm -rf out
	env --default-signal=INT "$ROCELAB" run s.lua --out out >said 2>&1 &
	run=$!
	on_exit kill -KILL "$run"
	eventually test -e out/up
	processes=$(descendants "$run" | paste -sd,)
	kernel=$(ps -o pid=,pgid=,comm= -p "$processes" | awk '$1 == $2 && $3 == "linux" { print $1 }')
	[[ $kernel ]] || fail "none of $processes is the guest's kernel"
}

# ends_with STATUS
ends_with() {
	local status=0
	wait "$run" || status=$?
	expect_equal "$status" "$1" "the exit status"
}

all_gone() {
	[[ $(ps -o stat= -p "$processes" | grep -cv Z) == 0 ]]
}

# with_shm OPTIONS COMMAND...: runs it with a /dev/shm of its own.
with_shm() {
	((EUID == 0)) || skip "only root can mount"
	# shellcheck disable=SC2016
	unshare --mount sh -c 'mount -t tmpfs -o "$0" tmpfs /dev/shm && exec "$@"' "$@"
}

test_no_process_outlives_a_signal() {
	start_endless
	kill -KILL "$run"
	ends_with 137
	eventually all_gone

	start_endless
	kill -INT "$run"
	wait "$run" || true
	all_gone || fail "processes are left: $(ps -p "$processes")"
	expect_json out/result.json '.verdict == "error"'
}

test_a_kernel_panic_is_no_verdict() {
	start_endless
	kill -ILL "$kernel"
	ends_with 3
	expect_has said "the guest's kernel crashed"
	expect_has out/guest.log "Kernel panic"
	expect_json out/result.json '.verdict == "error"'
	eventually all_gone
}

test_a_killed_guest_is_no_verdict() {
	start_endless
	kill -KILL "$kernel"
	ends_with 3
	expect_has said "killed by signal 9"
}

test_a_kernel_warning_voids_a_pass() {
	run_lua 0 "$PASSING wait(exec { on = 'h1', cmd = 'echo all is well >/dev/kmsg' })"
	[[ ! -e out/guest.log ]] || fail "a good run left a log"
	run_lua 3 "$PASSING wait(exec { on = 'h1', cmd = 'echo WARNING: made up >/dev/kmsg' })"
	expect_has said "WARNING: made up"
}

test_running_out_of_memory_is_no_verdict() {
	local hog='expect(exit_code(wait_for("dd if=/dev/zero of=/dev/null bs=100M count=1")), ">=", 0)'
	hog="local function wait_for(cmd) local p = exec { on = 'h1', cmd = cmd } wait(p) return p end $hog"
	ROCELAB_MEMORY=256MiB run_lua 0 "$hog"
	ROCELAB_MEMORY=112MiB run_lua 3 "$hog"
	expect_has said "ran out of memory"
	expect_has said "ROCELAB_MEMORY"

	echo 'fabric { leaves = 16, spines = 4, hosts_per_leaf = 32 } wait "1us"' >s.lua
	no_verdict "ran out of memory" env ROCELAB_MEMORY=64MiB "$ROCELAB" run s.lua --out out
}

test_a_bad_memory_size_is_refused() {
	ROCELAB_MEMORY=4 refused "$PASSING" "ROCELAB_MEMORY"
	ROCELAB_MEMORY=1MiB refused "$PASSING" "from 64MiB"
}

test_a_missing_guest_is_named() {
	scenario "$PASSING"
	cp "$ROCELAB" rocelab
	no_verdict 'Run "make"' ./rocelab run s.lua --out out
	no_verdict 'Run "make"' ./rocelab doctor
	no_verdict "nowhere/linux" env ROCELAB_GUEST=nowhere "$ROCELAB" run s.lua --out out

	mkdir guest
	cp "$BUILD"/guest/{linux,agent} guest
	echo "not a module" >guest/sch_roce.ko
	no_verdict "cannot load" ./rocelab run s.lua --out out
	expect_status 0 env ROCELAB_GUEST="$BUILD/guest" ./rocelab run s.lua --out out
}

test_forbidden_ptrace_is_named() {
	scenario "$PASSING"
	no_verdict "forbids ptrace" "$BUILD/tests/deny" ptrace "$ROCELAB" run s.lua --out out
	expect_has said "SYS_PTRACE"
	no_verdict "forbids ptrace" "$BUILD/tests/deny" ptrace "$ROCELAB" doctor
}

test_a_containers_limits_change_nothing() {
	scenario "$PASSING"
	expect_status 0 "$ROCELAB" run s.lua --out plain
	expect_status 0 with_shm size=1m,noexec "$ROCELAB" run s.lua --out shm
	expect_same plain/result.json shm/result.json
	expect_status 0 "$BUILD/tests/deny" personality "$ROCELAB" run s.lua --out random
	expect_same plain/result.json random/result.json
}

test_without_memfd_memory_is_a_file() {
	local run=("$BUILD/tests/deny" memfd_create "$ROCELAB" run s.lua --out out)
	scenario "$PASSING"
	no_verdict "Set TMPDIR" with_shm noexec env -u TMPDIR "${run[@]}"
	no_verdict "TMPDIR" with_shm size=1m env -u TMPDIR "${run[@]}"
	expect_status 0 with_shm size=1m,noexec env TMPDIR="$PWD" "${run[@]}"
}

test_odd_paths_and_an_ordinary_user() {
	local odd=$'a b,c:d"e\'f=$g\\h é'
	mkdir -m 777 "$odd"
	cp -rL "$ROCELAB" "$BUILD/guest" "$odd"
	cd "$odd" || fail "no folder"
	echo visible >note
	# shellcheck disable=SC2016
	scenario 'local p = exec { on = "h1", cmd = [[cat note >"$ROCELAB_OUT/copy"]] }
		wait(p) expect(exit_code(p), "==", 0)'
	expect_status 0 as_nobody ./rocelab run s.lua --out "$odd"$'\xff'
	expect_has "$odd"$'\xff/copy' visible
}

test_doctor_tries_a_lab() {
	expect_status 0 "$ROCELAB" doctor
	expect_has stdout "RDMA traffic crosses a fabric"
	expect_has stdout "can run a lab"
}

test_a_wrong_kernel_source_is_refused() {
	local make_guest=(env ROCELAB_CACHE="$PWD/cache" "$ROOT/images/build-guest")
	expect_status 1 "${make_guest[@]}" missing.tar.xz "$ROOT/images/guest.config"
	expect_has stderr "linux-source-6.12"

	mkdir linux-6.1
	printf 'VERSION = 6\nPATCHLEVEL = 1\n' >linux-6.1/Makefile
	tar -czf old.tar.gz linux-6.1
	expect_status 1 "${make_guest[@]}" old.tar.gz "$ROOT/images/guest.config"
	expect_has stderr "not the source of Linux 6.12"
}
