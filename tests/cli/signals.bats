#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only

load ../support/cli
cap_memory

@test "a burst of signals, as from timeout, still ends with the drain and the summary" {
	background sbmon --tasks --existing -o out 2>err
	wait_until test -s out
	kill -INT $!
	kill -TERM $! || true
	kill -INT $! || true
	wait $!
	contains "$(<err)" lost
}

@test "a later signal kills a run whose output is stuck" {
	local status=0

	mkfifo stuck
	exec 7<>stuck
	background sbmon --tasks -o stuck -- actor 'repeat=5000 [ thread [ ] join ] mkdir=flooded'
	wait_until test -d flooded
	kill -TERM $!
	sleep 1.2
	kill -TERM $!
	wait $! || status=$?
	same $status 143
}

RUNNERS=('watch -o /dev/null' 'stat -o counts' 'record -q --off-cpu')

# type_at COMMAND: runs a shell command on a terminal, whose keys come from descriptor 7.
type_at() {
	rm -f keys ready
	mkfifo keys
	exec 7<>keys
	SHELL=/bin/sh background script -qec "exec $1" /dev/null <keys
	TERMINAL=$!
	wait_until test -e ready
}

press_ctrl_c() {
	printf '\3' >&7
}

ends_with() {
	local status=0

	wait_until test ! -e "/proc/$TERMINAL"
	wait "$TERMINAL" || status=$?
	same $status "$1"
}

@test "after Ctrl-C, the command finishes its clean-up, and that is measured" {
	echo 'trap "sleep 0.3; actor touch=20000; exit 7" INT; : >ready; while :; do sleep 0.05; done' >job
	for runner in "${RUNNERS[@]}"; do
		type_at "sbmon $runner -- sh job"
		press_ctrl_c
		ends_with 7
	done
	(($(awk '/page-faults/ { print $1 }' counts) > 20000))
}

@test "a later Ctrl-C ends a command that ignores them, and the counts are printed" {
	type_at "sbmon stat -o counts -- sh -c 'trap \"\" INT; : >ready; exec sleep 100'"
	press_ctrl_c
	sleep 1.5
	press_ctrl_c
	ends_with 143
	grep task-clock counts
}

@test "Ctrl-C ends a run whose command has left the process group" {
	type_at "sbmon stat -o counts -- timeout 100 sh -c ': >ready; exec sleep 100'"
	press_ctrl_c
	ends_with 143
}

@test "a command inherits no descriptors, signals or limits" {
	ulimit -Sn 200 -Sl 64
	for runner in "${RUNNERS[@]}" 'record -q' 'stat -o counts --save dump -e cs:k --for-each-cgroup /'; do
		for probe in 'grep ^Sig[BI] /proc/self/status' 'ls /proc/self/fd' 'cat /proc/self/limits'; do
			# shellcheck disable=SC2086 # lists of words
			same "$runner: $(sbmon $runner -- $probe)" "$runner: $($probe)"
		done
	done
}

@test "a closed pipe ends each command quietly" {
	dumps=$SOURCE/tests/fuzz/dumps
	mkfifo pipe
	# shellcheck disable=SC2094 # the reader lets the writer open it
	exec 7<>pipe 8>pipe 7<&-
	for command in '--tasks --existing' '-q --save -' 'stat -I 10 -o -' 'stat -o - -- true' \
		'record -q -o -' 'record -q --off-cpu -o -' 'top -I 10' doctor "replay $dumps/watch.data" \
		"report -i $dumps/profile.data"; do
		for sigpipe in default ignore; do
			status=0
			# shellcheck disable=SC2086 # a list of words
			timeout 20 env --$sigpipe-signal=PIPE sbmon $command >&8 2>err || status=$?
			matches "$command: $status $(<err)" ': (0|141) $'
		done
	done
}
