# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For bats files: "load ../support/cli". Puts sbmon and the workloads on PATH,
# runs each test in an empty folder, and cleans up after it.

bats_require_minimum_version 1.5.0

SOURCE=$(realpath "$BATS_TEST_DIRNAME/../..")
BUILD=$(cd "$SOURCE" && realpath -m "${O:-build}")
PATH=$BUILD:$BUILD/tests/workloads:$PATH:/usr/sbin
export SOURCE BUILD PERF_6_12=${PERF_6_12:-$SOURCE/build/perf/perf}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# A file with a teardown of its own calls clean_up from it.
teardown() {
	clean_up
}

clean_up() {
	local job

	for job in "${BACKGROUND[@]}"; do
		! kill -KILL -- "-$job" || wait "$job" || true
	done 2>/dev/null
	[[ ! -e ${CGROUP_FOLDER-} ]] || wait_until remove_cgroups
}

# For the tests of faults, where nothing may take more than 1 GB.
cap_memory() {
	ulimit -v 1000000
}

# background COMMAND...: $! is its number. Unlike "&", it leaves SIGINT working, and the
# command's whole process group is killed when the test ends.
background() {
	setsid env --default-signal=INT,QUIT "$@" 3>&- <&0 &
	BACKGROUND+=($!)
}

# wait_until COMMAND...
wait_until() {
	local deadline=$((SECONDS + 30))

	until "$@"; do
		((SECONDS < deadline)) || {
			echo "waited in vain for: $*" >&2
			return 1
		}
		sleep 0.02
	done
}

# make_cgroup: sets CGROUP to the path of a new cgroup, and CGROUP_FOLDER to its folder.
make_cgroup() {
	local mount

	mount=$({ findmnt -nf -o TARGET -t cgroup -O perf_event || findmnt -nf -o TARGET -t cgroup2; })
	CGROUP=/sbmon-test-$BASHPID
	CGROUP_FOLDER=$mount$CGROUP
	mkdir "$CGROUP_FOLDER"
}

remove_cgroups() {
	find "$CGROUP_FOLDER" -name cgroup.procs -exec xargs -r -a {} kill -KILL ';'
	find "$CGROUP_FOLDER" -depth -type d -delete 2>/dev/null
}

# unprivileged PROGRAM ARGUMENT...: as nobody, who can reach only the current folder.
unprivileged() {
	cp "$(type -P "$1")" ./.unprivileged
	chmod a+rx . ./.unprivileged
	setpriv --reuid=65534 --regid=65534 --clear-groups ./.unprivileged "${@:2}"
}

# same ACTUAL EXPECTED
same() {
	[[ $1 == "$2" ]] || {
		printf 'expected: %s\n  actual: %s\n' "$2" "$1" >&2
		return 1
	}
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] || {
		printf '"%s" is not in: %s\n' "$2" "$1" >&2
		return 1
	}
}

# matches TEXT REGEX
matches() {
	[[ $1 =~ $2 ]] || {
		printf '/%s/ does not match: %s\n' "$2" "$1" >&2
		return 1
	}
}

# refused STATUS PART COMMAND...: it ends with STATUS, and prints one line, on standard error.
refused() {
	local status=0

	"${@:3}" >.out 2>.err || status=$?
	contains "$(<.err)" "$2" && same "$status" "$1" && same "$(wc -l <.err)" 1 && same "$(<.out)" ''
}

# on_terminal COMMAND: runs a shell command on a terminal, and prints what appears there.
on_terminal() {
	TERM=xterm SHELL=/bin/sh script -qec "$1" /dev/null </dev/null
}

now_ns() {
	date +%s%N
}

# Unlike nproc, whatever the affinity.
online_cpus() {
	getconf _NPROCESSORS_ONLN
}

# More threads than the accumulator has entries, beside the 128 in each CPU's index.
storm() {
	local entries=$(($(nproc --all) * 32768))

	echo $(((entries < 262144 ? entries : 262144) + 5000))
}

subcommands() {
	command sbmon --help | sed -n '/^Subcommands/,/^$/s/^  \([a-z]\+\) .*/\1/p'
}
