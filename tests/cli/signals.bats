#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only

load ../support/cli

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
