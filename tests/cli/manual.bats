#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# --help, the man pages and completion must name the same options.

load ../support/cli

# Each prints the options of a subcommand, but for argp's own.
tidy() {
	grep -oP -e '(?<![\w-])(--[a-z][a-z-]*|-[a-zA-Z]\b)' | grep -vxE -e '--(help|usage|version)|-V' |
		sort -u | xargs
}

long() {
	tr ' ' '\n' | grep -e ^-- | xargs
}

# A line for each option, with its names.
help_entries() {
	ARGP_HELP_FMT=rmargin=500,opt-doc-col=200 sbmon "$1" --help | grep -E '^ {2,6}-' | cut -c -199
}

# An option's entry is a line that starts with it, above an indented one.
man_entries() {
	local page=$SOURCE/Documentation/man/sbmon-$1.1.scd

	[[ $1 != watch ]] || page=$SOURCE/Documentation/man/sbmon.1.scd
	awk '/^\t/ && entry ~ /^\*-/ { print entry } { entry = $0 }' "$page" | tr -d '*'
}

from_help() {
	help_entries "$1" | tidy
}

from_man() {
	man_entries "$1" | tidy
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
	local command option shared help page

	shared=$(from_man watch)
	for command in $(subcommands); do
		help=$(from_help "$command") page=$(from_man "$command")
		for option in $help; do
			contains " $command: $page $shared " " $option "
		done
		for option in $page; do
			contains " $command: $help " " $option "
		done
	done
}

@test "bash and zsh complete the subcommands and their options" {
	local shell command

	for shell in from_bash from_zsh; do
		same "$($shell '')" "$(subcommands)"
		for command in $(subcommands); do
			same "$($shell "$command" -- | tidy)" "$(from_help "$command" | long)"
		done
	done
}

@test "a letter in a man page stands for the same option as in --help" {
	local command help pair

	for command in $(subcommands); do
		help=$(help_entries "$command")
		while read -r pair; do
			contains "$command: $help" "$pair"
		done < <(man_entries "$command" | grep -oP -e '(?<![\w-])-\w, --[a-z-]+')
	done
}

@test "each command in the manual has only options that exist" {
	local line command option seen=0
	local -A known

	for command in $(subcommands); do
		known[$command]=$(from_help "$command")
	done
	# Up to a comment, a pipe or a command to run.
	# shellcheck disable=SC2016 # backticks are Markdown
	while read -r line; do
		command=${line%% *}
		[[ $command != -* ]] || command=watch
		for option in $(tidy <<<"$line"); do
			contains "sbmon $command: ${known[$command]} " " $option "
			seen=$((seen + 1))
		done
	done < <(cat "$SOURCE"/README.md "$SOURCE"/Documentation/{*.md,man/*.scd} |
		grep -oP '(^|^\$ |`|sudo |[;&|] )sbmon \K[^`#|;&]+' | sed 's/ -- .*//' | sort -u)
	((seen > 50))
}

@test "the manual's links lead to files" {
	local page link

	for page in "$SOURCE"/*.md "$SOURCE"/Documentation/*.md; do
		while read -r link; do
			ls -d "${page%/*}/$link" >/dev/null
		done < <(grep -oP '\]\(\K[^)#:]+(?=[)#])' "$page")
	done
}
