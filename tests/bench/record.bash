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

three_programs() {
	local hooks=sched_switch:clock:storage:storage,sched_wakeup:clock:storage

	! grep -qa btf_trace_sched_exit_tp /sys/kernel/btf/vmlinux || hooks+=,sched_exit_tp
	"$bin/floor" $hooks "$bin/pingpong"
}
stack_program() { "$bin/floor" sched_switch:stack "$bin/pingpong"; }

race unobserved perf_off_cpu our_off_cpu bcc_off_cpu three_programs stack_program
peer='`perf record --off-cpu`'
row 'added to a switch' ns "${added[our_off_cpu]}" "$peer" "${added[perf_off_cpu]}" 4
row 'the same' ns "${added[our_off_cpu]}" '`offcputime`' "${added[bcc_off_cpu]}" 8
figure 'floor: the same tracepoints, with two readings of the clock and three look-ups of a thread' ns "${added[three_programs]}"
figure "floor: a program that walks the kernel's stack at each switch" ns "${added[stack_program]}"

rest=1.2 rival "$peer" 5 "$PERF" record --off-cpu -e dummy -- true
rest=1.2 duel 'start and stop' 3 5 "$sbmon" record --off-cpu -e dummy -- true
rest=1.2 rival '`perf record -g`' 3 "$PERF" record -g -- true
rest=1.2 duel 'start and stop, on-CPU' 2 3 "$sbmon" record -g -- true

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

peer='`perf record --off-cpu`'
hold sleepers 1
few=$(footprint "$sbmon" "${helpers[-1]}")
row 'memory and maps, a small target' MB "$few" "$peer" \
	"$(least "$(footprint "$PERF" "${helpers[-1]}")" "$(footprint "$PERF_7_3" "${helpers[-1]}")")" 3
hold sleepers 10000
many=$(footprint "$sbmon" "${helpers[-1]}")
bound "the same for each of 10,000 threads ($(printf %.0f "$many") MB)" KB "$(calc "($many - $few) * 1024 / 10000")" '<' 16
stop_helpers

# Only with "dwarf" does perf get whole stacks from programs without frame pointers.
build_once() { make -B -j"$(nproc)" -C "$tree" O="$work/build" "$work/build/library.o"; }
with_either beside build_once "$PERF" record -a --call-graph dwarf -e cpu-clock -F 999
theirs=$cpu
rival '`perf record --call-graph dwarf`' 1 "$PERF" report --stdio
beside build_once "$sbmon" record -a -g -e cpu-clock -F 999
ours=$cpu
row 'on-CPU stacks of a build: CPU' ms "$ours" "$peer" "$theirs" 2
timed 1 "$sbmon" report
row 'the same with the report, in which perf unwinds them' ms "$(calc "$ours + $cpu")" "$peer, \`report\`" \
	"$(calc "$theirs + $peer_cpu")" 2
