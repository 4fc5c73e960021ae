# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2016 # "run" sets the variables, and backticks are Markdown

start_and_stop() {
	local theirs

	timed 3 "$PERF" record -a -e dummy -- true
	theirs=$wall
	timed 11 "$sbmon" -a --bpf-events -- true
	row "start and stop$1" ms "$wall" '`perf record -a -e dummy`' "$theirs" "$2"
}

start_and_stop '' 20
hold programs 5000
start_and_stop ', 5,000 programs' 10
ours=$wall
timed 11 bpftool prog list
row 'the same' ms "$ours" '`bpftool prog list`' "$wall" 1
stop_helpers

storm="$bin/load threads 500000"
beside "$storm" forkstat -e all
forkstat_cpu=$cpu
beside "$storm" "$PERF" record -a -e dummy
perf_cpu=$cpu perf_rss=$rss
# Most of that is a search for build ids at the end, which these options leave out.
beside "$storm" "$PERF" record -B -N -a -e dummy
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
"$sbmon" replay --tasks storm.data >out
bound 'the same: lost or out of order' lines "$(check_storm ' ' 1)" == 0

bound 'load to callback, 99th percentile' ms "$("$bin/embed" latency)" '<' 5
bound 'nothing happening' 'wake-ups/s' "$("$bin/embed" idle)" '<=' 1
bound 'stop, longest of 20' ms "$("$bin/embed" stop)" '<' 10
start_helper "$bin/load" threads 100000000
bound 'the same under a flood, drain included' ms "$("$bin/embed" stop)" '<' 10
