#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only

load ../support/cli

# off_cpu PERF FIELDS: one line for each off-CPU sample.
off_cpu() {
	"$1" script -G -F "event,$2" | grep offcpu-time
}

total() {
	awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

@test "both perfs show the events, the totals and the names" {
	sbmon record --off-cpu --wakers -e cpu-clock -- sh -c 'waiter chain; waiter spin 200; waiter deep 40'
	waited=$(sbmon report --format json | jq '[.threads[] | .runnable_ns + .blocked_ns] | add')

	for perf in perf "$PERF_6_12"; do
		same "$("$perf" evlist | xargs)" "dummy cpu-clock offcpu-time"
		same "$(off_cpu "$perf" period | total)" "$waited"
		same "$(off_cpu "$perf" comm | awk '{ print $1 }' | sort -u | xargs)" "sh waiter"
		contains "$("$perf" script -F ip,sym | awk '{ print $2 }' | xargs)" "inner outer chain main"

		output=$("$perf" report --stdio --no-children -g none --sort sym 2>warnings)
		same "$(<warnings)" ""
		contains "$output" "Event count (approx.): $waited"
		contains "$output" "[k] hrtimer_nanosleep"
		contains "$output" "[.] burn"
		[[ $output != *0xffffffffffff* ]]
	done
}

@test "kernel samples on the CPU start with a real frame" {
	sbmon record -g -e cpu-clock -- waiter in_bpf
	for perf in perf "$PERF_6_12"; do
		contains "$("$perf" report --stdio -q --no-children -g none --sort sym | head -n 1)" _countdown
	done
}

# mappings_saved OPTION...: how many a run saves while the command beside it runs.
mappings_saved() {
	sbmon record -q --off-cpu "$@"
	sbmon replay --summary perf.data | awk '/MMAP2/ { print $2 }'
}

@test "a bystander's mappings, and those that a JIT repeats, stay out of the file" {
	local saved

	background sleep 60
	# shellcheck disable=SC2016 # for the inner shell
	saved=$(mappings_saved -p $! -- sh -c 'for i in $(seq 200); do actor protect=10; done')
	((saved >= 3 && saved <= 20))
	make_cgroup
	# shellcheck disable=SC2016
	saved=$(mappings_saved -G "$CGROUP" -- sh -c 'for i in $(seq 200); do actor protect=10; done
		actor "enter=$0 protect=50000"' "$CGROUP_FOLDER")
	((saved >= 3 && saved <= 20))
}

@test "perf names the marks" {
	sbmon record --off-cpu -e dummy -- waiter deep 3000
	for perf in perf "$PERF_6_12"; do
		contains "$("$perf" script --max-stack 4000 -F ip,sym)" "[cut]"
	done
}

@test "all 400 processes of perf's messaging benchmark are there, with stacks" {
	sbmon record --off-cpu -- perf bench sched messaging -g 10
	same "$(sbmon report --format json | jq '[.threads[].pid] | unique | length')" 401
	same "$(off_cpu "$PERF_6_12" pid | awk '{ print $1 }' | sort -u | wc -l)" 401
	sbmon report --format folded | awk '{ all += $NF } /\[(cut|stack lost)\]/ { bad += $NF }
		END { exit !(all > 0 && bad < all / 20) }'
}

@test "what lies on a stack does not reach the file" {
	run -0 env SECRET=correct-horse-battery sbmon record --off-cpu -- waiter with_buffer 1
	contains "$output" correct-horse-battery
	contains "$(sbmon report --format folded)" "with_buffer;outer;inner"
	run -1 grep -c correct-horse perf.data
}

@test "a pid namespace has its own numbers" {
	unshare --pid --fork --mount-proc sbmon record --off-cpu -e dummy -a -- waiter chain
	same "$(sbmon report --format json | jq -c '[.threads[].comm | select(startswith("sbmon") | not)]')" '["waiter"]'
	contains "$(sbmon report --format folded)" "main;chain;outer;inner"
}

@test "a hung process is recorded until Ctrl-C" {
	background sleep 100
	sleeper=$!
	wait_until grep -q nanosleep "/proc/$sleeper/wchan"
	background sbmon record --off-cpu -p "$sleeper" 2>messages
	wait_until grep -q Ctrl-C messages
	kill -INT $!
	wait $!
	contains "$(<messages)" "wrote 1 off-CPU and 0 on-CPU samples of 1 thread to perf.data"
	contains "$(sbmon report --format folded)" "hrtimer_nanosleep_[k]"
}

@test "a compressed stream can be piped into a report" {
	run -0 sh -c 'sbmon record -q --off-cpu -z -o - -- waiter chain | sbmon report -i - --format folded'
	contains "$output" "main;chain;outer;inner"
}

@test "the threshold takes units" {
	for threshold in 1 0.5 '200 us' 2MS 0; do
		sbmon record --off-cpu-thresh "$threshold" -e dummy -- waiter once
		contains "$(sbmon report --format folded)" original_nap
	done
	for threshold in '' -1 soon 1x '1 ms s' nan 1e99; do
		run -2 sbmon record --off-cpu-thresh "$threshold" -- true
		contains "$output" "takes milliseconds"
	done
}

@test "a period counts events" {
	sbmon record -e page-faults -c 1 -- waiter once
	same "$(perf script -F period | sort -u | xargs)" 1
}

@test "the exit status is the command's, and bad input leaves no file" {
	run -2 sbmon record -e no-such-event -- true
	run -2 sbmon record -F 0 -- true
	run -2 sbmon record -F 99 -c 5 -- true
	run -1 unprivileged sbmon record --off-cpu -- true
	contains "$output" "no permission"
	[ ! -e perf.data ]
	run -7 sbmon record --off-cpu -- sh -c 'exit 7'
	run -127 sbmon record --off-cpu -- no-such-command
}

@test "the example prints a wait and the times" {
	cc -I"$SOURCE/core/include" -o waits "$SOURCE/Documentation/examples/waits.c" -L"$BUILD" -lsbmon
	LD_LIBRARY_PATH=$BUILD run -0 ./waits waiter woken
	contains "$output" "ms for another task"
	contains "$output" "ms for an interrupt"
	same "$(grep -c 'was blocked' <<<"$output")" 2
}
