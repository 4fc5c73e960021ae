# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Makes recordings with tests/workloads/forge.c, whose answers are known.

# So that neither perf nor sbmon sees the user's cache of binaries.
export HOME=${BATS_TEST_TMPDIR-}

build_id() {
	readelf -n "$1" 2>/dev/null | awk '/Build ID/ { print $3; exit }'
}

# address PROGRAM FUNCTION: just inside it, where one_sample maps the program.
address() {
	nm "$1" | awk -v name="$2" '$3 == name { print "0x1" substr($1, 10); exit }' |
		{ read -r start && echo $((start + 1)); }
}

# one_sample PATH BUILD_ID ADDRESS...: writes perf.data.
one_sample() {
	forge >perf.data <<-END
		event 1 0 1000 cpu-clock
		comm 7 7 job
		mmap 7 0x10000000 0x100000 0 $2 $1
		sample 0 7 7 1000 ${*:3}
	END
}

# Two processes and a thread, on and off the CPU. The names are those of BPF symbols.
shop() {
	forge >perf.data <<-END
		event 1 0 1000 cpu-clock
		event 1 10 0 offcpu-time
		event 1 2 0 page-faults
		ksymbol 0xffffffffc0000000 0x100 serve
		ksymbol 0xffffffffc0000100 0x100 lock
		ksymbol 0xffffffffc0000200 0x100 parse
		comm 10 10 server
		comm 10 11 server-io
		comm 20 20 client
		sample 0 10 10 1000000 0xffffffffc0000210 0xffffffffc0000010
		sample 0 10 10 1000000 0xffffffffc0000220 0xffffffffc0000010
		sample 1 10 10 50000000 0xffffffffc0000110 0xffffffffc0000010
		sample 1 10 11 40000000 0xffffffffc0000110 0xffffffffc0000010
		sample 1 20 20 8000000 0xffffffffc0000010
		sample 2 20 20 37 0xffffffffc0000210
	END
}

folded() {
	sbmon report --format folded "$@" 2>warnings
}
