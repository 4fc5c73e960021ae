#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# sbmon stat, as scripts that were written for perf stat use it.

load ../support/cli

# field NUMBER EVENT FILE
field() {
	awk -F, -v n="$1" -v event="$2" '$3 == event { print $n }' "$3"
}

# between VALUE LOW HIGH
between() {
	awk -v v="$1" -v low="$2" -v high="$3" 'BEGIN { exit !(v ~ /^[0-9.]+$/ && v >= low && v <= high) }' || {
		echo "$1 is not from $2 to $3" >&2
		return 1
	}
}

# near VALUE ORACLE: within 2%.
near() {
	between "$(awk -v a="$1" -v b="$2" 'BEGIN { printf "%f", a / b }')" 0.98 1.02
}

# What is left of an output without its figures, which vary.
shape() {
	sed -E '/^# started|^$/d; s/ \[software\]//; s/ *-?[0-9][0-9.]*/N/g; s/[KMG]\/sec/\/sec/; s/ *\( \+-N% \)//; s/ +/ /g; s/ $//' "$1"
}

@test "counts agree with perf's, from one run of the workload" {
	local events=task-clock,faults,msr/tsc/,faults:u event

	# Both follow the workload alone: perf counts it from its exec on.
	mkfifo gate
	background actor tid wait 'repeat=4 [ fork [ repeat=10 [ touch=2000 ] spin=300 ] ] join' <>gate >pid
	wait_until test -s pid
	"$PERF_6_12" stat -x, -o theirs -e $events -p "$(<pid)" -- \
		sbmon stat -x, -o ours -e $events -p "$(<pid)" -- \
		sh -c "echo >gate; while grep -qv '(actor) Z' /proc/$(<pid)/stat; do sleep 0.05; done 2>/dev/null"
	for event in ${events//,/ }; do
		near "$(field 1 "$event" ours)" "$(field 1 "$event" theirs)"
	done
	between "$(field 1 faults ours)" 80000 81000
}

@test "each format has perf's shape" {
	local format options

	for format in '' '-x,' '-j'; do
		for options in '' '-r 2' '-a -A' '-C 1' '-a -I 200' '-a -A -I 200'; do
			# shellcheck disable=SC2086
			set -- $format $options -e task-clock,faults,msr/tsc/ sleep 0.01
			"$PERF_6_12" stat "$@" 2>theirs
			sbmon stat "$@" 2>ours
			same "$(shape ours)" "$(shape theirs)"
		done
	done
}

@test "the default events are perf's" {
	local options

	for options in '' -a -dd; do
		"$PERF_6_12" stat -x, -o theirs $options true
		sbmon stat -x, -o ours $options true
		[[ $(field 1 cycles theirs) == '<not supported>' ]] || sed -i '/stalled/d; /^,/d' theirs
		same "$(tail -n +3 ours | cut -d, -f3)" "$(tail -n +3 theirs | cut -d, -f3)"
	done
}

@test "an unsupported event is shown, and the others count" {
	sbmon stat -x, -e cycles,major-faults,task-clock true 2>warm
	sbmon stat -x, -e cycles,major-faults,task-clock true 2>ours
	"$PERF_6_12" stat -x, -e cycles true 2>theirs
	same "$(field 1 cycles ours | tr -d 0-9)" "$(field 1 cycles theirs | tr -d 0-9)"
	same "$(field 1 major-faults ours)" 0
	between "$(field 1 task-clock ours)" 0.01 50
}

@test "-r gives the mean of separate runs" {
	sbmon stat -r 5 -x, -e faults -- sh -c 'echo ran; exec actor touch=10000' >runs 2>ours
	same "$(wc -l <runs)" 5
	between "$(field 1 faults ours)" 10000 10500
	between "$(field 4 faults ours | tr -d %)" 0 1
}

@test "intervals add up to the summary" {
	sbmon stat -I 50 --summary -x, -e faults actor 'repeat=5 [ touch=2000 sleep=40 ]' 2>ours
	between "$(grep -vc summary ours)" 3 100
	same "$(awk -F, '$1 != "summary" { sum += $2 } END { print sum }' ours)" "$(awk -F, '$1 == "summary" { print $2 }' ours)"
	sbmon stat -I 20 --interval-count 3 -j -e cs 2>ours
	same "$(jq -s 'map(.interval) | length' ours)" 3
}

@test "-D leaves out the start, and --timeout ends the command" {
	sbmon stat -D 500 --timeout 1500 -x, -e faults actor touch=5000 sleep=900 touch=1000 sleep=60000 2>ours
	between "$(field 1 faults ours)" 1000 1100
}

@test "the costliest process comes first, exited or not" {
	sbmon stat --per-process -x, -e faults actor 'fork [ name=small touch=1000 ] fork [ name=a,b touch=9000 ] join' 2>ours
	same "$(cut -d- -f1 ours | xargs -d '\n')" 'a\x2cb small actor'
	sbmon stat --per-thread -j -e faults actor 'thread [ name=say"hi touch=1000 ] join' 2>ours
	same "$(jq -rs '.[0].thread | sub("-[0-9]+$"; "")' ours)" 'say"hi'
	sbmon stat --per-target -x, -e faults actor 'fork [ touch=1000 ] fork [ touch=1000 ] join' 2>ours
	between "$(cut -d, -f2 ours)" 2000 2500
}

@test "each of a storm of threads has its row" {
	sbmon stat --per-thread -x, -o ours -e cs actor "repeat=$(storm) [ thread [ ] join ]" 2>warnings
	same "$(grep -c ^actor ours)" $(($(storm) + 1))
	run -1 grep 'could not be tracked' warnings
}

@test "a pipe that is not read delays the intervals, and loses no thread" {
	# shellcheck disable=SC2016
	sbmon stat -I 100 --per-thread -x, -o - -e cs \
		sh -c 'actor "$1"; touch over' sh "repeat=$((2 * $(storm))) [ thread [ ] join ]" 2>warnings |
		{ until [[ -e over ]]; do sleep 0.1; done; cat >ours; }
	same "$(<warnings)" ''
	# Thread ids are reused, and a thread may span two intervals.
	between "$(grep -c ,actor- ours)" $((2 * $(storm))) $((2 * $(storm) + 2000))
}

@test "tasks that could not be tracked are reported" {
	# shellcheck disable=SC2016
	sbmon stat --per-thread -x, -o ours -e cs \
		sh -c 'kill -STOP $PPID; actor "$1"; kill -CONT $PPID' sh "repeat=$(storm) [ thread [ ] join ]" 2>warnings
	between "$(grep -c ^actor ours)" 1 $(($(storm) - 5000 + 128 * $(nproc)))
	between $(($(grep -c ^actor ours) + $(awk '/a task could not be tracked/ { print $3 }' warnings))) "$(storm)" 1e9
}

@test "cgroups have a column, in the order of their naming" {
	make_cgroup
	mkdir "$CGROUP_FOLDER"/{a,b}
	sbmon stat --bpf-counters -x, -e faults --for-each-cgroup "$CGROUP/b, ${CGROUP#/}/a/," \
		actor "enter=$CGROUP_FOLDER/a touch=3000" 2>ours
	same "$(field 4 faults ours | xargs)" "${CGROUP#/}/b ${CGROUP#/}/a"
	same "$(field 1 faults ours | head -n 1)" '<not counted>'
	between "$(field 1 faults ours | tail -n 1)" 3000 3100

	sbmon stat -a -j -e faults -G "$CGROUP" actor "enter=$CGROUP_FOLDER/a touch=3000" 2>ours
	same "$(jq -r .cgroup ours)" "${CGROUP#/}"
	between "$(jq -r '."counter-value"' ours)" 3000 3100
}

@test "a cgroup is the same however it is spelt" {
	make_cgroup
	mkdir "$CGROUP_FOLDER"/{a,b}
	for name in "$CGROUP//a" ".$CGROUP/a" "$CGROUP/a/." "$CGROUP/b/../a" "$CGROUP_FOLDER//a/" ".$CGROUP//[a]"; do
		sbmon stat -x, -e faults -G "$name" actor "enter=$CGROUP_FOLDER/a touch=3000" 2>ours
		same "$name: $(field 4 faults ours), $(wc -l <ours)" "$name: ${CGROUP#/}/a, 1"
		between "$(field 1 faults ours)" 3000 3100
	done
}

@test "the rows of brief threads add up in CSV" {
	sbmon stat -x, --per-thread -e task-clock -o rows -- actor 'repeat=2000 [ thread [ ] join ]'
	awk -F, '$4 == "task-clock" && $2 < 0.09 { n++; off += ($2 - $5 / 1e6) ^ 2 > 0.0001 ^ 2 }
		END { exit !(n > 1000 && !off) }' rows
}

@test "a pattern that matched nothing says so, and no other does" {
	make_cgroup
	mkdir "$CGROUP_FOLDER/job-1"
	for command in 'stat -o /dev/null' record watch; do
		# shellcheck disable=SC2086 # it has several words
		contains "$(sbmon $command -G "$CGROUP/job-1,$CGROUP/job-*" -- true 2>&1)" "nothing matched '${CGROUP#/}/job-*'"
		# shellcheck disable=SC2086
		contains "$(sbmon $command --comm no-such-name -- true 2>&1)" "nothing matched 'no-such-name'"
		# shellcheck disable=SC2086
		sbmon $command -G "$CGROUP,$CGROUP/job-.*" --comm true -- true 2>warnings
		run -1 grep matched warnings
	done
	contains "$(sbmon stat --for-each-cgroup "$CGROUP/job-.*,$CGROUP/job-*" -- true 2>&1)" "nothing matched '${CGROUP#/}/job-*'"
}

@test "a replay prints the same bytes, without privileges" {
	local options

	make_cgroup
	for options in '' '-I 20 --per-thread' "-A -I 20 --for-each-cgroup $CGROUP.*"; do
		# shellcheck disable=SC2086
		sbmon stat -o live --save dump -e task-clock,cs,msr/tsc/,cycles $options \
			actor "mkdir=$CGROUP_FOLDER/a fork [ enter=$CGROUP_FOLDER/a spin=50 ] join rmdir=$CGROUP_FOLDER/a"
		sbmon stat -o replayed --input dump
		cmp live replayed
		unprivileged sbmon stat --input - <dump 2>replayed
		tail -n +3 live | cmp - replayed
	done
	sbmon -q --save other -- true
	run -1 sbmon stat --input other
	contains "$output" 'holds no reading of counters'
}

@test "Ctrl-C prints what has been counted" {
	local launched started interrupted

	launched=$(now_ns)
	background sbmon stat -x, -o ours -e cpu-clock,duration_time -a -- actor tid sleep=60000 >started
	wait_until test -s started
	started=$(now_ns)
	sleep 1
	interrupted=$(now_ns)
	kill -INT $!
	wait $! || same $? 143
	between "$(field 1 duration_time ours)" $((interrupted - started)) $(($(now_ns) - launched))
	# Each CPU's clock runs all the time, idle or not.
	near "$(field 1 cpu-clock ours)" $(($(field 1 duration_time ours) * $(online_cpus) / 1000000))
}

@test "the status is the command's, and the output goes where it is sent" {
	run -3 sbmon stat -o ours actor exit=3
	sbmon stat -o ours --append true
	same "$(grep -c 'Performance counter stats' ours)" 2
	sbmon stat --log-fd 5 -x '\t' -e cs true 5>ours
	same "$(cut -f 3 ours)" cs
	run -127 sbmon stat no-such-command
	run -1 sbmon stat -o /dev/full true
	run -1 unprivileged sbmon stat true
	contains "$output" 'permission'
}

@test "a mistake is refused before anything runs or is written" {
	local options

	echo kept >ours
	run -2 sbmon stat -o ours -e task-clok touch ran
	contains "$output" "did you mean 'task-clock'?"
	for options in '-x, -j' '--per-process -A' '--per-thread --per-process' '-r 2 --save dump' \
		'--interval-count 1' '-I 0' '--save ours' '--input dump' '--for-each-cgroup (' "-e $(printf 'cs:u,%.0s' {1..33})"; do
		# shellcheck disable=SC2086
		run -2 sbmon stat -o ours $options touch ran
	done
	[[ ! -e ran && $(<ours) == kept ]]
}

@test "the example names the costliest process" {
	cc -I "$SOURCE/core/include" -o costliest "$SOURCE/Documentation/examples/costliest.c" -L "$BUILD" -lsbmon
	LD_LIBRARY_PATH=$BUILD run -0 ./costliest actor 'fork [ name=busy spin=100 ] fork [ name=idle ] join'
	contains "$output" 'of 3 processes, busy took the most: 1'
}
