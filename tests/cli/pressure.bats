#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# stat, record, top and serve with a ring of one page, while they cannot read it. Each has three
# functions: NAME_start, NAME_admits_loss, and NAME_is_right, about the workload of that time.

load ../support/cli
cap_memory

PAGES=20000

# launch ARGUMENT...: sets SBMON, and READER, which copies its output to "out".
launch() {
	mkfifo pipe
	background cat pipe >out
	READER=$!
	background sbmon "$@" -m 1 >pipe 2>err
	SBMON=$!
}

has_the_faults() {
	[[ $1 ]] && (($1 >= PAGES && $1 < PAGES + 500))
}

stat_start() {
	launch stat -I 2 -x, -o - -e faults,cs,task-clock --for-each-cgroup "$CGROUP/.*"
	wait_until test -s out
}

stat_admits_loss() {
	grep -Eq 'warning: [0-9]+ records were lost' err
}

stat_is_right() {
	has_the_faults "$(awk -F, '$4 == "faults" && $5 ~ /unheard$/ { sum += $2 } END { print sum }' out)"
}

top_start() {
	launch top -j -I 10 --view cgroups -f "$CGROUP"
	wait_until test -s out
}

top_admits_loss() {
	grep -q '"lost":[1-9]' out
}

top_is_right() {
	has_the_faults "$(tail -n 2 out | head -n 1 | jq '.cgroups[] | select(.path | endswith("unheard")).total_faults')"
}

serve_start() {
	launch serve --listen 127.0.0.1:0
	wait_until grep -q 'serving http' err
}

scrape() {
	curl --noproxy '*' --silent --max-time 20 "$(grep -o 'http://127.0.0.1:.*' err)"
}

serve_admits_loss() {
	scrape | grep -q '^sbmon_lost_records_total [1-9]'
}

serve_is_right() {
	has_the_faults "$(scrape | grep -F "$CGROUP/unheard\"" | awk '/page-faults/ { print $2 }')"
}

record_start() {
	launch record --off-cpu -e dummy -G "$CGROUP" -o -
	wait_until grep -q Ctrl-C err
}

# A thread that starts after the loss has its stack, and the report passes the loss on.
record_admits_loss() {
	actor "enter=$CGROUP_FOLDER/unheard exec [ waiter chain ]"
	kill -INT "$SBMON"
	wait "$SBMON" "$READER"
	grep -Eq 'warning: [0-9]+ records were lost' err
	sbmon report -i out --format folded >stacks 2>err
	grep -q 'lost' err
}

record_is_right() {
	grep -q 'main;chain;outer;inner' stacks
}

flood() {
	actor "enter=$CGROUP_FOLDER/flood repeat=$(nproc) [ cpu=# repeat=$1 [ thread [ ] join ] ]"
}

is_stuck_after_a_flood() {
	flood 50
	grep -q pipe_write /proc/"$SBMON"/task/*/wchan
}

memory_kb() {
	awk '/^RssAnon/ { print $2 }' "/proc/$SBMON/status"
}

# check NAME stopped|blocked
check() {
	local held before

	make_cgroup
	mkdir "$CGROUP_FOLDER/flood"
	"$1_start"
	[[ $2 == stopped ]] && held=$SBMON || held=$READER
	kill -STOP "$held"
	[[ $2 == stopped ]] || wait_until is_stuck_after_a_flood

	before=$(memory_kb)
	flood 2000
	actor "mkdir=$CGROUP_FOLDER/unheard enter=$CGROUP_FOLDER/unheard touch=$PAGES"
	(($(memory_kb) < before + 32768))
	kill -CONT "$held"

	case "$1 $2" in
	record*) record_admits_loss ;;
	'stat blocked') ;; # it reads on, so it need not have lost anything
	*) wait_until "$1_admits_loss" ;;
	esac
	wait_until "$1_is_right"
}

@test "stat, stopped" { check stat stopped; }
@test "stat, with a blocked pipe" { check stat blocked; }
@test "record, stopped" { check record stopped; }
@test "record, with a blocked pipe" { check record blocked; }
@test "top, stopped" { check top stopped; }
@test "top, with a blocked pipe" { check top blocked; }
@test "serve, stopped" { check serve stopped; }

has_later_process() {
	has_the_faults "$(head -n -1 out | jq -s '[.[].processes[].total_faults] | max // 0')"
}

@test "top, with a full accumulator" {
	background sbmon top -j -I 100 -m 64M --view processes -f "later$$" >out
	wait_until test -s out
	kill -STOP $!
	actor "repeat=$(storm) [ thread [ ] join ]"
	kill -CONT $!
	wait_until top_admits_loss
	actor "name=later$$ touch=$PAGES"
	wait_until has_later_process
}
