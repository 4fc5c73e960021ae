#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Files that perf wrote, and files that are not what they should be.

load ../support/cli

# perf_record PERF OPTION...
perf_record() {
	"$1" record -q -N --no-bpf-event "${@:2}" -- \
		actor 'name=star repeat=20 [ fork [ spin=2 ] thread [ ] join ]'
}

counts() {
	sbmon replay "$1" --summary -j | jq -r '.records | [.FORK, .EXIT, .COMM, .SAMPLE] | map(. // 0) | @tsv'
}

counts_of_perf() {
	"$PERF_6_12" report --stat -i "$1" |
		awk '!($1 in n) { n[$1] = $3 } END { printf "%d\t%d\t%d\t%d\n", n["FORK"], n["EXIT"], n["COMM"], n["SAMPLE"] }'
}

# check_counts FILE FORKS EXITS COMMS SAMPLES: in the summary, and in the events.
check_counts() {
	same "$1 $(counts "$1")" "$1 $2	$3	$4	$5"
	sbmon replay "$1" -j >events 2>err
	same "$(<err)" ''
	same "$1 $(jq -s 'map(.time_ns) | . == sort' events)" "$1 true"
	(($3 == 0)) || grep -q '"exit"' events
}

@test "recordings have the counts that perf gives" {
	for perf in perf "$PERF_6_12"; do
		perf_record "$perf" -e cpu-clock -o plain
		# With -s, an exit writes to the rings of all CPUs, and can damage one that is in use.
		(taskset -pc 0 $BASHPID >/dev/null && perf_record "$perf" -e cpu-clock,faults -g -s -o several)
		perf_record "$perf" -e cpu-clock --call-graph dwarf -z -o compressed
		perf_record "$perf" -e '{cpu-clock,faults}:S' -o group
		perf_record "$perf" -e cpu-clock -o - >stream
		for file in plain several compressed group stream; do
			# shellcheck disable=SC2046 # four numbers
			check_counts $file $(counts_of_perf $file)
			same "$file $(jq -s 'map(select(.event == "fork" and .comm == "star")) | length' events)" "$file 40"
		done
	done

	[[ ${SBMON_PERF_DATA-} ]] || return 0
	while read -r file numbers; do
		# shellcheck disable=SC2086 # four numbers
		check_counts "$SBMON_PERF_DATA/$file" $numbers
	done < <(tail -n +2 "$SBMON_PERF_DATA/expected.tsv")
	# Those that perf cannot count must be read too.
	for file in "$SBMON_PERF_DATA"/*data*; do
		matches "$(counts "$file")" $'\t[1-9][0-9]*$'
		sbmon replay "$file" >/dev/null
	done
}

@test "a compressed stream is read, which perf itself may fail to do" {
	for perf in perf "$PERF_6_12"; do
		perf_record "$perf" -e dummy -z -o - >stream
		check_counts stream 40 41 3 0
	done
}

@test "perf's BPF records are joined into loads and unloads" {
	"$PERF_6_12" record -q -N -a -e dummy -o data -- actor "name=star repeat=9 [ load=brief$$ ]"
	sbmon replay data -j --bpf-events >events
	same "$(jq -cs "map(select(.name == \"brief$$\") | [.event, .comm]) | group_by(.) | map([length] + .[0])" events)" \
		'[[9,"bpf_load","star"],[9,"bpf_unload","star"]]'
}

@test "a cut file gives its whole records and a warning" {
	taskset -cp 0 $BASHPID
	perf_record perf -e dummy -o - >stream
	sbmon replay stream >whole
	head -c -700 stream >short
	sbmon replay short >part 2>err
	matches "$(<err)" 'warning: short is cut short at offset [0-9]+'
	grep -q fork part
	cmp -n "$(stat -c %s part)" whole part
}

@test "an unknown record is skipped and counted" {
	perf_record perf -e cpu-clock -o - >stream
	before=$(counts stream)
	printf '\x3c\0\0\0\0\0\x10\0padding.\xe7\x03\0\0\0\0\x08\0' >>stream
	same "$(counts stream)" "$before"
	same "$(sbmon replay stream --summary -j | jq .unknown)" 2
	run -0 sbmon replay stream
	contains "$output" 'skipped 2 records'
}

@test "a damaged file gets the cause and the offset" {
	perf_record perf -e cpu-clock -o - >stream
	size=$(stat -c %s stream)
	printf '\x07\0\0\0\0\0\0\0' >>stream
	run -1 sbmon replay stream
	contains "$output" "damaged at offset $size: a record has the impossible size 0"
}

@test "what is no recording is refused" {
	touch empty
	printf '2ELIFREP\0\0\0\0\0\0\0\x10' >swapped
	printf PERFILE2 >stub
	refused 1 'not a perf.data file' sbmon replay /bin/sh
	refused 1 'not a perf.data file' timeout 10 sbmon replay /dev/zero
	refused 1 empty sbmon replay empty
	refused 1 empty sbmon replay - </dev/null
	refused 1 big-endian sbmon replay swapped
	refused 1 'offset 8' sbmon replay stub
	refused 1 folder sbmon replay .
	refused 1 'No such file' sbmon replay absent
}

@test "a replay that waits for its input can be interrupted" {
	mkfifo silent
	background sbmon replay silent
	replay=$!
	wait_until sh -c "cat /proc/$replay/task/*/comm | grep -q sideband"
	kill -INT $replay
	status=0
	wait $replay || status=$?
	same $status 1
}
