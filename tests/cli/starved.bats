#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# One allocation after another fails, for each command.

load ../support/cli
cap_memory

run_starved() {
	timeout 60 sbmon-starved "$@"
}

# starve GROWTH CHECK ARGUMENT...: a run ends with a message about memory, or else passes CHECK.
# After the first allocations, each step is one in GROWTH of the way so far.
starve() {
	local status at

	rm -f fed
	for ((at = 1; ; at += 1 + at / ${STARVE_GROWTH:-$1})); do
		status=0
		FAIL_AT=$at "${RUN:-run_starved}" "${@:3}" >out 2>err || status=$?
		[[ ! -e fed ]] || break
		case $status in
		0) $2 ;;
		1) grep -q memory err ;;
		*) false ;;
		esac || {
			echo "allocation $at of '${*:3}': status $status: $(<err)"
			return 1
		}
	done
	same $status 0
	((at > 10))
}

admits_loss() {
	grep -Eq 'memory|[1-9][0-9]* lost|"lost":[1-9]' out err
}

is_whole() {
	cmp -s out whole || admits_loss
}

# starve_reader ARGUMENT...
starve_reader() {
	sbmon "$@" >whole
	starve 8 is_whole "$@"
}

@test "a reader prints all, or tells what it lost" {
	dumps=$SOURCE/tests/fuzz/dumps
	starve_reader replay "$dumps/watch.data" -j
	starve_reader stat -o - --input "$dumps/cgroups.data"
	starve_reader stat -o - --input "$dumps/threads.data"
	starve_reader top -j --view all --input "$dumps/top.data"
	for format in text folded json svg pprof; do
		starve_reader report --format $format -i "$dumps/profile.data"
	done
}

has_faults() {
	awk -F, '$1 ~ /^actor/ && $2 >= 1000 { found = 1 } END { exit !found }' out || admits_loss
}

@test "stat counts, or tells what it lost" {
	starve 3 has_faults stat -x, -o - -e faults,faults:u --per-process -- actor touch=1000
}

# The unwinder marks where it could go no further.
has_stack() {
	sbmon report --format folded 2>>err | grep -Eq 'main;chain;outer;inner|\[cut\].*nanosleep' || admits_loss
}

@test "record has the stack, or tells what it lost" {
	starve 3 has_stack record --off-cpu -e dummy -- waiter chain
}

has_root() {
	jq -e '.cgroups[] | select(.path == "/")' out >/dev/null || admits_loss
}

@test "top has its rows, or tells what it lost" {
	starve 3 has_root top -j -n 1 -I 10 --view all
}

serves_or_has_ended() {
	grep -q 'serving http' err || [[ ! -e /proc/$1 ]]
}

run_and_scrape() {
	background sbmon-starved "$@"
	wait_until serves_or_has_ended $!
	! grep -q 'serving http' err ||
		curl --noproxy '*' --silent --max-time 20 "$(grep -o 'http://127.0.0.1:.*' err)" ||
		echo 'no answer'
	kill $! 2>/dev/null
	wait $!
}

has_series() {
	grep -Eq '^sbmon_cgroup_cpu_seconds_total.cgroup="/"|^sbmon_lost_records_total [1-9]|^no answer' out
}

@test "serve answers in full or not at all, or tells what it lost" {
	RUN=run_and_scrape starve 3 has_series serve --listen 127.0.0.1:0
}
