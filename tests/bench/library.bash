# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2016 # "run" sets the variables, and backticks are Markdown

bound 'load to callback, 99th percentile' ms "$("$bin/embed" latency)" '<' 5
bound 'nothing happening' 'wake-ups/s' "$("$bin/embed" idle)" '<=' 1
bound '`sbmon_stop`, longest of 20' ms "$("$bin/embed" stop)" '<' 10
start_helper "$bin/load" threads 100000000
bound 'the same under a flood, drain included' ms "$("$bin/embed" stop)" '<' 10
stop_helpers

figure '`sbmon_flush`' us "$("$bin/embed" flush)"
figure '`sbmon_subscribe` and `sbmon_unsubscribe`' us "$("$bin/embed" subscribe)"
row '`sbmon_find_task`' us "$("$bin/embed" find)" 'reading `/proc/PID/stat`' "$("$bin/embed" read /proc/$$/stat)" 2
for count in 100 1000 10000; do
	make_cgroups $count
	row "\`sbmon_tick\`, $count cgroups" us "$("$bin/embed" tick "$cgroup/.*")" 'reading each `cpu.stat`' \
		"$(cd "$mount/$cgroup" && "$bin/embed" read g*/cpu.stat)" 2
done
