# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2016 # "run" sets the variables, and backticks are Markdown

events=task-clock,cs,faults

perf_tree() { "$PERF" stat -e $events -- "$bin/pingpong"; }
our_tree() { "$sbmon" stat -e $events -- "$bin/pingpong"; }
perf_tsc() { "$PERF" stat -e msr/tsc/ -- "$bin/pingpong"; }
our_tsc() { "$sbmon" stat -e msr/tsc/ -- "$bin/pingpong"; }
# The target is another process; the command only sets the duration.
our_bystander() { "$sbmon" stat -e $events -p "${helpers[0]}" -- "$bin/pingpong"; }
our_processes() { "$sbmon" stat -e $events --per-process -- "$bin/pingpong"; }
empty_program() { "$bin/floor" sched_switch "$bin/pingpong"; }
clock_program() { "$bin/floor" sched_switch:clock "$bin/pingpong"; }
tsc_program() { "$bin/floor" sched_switch:tsc "$bin/pingpong"; }

start_helper sleep 3600
race unobserved perf_tree our_tree perf_tsc our_tsc our_bystander our_processes {empty,clock,tsc}_program
row 'added to a switch: a process tree' ns "${added[our_tree]}" '`perf stat`' "${added[perf_tree]}" 3
row 'the same with `msr/tsc/`' ns "${added[our_tsc]}" '`perf stat`' "${added[perf_tsc]}" 2
row 'the same with a row for each process' ns "${added[our_processes]}" '`perf stat`, with one row' "${added[perf_tree]}" 2
bound "added to other tasks, beyond an empty program's ${added[empty_program]} ns" ns \
	$((added[our_bystander] - added[empty_program])) '<=' 50
figure 'floor: a program that reads the clock at each switch' ns "${added[clock_program]}"
figure 'floor: one that reads `msr/tsc/`' ns "${added[tsc_program]}"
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
each=(-a -e "$events" --for-each-cgroup "$cgroup/.*" -o /dev/null)
rest=1.2 rival "$peer" 5 "$PERF" stat --bpf-counters "${each[@]}" -- true
rest=1.2 duel 'start and stop, 1,000 cgroups' 3 5 "$sbmon" stat "${each[@]}" -- true

declare -A formats=([table]=--no-scale [CSV]='-x,' [JSON]=-j)
for format in table CSV JSON; do
	intervals=("${each[@]}" "${formats[$format]}" -I 100 --interval-count 20)
	rival "$peer" 1 "$PERF" stat --bpf-counters "${intervals[@]}"
	timed 1 "$sbmon" stat "${intervals[@]}"
	row "20 intervals of 1,000 cgroups as $format: CPU" ms "$cpu" "$peer" "$peer_cpu" 2
done

make_cgroups 10000
rest=1.2 rival "$peer" 1 "$PERF" stat --bpf-counters "${each[@]}" -- true
rest=1.2 duel 'start and stop, 10,000 cgroups' 2 3 "$sbmon" stat "${each[@]}" -- true
deep=$(printf '/d%.0s' {1..18})
pair=("${pair[0]}$deep" "${pair[1]}$deep")
mkdir -p "${pair[@]}"
race crossing our_cgroups
row 'added to a switch: 10,000 cgroups, 20 levels' ns "${added[our_cgroups]}" "$peer, 200" "$theirs" 4
remove_cgroups
# The kernel frees cgroups in the background.
sleep 5

rest=1.2 rival '`perf stat`' 9 "$PERF" stat -- true
rest=1.2 duel '`stat -- true`' 1 9 "$sbmon" stat -- true
rest=1.2 timed 9 "$bin/floor" sched_switch true
figure 'floor: `true` under one empty program' ms "$wall"

for count in 1 1000; do
	intervals=(-a -A -e "$events" -I 10 -- sleep "$(calc "$count / 100")")
	"$sbmon" stat --save own.data "${intervals[@]}" 2>>log &
	"$PERF" stat record -o perf.data "${intervals[@]}" 2>>log
	wait $!
	for format in table CSV JSON; do
		# perf 7.3 refuses this file of perf 6.12's.
		PERF_7_3=$PERF rival '`perf stat report`' 11 "$PERF" stat "${formats[$format]}" report
		duel "replay $((count * 10)) ms in intervals of 10 as $format" 2 11 "$sbmon" stat "${formats[$format]}" --input own.data
	done
done
