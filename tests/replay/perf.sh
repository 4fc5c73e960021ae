# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# A file that perf 6.12 wrote. It has no live output, so state.c checks what it holds.

capture() {
	perf record -q -N -B --no-bpf-event -e faults/period=20/,cs -o dump -- \
		actor 'name=star repeat=3 [ fork [ touch=100 ] thread [ ] join ]'
	show
}

show() {
	sbmon replay dump
	sbmon replay dump --summary
}
