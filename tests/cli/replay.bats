#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The dumps that were captured in the guests print, here, what they printed there.

load ../support/cli

sbmon() {
	unprivileged sbmon "$@"
}

@test "each scenario replays to its expected output, without privileges" {
	for scenario in "$SOURCE"/tests/replay/*.sh; do
		# shellcheck source=/dev/null
		source "$scenario"
		for dump in "$SOURCE/tests/replay/data/$(basename "$scenario" .sh)"-6.*.data; do
			install -m 644 "$dump" dump
			show >shown
			test -s shown
			diff -u "${dump%.data}.txt" shown
		done
	done
}
