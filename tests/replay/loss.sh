# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# A ring of one page overflows, and a scan finds what the loss has hidden.

capture() {
	mkfifo ready
	# shellcheck disable=SC2016 # for the inner shell
	taskset 1 sbmon --bpf-events -m 1 -z --save dump -- sh -c 'kill -STOP $PPID
		actor repeat=200 [ name=filler ] hold=hidden tid sleep=9999 >ready &
		/bin/head -n 1 ready >pid
		kill -CONT $PPID
		sleep 1'
	kill "$(cat pid)"
}

show() {
	sbmon replay dump
}
