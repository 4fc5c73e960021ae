#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# sbmon serve. Every server here is the test's own, on a free port of the loopback address.

load ../support/cli

# serve_start [OPTION]...: sets SERVER and PORT. LAUNCHER goes before the command.
serve_start() {
	background "${LAUNCHER[@]:-sbmon}" serve --listen 127.0.0.1:0 "$@" 2>serve.err
	SERVER=$!
	wait_until grep -q 'serving http' serve.err
	PORT=$(sed -n 's|.*:\([0-9]*\)/metrics$|\1|p' serve.err)
	OWN_SOCKETS=$(sockets)
}

get() {
	curl --noproxy '*' --silent --max-time 20 "$@"
}

scrape() {
	get --fail --output scraped "http://127.0.0.1:$PORT/metrics"
}

status_of() {
	get --output /dev/null --write-out '%{http_code}' "${@:2}" "http://127.0.0.1:$PORT$1"
}

# value START: of the samples in the last scrape that start so.
value() {
	START=$1 awk 'index($0, ENVIRON["START"]) == 1 { print $NF }' scraped
}

cpu_of() {
	value "sbmon_cgroup_cpu_seconds_total{cgroup=\"$1\"}"
}

# between VALUE LOW HIGH
between() {
	[[ $1 ]] && jq -ne "$2 <= $1 and $1 <= $3" >/dev/null && return
	echo "'$1' is not between $2 and $3" >&2
	return 1
}

# spin_in NAME MILLISECONDS, by the kernel's clock of the actor's CPU time.
spin_in() {
	actor "enter=$CGROUP_FOLDER/$1 spin=$2"
}

filters_start() {
	background filters "$@" >filters.out
	FILTERS=$!
	wait_until test -s filters.out
	ID=$(head -1 filters.out)
}

run_filter() {
	kill -USR1 "$FILTERS"
	wait_until grep -q ran filters.out
}

sockets() {
	find "/proc/$SERVER/fd" -lname 'socket:*' | wc -l
}

clients_are() {
	(($(sockets) - OWN_SOCKETS == $1))
}

connect() {
	exec {CLIENT}<>"/dev/tcp/127.0.0.1/$PORT"
}

@test "promtool accepts the metrics, whatever the names" {
	make_cgroup
	mkdir "$CGROUP_FOLDER/"$'q"b\\\xff\té' "$CGROUP_FOLDER/"$'q"b\\\xfe\té'
	filters_start "s$$" 2
	serve_start -e 'cs, faults,cs,cpu-clock,' -e cycles
	scrape
	promtool check metrics <scraped
	same "$(grep -v '^#' scraped | sed 's/ [^ ]*$//' | sort | uniq -d)" ''
	same "$(cpu_of "$CGROUP"'/q\"b\\\\\\xff\\x09é')" 0
	same "$(value sbmon_event_supported | wc -l)" 3
	same "$(value 'sbmon_lost_records_total ')" 0
	same "$(value "sbmon_bpf_program_memory_bytes{id=\"$ID\",name=\"s$$\",type=\"socket_filter\"")" \
		"$(getconf PAGESIZE)"
}

query() {
	get --fail --data-urlencode "query=$1" "http://$PROMETHEUS/api/v1/query" |
		jq -er '.data.result[0].value[1]'
}

answers() {
	[[ $(query "$1") == "$2" ]]
}

@test "Prometheus scrapes it, and its queries find a known workload" {
	make_cgroup
	serve_start
	cat >prometheus.yml <<-END
		global: { scrape_interval: 200ms }
		scrape_configs:
		  - job_name: sbmon
		    static_configs: [{ targets: ["127.0.0.1:$PORT"] }]
	END
	background prometheus --config.file=prometheus.yml --storage.tsdb.path=data \
		--web.listen-address=127.0.0.1:0 2>prometheus.log
	wait_until grep -q 'msg="Listening on"' prometheus.log
	PROMETHEUS=$(sed -n 's/.*msg="Listening on" address=//p' prometheus.log)
	wait_until answers 'up{job="sbmon"}' 1

	mkdir "$CGROUP_FOLDER/job"
	spin_in job 300
	rmdir "$CGROUP_FOLDER/job"
	filters_start "s$$" 1
	run_filter
	wait_until answers "sbmon_bpf_program_runs_total{name=\"s$$\",loader=\"filters\"}" 1000
	between "$(query "sbmon_cgroup_cpu_seconds_total{cgroup=\"$CGROUP/job\"}")" 0.29 0.4
	answers 'sum(resets(sbmon_cgroup_cpu_seconds_total[1m]))' 0
	answers 'min_over_time(up[1m])' 1

	# The manual's queries are valid, and name only metrics that exist.
	scrape
	# shellcheck disable=SC2016 # Markdown
	sed -n '/^```promql/,/^```/{/^[`#]/d;/./p}' "$SOURCE/Documentation/fleet.md" >queries
	test -s queries
	while read -r expression; do
		get --fail --data-urlencode "query=$expression" "http://$PROMETHEUS/api/v1/query"
	done <queries
	same "$(grep -o 'sbmon_[a-z_]*' queries | sort -u | comm -23 - <(grep -o '^sbmon_[a-z_]*' scraped | sort -u))" ''
}

# The processes and threads that the machine has started, by the kernel and by the last scrape.
started_by_kernel() {
	awk '$1 == "processes" { print $2 }' /proc/stat
}

started_by_scrape() {
	echo $(($(value 'sbmon_forks_total ') + $(value 'sbmon_thread_starts_total ')))
}

@test "loads, forks, execs and exits are counted" {
	serve_start
	theirs=$(started_by_kernel)
	scrape
	ours=$(started_by_scrape)
	actor 'repeat=50 [ load=brief fork [ exec [ /bin/true ] ] thread [ ] join ]'
	scrape
	for name in bpf_program_loads bpf_program_unloads forks execs exits thread_starts thread_exits; do
		between "$(value "sbmon_${name}_total ")" 50 1e9
	done
	between $(($(started_by_scrape) - ours)) 100 $(($(started_by_kernel) - theirs))
}

scrape_lacks() {
	scrape && ! grep -qF -- "$1" scraped
}

@test "a cgroup's series waits for a last scrape, and then goes" {
	make_cgroup
	serve_start --linger 0.1 --for-each-cgroup "$CGROUP/.*"
	mkdir "$CGROUP_FOLDER/job"
	spin_in job 50
	rmdir "$CGROUP_FOLDER/job"
	sleep 0.3
	scrape
	between "$(cpu_of "$CGROUP/job")" 0.045 0.15
	same "$(cpu_of /)" ''
	wait_until scrape_lacks "$CGROUP/job"
}

@test "a program's series keeps its count after the unload, and then goes" {
	serve_start --linger 1
	filters_start "s$$" 1
	run_filter
	scrape
	kill "$FILTERS"
	wait_until eval "scrape && [[ \$(value 'sbmon_bpf_program_memory_bytes{id=\"$ID\"') == 0 ]]"
	same "$(value "sbmon_bpf_program_runs_total{id=\"$ID\"")" 1000
	wait_until scrape_lacks "id=\"$ID\""
}

@test "a path that is used again counts on" {
	make_cgroup
	serve_start
	for round in 1 2 3; do
		mkdir "$CGROUP_FOLDER/job"
		spin_in job 50
		rmdir "$CGROUP_FOLDER/job"
		scrape
		between "$(cpu_of "$CGROUP/job")" "0.045 * $round" "0.15 * $round"
	done
}

@test "past the cap, the overflow series has the rest" {
	make_cgroup
	mkdir "$CGROUP_FOLDER"/{a,b}
	filters_start "s$$" 5
	serve_start --max-series 2 --for-each-cgroup "$CGROUP/.*"
	mkdir "$CGROUP_FOLDER"/{c,d,e}
	spin_in c 50
	spin_in e 50
	scrape
	promtool check metrics <scraped
	same "$(value sbmon_cgroup_cpu_seconds_total | wc -l)" 3
	same "$(value sbmon_bpf_program_runs_total | wc -l)" 3
	same "$(value 'sbmon_overflowed{kind="cgroup"}')" 3
	between "$(cpu_of overflow)" 0.09 0.3
}

@test "it answers only GET and HEAD of small requests" {
	serve_start
	same "$(status_of /)" 200
	same "$(status_of '/metrics?x=1')" 200
	same "$(status_of /metrics --head)" 200
	same "$(status_of /other)" 404
	same "$(status_of /metrics --request DELETE)" 501
	same "$(status_of /metrics --request GET --data x)" 413
	same "$(status_of /metrics --header "X: $(printf %9000s x | tr ' ' x)")" 400
	scrape
}

@test "idle clients are bounded, and cannot keep a scrape out" {
	serve_start --timeout 60
	for _ in {1..100}; do connect; done
	wait_until clients_are 32
	scrape
	kill -TERM "$SERVER"
	wait "$SERVER"
}

@test "a client that trickles is cut off at its deadline" {
	serve_start --timeout 0.5
	connect
	wait_until clients_are 1
	background bash -c 'printf "GET /"; while printf x; do sleep 0.05; done' >&"$CLIENT"
	wait_until clients_are 0
}

@test "clients that never read the answer delay nothing" {
	# Long names make an answer that the sockets' buffers cannot hold.
	make_cgroup
	long=$(printf '%0200d/' {1..15})
	mkdir -p "$CGROUP_FOLDER/$long"
	(cd "$CGROUP_FOLDER/$long" && mkdir {1..1000})
	serve_start --timeout 60 -m 32
	for _ in 1 2 3; do
		connect
		printf 'GET /metrics HTTP/1.1\r\n\r\n' >&"$CLIENT"
	done
	scrape
	before=$(value 'sbmon_bpf_program_loads_total ')
	# These are more than the rings hold.
	actor 'repeat=100 [ repeat=20 [ load=brief ] sleep=10 ]'
	scrape
	between "$(value 'sbmon_bpf_program_loads_total ')" "$before + 2000" 1e9
	same "$(value 'sbmon_lost_records_total ')" 0
	wait_until clients_are 3
}

@test "no descriptor is used after its close, when the other thread may have its number" {
	LAUNCHER=(strace -o calls -e 'trace=epoll_ctl,close,shutdown' sbmon)
	serve_start --timeout 0.2
	scrape
	same "$(status_of / --request POST)" 501
	connect
	cat <&"$CLIENT"
	connect
	kill "$(pgrep -P "$SERVER")"
	wait "$SERVER"
	grep -q EPOLL_CTL_DEL calls
	run -1 grep EBADF calls
}

@test "lost records are reported" {
	serve_start -m 1
	kill -STOP "$SERVER"
	actor 'repeat=500 [ fork [ ] join ]'
	kill -CONT "$SERVER"
	scrape
	between "$(value 'sbmon_lost_records_total ')" 500 1e9
}

@test "by default it listens on 127.0.0.1:9841" {
	run -0 unshare --net sh -c 'ip link set lo up && sbmon serve --duration 0.05'
	same "$output" 'sbmon: serving http://127.0.0.1:9841/metrics'
}

@test "a taken port is a clear error" {
	serve_start
	run -1 sbmon serve --listen "localhost:$PORT"
	contains "$output" "cannot listen on localhost:$PORT: Address already in use"
}

@test "bad options are usage errors" {
	for options in '--listen 127.0.0.1:99999' '--listen [::1' '-e no-such-event' \
		'--for-each-cgroup (' '--max-series 0' '--timeout never' stray; do
		# shellcheck disable=SC2086 # a list of words
		run -2 sbmon serve --listen 127.0.0.1:0 $options
	done
}

# as_nobody_with CAPABILITIES: makes LAUNCHER run sbmon with these alone.
as_nobody_with() {
	cp "$BUILD/sbmon" .
	chmod a+rx . sbmon
	LAUNCHER=(setpriv --reuid=65534 --regid=65534 --clear-groups --no-new-privs
		"--inh-caps=-all,$1" "--ambient-caps=-all,$1" "--bounding-set=-all,$1" ./sbmon)
}

@test "the unit is valid, and its capabilities are enough" {
	sed "s|^ExecStart=[^ ]*|ExecStart=$BUILD/sbmon|" "$SOURCE/tools/packaging/sbmon.service" >sbmon.service
	run -0 systemd-analyze verify --man=no ./sbmon.service
	[[ $output != *sbmon.service* ]]

	as_nobody_with "$(sed -n 's/^AmbientCapabilities=CAP_/+/p' sbmon.service | tr '[:upper:]' '[:lower:]')"
	filters_start "s$$" 1
	make_cgroup
	mkdir "$CGROUP_FOLDER/job"
	launched=$(now_ns)
	serve_start
	run_filter
	spin_in job 300
	scrape
	same "$(value "sbmon_bpf_program_runs_total{id=\"$ID\"")" 1000
	between "$(cpu_of "$CGROUP/job")" 0.29 0.4
	between "$(cpu_of /)" "$(cpu_of "$CGROUP/job")" "$(($(now_ns) - launched)) * $(online_cpus) / 1e9"
}

traced() {
	LAUNCHER=(strace -f -qq -o trace sbmon)
}

# calls_in NAME...: the system calls in these sets of systemd's.
calls_in() {
	local name

	for name; do
		if [[ $name == @* ]]; then
			# shellcheck disable=SC2046 # a list of words
			calls_in $(systemd-analyze syscall-filter "$name" | awk 'NR > 1 && $1 !~ /^#/ { print $1 }')
		else
			echo "$name"
		fi
	done
}

@test "the unit's filter allows all that serve calls" {
	local -A allowed
	unit=$SOURCE/tools/packaging/sbmon.service
	while read -r -a names; do
		for call in $(calls_in "${names[@]#\~}"); do
			[[ ${names[0]} == \~* ]] && allowed[$call]='' || allowed[$call]=yes
		done
	done < <(sed -n 's/^SystemCallFilter=//p' "$unit")

	traced
	serve_start --duration 1
	scrape
	wait "$SERVER"
	grep -q ' bpf(' trace
	while read -r call; do
		same "$call ${allowed[$call]}" "$call yes"
	done < <(sed -n 's/^[0-9]* *\([a-z0-9_]*\)(.*/\1/p' trace | sort -u)
	while read -r family; do
		grep -q "^RestrictAddressFamilies=.*$family" "$unit"
	done < <(sed -n 's/.* socket(\(AF_[A-Z0-9]*\).*/\1/p' trace)
}

@test "without CAP_SYS_ADMIN, only --no-programs works" {
	as_nobody_with +bpf,+perfmon
	run -1 "${LAUNCHER[@]}" serve --listen 127.0.0.1:0
	contains "$output" CAP_SYS_ADMIN
	# Debian's kernels want that capability for any perf event.
	(($(</proc/sys/kernel/perf_event_paranoid) < 3)) || return 0

	serve_start --no-programs
	actor load=brief
	scrape
	between "$(value 'sbmon_bpf_program_loads_total ')" 1 1e9
	same "$(value sbmon_bpf_program_runs_total)" ''
}
