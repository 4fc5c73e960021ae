#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# --help, the man pages and completion must name the same options.

load ../support/cli

# Each prints the long options of a subcommand, but for argp's own.
tidy() {
	grep -oE -e '--[a-z][a-z-]*' | grep -vxE -e '--(help|usage|version)' | sort -u | xargs
}

from_help() {
	ARGP_HELP_FMT=rmargin=500,opt-doc-col=200 sbmon "$1" --help | grep -E '^ {2,6}-' | cut -c -199 | tidy
}

from_man() {
	local page=$SOURCE/Documentation/man/sbmon-$1.1.scd

	[[ $1 != watch ]] || page=$SOURCE/Documentation/man/sbmon.1.scd
	# An option's entry is a line that starts with it, above an indented one.
	awk '/^\t/ && entry ~ /^\*-/ { print entry } { entry = $0 }' "$page" | tidy
}

from_bash() {
	local COMP_WORDS=(sbmon "$@") COMP_CWORD=$# COMPREPLY

	# shellcheck source=/dev/null
	. "$SOURCE/tools/packaging/completion.bash"
	_sbmon sbmon
	printf '%s\n' "${COMPREPLY[@]}"
}

from_zsh() {
	zsh -fc 'file=$1; shift; words=(sbmon "$@"); CURRENT=$#words; PREFIX=$words[-1]
		_describe() { print -l -- ${${(P)2}%%:*} }; _sbmon() { . $file }; _sbmon' \
		zsh "$SOURCE/tools/packaging/completion.zsh" "$@"
}

@test "each option of --help is in a man page, and each in the page is in --help" {
	local command option shared

	shared=$(from_man watch)
	for command in $(subcommands); do
		for option in $(from_help "$command"); do
			contains " $command: $(from_man "$command") $shared " " $option "
		done
		for option in $(from_man "$command"); do
			contains " $command: $(from_help "$command") " " $option "
		done
	done
}

@test "bash and zsh complete the subcommands and their options" {
	local shell command

	for shell in from_bash from_zsh; do
		same "$($shell '')" "$(subcommands)"
		for command in $(subcommands); do
			same "$($shell "$command" -- | tidy)" "$(from_help "$command")"
		done
	done
}

@test "the manual's links lead to files" {
	local page link

	for page in "$SOURCE"/*.md "$SOURCE"/Documentation/*.md; do
		while read -r link; do
			ls -d "${page%/*}/$link" >/dev/null
		done < <(grep -oP '\]\(\K[^)#:]+(?=[)#])' "$page")
	done
}
