# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2016 # "run" sets the variables, and backticks are Markdown

# replay_rows WHAT FILE RUNS
replay_rows() {
	local what=$1 file=$2 script_wall stat_wall most_rss

	timed 1 "$PERF" script --show-task-events -i "$file"
	script_wall=$wall
	timed "$3" "$PERF" report --stat -i "$file"
	stat_wall=$wall

	timed "$3" "$sbmon" replay --tasks "$file"
	row "$what: text" ms "$wall" '`perf script`' "$script_wall" 20
	most_rss=$rss
	timed "$3" "$sbmon" replay --tasks -j "$file"
	row "$what: JSON" ms "$wall" '`perf script`' "$script_wall" 20
	bound "$what: memory" MB "$(calc "($rss > $most_rss ? $rss : $most_rss)")" '<' 32
	timed "$3" "$sbmon" replay --summary "$file"
	row "$what: summary" ms "$wall" '`perf report --stat`' "$stat_wall" 2
	bound "$what: to a callback" 'M records/s' \
		"$(for _ in 1 2 3; do "$bin/embed" deliver "$file"; done | sort -n | sed -n 2p)" '>=' 10
}

# record_storm THREADS: perf and sbmon record the same one.
record_storm() {
	"$sbmon" -a -q --bpf-events --save own.data -- \
		"$PERF" record -a -e dummy -m 4M -o perf.data -- "$bin/load" threads "$1" 2>>log
}

record_storm 500000
replay_rows "1 M records, perf's file" perf.data 5
replay_rows '1 M records, our dump' own.data 5
record_storm 5000000
replay_rows "10 M records, perf's file" perf.data 1
