# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2016 # "run" sets the variables, and backticks are Markdown

# replay_rows WHAT FILE RUNS TIMES
replay_rows() {
	local what=$1 file=$2 runs=$3 most_rss

	rival '`perf script`' $((runs / 6 + 1)) "$PERF" script --show-task-events -i "$file"
	duel "$what: text" "$4" "$runs" "$sbmon" replay --tasks "$file"
	most_rss=$rss
	duel "$what: JSON" "$4" "$runs" "$sbmon" replay --tasks -j "$file"
	bound "$what: memory" MB "$(calc "($rss > $most_rss ? $rss : $most_rss)")" '<' 32
	rival '`perf report --stat`' "$runs" "$PERF" report --stat -i "$file"
	duel "$what: summary" 2 "$runs" "$sbmon" replay --summary "$file"
}

# callback_row WHAT FILE
callback_row() {
	bound "$1: to a callback" 'M records/s' \
		"$(for _ in 1 2 3; do "$bin/embed" deliver "$2"; done | sort -n | sed -n 2p)" '>=' 10
}

# record_storm THREADS [WRAPPER...]: perf and sbmon record the same one.
record_storm() {
	"${@:2}" "$sbmon" -a -q --bpf-events --save own.data -- \
		"$PERF" record -B -N -a -e dummy -m 4M -o perf.data -- "$bin/load" threads "$1" 2>>log
}

record_storm 500
replay_rows "1,000 records, perf's file" perf.data 11 2

record_storm 500000 "$sbmon" -a -q --bpf-events -z --save packed.data --
replay_rows "1 M records, perf's file" perf.data 5 20
callback_row "1 M records, perf's file" perf.data
replay_rows '1 M records, our dump' own.data 5 20
callback_row '1 M records, our dump' own.data
replay_rows '1 M records, compressed' packed.data 5 2

watch_storm() {
	record_storm 5000000
}

# Both forms are printed from the one storm, which takes over a minute.
"$bin/measure" json.result "$sbmon" -a --tasks -j -o /dev/null 2>>log &
printer=$!
beside watch_storm "$sbmon" -a --tasks -o /dev/null
text_cpu=$cpu
kill $printer
wait $printer
read -r _ json_cpu _ <json.result
rival '`perf script`' 1 "$PERF" script --show-task-events
row '10 M records, live: text, CPU' ms "$text_cpu" "$peer alone" "$peer_cpu" 2
row '10 M records, live: JSON, CPU' ms "$json_cpu" "$peer alone" "$peer_cpu" 2
duel "10 M records, perf's file: text" 20 1 "$sbmon" replay --tasks perf.data
duel "10 M records, perf's file: JSON" 20 1 "$sbmon" replay --tasks -j perf.data
bound "10 M records, perf's file: memory" MB "$rss" '<' 32
rival '`perf report --stat`' 3 "$PERF" report --stat
duel "10 M records, perf's file: summary" 2 3 "$sbmon" replay --summary perf.data
callback_row "10 M records, perf's file" perf.data
