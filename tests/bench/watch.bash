# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2016 # "run" sets the variables, and backticks are Markdown

rival '`perf record -a -e dummy`' 3 "$PERF" record -a -e dummy -- true
duel 'start and stop' 20 11 "$sbmon" -a --bpf-events -- true
rest=0.2 duel 'the same with tasks and cgroups' 2 11 "$sbmon" -a -- true
hold programs 5000
rival "$peer" 3 "$PERF" record -a -e dummy -- true
duel 'start and stop, 5,000 programs' 10 11 "$sbmon" -a --bpf-events -- true
rival '`bpftool prog list`' 11 bpftool prog list
duel 'the same' 1 11 "$sbmon" -a --bpf-events -- true
stop_helpers

run_programs() { seq 5000 | xargs -n 1 true; }
churn_cgroups() {
	make_cgroups 10000
	remove_cgroups
}

# event_rows WHAT WORKLOAD OPTION...: perf has to record, and then to print.
event_rows() {
	local what=$1 workload=$2 theirs

	shift 2
	with_either beside "$workload" "$PERF" record -B -N -a -e dummy --all-cgroups
	theirs=$cpu
	with_either timed 1 "$PERF" script --show-{task,bpf,cgroup}-events
	theirs=$(calc "$theirs + $cpu")
	settle=0.3 beside "$workload" "$sbmon" -a "$@"
	row "$what as text: CPU" ms "$cpu" '`perf record -B -N`, `script`' "$theirs" 2
	settle=0.3 beside "$workload" "$sbmon" -a -j "$@"
	row "$what as JSON: CPU" ms "$cpu" '`perf record -B -N`, `script`' "$theirs" 2
}

event_rows '20,000 short-lived programs' "$bin/load loads 20000" --bpf-events
event_rows '10,000 cgroups' churn_cgroups --cgroups
event_rows '5,000 commands with arguments' run_programs --tasks --args
event_rows '5,000 threads' "$bin/load threads 5000" --tasks

storm="$bin/load threads 500000"
beside "$storm" forkstat -e all
forkstat_cpu=$cpu
with_either beside "$storm" "$PERF" record -a -e dummy
perf_cpu=$cpu perf_rss=$rss
# Most of that is a search for build ids at the end, which these options leave out.
with_either beside "$storm" "$PERF" record -B -N -a -e dummy
lean_cpu=$cpu lean_rss=$rss

# Prints how many of the storm's 1,000,000 lines are missing or out of order.
check_storm() {
	awk -F "$1" -v column="$2" '/load/ && /fork|exit/ { seen++ }
		{ time = $column ""; late += time < last; last = time }
		END { print late + (seen < 1000000 ? 1000000 - seen : 0) }' out
}

beside "$storm" "$sbmon" -a --tasks
row '500,000 threads as text: CPU' ms "$cpu" '`forkstat -e all`' "$forkstat_cpu" 10
row 'the same: memory' MB "$rss" '`perf record`' "$perf_rss" 3
bound 'the same: lost or out of order' lines "$(check_storm ' ' 1)" == 0
beside "$storm" "$sbmon" -a --tasks -j
row '500,000 threads as JSON: CPU' ms "$cpu" '`forkstat -e all`' "$forkstat_cpu" 10
row 'the same: memory' MB "$rss" '`perf record`' "$perf_rss" 3
row 'the same' MB "$rss" '`perf record -B -N`' "$lean_rss" 3
bound 'the same: lost or out of order' lines "$(check_storm '[:,]' 4)" == 0

beside "$storm" "$sbmon" -a -q --bpf-events --save storm.data
row '500,000 threads saved: CPU' ms "$cpu" '`perf record`' "$perf_cpu" 2
row 'the same' ms "$cpu" '`perf record -B -N`' "$lean_cpu" 2
timed 3 dd if=storm.data of=copy.data bs=1M
figure 'floor: writing that file with `dd`' ms "$cpu"
"$sbmon" replay --tasks storm.data >out
bound 'the same: lost or out of order' lines "$(check_storm ' ' 1)" == 0
