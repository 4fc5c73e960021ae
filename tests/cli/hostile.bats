#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Each command that reads files, given the worst ones, and at most 1 GB.

load ../support/cli

READERS=('replay' 'report -i' 'stat --input' 'top --input')

# capped READER FILE
capped() {
	# shellcheck disable=SC2086 # a list of words
	prlimit --as=1000000000 --cpu=20 timeout 60 sbmon $1 "$2"
}

@test "past a limit, each reader refuses and names it" {
	for case in 'events:4096 events' 'ratio:4096 times' 'window:memory for decoding' \
		'rows:384 MiB'; do
		bomb "${case%:*}" >file
		for reader in "${READERS[@]}"; do
			echo "$reader: $case"
			run -1 capped "$reader" file
			contains "${lines[-1]}" "${case#*:}"
		done
	done
	bomb ids >file
	refused 1 1048576 capped replay file
}

@test "deep cgroups, shared address spaces and unwanted readings cost little" {
	for kind in nesting spaces readings; do
		bomb $kind >file
		for reader in replay 'report -i'; do
			echo "$reader: $kind"
			capped "$reader" file >out 2>err
			run -1 grep memory out err
		done
	done
}

@test "readings that would never be printed are refused" {
	bomb readings >file
	refused 1 'outside any interval' capped 'stat --input' file
	refused 1 'outside any interval' capped 'top --input' file
}

@test "devices, folders and huge files are refused at once" {
	truncate -s 1T holes
	printf 'PERFILE2\x10\0\0\0\0\0\0\0' >headed
	truncate -s 1T headed
	for reader in "${READERS[@]}"; do
		echo "$reader"
		refused 1 'not a perf.data file' capped "$reader" /dev/zero
		refused 1 'not a perf.data file' capped "$reader" holes
		refused 1 'offset 16' capped "$reader" headed
		refused 1 empty capped "$reader" /dev/null
		refused 1 folder capped "$reader" .
	done
}

@test "a reader that waits for a FIFO can be interrupted, and that is no success" {
	mkfifo silent
	for reader in "${READERS[@]}"; do
		echo "$reader"
		# shellcheck disable=SC2086 # a list of words
		background sbmon $reader silent
		wait_until sh -c "cat /proc/$!/task/*/comm | grep -q sideband"
		kill -INT $!
		status=0
		wait $! || status=$?
		matches $status '^(1|130)$'
	done
}

@test "a dump of another command is refused, not shown as empty" {
	sbmon -q --save dump -- true
	refused 1 'sbmon stat --save' sbmon stat --input dump
	refused 1 'sbmon top --save' sbmon top --input dump
}

@test "each command takes lists with spaces, last commas and slashes, and events in any case" {
	make_cgroup
	mkdir "$CGROUP_FOLDER/a"
	cgroups=" ${CGROUP#/}/a/ , $CGROUP_FOLDER//,"
	work=(actor "enter=$CGROUP_FOLDER/a touch=1000")

	for option in -G --for-each-cgroup; do
		sbmon stat -x, -o out -e ' Page-Faults , CS,' $option "$cgroups" -C ' 0-1 ,' -- "${work[@]}"
		same "$(awk -F, '$3 == "Page-Faults" && $1 >= 1000 { print "/" $4 }' out | xargs)" "$CGROUP/a $CGROUP"
	done
	sbmon record -q -e ' Page-Faults , Dummy,' -c 1 -G "$cgroups" -p " $$ ," -- "${work[@]}"
	(($(sbmon replay perf.data --summary -j | jq .records.SAMPLE) >= 1000))
	same "$(sbmon top -j -n 1 -I 10 --view ' Cgroups, LOADS,' | jq -c '[has("cgroups", "loads", "programs")]')" \
		'[true,true,false]'
	sbmon serve --listen ' 127.0.0.1:0 ' --duration 0.01 -e ' Page-Faults , CS,' --for-each-cgroup "$cgroups"
}
