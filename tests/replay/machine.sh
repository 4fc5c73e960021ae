# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# The whole machine as text, with each kind of event and the awkward lives of tasks.

capture() {
	local job=/sys/fs/cgroup/machine

	cp "$(which actor)" set-uid
	chown 65534 set-uid
	chmod u+s set-uid
	sbmon -a --args --save dump -- actor "mkdir=$job enter=$job name=star load=brief" \
		"fork [ hold=held thread [ sleep=50 exit=9 ] quit=0 ] join" \
		"fork [ thread [ exec [ actor kill=15 ] ] sleep=9999 ] join" \
		"fork [ exec [ ./set-uid exit=2 ] ] join enter=/sys/fs/cgroup rmdir=$job"
}

show() {
	sbmon replay dump
}
