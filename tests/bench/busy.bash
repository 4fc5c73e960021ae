# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2016 # "run" sets the variables, and backticks are Markdown

# recorded WORK COMMAND...: rows for the off-CPU time without a stack, and for the file's growth.
recorded() {
	timed 1 "$sbmon" record --off-cpu -- "${@:2}"
	bound "$1: time without a stack" % "$("$sbmon" report --format folded --state off-cpu 2>>log |
		awk '{ all += $NF } /\[(stack lost|short waits)\]/ { bad += $NF } END { print 100 * bad / all }')" '<' 3
	bound 'the same: file' 'MB/s for each CPU' "$(calc "$(stat -c %s perf.data) / 1000 / $wall / $(nproc)")" '<' 1
}

median() {
	sort -g "$1" | sed -n 8p
}

swarm=$BUILD/tests/workloads/swarm
messaging=("$PERF" bench sched messaging -g 10 -l 500)

recorded '400 busy processes' sh -c 'for i in $(seq 400); do timeout 5 sh -c "while :; do :; done" & done; wait'
recorded '2,000 threads that sleep briefly' "$swarm" sleepers 2000
recorded '2,000 threads that wake at once' "$swarm" herd 2000
recorded 'a build of 32 jobs' make -B -j32 -C "$tree" O="$work/build" "$work/build/library.o"
recorded messaging "${messaging[@]}"

# They take turns, as the cost of the workload itself drifts by more than what is measured.
for _ in $(seq 15); do
	timed 1 "${messaging[@]}"
	alone=$cpu
	timed 1 "$sbmon" record --off-cpu -- "${messaging[@]}"
	calc "$cpu - $alone" >>ours
	timed 1 "$PERF" record --off-cpu -- "${messaging[@]}"
	calc "$cpu - $alone" >>theirs
	timed 1 "$PERF_7_3" record --off-cpu -- "${messaging[@]}"
	calc "$cpu - $alone" >>theirs_7_3
	# Or the next round would pay for the hooks that perf leaves on.
	sleep 1.2
done
row "messaging: added CPU, the recorder's included" ms "$(median ours)" '`perf record --off-cpu`' \
	"$(least "$(median theirs)" "$(median theirs_7_3)")" 2

mkdir copies
for ((i = 0; i < 1000; i++)); do
	cp "$BUILD/tests/workloads/waiter" copies/$i
done
timed 1 "$sbmon" record --off-cpu -- sh -c 'ls copies/* | xargs -P 8 -I {} env {} once'
bound '1,000 binaries: memory' MB "$rss" '<' 150
