#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# A file system or an address space that does not answer costs its own frames, and nothing else.

load ../support/cli
cap_memory

teardown() {
	[[ ! ${SERVER-} ]] || kill -KILL "$SERVER"
	clean_up
	! grep -q " $PWD/mount " /proc/mounts || umount --lazy mount
}

# serve OPERATION: mount/program is the waiter.
serve() {
	mkdir mount
	background stallfs "$BUILD/tests/workloads/waiter-other" mount "$1" >requests
	SERVER=$!
	wait_until test -e mount/program
}

# start_sleeper PROGRAM: adds it to PIDS.
start_sleeper() {
	rm -f asleep
	background "$1" hung < <(exec sleep 100 3>&-) >asleep
	PIDS+=$!,
	wait_until test -s asleep
}

start_recorder() {
	background sbmon record --off-cpu -e dummy -p "$PIDS" 2>err
	RECORDER=$!
	wait_until grep -q Ctrl-C err
}

# Within two seconds of the signal, the file is whole.
end_recorder() {
	local began

	began=$(now_ns)
	kill -INT "$RECORDER"
	wait_until "${1:-is_gone}"
	(($(now_ns) - began < 2000000000))
	sbmon replay perf.data >/dev/null 2>warnings
	run -1 grep 'cut short' warnings
}

is_gone() {
	! kill -0 "$RECORDER" 2>/dev/null
}

has_written() {
	grep -q wrote err
}

stacks() {
	sbmon report --format folded
}

lock_address_space() {
	kill -USR1 "$SERVER"
	echo >gate
	wait_until grep -q stalled requests
	wait_until grep -q '^State:.D' "/proc/$LOCKED/status"
}

start_mmlock() {
	mkfifo gate
	background mmlock mount/program <>gate >ready
	LOCKED=$! PIDS+=$!,
	wait_until test -s ready
}

end_server() {
	kill -KILL "$SERVER"
	SERVER=
}

# The kernel keeps a process until such a request is answered, even after SIGKILL.
check_unanswered() {
	serve "$1"
	start_sleeper mount/program
	start_sleeper waiter
	kill -USR1 "$SERVER"
	start_recorder
	end_recorder has_written
	grep -q stalled requests
	end_server
	wait_until is_gone
	contains "$(stacks)" ";main;hung;"
}

@test "an open that is never answered does not hold up the file" { check_unanswered open; }
@test "nor does a read" { check_unanswered read; }

@test "a server that has stopped does not hold up the end" {
	serve read
	start_sleeper mount/program
	start_sleeper waiter
	kill -STOP "$SERVER"
	start_recorder
	end_recorder
	end_server
	contains "$(stacks)" ";main;hung;"
}

@test "an address space that is locked from the start leaves later processes whole" {
	serve write
	start_mmlock
	start_sleeper waiter
	lock_address_space
	start_recorder
	end_recorder
	contains "$(stacks)" ";main;hung;"
}

@test "a thread that is stuck on its address space has its time, and so have later processes" {
	serve write
	start_mmlock
	start_sleeper waiter
	start_recorder
	lock_address_space
	sleep 0.3
	end_recorder
	contains "$(stacks)" ";main;hung;"
	matches "$(stacks | grep '^mmlock.*mmap')" ' [0-9]{6,}'
}

@test "a file system can be unmounted once its programs have ended" {
	serve read
	mkfifo gate
	background sbmon record --off-cpu -- sh -c 'mount/program once; echo ran; cat gate' >out
	wait_until test -s out
	wait_until umount mount
	SERVER=
	echo >gate
	wait $!
	contains "$(stacks)" ";once;other_nap;"
}

@test "so can one that has a JIT's perf map" {
	cat >script <<-'END'
		set -e
		mount -t tmpfs none /tmp
		sbmon record -q --off-cpu -- sh -c 'echo 1000 10 compiled >/tmp/perf-$$.map; exec actor protect=1 sleep=30000' &
		until map=$(stat -c %d:%i /tmp/perf-*) && stat -Lc %d:%i /proc/$!/fd/* | grep -qx "$map"; do
			sleep 0.02
		done 2>/dev/null
		sleep 0.2
		umount --no-canonicalize /tmp && echo unmounted
		kill $!
		wait
	END
	same "$(timeout 30 unshare -m sh script)" unmounted
}
