#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Help, and what the command says when it cannot do as it is told.

load ../support/cli

@test "each subcommand has help with examples" {
	contains "$(subcommands)" replay
	for subcommand in '' $(subcommands); do
		# shellcheck disable=SC2086 # may be no word
		run -0 sbmon $subcommand --help
		contains "$output" Example
	done
	matches "$(sbmon --version)" '^sbmon [0-9]+\.[0-9]+\.[0-9]+$'
}

@test "a missing privilege has a remedy" {
	refused 1 'run as root' unprivileged sbmon --bpf-events
	refused 1 'root' unprivileged sbmon -a --tasks -- true
}

@test "the command is not run if the watch cannot start" {
	mkdir -m 777 open
	run -1 unprivileged sbmon -a -- touch open/ran
	run -1 sbmon -o missing/out -- touch open/ran
	run -1 sbmon --save missing/dump -- touch open/ran
	[ ! -e open/ran ]
}

@test "a missing process, cgroup or CPU is a failure" {
	refused 1 'no process 4194303' sbmon -p 4194303
	refused 1 'no thread 4194303' sbmon -t 4194303
	refused 1 "no cgroup 'no/such'" sbmon -G no/such
	refused 1 'no CPU 4000' sbmon -C 4000
}

@test "a command that cannot run has the shell's status" {
	touch plain
	refused 127 no-such-command sbmon -- no-such-command
	refused 126 plain sbmon -- ./plain
}

@test "a bad value is a usage error that quotes it" {
	refused 2 12x sbmon -p 12x
	refused 2 'a(' sbmon --comm 'a('
	refused 2 'a[' sbmon -G 'a['
	refused 2 3-1 sbmon -C 3-1
	refused 2 "'0'" sbmon -m 0
	refused 2 99999999999999999999 sbmon -m 99999999999999999999
	refused 2 soon sbmon --duration soon
	refused 2 "'-1'" sbmon --duration -1
	refused 2 nan sbmon --duration nan
}

@test "options that do not fit together are usage errors" {
	refused 2 tree sbmon --tree
	refused 2 'whole machine' sbmon -a -p 1
	refused 2 "no subcommand 'stta'" sbmon stta
	run -2 sbmon --no-such-option
	run -2 sbmon -z
	run -2 sbmon replay
	run -2 sbmon replay one two
}

@test "values may be written as people type them" {
	sbmon -p " $$, 1," -m 100 --duration 10ms
	sbmon -p $$ -p 1 -C '0, 1' -m 1m --duration ' 0.01 '
}

@test "a message does not pass on a terminal's control codes" {
	refused 127 'cannot run' sbmon -- $'\e[2J\nx'
	run -1 grep $'\e' .err
}

@test "output that cannot be written is a failure" {
	refused 1 missing/out sbmon -o missing/out -- true
	refused 1 'No space left' sbmon -o /dev/full -- true
}

@test "too few descriptors are a failure, never a crash" {
	for limit in $(seq 8 3 50); do
		run prlimit --nofile="$limit" sbmon -o /dev/null -- /bin/true
		matches "$limit $status $output" '^[0-9]+ (0|1) sbmon: '
		same "${#lines[@]}" 1
	done
}
