#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The formats and filters of sbmon report.

load ../support/cli
load ../report/recordings

@test "folded stacks are outermost first, in microseconds, merged by name" {
	shop
	same "$(folded)" "client;serve_[k] 8000
server;serve_[k];lock_[k] 50000
server;serve_[k];parse_[k] 2000
server-io;serve_[k];lock_[k] 40000"
	contains "$(<warnings)" "page-faults are left out"
}

@test "the text has the threads, and then the heaviest stack" {
	shop
	run -0 --separate-stderr sbmon report --limit 1
	same "$(tr -s ' ' <<<"$output")" "5 samples of 3 threads over 5.00us

 PID TID COMM RUNNING RUNNABLE BLOCKED (UNINTERRUPTIBLE)
 10 10 server 2.00ms - 50.0ms -
 ... and 2 more threads

 50.0% 50.0ms blocked in server (thread 10), 1 sample
 kernel lock < serve

 50.0% in 3 more stacks: see --limit"
}

@test "JSON has the threads' times, with null for what the file does not tell" {
	shop
	sbmon report -o out.json
	same "$(jq -c '.threads[0] | [.pid, .tid, .comm, .running_ns, .runnable_ns, .blocked_ns]' out.json)" \
		'[10,10,"server",2000000,null,50000000]'
	same "$(jq -c '. as $all | .stacks[1] | [.tid, .state, .value, $all.frames[.frames[]].function]' out.json)" \
		'[11,"blocked",40000000,"serve","lock"]'
}

@test "filters take what people type" {
	shop
	same "$(folded --pid ' 20, ')" "client;serve_[k] 8000"
	same "$(folded -t 11 -p 20 | cut -d';' -f1 | xargs)" "client server-io"
	same "$(folded --comm server --state 'Off-CPU,')" "server;serve_[k];lock_[k] 50000"
	same "$(folded --comm 'serv.*' --state running)" "server;serve_[k];parse_[k] 2000"
	same "$(folded --function ars)" "server;serve_[k];parse_[k] 2000"
	same "$(folded --event CPU-clock)" "server;serve_[k];parse_[k] 2000"
	same "$(folded --event page-faults)" "client;parse_[k] 37"
	same "$(folded --pid 99)" ""
	contains "$(<warnings)" "no sample of perf.data passes"
}

@test "bad requests are refused, and cost no file" {
	shop
	echo earlier >out.txt
	run -2 sbmon report --format png
	contains "$output" "folded, json, pprof, svg, text"
	run -2 sbmon report --state asleep
	run -2 sbmon report --pid one
	run -2 sbmon report --comm '('
	run ! sbmon report -o ./perf.data
	run -1 sbmon report --event cycles -o out.txt
	contains "$output" "it has samples of offcpu-time"
	run -1 sbmon report -i missing -o out.txt
	run -1 sbmon report -o /dev/full
	same "$(<out.txt)" earlier
	same "$(folded -i - <perf.data | wc -l)" 4
}

@test "cycles become time, shared out by their periods" {
	forge >perf.data <<-END
		event 0 0 1000 cycles:P
		comm 1 1 light
		comm 2 2 heavy
		sample 0 1 1 100
		sample 0 2 2 300
	END
	same "$(folded -e cycles)" "heavy;[unknown] 1500
light;[unknown] 500"
}

@test "a thread keeps its name after its exit, and its number's next owner is another" {
	forge >perf.data <<-END
		event 1 10 0 offcpu-time
		comm 1 1 shell
		fork 5 1
		exec 5 first
		exit 5
		sample 0 5 5 2000
		fork 5 1
		sample 0 5 5 1000
	END
	same "$(sbmon report --format json | jq -c '[.threads[] | [.tid, .comm, .blocked_ns]]')" \
		'[[5,"first",2000],[5,"shell",1000]]'
}

@test "hostile names stay text in every format" {
	printf '%s\n' 'event 1 10 0 offcpu-time' $'comm 1 1 a;b\e[2J\xff"' \
		$'ksymbol 0xffffffffc0000000 16 </title><script>&]]>\r;' \
		'sample 0 1 1 1000 0xffffffffc0000001' | forge >perf.data
	same "$(folded)" 'a\x3bb\x1b[2J\xff";</title><script>&]]>\x0d\x3b_[k] 1'
	run -1 grep -P '[^\n -~]' <(sbmon report; sbmon report -v)
	same "$(sbmon report --format json | jq -r '.frames[0].function')" $'</title><script>&]]>\r;'
	sbmon report -o out.svg
	same "$(xmllint --xpath 'count(//*[local-name() = "script"])' out.svg)" 1
}

@test "a recording without samples gives an empty report in every format" {
	forge >perf.data <<<'event 1 0 1000 cpu-clock'
	for format in text folded json svg pprof; do
		run -0 sbmon report --format "$format" -o "out.$format"
		contains "$output" "has no samples"
	done
	same "$(jq -c .threads out.json)" '[]'
	xmllint --noout out.svg
	gzip -t <out.pprof
}

@test "pprof reads the profile" {
	shop
	sbmon report -o out.pb.gz
	run -0 go tool pprof -top -unit ms out.pb.gz
	contains "$output" "of 100ms total"
	same "$(awk '$6 ~ /^(lock|parse|serve)$/ { print $6, $1, $4 }' <<<"$output" | xargs)" \
		"lock 90ms 90ms serve 8ms 100ms parse 2ms 2ms"
	contains "$(go tool pprof -top -unit ms -tagfocus state=running out.pb.gz)" "accounting for 2ms"
	contains "$(go tool pprof -top -unit ms -tagfocus tid=11 out.pb.gz)" "accounting for 40ms"
}

@test "the flame graph zooms and searches in a browser" {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		--disable-background-networking --disable-component-update --user-data-dir=profile)

	((EUID)) || flags+=(--no-sandbox)
	shop
	sbmon report -o out.svg
	run -1 grep -E 'href|src=|url\(' out.svg
	{
		head -n -1 out.svg
		echo "<script><![CDATA[$(<"$SOURCE/tests/report/drive.js")]]></script></svg>"
	} >driven.svg
	same "$(chromium "${flags[@]}" --dump-dom "file://$PWD/driven.svg" 2>log | grep -o '>seen: [^<]*')" \
		">seen: parse=2 lock=50+40 differ=true, parse=4 lock=96 client=, 92.0% matches lit=true, client=8 lit=false"
}

@test "perf's call graphs have perf's totals" {
	"$PERF_6_12" record -q -e cpu-clock -g named-fp spin
	same "$(sbmon report --format json | jq .value)" \
		"$("$PERF_6_12" script -G -F period | awk '{ sum += $1 } END { printf "%.0f", sum }')"
	contains "$(folded | sort -k2 -n | tail -n 1)" "named-fp;"
	contains "$(folded | sort -k2 -n | tail -n 1)" ";count_down "
	"$PERF_6_12" record -q -e cpu-clock -g dd if=/dev/zero of=/dev/null bs=1M count=4000
	contains "$(folded)" ";vfs_read_[k];"
}

@test "perf's off-CPU samples have perf's totals" {
	# Several, as perf misses a wait now and then.
	"$PERF_6_12" record -q --off-cpu -e dummy sh -c 'for i in 1 2 3 4 5 6; do named-fp sleep; done'
	same "$(sbmon report --format json | jq '[.threads[].blocked_ns] | add')" \
		"$("$PERF_6_12" script -G -F period | awk '{ sum += $1 } END { printf "%.0f", sum }')"
	contains "$(folded)" "clock_nanosleep "
}

@test "the stacks that perf copies are unwound" {
	"$PERF_6_12" record -q -e cpu-clock -F 99 --call-graph dwarf named spin
	contains "$(folded | sort -k2 -n | tail -n 1)" ";main;spin"
}

@test "the text adds a hot function up over its stacks, and folds recursion" {
	forge >perf.data <<-END
		event 1 0 1000 cpu-clock
		ksymbol 0xffffffffc0000000 0x100 walk
		ksymbol 0xffffffffc0000100 0x100 compare
		sample 0 1 1 4000 0xffffffffc0000010 0xffffffffc0000010 0xffffffffc0000020
		sample 0 1 1 3000 0xffffffffc0000110
		sample 0 1 1 3000 0xffffffffc0000110 0xffffffffc0000010
	END
	run -0 sbmon report
	contains "$output" $'FUNCTIONS\n 60.0%  compare\n 40.0%  walk\n'
	contains "$output" $'kernel  walk x3\n'
}

@test "a recording's stacks add up to its threads' times, and name the line and the waker" {
	local waits

	waits=$(grep -n 'line that waits' "$SOURCE/tests/workloads/named.c" | cut -d: -f1)
	sbmon record --off-cpu --wakers named sleep
	run -0 sbmon report --limit 1
	contains "$output" "usleep < doze (named.c:$waits) < genuine"
	contains "$output" "woken by  timer 100%"
	sbmon report -o out.json
	for state in runnable interruptible uninterruptible; do
		same "$(jq "[.threads[].${state}_ns] | add" out.json)" \
			"$(sbmon report --format json --state "$state" | jq .value)"
	done
	same "$(jq -r '.stacks[0] | [.state, .wakers[0].cause] | join(" ")' out.json)" "interruptible timer"
	same "$(unprivileged sbmon report --format folded -i - <perf.data)" "$(folded)"
}
