# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2016 # "run" sets the variables, and backticks are Markdown

scrape_ms() {
	for _ in {1..21}; do
		curl -fsS --noproxy '*' -o scrape -w '%{time_total}\n' "$url"
		sleep 0.3
	done | sort -n | awk 'NR == 11 { print $1 * 1000 }'
}

# idle_rows WHAT PID
idle_rows() {
	local before

	sleep 2
	before=$(cpu_of "$2")
	sleep 20
	bound "\`$1\`, idle: CPU" % "$(calc "($(cpu_of "$2") - $before) / 200")" '<' 0.2
	bound "\`$1\`, idle: memory" MB "$(rss_of "$2")" '<' 20
}

start_server
idle_rows serve "$server"
stop_helpers
start_helper "$sbmon" top
idle_rows top "${helpers[-1]}"
stop_helpers

make_cgroups 1000
hold programs 1000
start_server
small=$(scrape_ms)
bound 'a scrape of 1,000 cgroups and 1,000 programs' ms "$small" '<' 20
stop_helpers
make_cgroups 10000
hold programs 10000
start_server
bound 'ten times as many' times "$(calc "$(scrape_ms) / $small")" '<=' 10
stop_helpers
remove_cgroups

rival '`bpftool feature probe`' 3 bpftool feature probe
duel '`doctor`' 2 3 "$sbmon" doctor

hold programs 5000
rival '`bpftool prog list`' 5 bpftool prog list
for format in -b -j; do
	timed 1 "$sbmon" top $format -d 0.2 -n 1
	first=$cpu
	timed 1 "$sbmon" top $format -d 0.2 -n 21 --save top.data
	row "\`top $format\`, 5,000 programs: CPU for a refresh" ms "$(calc "($cpu - $first) / 20")" "$peer" "$peer_cpu" 2
	timed 3 "$sbmon" top $format --input top.data
	row 'the same, replayed' ms "$(calc "$cpu / 21")" "$peer" "$peer_cpu" 2
done
