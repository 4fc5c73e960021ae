# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# Counters by cgroup: two cgroups come and go, and touch 1,000 and 3,000 pages.

capture() {
	local root=/sys/fs/cgroup

	sbmon stat -x , -o - -e faults,cs,task-clock --for-each-cgroup 'job-.*' -z --save dump -- actor \
		"mkdir=$root/job-1 fork_into=$root/job-1 [ touch=1000 ] join rmdir=$root/job-1" \
		"mkdir=$root/job-2 fork_into=$root/job-2 [ touch=3000 ] join"
}

show() {
	sbmon stat -x , -o - --input dump
}
