#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Where a report finds names, and where it must not.

load ../support/cli
load ../report/recordings

# A copy of the workload as ./program, and a sample in it.
sample_program() {
	cp "$BUILD/tests/workloads/named" program
	ID=$(build_id program)
	one_sample "$PWD/program" "$ID" "$(address program genuine)"
}

split_off_debug_file() {
	objcopy --only-keep-debug --compress-debug-sections program "$1"
	strip program
}

@test "a replaced binary lends no names, and a copy of the true one does" {
	sample_program
	same "$(folded)" "job;genuine 1"
	mkdir copies
	cp program copies
	cp "$BUILD/tests/workloads/impostor" program
	same "$(folded)" "job;[program] 1"
	contains "$(<warnings)" "no names for $PWD/program"
	same "$(folded --debug-dir copies)" "job;genuine 1"
}

@test "without a build id, a file that was rewritten or replaced lends no names" {
	cp "$BUILD/tests/workloads/named-no-id" program
	"$PERF_6_12" record -q -e cpu-clock ./program spin
	contains "$(folded)" ";count_down "
	sleep 0.05
	cp "$BUILD/tests/workloads/impostor-no-id" program
	run -1 grep count_down <(folded)
	cp program other
	mv other program
	touch perf.data
	run -1 grep count_down <(folded)
}

@test "perf's cache names what has been replaced since" {
	cp "$BUILD/tests/workloads/named" program
	"$PERF_6_12" record -q -e cpu-clock ./program spin
	rm program
	contains "$(folded)" ";count_down "
}

@test "a debug file is found by its build id, with lines and inlined functions" {
	local waits inlines

	waits=$(grep -n 'line that waits' "$SOURCE/tests/workloads/named.c" | cut -d: -f1)
	inlines=$(grep -n 'line that inlines' "$SOURCE/tests/workloads/named.c" | cut -d: -f1)
	sample_program
	one_sample "$PWD/program" "$ID" $((0x10000000 + 0x$(objdump -d program |
		sed -n 's/^ *\(.*\):.*call.*usleep.*/\1/p')))
	mkdir -p "debug/.build-id/${ID:0:2}"
	split_off_debug_file "debug/.build-id/${ID:0:2}/${ID:2}.debug"
	same "$(folded --lines)" "job;[program] 1"
	same "$(folded --debug-dir debug)" "job;genuine 1"
	same "$(folded --debug-dir debug --lines)" "job;genuine (named.c:$inlines);doze (named.c:$waits) 1"
}

@test "a debug link is followed, but not to another build's file" {
	sample_program
	split_off_debug_file program.debug
	objcopy --add-gnu-debuglink=program.debug program
	same "$(folded)" "job;genuine 1"
	objcopy --only-keep-debug "$BUILD/tests/workloads/impostor" program.debug
	same "$(folded)" "job;[program] 1"
}

@test "dwz's shared file gives lines, and a FIFO in its place does not block" {
	sample_program
	cp "$BUILD/tests/workloads/impostor" other
	dwz -m shared -M shared program other
	contains "$(folded --lines)" "job;genuine (named.c:"
	rm shared
	mkfifo shared
	same "$(timeout 20 sbmon report --format folded --lines)" "job;genuine 1"
}

@test "split DWARF gives lines, and a FIFO in place of its .dwo does not block" {
	cc -D_GNU_SOURCE -I"$SOURCE/tests" -O2 -g -gsplit-dwarf -c "$SOURCE/tests/workloads/named.c"
	cc -o program named.o
	rm named.dwo
	mkfifo named.dwo
	one_sample "$PWD/program" "$(build_id program)" "$(address program genuine)"
	contains "$(timeout 20 sbmon report --format folded --lines)" "job;genuine (named.c:"
}

@test "a program that has only a packed .debug_frame is unwound" {
	objcopy --compress-debug-sections "$BUILD/tests/workloads/named-debug-frame" program
	sbmon record -q --off-cpu -e dummy ./program
	contains "$(folded)" ";main;genuine;"
}

@test "a report needs no /proc" {
	sample_program
	same "$(unshare -m sh -c 'mount -t tmpfs none /proc && sbmon report --format folded')" "job;genuine 1"
}

@test "a recorder reads a binary's tables once, however often it runs" {
	local size section

	cp "$(type -P sleep)" program
	# shellcheck disable=SC2016 # for the inner shell
	strace -f -b execve -o calls -e trace=pread64,newfstatat,openat -P "$PWD/program" \
		sbmon record -q --off-cpu -e dummy sh -c 'for _ in $(seq 30); do ./program 0.002; done'
	for section in .eh_frame .dynsym; do
		size=$(objdump -h program | awk -v name=$section '$2 == name { print $3 }')
		same "$section $(grep -cE "pread64.* = $((0x$size))$" calls)" "$section 1"
	done
	same "$(grep -c O_PATH calls)" 1
}

@test "symbols are read from .gnu_debugdata" {
	sample_program
	split_off_debug_file mini
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz program
	same "$(folded)" "job;genuine 1"
}

@test "C++ and Rust names are demangled" {
	sample_program
	objcopy --redefine-sym genuine=_ZN2db4Pool4waitEi --redefine-sym main=_RNvCs1_3app4main program
	one_sample "$PWD/program" "$ID" "$(address program _ZN2db4Pool4waitEi)" \
		"$(address program _RNvCs1_3app4main)"
	same "$(folded)" "job;app::main;db::Pool::wait 1"
}

@test "a child has its parent's mappings until it execs, and its own are not its parent's" {
	local at other=$BUILD/tests/workloads/impostor

	sample_program
	at=$(address program genuine)
	forge >perf.data <<-END
		event 1 0 1000 cpu-clock
		comm 7 7 parent
		mmap 7 0x10000000 0x100000 0 $ID $PWD/program
		fork 8 7
		comm 8 8 child
		sample 0 8 8 1000 $at
		mmap 8 0x10000000 0x100000 0 $(build_id "$other") $other
		sample 0 8 8 2000 $at
		sample 0 7 7 3000 $at
		exec 8 new
		sample 0 8 8 4000 $at
		exit 7
		sample 0 7 7 5000 $at
	END
	same "$(folded | xargs)" "child;genuine 1 child;impostor 2 new;[unknown] 4 parent;genuine 8"
}

@test "a BPF program's address has the name that it had at the time" {
	forge >perf.data <<-END
		event 1 0 1000 cpu-clock
		comm 7 7 job
		ksymbol 0xffffffffc0000000 64 bpf_prog_1_first
		sample 0 7 7 1000 0xffffffffc0000008
		unksymbol 0xffffffffc0000000 64 bpf_prog_1_first
		sample 0 7 7 2000 0xffffffffc0000008
		ksymbol 0xffffffffc0000000 64 bpf_prog_2_second
		sample 0 7 7 3000 0xffffffffc0000008
	END
	same "$(folded | xargs)" "job;[kernel]_[k] 2 job;bpf_prog_1_first_[k] 1 job;bpf_prog_2_second_[k] 3"
}

@test "another kernel's names come from a copy of its kallsyms, moved to where it lay" {
	forge >perf.data <<-END
		event 1 0 1000 cpu-clock
		comm 7 7 job
		mmap -1 0xffffffff85000000 0x1000 0xffffffff85000000 abcdef [kernel.kallsyms]_text
		sample 0 7 7 1000 0xffffffff85000110
		sample 0 7 7 2000 0xffffffff85000210
	END
	same "$(folded)" "job;[kernel]_[k] 3"
	contains "$(<warnings)" "no names for the kernel"
	mkdir -p debug/.build-id/ab/cdef
	printf 'ffffffff81000%s\n' '000 T _text' '100 T __sched_text_start' '100 t __schedule' \
		'200 D data' >debug/.build-id/ab/cdef/kallsyms
	same "$(folded --debug-dir debug | xargs)" "job;[kernel]_[k] 2 job;__schedule_[k] 1"
}

@test "a path that names a FIFO, a device or a huge file does no harm" {
	sample_program
	mkfifo fifo
	truncate -s 1T huge
	for path in "$PWD/fifo" /dev/zero /proc/self/maps "$PWD/huge" "$PWD"; do
		one_sample "$path" "$ID" 0x10001000
		same "$(timeout 20 sbmon report --format folded --lines)" "job;[${path##*/}] 1"
	done
}

@test "no debuginfod server is asked, and nothing is run" {
	sample_program
	strip program
	DEBUGINFOD_URLS=file://$PWD/server strace -f -o calls -e trace=%file,%network sbmon report --lines
	same "$(grep -c execve calls)" 1
	run -1 grep -E 'socket|debuginfod|/server' calls
}

@test "one file under a thousand paths is read once" {
	local at id i path=$BUILD/sbmon

	at=$(address "$path" main)
	id=$(build_id "$path")
	{
		printf '%s\n' 'event 1 0 1000 cpu-clock' 'comm 7 7 job'
		for ((i = 0; i < 1000; i++)); do
			path=/$path
			printf '%s\n' "mmap 7 0x10000000 0x1000000 0 $id $path" "sample 0 7 7 1000 $at"
		done
	} | forge >perf.data
	ulimit -d 200000
	[[ $(folded --lines) == "job;main (main.c:"*") 1000" ]]
}

@test "the example prints the heaviest stack" {
	sample_program
	cc -I"$SOURCE/core/include" -o hot-stack "$SOURCE/Documentation/examples/hot-stack.c" \
		-L"$BUILD" -lsbmon -Wl,-rpath,"$BUILD"
	contains "$(./hot-stack)" "genuine at tests/workloads/named.c:"
}
