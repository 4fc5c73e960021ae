# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2016 # "run" sets the variables, and backticks are Markdown

# report_rows WHAT RUNS TIMES
report_rows() {
	local what

	what="$("$sbmon" replay --summary -j perf.data | jq .records.SAMPLE) $1"
	rival '`perf report --stdio`' $(($2 / 4 + 1)) "$PERF" report --stdio
	for format in text folded json svg pprof; do
		duel "$what: $format" "$3" "$2" "$sbmon" report --format $format
	done
	duel "$what: the library, in \`hot-stack.c\`" 2 "$2" "$bin/hot-stack"
}

"$sbmon" record --off-cpu -- sh -c 'seq 300000 | sort -R | gzip | cksum' >>log 2>&1
report_rows 'samples of a pipeline' 9 2

build_a_while() {
	timeout 20 sh -c "while make -B -j$(nproc) -C '$tree' O='$work/build'; do :; done" || true
}
beside build_a_while "$PERF" record -a -g -e cpu-clock -F $((50000 / $(nproc))) -m 16M
report_rows "samples of a build, perf's file" 3 3

"$sbmon" record --off-cpu -e dummy --off-cpu-thresh 0.001 -- "$PERF" bench sched pipe -l 3500000 >>log 2>&1
report_rows 'waits for a pipe' 1 3
