#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Dumps: their replay, perf's view of them, and their safety.

load ../support/cli
cap_memory

# record OPTION...: a run with each kind of event.
record() {
	[[ ${CGROUP-} ]] || make_cgroup
	local folder=$CGROUP_FOLDER/a

	sbmon "$@" -- actor "mkdir=$folder enter=$folder name=star$$ hold=held$$" \
		"repeat=300 [ load=brief$$ thread [ ] join ] fork [ exec [ true x ] ] join" \
		"enter=$CGROUP_FOLDER rmdir=$folder sleep=20"
}

# perf_shows PERF FILE
perf_shows() {
	"$1" script --show-bpf-events --show-task-events --show-cgroup-events -i "$2" >shown
	same "$(grep -c "KSYMBOL .* flags 0x0 name bpf_prog_.*_brief$$" shown)" 300
	same "$(grep -c "star$$ .*PERF_RECORD_FORK" shown)" 301
	same "$(grep -c "star$$ .*PERF_RECORD_BPF_EVENT type 1" shown)" 301
	grep -q "PERF_RECORD_CGROUP .* $CGROUP/a$" shown
}

# on_small_disk COMMAND: runs a shell command, with a file system of 256 KiB at "small".
on_small_disk() {
	mkdir -p small
	unshare --mount sh -c "mount -t tmpfs -o size=256k none small && $1"
}

@test "a replay prints the same bytes, as text and as JSON, compressed or not" {
	for options in '' -j -z '-j -z' '-a' '-a -j --existing' '--args' '--bpf-events' '-m 1'; do
		# shellcheck disable=SC2086 # a list of words
		record $options --save dump >live
		[[ $options == *-j* ]] && format=(-j) || format=()
		grep -q "brief$$" live || [[ $options == '-m 1' ]]
		sbmon replay dump "${format[@]}" 2>err | cmp - live
		same "$(<err)" ''
	done
}

@test "a replay needs no privileges, and ignores the time zone and the locale" {
	TZ=ABC+7 record --save dump >live
	chmod a+r dump
	TZ=XYZ-3 LC_ALL=POSIX unprivileged sbmon replay dump | cmp - live
}

@test "a replay can choose its kinds" {
	record -j --save dump >live
	sbmon replay dump -j --cgroups | cmp - <(grep '^{"event":"cgroup_' live)
}

@test "a stream replays through a pipe, and from a file" {
	make_cgroup
	set -o pipefail
	for compress in -a -z; do
		record $compress -o live --save - | tee stream | sbmon replay - >replayed
		grep -q "brief$$" live
		cmp live replayed
		sbmon replay stream | cmp - live
	done
}

@test "a stream is replayed while it is made" {
	mkfifo stream
	background sbmon replay - <>stream >out
	background sbmon -z --save - -- actor load=prompt sleep=99999 >stream
	wait_until grep -q prompt out
}

@test "what a command prints stays out of a stream" {
	set -o pipefail
	sbmon --save - -- echo some words | sbmon replay - >out
	grep -E 'exit .* echo .* status 0' out
}

@test "a dump file replays through a pipe" {
	record --save dump >live
	sbmon replay - < <(cat dump) | cmp - live
}

@test "-z makes it smaller" {
	record --save - >plain
	record -z --save - >small
	((2 * $(stat -c %s small) < $(stat -c %s plain)))
}

@test "perf 6.1 and 6.12 read files and streams, compressed or not" {
	for compress in -a -z; do
		record -q $compress --save dump
		record $compress --save - >stream
		for perf in perf "$PERF_6_12"; do
			perf_shows "$perf" dump
			perf_shows "$perf" stream
			perf_shows "$perf" - <stream
		done
	done
}

@test "perf counts the same records" {
	record -q --save dump
	for type in FORK EXIT COMM KSYMBOL BPF_EVENT CGROUP; do
		same "$type $(sbmon replay dump --summary -j | jq ".records.$type")" \
			"$("$PERF_6_12" report --stat -i dump | awk "\$1 == \"$type\" { print \$1, \$3; exit }")"
	done
}

@test "perf finds the programs' details and BTF" {
	sbmon -q --save dump -- sbmon -q --duration 0.5
	"$PERF_6_12" report --header-only -I -i dump >header
	grep -E 'bpf_prog_info [0-9]+: bpf_prog_[0-9a-f]{16}_sbmon_' header
	grep -E 'btf info of id [0-9]+' header
}

@test "arguments are in a dump only on request, and only the target's" {
	mkfifo go
	secret=secret$RANDOM$RANDOM
	SECRET=$secret sbmon -q -a --save dump -- sh -c "env true \$SECRET"
	run -1 grep -a "$secret" dump

	background sh -c "cat go; env true $secret; echo >done"
	sbmon -q --args --save dump -- sh -c 'echo >go; until [ -e done ]; do sleep 0.01; done'
	grep -qa 'until \[ -e done' dump
	run -1 grep -a "$secret" dump
}

@test "after SIGKILL a dump has all but the last second" {
	make_cgroup
	for compress in -z -a; do
		rm -f go
		mkfifo go
		background sbmon $compress --save dump -o live -- actor "mkdir=$CGROUP_FOLDER/a" \
			"name=star$$ repeat=300 [ load=brief$$ thread [ ] join ] hold=last$$" \
			"fork [ ] join rmdir=$CGROUP_FOLDER/a wait" <>go
		wait_until grep -qs "last$$" live
		sleep 1.2
		kill -KILL $!
		wait $! || true
		echo >go

		sbmon replay dump >replayed 2>err
		grep -q "last$$" replayed
		cmp -n "$(stat -c %s replayed)" live replayed
		contains "$(<err)" 'cut short'
	done
	perf_shows perf dump
	perf_shows "$PERF_6_12" dump
}

@test "a full disk is a failure, and what was written can be read" {
	# A dump starts with the machine's BPF programs, which can fill any small disk. So the disk
	# shrinks only once the first renames are on it.
	cat >fill <<-'END'
		actor repeat=2000 [ name=early ] name=early_end
		until grep -qa early_end small/dump &&
			mount -o remount,size=$(($(df -k --output=used small | tail -n 1) + 128))k small; do
			sleep 0.02
		done
		exec actor repeat [ name=fill ]
	END
	# shellcheck disable=SC2016 # for the inner shell
	run -1 on_small_disk 'mount -o remount,size=1g small
		timeout 20 sbmon -q --save small/dump -- sh fill
		status=$?; cp small/dump .; exit $status'
	contains "$output" 'No space left on device'

	run -0 sbmon replay dump
	contains "$output" 'cut short'
	renames=$(sbmon replay dump --summary -j | jq .records.COMM)
	((renames > 2000))
	for perf in perf "$PERF_6_12"; do
		same "$("$perf" script --show-task-events -i dump | grep -c PERF_RECORD_COMM)" "$renames"
	done
}

@test "a disk that is full from the start is a failure" {
	run -1 on_small_disk 'cat /dev/zero >small/all; sbmon --save small/dump -- touch ran'
	contains "$output" 'sbmon: cannot write'
	[ ! -e ran ]
}

@test "a limit on the size of files is a failure" {
	run -1 prlimit --fsize=100000 timeout 20 sbmon -q --save dump -- actor 'repeat [ name=fill ]'
	contains "$output" 'File too large'
}

@test "a dump is private, and the one before it is kept" {
	umask 0
	echo precious >dump
	sbmon -q --save dump -- true
	same "$(stat -c %a dump)" 600
	same "$(<dump.old)" precious
}

@test "a run that cannot start leaves the last dump in its place" {
	echo precious >dump
	run -1 sbmon --save dump -p 4194303
	run -127 sbmon --save dump -- no-such-command
	grep -q precious dump dump.old
}

@test "a dump is never written through a link" {
	echo precious >victim
	ln -s victim dump
	refused 1 'symbolic link' sbmon --save dump -- true
	ln -sf absent dump
	refused 1 'symbolic link' sbmon --save dump -- true
	[ ! -e absent ]

	ln -f victim dump
	ln -s victim dump.old
	sbmon -q --save dump -- true
	same "$(<victim)" precious
}

@test "a dump does not go to a terminal, or to the same file as the output" {
	run -2 on_terminal 'sbmon --save - -- true'
	contains "$output" terminal
	sbmon -q --save dump -- true
	cp dump copy
	run -2 sbmon replay dump -o dump
	cmp dump copy
	run -2 sbmon --save dump -o dump -- true
}

@test "a long replay shows its progress, on a terminal only" {
	sbmon -q -m 16M --save dump -- actor 'repeat=100000 [ name=flood ]'
	# shellcheck disable=SC2016 # for the inner shell
	slowly='sbmon replay dump | while [ "$(head -c 500000 | wc -c)" != 0 ]; do sleep 0.1; done'
	matches "$(on_terminal "$slowly")" 'read [0-9]+ of [0-9]+ MB'
	same "$(sh -c "$slowly" 2>&1)" ''
}
