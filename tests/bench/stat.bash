# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2016 # "run" sets the variables, and backticks are Markdown

events=task-clock,cs,faults

perf_tree() { "$PERF" stat -e $events -- "$bin/pingpong"; }
our_tree() { "$sbmon" stat -e $events -- "$bin/pingpong"; }
perf_tsc() { "$PERF" stat -e msr/tsc/ -- "$bin/pingpong"; }
our_tsc() { "$sbmon" stat -e msr/tsc/ -- "$bin/pingpong"; }
# The target is another process; the command only sets the duration.
our_bystander() { "$sbmon" stat -e $events -p "${helpers[0]}" -- "$bin/pingpong"; }
empty_program() {
	helpers=()
	hold empty 1
	unobserved
	stop_helpers
}

start_helper sleep 3600
race unobserved perf_tree our_tree perf_tsc our_tsc our_bystander empty_program
row 'added to a switch: a process tree' ns "${added[our_tree]}" '`perf stat`' "${added[perf_tree]}" 3
row 'the same with `msr/tsc/`' ns "${added[our_tsc]}" '`perf stat`' "${added[perf_tsc]}" 2
bound "added to other tasks, beyond an empty program's ${added[empty_program]} ns" ns \
	$((added[our_bystander] - added[empty_program])) '<=' 50
stop_helpers

pair=("$mount/$cgroup/g1" "$mount/$cgroup/g2")
crossing() { unobserved "${pair[@]}"; }
by_cgroup() { "$@" -a -e "$events" --for-each-cgroup "$cgroup/.*" -- "$bin/pingpong" "${pair[@]}"; }
perf_cgroups() { by_cgroup "$PERF" stat --bpf-counters -o /dev/null; }
our_cgroups() { by_cgroup "$sbmon" stat -o /dev/null; }

make_cgroups 200
race crossing perf_cgroups our_cgroups
peer='`perf stat --bpf-counters`'
theirs=${added[perf_cgroups]}
row 'added to a switch across 200 cgroups' ns "${added[our_cgroups]}" "$peer" "$theirs" 4
events=msr/tsc/
race crossing perf_cgroups our_cgroups
row 'the same with `msr/tsc/`' ns "${added[our_cgroups]}" "$peer" "${added[perf_cgroups]}" 2
events=task-clock,cs,faults

make_cgroups 1000
rest=1.2 timed 5 "$PERF" stat -a --bpf-counters -e $events --for-each-cgroup "$cgroup/.*" -o /dev/null -- true
start=$wall
rest=1.2 timed 5 "$sbmon" stat -a -e $events --for-each-cgroup "$cgroup/.*" -o /dev/null -- true
row 'start and stop, 1,000 cgroups' ms "$wall" "$peer" "$start" 3

make_cgroups 10000
deep=$(printf '/d%.0s' {1..18})
pair=("${pair[0]}$deep" "${pair[1]}$deep")
mkdir -p "${pair[@]}"
race crossing our_cgroups
row 'added to a switch: 10,000 cgroups, 20 levels' ns "${added[our_cgroups]}" "$peer, 200" "$theirs" 4
remove_cgroups
# The kernel frees cgroups in the background.
sleep 5

rest=1.2 timed 5 "$PERF" stat -- true
start=$wall
rest=1.2 timed 5 "$sbmon" stat -- true
row '`stat -- true`' ms "$wall" '`perf stat`' "$start" 1
