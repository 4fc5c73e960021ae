# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# A target of a name and a cgroup pattern, which both match only later. All tasks live on to the
# end, so that state.c finds them in the tables.

capture() {
	local root=/sys/fs/cgroup
	local stay='tid sleep=9999'

	mkfifo ready
	sbmon -j -z --save dump -o events --comm chosen -G 'web-[0-9]+' -- sh -c "actor \
		mkdir=$root/web-1 mkdir=$root/web-1/inner mkdir=$root/web-x \
		fork [ name=chosen fork [ name=heir load=by_heir $stay ] $stay ] \
		fork [ name=tenant enter=$root/web-1/inner load=by_tenant $stay ] \
		fork [ name=stranger enter=$root/web-x load=by_stranger $stay ] >ready &
		/bin/head -n 4 ready >pids"
	xargs kill <pids
	cat events
}

show() {
	sbmon replay dump -j
}
