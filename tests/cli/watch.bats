#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What the watch view prints, and how its run ends.

load ../support/cli

# Leaves the events of one of each kind in "out", and the actor's number in $pid.
watch_one_of_each() {
	make_cgroup
	local folder=$CGROUP_FOLDER/a

	pid=$(sbmon "$@" -o out -G "$CGROUP" -- actor "tid mkdir=$folder enter=$folder name=star" \
		"hold=probe load=brief fork [ exec [ /bin/true ] ] join thread [ ] join" \
		"enter=$CGROUP_FOLDER rmdir=$folder")
}

# fields EVENT FILTER
fields() {
	jq -c "select(.event == \"$1\") | $2" out
}

# Runs a program of its own until it shows in "out", which proves that sbmon is listening.
await_output() {
	actor "load=ping$$"
	grep -q "ping$$" out
}

@test "JSON has a line for each event, with the documented fields" {
	watch_one_of_each -j
	child=$(fields exec .pid)
	id=$(fields cgroup_create .id)

	same "$(fields bpf_load '[.name, .pid, .comm, .cgroup, (.tag | test("^[0-9a-f]{16}$")), has("type")]')" \
		"[\"probe\",$pid,\"star\",\"$CGROUP/a\",true,true]
[\"brief\",$pid,\"star\",\"$CGROUP/a\",true,true]"
	same "$(fields bpf_unload 'select(.name == "brief") | [.pid, .comm]')" "[$pid,\"star\"]"
	same "$(jq -s 'map(select(.name == "brief")) |
		.[0].id == .[1].id and .[1].lifetime_ns == .[1].time_ns - .[0].time_ns' out)" true
	same "$(fields fork '[.pid == .tid, .ppid, .ptid, .comm]')" "[true,$pid,$pid,\"star\"]
[false,$pid,$pid,\"star\"]"
	same "$(fields exec '[.comm, .path, has("argv")]')" '["true","/bin/true",false]'
	same "$(fields comm '[.pid, .tid, .comm]')" "[$pid,$pid,\"star\"]"
	same "$(fields exit '[.pid, .last, .status]')" "[$child,true,0]
[$pid,false,null]
[$pid,true,0]"
	same "$(fields cgroup_move '[.pid, .path]')" "[$pid,\"$CGROUP/a\"]
[$pid,\"$CGROUP\"]"
	same "$(fields cgroup_remove '[.id, .path]')" "[$id,\"$CGROUP/a\"]"
	same "$(jq -s 'map(.time_ns) | . == sort and all(type == "number")' out)" true
}

@test "text is aligned, and has the local time of day" {
	before=$(TZ=ABC-5:30 date +%H:%M)
	TZ=ABC-5:30 watch_one_of_each

	matches "$(head -n 1 out)" "^($before|$(TZ=ABC-5:30 date +%H:%M)):[0-9]{2}\.[0-9]{6} "
	run -1 grep -Ev '^[0-9:.]{15} [a-z_ ]{13} [ 0-9]{6}[0-9-] [^ ].{14} [^ ]' out
	grep -E "bpf_load +$pid star +id [0-9]+ probe .*tag [0-9a-f]{16}.* cgroup $CGROUP/a$" out
	grep -E "bpf_unload +$pid star +id [0-9]+ brief +lived [0-9.]+[nmu]?s$" out
	grep -E "exit +$pid star +status 0" out
}

@test "each kind can be chosen" {
	for choice in bpf-events:bpf_load,bpf_unload tasks:comm,exec,exit,fork \
		cgroups:cgroup_create,cgroup_move,cgroup_remove; do
		watch_one_of_each -j "--${choice%:*}"
		same "$(jq -rs 'map(.event) | unique | join(",")' out)" "${choice#*:}"
		wait_until remove_cgroups
	done
}

@test "programs that exist are listed, tasks and cgroups only on request" {
	background actor "hold=old$$ tid sleep=99999" >pid
	wait_until test -s pid

	sbmon -aj -o out -- true
	same "$(fields bpf_load "select(.name == \"old$$\") | [.existing, .type, .pid, .comm]")" \
		'[true,"socket_filter",null,null]'
	same "$(jq 'select(.existing and .event != "bpf_load")' out)" ''
	sbmon -aj --existing -o out -- true
	same "$(fields fork "select(.pid == $(<pid)) | [.existing, .comm]")" '[true,"actor"]'
}

@test "--args adds the arguments" {
	sbmon -j --args -o out -- true 'a b' '' '"'
	same "$(fields exec .argv)" '["true","a b","","\""]'
	run sbmon --args -- true 'a b' ''
	contains "$output" "true 'a b' ''"
}

@test "a signal that ends a process is named" {
	run -137 sbmon -j -o out -- actor kill=9
	same "$(fields exit '[.last, .signal, .status]')" '[true,9,null]'
	run -143 sbmon -- actor kill=15
	contains "$output" 'signal 15 (SIGTERM)'
}

@test "hostile names stay text" {
	make_cgroup
	name=$'\e[2J\r"\\\xff\xc2\x9b\xe2\x80\xae'
	ln -s /bin/true "$name"$'\n'
	for format in -j --tasks; do
		# shellcheck disable=SC2016 # for the inner shell
		sbmon --args --cgroups $format -o "out$format" -G "$CGROUP" -- sh -c \
			'mkdir -p "$1/$2"; echo 0 >"$1/$2/cgroup.procs"; exec "./$2
" "$2"' sh "$CGROUP_FOLDER" "$name"
		iconv -f UTF-8 -t UTF-8 "out$format" >/dev/null
		LC_ALL=C run -1 grep -P '[\x00-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80\xae' "out$format"
	done
	same "$(jq -c . out-j | wc -l)" "$(wc -l <out-j)"
	same "$(cut -c 17-20 out--tasks | paste -sd ' ')" 'cgro exec exit'
}

@test "colour is for terminals, unless NO_COLOR is set" {
	contains "$(on_terminal 'sbmon -- true')" $'\e['
	[[ $(on_terminal 'NO_COLOR=1 sbmon -- true') != *$'\e'* ]]
	[[ $(on_terminal 'sbmon -j -- true') != *$'\e'* ]]
	[[ $(on_terminal 'sbmon -- true | cat') != *$'\e'* ]]
}

@test "a line reaches a pipe while the run goes on" {
	mkfifo pipe
	background sbmon -- actor load=prompt sleep=99999 1<>pipe
	timeout 10 grep -q -m 1 prompt pipe
}

@test "a closed pipe ends the run quietly" {
	run -0 timeout 20 bash -c "sbmon -- actor repeat [ name=x sleep=1 ] 2>err | head -n 1"
	same "$(<err)" ''
}

@test "Ctrl-C drains, then prints a summary" {
	background sbmon --bpf-events >out 2>err
	sbmon=$!
	wait_until await_output
	kill -STOP $sbmon
	actor "repeat=100 [ load=last$$ ]"
	kill -INT $sbmon
	kill -CONT $sbmon
	wait $sbmon
	same "$(grep -c "bpf_load .* last$$" out)" 100
	matches "$(<err)" '^sbmon: .* [0-9]+ BPF loads, .* 0 lost$'
}

@test "a loss is printed, and is in the summary" {
	# shellcheck disable=SC2016 # for the inner shell
	sbmon -j -m 1 -o out -- sh -c \
		'kill -STOP $PPID; actor repeat=5000 [ name=x ]; kill -CONT $PPID' 2>err
	lost=$(fields lost .count | jq -s add)
	((lost + $(fields comm .pid | wc -l) >= 5000))
	contains "$(<err)" " $lost lost"
}

@test "the exit status is the command's" {
	run -0 sbmon -- true
	run -7 sbmon -a -- actor exit=7
	run -139 sbmon -- sh -c 'ulimit -c 0; exec actor kill=11'
}

@test "the command keeps its options, descriptors, signals and limits" {
	same "$(echo in | sbmon -o out -- sh -c 'cat; echo "$@"' sh -j --help)" $'in\n-j --help'
	same "$(sbmon -o out -- grep ^Sig[BI] /proc/self/status)" "$(grep '^Sig[BI]' /proc/self/status)"
	same "$(sbmon -o out -- ls /proc/self/fd)" "$(ls /proc/self/fd)"
	ulimit -Sn 200
	same "$(sbmon -o out -- cat /proc/self/limits)" "$(cat /proc/self/limits)"
}

@test "--duration ends the run, and so does the end of -p" {
	run -0 timeout 20 sbmon --duration 0.1 -o out
	background sleep 0.5
	run -0 timeout 20 sbmon -j -p $! -o out
	same "$(fields exit .pid)" $!
}

@test "-a --bpf-events loads no program" {
	sbmon -j --bpf-events -o out -- sbmon -a --bpf-events -o /dev/null -- true
	same "$(<out)" ''
	sbmon -j --bpf-events -o out -- sbmon -a --tasks -o /dev/null -- true
	contains "$(fields bpf_load .name)" sbmon_
}

@test "each target option selects its tasks" {
	make_cgroup
	name=cli$$
	for case in '-p PID:child main' '-p PID --tree:child main old' '-p PID --no-inherit:main' \
		'-t PID:main' "--comm $name:child main" "-G $CGROUP:child main" \
		"-a --cgroup ${CGROUP#/},:child main" '-p PID -C 1:child'; do
		rm -f go pids
		mkfifo go
		background actor "fork [ name=old tid wait cpu=0 load=old ] enter=$CGROUP_FOLDER" \
			"name=$name tid wait cpu=0 load=main fork [ name=new cpu=1 load=child ] join" \
			<>go >pids
		wait_until awk 'END { exit NR != 2 }' pids
		options=${case%:*}
		# shellcheck disable=SC2086 # a list of words
		sbmon -j --bpf-events -o out ${options/PID/$!} -- \
			sh -c "echo xx >go; tail -s 0.01 --pid=$! -f /dev/null"
		same "$options:$(fields bpf_load .name | jq -rs 'sort | join(" ")')" "$case"
	done
}

@test "numbers are those of the pid namespace, whichever /proc is mounted" {
	for proc in --mount-proc --mount; do
		unshare --pid --fork $proc sbmon -j -o out -- actor 'fork [ load=inner exit=4 ] join'
		same "$(fields exec .pid)" 2
		same "$(fields bpf_load '[.pid < 10, .comm]')" '[true,"actor"]'
		same "$(fields exit .status)" $'4\n0'
	done
}

@test "paths are those of the cgroup namespace" {
	make_cgroup
	mkdir "$CGROUP_FOLDER/a"
	actor "enter=$CGROUP_FOLDER exec [ unshare --cgroup sbmon -j -o out --" \
		"actor enter=$CGROUP_FOLDER/a load=inner ]"
	same "$(fields cgroup_move .path)" '"/a"'
	same "$(fields bpf_load .cgroup)" '"/a"'
}

@test "the time of day is right in a time namespace" {
	before=$(date +%H:%M)
	unshare --time --fork --monotonic 5000 --boottime 9000 sbmon -o out -- actor load=x sleep=100
	matches "$(head -n 1 out)" "^($before|$(date +%H:%M)):"
	matches "$(tail -n 1 out)" "^($before|$(date +%H:%M)):.* exit "
}

@test "a blocked pipe costs records, which are counted, and no memory" {
	mkfifo pipe
	background sbmon -j --tasks -- actor 'repeat=500000 [ name=flood ] exec [ touch finished ]' \
		1<>pipe 2>err
	sbmon=$!
	wait_until test -e finished
	(($(awk '/^VmHWM/ { print $2 }' /proc/$sbmon/status) < 65536))

	cat pipe >out
	wait $sbmon
	printed=$(grep -c '"event":"comm"' out)
	((printed < 500000))
	((printed + $(grep '"lost"' out | jq -s 'map(.count) | add') >= 500000))
}
