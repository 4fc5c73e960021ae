# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2016 # "run" sets the variables, and backticks are Markdown

perf_off_cpu() { "$PERF" record -o perf.data --off-cpu -e dummy -- "$bin/pingpong"; }
our_off_cpu() { "$sbmon" record --off-cpu -e dummy -- "$bin/pingpong"; }
bcc_off_cpu() {
	helpers=()
	start_helper offcputime
	sleep 1.5
	unobserved
	stop_helpers
}

race unobserved perf_off_cpu our_off_cpu bcc_off_cpu
peer='`perf record --off-cpu`'
row 'added to a switch' ns "${added[our_off_cpu]}" "$peer" "${added[perf_off_cpu]}" 4
row 'the same' ns "${added[our_off_cpu]}" '`offcputime`' "${added[bcc_off_cpu]}" 8

rest=1.2 timed 5 "$PERF" record --off-cpu -e dummy -- true
start=$wall
rest=1.2 timed 5 "$sbmon" record --off-cpu -e dummy -- true
row 'start and stop' ms "$wall" "$peer" "$start" 3

# footprint TOOL PID: the resident megabytes of a recorder, plus those of its BPF maps.
footprint() {
	local recorder

	"$1" record -o perf.data --off-cpu -e dummy -p "$2" 2>>log &
	recorder=$!
	sleep 4
	awk '/^map_type/ { map = FILENAME } /^memlock/ && map == FILENAME { bytes = $2 }
		/^map_id/ && map == FILENAME && !seen[$2]++ { sum += bytes / 1048576 }
		/^VmRSS/ { sum += $2 / 1024 } END { print sum }' /proc/$recorder/fdinfo/* /proc/$recorder/status
	kill $recorder
	wait $recorder || true
}

hold sleepers 1
few=$(footprint "$sbmon" "${helpers[-1]}")
row 'memory and maps, a small target' MB "$few" "$peer" "$(footprint "$PERF" "${helpers[-1]}")" 3
hold sleepers 10000
many=$(footprint "$sbmon" "${helpers[-1]}")
bound "the same for each of 10,000 threads ($(printf %.0f "$many") MB)" KB "$(calc "($many - $few) * 1024 / 10000")" '<' 16
stop_helpers

build_a_while() {
	timeout 20 sh -c "while make -B -j$(nproc) -C '$tree' O='$work/build'; do :; done" || true
}
beside build_a_while "$PERF" record -a -g -e cpu-clock -F $((50000 / $(nproc))) -m 16M
samples=$("$sbmon" replay --summary -j perf.data | jq .records.SAMPLE)
timed 1 "$PERF" report --stdio
theirs=$wall
for format in text folded json svg pprof; do
	timed 3 "$sbmon" report --format $format
	row "report on $samples samples of a build: $format" ms "$wall" '`perf report --stdio`' "$theirs" 3
done
