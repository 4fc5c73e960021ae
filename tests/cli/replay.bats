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

@test "the dumps of each release still show all that they showed" {
	local failed=0

	for release in "$SOURCE"/tests/replay/releases/*/; do
		install -m 644 "$release"/*.{data,stream} .
		test -s "$release/index"
		while read -r -a words; do
			sbmon "${words[@]:1}" >shown </dev/null
			"$SOURCE/tests/replay/shows-all" "$release/${words[0]}" shown || failed=1
		done <"$release/index"
	done
	same $failed 0
}

# compare ENDING OLD NEW
compare() {
	printf '%b\n' "$2" >"old.$1"
	printf '%b\n' "$3" >new
	"$SOURCE/tests/replay/shows-all" "old.$1" new
}

@test "an output may gain lines, columns and fields, and may not change otherwise" {
	compare txt 'a 1\nb 2' 'head\na  x 1\nc\nb 2 y'
	for new in 'a 1' 'b 2\na 1' '1 a\nb 2' 'a 1.0\nb 2' 'a 12\nb 2' 'a 1 b 2' ''; do
		run -1 compare txt 'a 1\nb 2' "$new"
		contains "$output" 'no longer shown'
	done

	compare csv '1,,a' '1,,a,more'
	for new in '1,a' '1,,more,a' '1,,ab'; do
		run -1 compare csv '1,,a' "$new"
		contains "$output" 'no longer shown'
	done

	old='{"n":9007199254740993,"a":[{"b":null},2]}'
	compare json "$old" '{}\n{"a":[{"c":1,"b":null},2],"d":"3","n":9007199254740993}'
	for new in "${old/993/992}" "${old/\"b\":null/}" "${old/,2/}" "${old/,2/,2,3}" "${old/,2/,\"2\"}" ''; do
		run -1 compare json "$old" "$new"
		contains "$output" "no longer shown: $old"
	done
}
