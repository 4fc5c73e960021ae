# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2016,SC2034 # "run" sets the variables, and backticks are Markdown

# Programs that nothing was tuned to. Each function prints a rate, so more is better.

postgres_bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | tail -n 1)
mkdir -m 700 pg
chown postgres pg
as_postgres=(setpriv --reuid postgres --regid postgres --clear-groups)
"${as_postgres[@]}" "$postgres_bin/initdb" -A trust -D "$work/pg/data" >>log
start_helper "${as_postgres[@]}" "$postgres_bin/postgres" -D "$work/pg/data" -k "$work/pg" -h '' -F
start_helper redis-server --port 0 --unixsocket "$work/redis" --save ''
export PGHOST=$work/pg PGUSER=postgres
until "$postgres_bin/pg_isready" -q; do sleep 0.2; done
"$postgres_bin/pgbench" -qi -s 10 2>>log

pgbench_rate() { "$postgres_bin/pgbench" -c 8 -j 2 -T 2 | awk '/^tps/ { print $3 }'; }
redis_rate() { redis-benchmark -s "$work/redis" -t get -n 200000 --csv | awk -F '"' 'NR == 2 { print $4 }'; }
messaging_rate() { "$PERF" bench sched messaging -g 10 -l 300 | awk '/Total time/ { print 1 / $3 }'; }
objects=("$tree"/core/{,perfdata/,tables/}*.c)
objects=("${objects[@]/#"$tree"/$work/build}")
objects=("${objects[@]/%.c/.o}")
build_rate() {
	timed 1 make -B -o "$work/build/.prerequisites" -j"$(nproc)" -C "$tree" O="$work/build" "${objects[@]}"
	calc "1 / $wall"
}

ROUNDS=5
declare -A labels=([watch]='watching' [stat]='`stat` by cgroup' [record]='`record --off-cpu`')
perf_watch=("$PERF" record -B -N -a -e dummy)
ours_watch=("$sbmon" -a -o /dev/null)
perf_stat=("$PERF" stat --bpf-counters -a -e 'cpu-clock,cs,faults' --for-each-cgroup '/,.*')
ours_stat=("$sbmon" stat -a -e 'cpu-clock,cs,faults' --for-each-cgroup '/,.*')
perf_record=("$PERF" record --off-cpu -e dummy -a)
ours_record=("$sbmon" record --off-cpu -e dummy -a)

# rate NAME RANK
rate() {
	awk -v name="$1" '$1 == name { print $2 }' rates | sort -g | sed -n "$2p"
}

# loss NAME: by how many percent its median rate is below that of the runs alone.
loss() {
	calc "100 - 100 * $(rate "$1" $((ROUNDS / 2 + 1))) / $(rate alone $((ROUNDS / 2 + 1)))"
}

make -C "$tree" O="$work/build" "${objects[0]}" >>log
for workload in pgbench redis messaging build; do
	rm -f rates
	for ((round = 0; round < ROUNDS; round++)); do
		echo "alone $(${workload}_rate 2>>log)" >>rates
		for monitor in {perf,ours}_{watch,stat,record}; do
			declare -n command=$monitor
			settle=0.6 beside ${workload}_rate "${command[@]}"
			echo "$monitor $(cat workload.out)" >>rates
		done
	done
	spread=$(calc "100 * ($(rate alone $ROUNDS) - $(rate alone 1)) / $(rate alone $((ROUNDS / 2 + 1))) / 2")
	for job in watch stat record; do
		noise=$spread row "$workload: throughput lost to ${labels[$job]}" % "$(loss ours_$job)" perf "$(loss perf_$job)" 2
	done
done
