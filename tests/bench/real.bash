# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2016 # "run" sets the variables, and backticks are Markdown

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

pgbench_rate() { "$postgres_bin/pgbench" -c 8 -j 2 -T 4 | awk '/^tps/ { print $3 }'; }
redis_rate() { redis-benchmark -s "$work/redis" -t get -n 400000 --csv | awk -F '"' 'NR == 2 { print $4 }'; }
messaging_rate() { "$PERF" bench sched messaging -g 10 -l 400 | awk '/Total time/ { print 1 / $3 }'; }
build_rate() {
	timed 1 make -B -j"$(nproc)" -C "$tree" O="$work/build" "$work/build/library.o"
	calc "1 / $wall"
}

# under WORKLOAD NAME COMMAND...: notes the rate, and the monitor's own CPU time.
under() {
	local workload=$1 name=$2

	shift 2
	beside "$workload" "$@"
	echo "$name $(cat workload.out) $cpu" >>rates
}

# median NAME COLUMN
median() {
	awk -v name="$1" -v column="$2" '$1 == name { print $column }' rates | sort -g | sed -n 2p
}

for workload in pgbench redis messaging build; do
	rm -f rates
	for _ in 1 2 3; do
		echo "plain $(${workload}_rate 2>>log)" >>rates
		under ${workload}_rate perf "$PERF" record --off-cpu -e dummy -a
		under ${workload}_rate ours "$sbmon" record --off-cpu -e dummy -a
	done
	plain=$(median plain 2)
	noise=$(awk '$1 == "plain" { print $2 }' rates | sort -g |
		awk -v plain="$plain" 'NR == 1 { least = $1 } END { printf "%.1f", 100 * ($1 - least) / plain }')
	row "$workload: throughput lost to \`record --off-cpu -a\` (noise $noise%)" % \
		"$(calc "100 - 100 * $(median ours 2) / $plain")" perf "$(calc "100 - 100 * $(median perf 2) / $plain")" 2
done
