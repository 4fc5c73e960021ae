#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# sbmon top: as tables and JSON, and on the terminal of a tmux of the test's own.

load ../support/cli

teardown() {
	[[ ! -S tmux.sock ]] || term kill-server || true
	clean_up
}

term() {
	LC_ALL=C.UTF-8 tmux -f /dev/null -S "$BATS_TEST_TMPDIR/tmux.sock" "$@" 3>&-
}

# open_top [VARIABLE=VALUE]... sbmon top ...: in a shell that notes the terminal's modes around it.
open_top() {
	term new-session -d -x 80 -y 24 bash -c 'trap : INT QUIT; ulimit -c 0; stty -g >before
		echo "the shell was here"; sh -c "echo \$\$ >pid; exec env \"\$@\"" - "$@"
		echo $? >status; stty -g >after; echo "the shell is back"; sleep 60' - "$@"
	wait_until shows '1 programs  2 cgroups'
}

shows() {
	term capture-pane -p | grep -Eq -- "$1"
}

lacks() {
	! shows "$1"
}

# line_shows NUMBER PATTERN
line_shows() {
	term capture-pane -p | sed -n "$1p" | LC_ALL=C.UTF-8 grep -Eq -- "$2"
}

# filters_start NAME COUNT [steady]: sets FILTERS to its pid, and ID to its first program's.
filters_start() {
	background filters "$@" >"$1.out"
	FILTERS=$!
	wait_until test -s "$1.out"
	ID=$(head -1 "$1.out")
}

# json_start OPTION...: sets TOP, once the first interval is in top.json.
json_start() {
	background sbmon top -j -d 0.1 "$@" >top.json
	TOP=$!
	wait_until test -s top.json
}

has_lines() {
	(($(wc -l <top.json) >= $1))
}

# All that has happened by now is in top.json afterwards.
json_stop() {
	wait_until has_lines $(($(wc -l <top.json) + 2))
	kill -INT "$TOP"
	wait "$TOP"
}

@test "without a terminal, top prints -n tables" {
	filters_start "t$$" 1 steady
	run -0 sbmon top -n 2 -d 0.1 -f " T$$ "
	same "$(grep -Ec '^ *ID +NAME +TYPE +OWNER +ATTACHED +AGE +MAPS +RUN/S +MEAN +CPU%$' <<<"$output")" 2
	same "$(grep -Ec "^ *$ID +t$$ +socket_filter +filters\[$FILTERS\] +UNIX" <<<"$output")" 2
	[[ $output != *$'\e'* ]]
}

@test "the intervals add up to a program's runs" {
	filters_start "t$$" 1
	json_start -f "$ID"
	kill -USR1 "$FILTERS"
	wait_until grep -q ran "t$$.out"
	json_stop
	same "$(jq -s "[.[].programs[] | select(.id == $ID).runs] | add" top.json)" 1000
	# shellcheck disable=SC2016 # jq's variable
	jq -se --argjson id "$ID" 'map(.interval_ns as $ns | .programs[] | select(.id == $id and .runs > 0) |
		(.runs_per_second * $ns / 1e9 / .runs - 1 | fabs) < 1e-4 and
		(.cpu_percent * $ns / 100 / .run_ns - 1 | fabs) < 1e-4 and
		.mean_ns == (.run_ns / .runs | floor)) | all' top.json
	same "$(jq -sc "last.programs[] | select(.id == $ID).holders" top.json)" \
		"[{\"pid\":$FILTERS,\"comm\":\"filters\"}]"
}

@test "programs that live for microseconds are seen, with their loader" {
	json_start --view loads -f "b$$_"
	actor "name=hasty repeat=20 [ load=b$$_# ]"
	json_stop
	same "$(jq -sc '[.[].loads[] | select(.comm == "hasty")] | group_by(.event) |
		map([.[0].event, (map(.name) | unique | length)])' top.json)" '[["load",20],["unload",20]]'
}

@test "processes and cgroups that lived within one interval are listed once" {
	make_cgroup
	json_start -d 0.5 --view ' Processes, cgroups,'
	actor "mkdir=$CGROUP_FOLDER/brief repeat=5 [ fork [ enter=$CGROUP_FOLDER/brief name=k$$ spin=20 ]
		join ] rmdir=$CGROUP_FOLDER/brief"
	json_stop
	jq -se "[.[].processes[] | select(.comm == \"k$$\" and .ended)] |
		length == 5 and all(.total_cpu_ns > 19e6 and .total_faults > 0)" top.json
	jq -se "[.[].cgroups[] | select(.path == \"$CGROUP/brief\" and .ended)] |
		length == 1 and .[0].total_cpu_ns > 95e6" top.json
}

@test "--sort takes headings and keys, and -r reverses" {
	filters_start "t$$" 3
	sbmon top -j -n 1 -d 0.05 -f "t$$" --sort Id | jq -e '.programs | map(.id) | length == 3 and . == sort'
	sbmon top -j -n 1 -d 0.05 -f "t$$" --sort age_ns -r | jq -e '.programs | map(.age_ns) | . == sort'
}

@test "a saved run prints the same again" {
	filters_start "t$$" 2 steady
	sbmon top -n 3 -d 0.1 --view all --save dump >live
	sbmon top -n 3 --view all --input dump >replayed
	grep -q "t$$" live
	cmp live replayed
}

@test "bad options are usage errors" {
	for options in '-n 0' '-d 0.001' '-d soon' '--view pro' '--view nothing' '--sort pid2' \
		'--view cgroups --sort mean' '--save -' stray; do
		# shellcheck disable=SC2086 # a list of words
		run -2 sbmon top $options
	done
}

@test "without privileges, top names the remedy" {
	run -1 unprivileged sbmon top -n 1
	contains "$output" 'run as root'
}

@test "a closed pipe ends top quietly" {
	run -0 bash -o pipefail -c 'sbmon top -d 0.02 | head -1'
	same "${#lines[@]}" 1
}

@test "all columns fit 80x24, and a resize shows more" {
	filters_start "t$$" 1 steady
	open_top sbmon top -d 0.1 -f "t$$"
	wait_until line_shows 4 "^ *$ID t$$ +sock.* filt.* UNIX.*[0-9] +[▁▂▃▄▅▆▇█]{5}$"
	line_shows 3 '^ *ID NAME +TYPE +OWNER +ATTA.* AGE MAPS RUN/S +MEAN CPU% TREND$'
	line_shows 17 "^> t$$  socket_filter  filters\[$FILTERS\]  UNIX"
	line_shows 24 '\? help'

	term resize-window -x 132 -y 40
	wait_until line_shows 40 '\? help'
	line_shows 4 "socket_filter filters\[$FILTERS\]"
	for size in '1 1' '20 3' '7 5' '200 6' '80 24'; do
		term resize-window -x "${size% *}" -y "${size#* }"
		term send-keys Enter Down '?' Down 2 3 4 1
	done
	wait_until line_shows 24 '\? help'
}

@test "the pane shows a short-lived program" {
	open_top sbmon top -d 0.1
	background actor "name=hasty repeat [ load=b$$ sleep=5 ]"
	wait_until shows "unload +[0-9]+ b$$ .*hasty\[$!\] +[0-9.]+[nmu]s"
}

@test "keys filter, sort, and open the details and the help" {
	filters_start "t$$_a" 1
	filters_start "t$$_b" 1 steady
	open_top sbmon top -d 0.1
	term send-keys / "T$$_x" BSpace Enter
	wait_until line_shows 24 ' 1/2$'
	wait_until line_shows 4 "t$$_b"
	term send-keys '>' '>'
	wait_until shows 'by NAME, rising'
	line_shows 4 "t$$_a"
	term send-keys Down r
	wait_until line_shows 4 "t$$_b"

	term send-keys Enter
	wait_until shows "^Held by +filters\[$FILTERS\]"
	shows '^Attached to +socket UNIX'
	kill "$FILTERS"
	wait_until shows 'It has gone'
	shows "^Name +t$$_b"

	term send-keys q '?'
	wait_until shows 'Reverse the order'
	term send-keys q / nothing Enter
	wait_until shows 'Nothing matches'
	term send-keys Escape
	wait_until lacks 'Nothing matches'
}

@test "a pause holds the screen, and loses nothing" {
	open_top sbmon top -d 0.05 --view loads -f "b$$"
	term send-keys p
	wait_until shows PAUSED
	term capture-pane -p >paused
	actor "load=b$$"
	sleep 0.3
	term capture-pane -p | cmp - paused
	term send-keys p
	wait_until shows "unload +[0-9]+ b$$"
}

@test "the tabs show the cgroup tree, and processes with any name" {
	make_cgroup
	mkdir -p "$CGROUP_FOLDER/outer/inner"
	background actor "enter=$CGROUP_FOLDER/outer/inner name=é"$'\e'"]0;x"$'\a'"$$ repeat [ spin=5 sleep=5 ]"
	open_top sbmon top -d 0.1
	term resize-window -x 120 -y 500
	term send-keys Tab
	wait_until shows '^      inner +[1-9][0-9.]* '
	same "$(term capture-pane -p | grep -A2 "^  ${CGROUP#/} " | cut -c1-9 | tail -2)" $'    outer\n      inn'
	term send-keys 3
	wait_until shows "^ *$! é\\\\x1b]0;x\\\\x07"
}

@test "NO_COLOR and an ASCII locale are honoured" {
	filters_start "t$$" 1 steady
	open_top NO_COLOR= sbmon top -d 0.05
	term capture-pane -pe | grep -q $'\e\\[3[1-6]m'
	term kill-server
	wait_until eval '! term has-session'

	open_top NO_COLOR=1 LC_ALL=C sbmon top -d 0.05 -f "t$$"
	wait_until line_shows 4 '[-_.:=+*#]{5}$'
	run -1 grep $'\e\\[3[0-8]' < <(term capture-pane -pe)
	run -1 env LC_ALL=C grep '[^ -~]' < <(term capture-pane -p)
}

@test "the terminal is restored however top ends" {
	for ending in q:0 C-c:0 TERM:0 HUP:0 QUIT:131 SEGV:139; do
		open_top sbmon top
		if [[ $ending == [qC]* ]]; then
			term send-keys "${ending%:*}"
		else
			kill "-${ending%:*}" "$(<pid)"
		fi
		wait_until shows 'the shell is back'
		same "$(<status)" "${ending#*:}"
		cmp before after
		shows 'the shell was here'
		same "$(term display-message -p '#{cursor_flag} #{alternate_on} #{keypad_flag}')" '1 0 0'
		term kill-server
		wait_until eval '! term has-session'
	done
}

@test "the terminal is restored after a burst of Ctrl-C, and during a suspension" {
	open_top sbmon top
	while kill -INT "$(<pid)"; do :; done
	wait_until shows 'the shell is back'
	cmp before after
	term kill-server
	wait_until eval '! term has-session'

	term new-session -d -x 80 -y 24 env HISTFILE= bash --norc
	term send-keys 'sbmon top' Enter
	wait_until shows '1 programs'
	term send-keys C-z
	wait_until shows Stopped
	same "$(term display-message -p '#{cursor_flag} #{alternate_on}')" '1 0'
	term send-keys fg Enter
	wait_until shows '1 programs'
	term send-keys q
	wait_until lacks '1 programs'
}

@test "top ends with its terminal, even if it ignores SIGHUP" {
	open_top --ignore-signal=HUP sbmon top
	term kill-server
	wait_until eval "! grep -qs '^State:.[RSD]' /proc/$(<pid)/status"
}

@test "the timing is switched on by a descriptor, and not by the sysctl" {
	before=$(</proc/sys/kernel/bpf_stats_enabled)
	json_start
	same "$(find "/proc/$TOP/fd" -lname '*bpf-stats' | wc -l)" 1
	same "$(</proc/sys/kernel/bpf_stats_enabled)" "$before"
}

@test "a program that tc attached names its device" {
	printf '%s\n' '__attribute__((section("tc"))) int shaper(void *packet) { return 0; }' >tc.c
	clang -target bpf -O2 -c tc.c
	unshare --net --mount sh -ec 'mount -t bpf bpf /sys/fs/bpf; tc qdisc add dev lo clsact
		tc filter add dev lo egress bpf direct-action object-file tc.o section tc
		sbmon top -j -n 1 -d 0.05 -f tc_egress' >top.json
	same "$(jq -c '.programs[] | [.name, .attachments]' top.json)" \
		'["shaper",[{"kind":"tc_egress","target":"lo"}]]'

	unshare --net --mount sh -ec 'mount -t bpf bpf /sys/fs/bpf; tc qdisc add dev lo ingress
		tc filter add dev lo ingress bpf direct-action object-file tc.o section tc
		sbmon top -j -n 1 -d 0.05 -f tc_ingress' >top.json
	same "$(jq -c '.programs[] | select(.name == "shaper") | .attachments' top.json)" \
		'[{"kind":"tc_ingress","target":"lo"}]'
}

@test "the example prints what a program costs" {
	cc -I"$SOURCE/core/include" -o bpf-cost "$SOURCE/Documentation/examples/bpf-cost.c" -L"$BUILD" -lsbmon
	filters_start "t$$" 1 steady
	LD_LIBRARY_PATH=$BUILD ./bpf-cost | grep -E "^t$$: [1-9][0-9]* runs, [1-9][0-9]* ns, held by filters$"
}
