#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# However many or large the binaries are, their names are found within a bounded memory.

load ../support/cli
cap_memory

# make_program FUNCTIONS LENGTH: ./program sleeps in the last of so many, whose names are that long.
make_program() {
	awk -v count="$1" -v size="$2" 'BEGIN {
		while (length(stem) < size) stem = stem "template_argument_" length(stem)
		print ".section .note.GNU-stack\n.text"
		for (i = 1; i < count; i++) print stem i ": ret"
	}' >many.s
	echo '#include <unistd.h>
		int last_function(void) { return usleep(20000); }
		int main(void) { return last_function(); }' >main.c
	gcc -o program many.s main.c
	rm many.s
}

# within MB COMMAND...
within() {
	command time -o peak -f %M "${@:2}"
	echo "$2 $3 took $(<peak) KB" >&2
	(($(<peak) < $1 * 1000))
}

# set_size SECTION BYTES: of ./program, which goes on with a hole.
set_size() {
	local index headers

	index=$(readelf -SW program | sed -n "s/^ *\[ *\([0-9]*\)\] $1 .*/\1/p")
	headers=$(readelf -h program | awk '/Start of section headers/ { print $5 }')
	printf '%08x' "$2" | sed -E 's/(..)(..)(..)(..)/\4\3\2\1/' | tr a-f A-F | basenc -d --base16 |
		dd of=program bs=1 seek=$((headers + 64 * index + 32)) conv=notrunc status=none
	truncate -s 4G program
}

@test "a program with 150 MB of names keeps them" {
	make_program 150000 1000
	within 100 sbmon record -q --off-cpu -e dummy ./program
	contains "$(sbmon report --format folded)" ";main;last_function;"
	address=$(nm program | awk '/argument_[0-9]*140000$/ { print $1 }')
	printf '%s\n' 'event 1 0 1000 cpu-clock' "mmap 7 0 0x100000 0 $(readelf -n program | awk '/Build ID/ { print $3 }') $PWD/program" \
		"sample 0 7 7 1 0x$address" | forge >foreign
	within 100 sbmon report -i foreign --format folded >stacks
	matches "$(<stacks)" 'template_argument_[0-9]*140000 '
}

@test "what has been read of programs that have ended is given back" {
	make_program 20000 100
	for i in $(seq 100); do
		cp program "copy$i"
	done
	# shellcheck disable=SC2016 # for the inner shell
	within 110 sbmon record -q --off-cpu -e dummy -- sh -c 'for each in copy*; do ./$each; rm $each; done'
	same "$(sbmon report --format folded | grep ';main;last_function;' | cut -d ';' -f 1 | sort -u | wc -l)" 100
}

@test "a section that claims more than its file holds is refused and counted" {
	for section in .symtab .strtab .eh_frame; do
		make_program 1 1
		set_size $section 60000000
		within 50 sbmon record --off-cpu -e dummy ./program 2>err
		contains "$(<err)" 'warning: 1 binaries have symbols or unwind tables that are too large'
	done
	gcc -g -o program main.c
	set_size .debug_info 2000000000
	sbmon record -q --off-cpu -e dummy ./program
	within 100 sbmon report >text
	contains "$(<text)" last_function
}
