# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the suites read what is set here
# What the benchmarks and the soak test share. They work in a folder and a cgroup of their own.

set -euo pipefail
export LC_ALL=C
sbmon=$BUILD/sbmon
bin=$BUILD/tests/bench
tree=$PWD
work=$(mktemp -d "${TMPDIR:-/var/tmp}/sbmon-bench.XXXXXX")
mount=$(findmnt -nf -o TARGET -t cgroup -O perf_event || findmnt -nf -o TARGET -t cgroup2)
test -e "$mount/cgroup.procs"
cgroup=sbmon-bench-$$
helpers=()
chmod 711 "$work"
cd "$work"

# Ends what start_helper began.
stop_helpers() {
	((${#helpers[@]})) || return 0
	kill "${helpers[@]}" 2>/dev/null || true
	wait "${helpers[@]}" 2>/dev/null || true
	helpers=()
}

remove_cgroups() {
	[ ! -d "$mount/$cgroup" ] || find "$mount/$cgroup" -depth -type d -delete
}

finish() {
	local status=$?

	stop_helpers
	remove_cgroups
	((status == 0)) || tail -n 5 "$work/log" >&2
	rm -rf "$work"
}
trap finish EXIT

start_helper() {
	"$@" >helper.out 2>>log &
	helpers+=($!)
}

# hold WHAT COUNT: see load.c
hold() {
	rm -f helper.out
	start_helper "$bin/load" "$@"
	until [ -s helper.out ]; do
		kill -0 "${helpers[-1]}"
		sleep 0.1
	done
}

# make_cgroups COUNT: they are named $cgroup/g1 and so on.
make_cgroups() {
	seq -f "$mount/$cgroup/g%.0f" "$1" | xargs mkdir -p
}

calc() {
	awk "BEGIN { print $* }"
}

# The CPU milliseconds that a process's threads have used, and its resident megabytes.
cpu_of() {
	cat /proc/"$1"/task/*/schedstat | awk '{ sum += $1 } END { printf "%.3f\n", sum / 1e6 }'
}

rss_of() {
	awk '/^VmRSS/ { print $2 / 1024 }' "/proc/$1/status"
}

# Starts "sbmon serve" on a free port, and sets url and server.
start_server() {
	local port=$((20000 + RANDOM % 10000))

	url=http://127.0.0.1:$port/metrics
	start_helper "$sbmon" serve --listen "127.0.0.1:$port"
	server=${helpers[-1]}
	curl -fsS --noproxy '*' --retry 20 --retry-delay 1 --retry-connrefused -o scrape "$url" 2>>log
}
