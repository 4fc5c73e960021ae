#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The library's ABI against that of each release, and the proof that the check can tell.

load ../support/cli

ABI=$SOURCE/tests/abi

# describe FOLDER [INCLUDE_FOLDER [LIBRARY]]
describe() {
	mkdir -p "$1"
	"$ABI/describe" "${2:-$SOURCE/core/include}" "${3:-$BUILD/libsbmon.so}" "$1"
}

# with_headers SED_SCRIPT: compares edited headers with the present ones.
with_headers() {
	[[ -e old ]] || describe old
	cp -RT "$SOURCE/core/include" include
	sed -i -E "$1" include/sbmon/*.h
	! diff -r "$SOURCE/core/include" include >/dev/null && describe new include || return 2
	"$ABI/compare" old new
}

# with_versions SCRIPT: compares two libraries, of which the old one has a and b in node V1.
with_versions() {
	local name

	echo 'void a(void) {} void b(void) {} void c(void) {}' >stub.c
	echo 'V1 { global: a; b; local: *; };' >old.map
	echo "$1" >new.map
	for name in old new; do
		cc -shared -fPIC -Wl,--version-script=$name.map -o $name.so stub.c &&
			describe $name '' $name.so || return 2
	done
	"$ABI/compare" old new
}

# appending STRUCT MEMBERS: prints the sed script.
appending() {
	echo "/^struct $1 \{/,/^\};/s/^\};/$2 };/"
}

@test "the library keeps the ABI of each release" {
	describe now
	for release in "$ABI"/*/; do
		"$ABI/compare" "$release" now
	done
}

@test "the check allows additions" {
	with_headers "$(appending sbmon_perf_event 'bool more;')
		$(appending sbmon_sample 'int more; const struct sbmon_new_type *most;')
		$(appending sbmon_opts 'uint64_t more;')
		s/struct sbmon_bpf_usage \*bpf_usage;/& const char *more;/
		s/SBMON_LOSS_CPUS,/& SBMON_LOSS_MORE = 99,/
		s/^struct sbmon;/& int sbmon_more(void);/"
	with_versions 'V1 { global: a; b; local: *; }; V2 { global: c; } V1;'
}

@test "the check refuses any other change of a type" {
	local change

	for change in 's/int32_t ppid, ptid;/int32_t ptid, ppid;/' \
		's/bool foreign;/& bool in_padding;/' \
		's/uint64_t runs, run_ns;/& uint64_t inserted;/' \
		's/bool has_progs;//' \
		's/uint32_t nr_counters;/int32_t nr_counters;/' \
		's/const struct sbmon_lost \*lost;/const struct sbmon_exit *lost;/' \
		"s/uint64_t ip, address,/uint64_t address, ip,/; $(appending sbmon_sample 'long more;')" \
		"$(appending sbmon_value 'uint64_t more;')" \
		"$(appending sbmon_jit_range 'uint32_t in_padding;')" \
		's/(SBMON_SAVE_ZSTD = 1 <<) 0/\1 1/' \
		's/SBMON_LOSS_MEMORY,/SBMON_LOSS_INSERTED, &/' \
		's/SBMON_MEANS_CACHE_MISSES,//' \
		's/(SBMON_FRAME_CUT 0x)f/\1e/' \
		's/(sbmon_unsubscribe\(.*) int id/\1 long id/' \
		's/^int sbmon_tick\(.*//'; do
		echo "$change"
		run -1 with_headers "$change"
		contains "$output" 'changes summary'
	done
}

@test "the check refuses any other change of the symbols" {
	run -1 with_versions 'V1 { global: a; local: *; };'
	contains "$output" 'b@@V1'
	run -1 with_versions 'V1 { global: a; local: *; }; V2 { global: b; } V1;'
	contains "$output" 'b@@V1'
	run -1 with_versions 'V1 { global: a; b; c; local: *; };'
	contains "$output" 'c is new in V1'
	run -1 with_versions 'V1 { global: a; b; };'
	contains "$output" 'c has no version'
}
