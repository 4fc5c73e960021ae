#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# --help, the man pages and completion must name the same options. The man pages must
# describe the whole library, and their examples must compile.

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

# The public headers, without their comments.
headers() {
	cat "$SOURCE"/core/include/sbmon/*.h | sed -zE 's@/\*([^*]|\*+[^*/])*\*+/@@g'
}

# definition STRUCT: a line for each of its declarations in the standard input.
definition() {
	sed -n "/^struct $1 {/,/^};/p" | sed -nE 's/\s+/ /g; s/^ (.*[^ }];) ?$/\1/p'
}

# The program in a page's EXAMPLE section, as scdoc prints it.
man_example() {
	# shellcheck disable=SC2016 # backticks are scdoc's
	sed -n '/^# EXAMPLE/,/^# /p' "$1" | sed -n '/^```/,/^```/{/^```/!p}' | sed 's/\\\(.\)/\1/g'
}

compile() {
	cc -std=c11 -Wall -Werror -I"$SOURCE/core/include" -o example "$1" -L"$BUILD" -lsbmon
}

# The anchors that a Markdown page's headings make.
anchors() {
	sed -nE 's/^#+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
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

@test "the manual's links lead to files and headings" {
	local page link file

	for page in "$SOURCE"/*.md "$SOURCE"/Documentation/*.md; do
		while read -r link; do
			file=${page%/*}/${link%#*}
			[[ $link != '#'* ]] || file=$page
			ls -d "$file" >/dev/null
			[[ $link != *'#'* ]] ||
				contains "${page##*/} to $link: $(anchors "$file" | xargs) " " ${link#*#} "
		done < <(grep -oP '\]\(\K[^):]+(?=\))' "$page")
	done
}

@test "each library page has an example that compiles" {
	local page

	for page in "$SOURCE"/Documentation/man/*.3.scd; do
		man_example "$page" >"${page##*/}.c"
		compile "${page##*/}.c"
	done
	# shellcheck disable=SC2016 # backticks are Markdown
	sed -n '/^```c$/,/^```$/{/^```/!p}' "$SOURCE/Documentation/embed.md" >embed.c
	compile embed.c
}

@test "each call has a page with its prototype, its errors and its thread rules" {
	local call page prototype seen=0

	while read -r prototype; do
		call=$(grep -oP 'sbmon_\w+(?=\()' <<<"$prototype")
		page=$(grep -lE "^(sbmon_\w+, )*$call(, sbmon_\w+)* - " "$SOURCE"/Documentation/man/*.3.scd)
		contains "$(tr -d ' \t\n' <"$page")" "${prototype// /}"
		same "$call: $(grep -cxE '# (ERRORS|THREADS)' "$page")" "$call: 2"
		seen=$((seen + 1))
	done < <(headers | tr -d '\t' | sed -z 's/,\n/,/g' | grep -E '^\w.*\bsbmon_\w+\(.*\);')
	same "$seen" "$(grep -c 'sbmon_.*;' "$SOURCE/core/libsbmon.map")"
}

@test "a library page shows each struct as the header has it, and describes each field" {
	local struct page shown line field seen=0

	for struct in $(headers | grep -oP '^struct \K\w+(?= \{)'); do
		echo "struct $struct"
		page=$(grep -l "^struct $struct {" "$SOURCE"/Documentation/man/*.3.scd)
		shown=$(definition "$struct" <"$page")
		while read -r line; do
			grep -qxF "$line" <<<"$shown" || same "$shown" "$line"
			while read -r field; do
				grep -qF "*$field*" "$page" || same "not described" "$field"
				seen=$((seen + 1))
			done < <(grep -oP '\w+(?=(\[\w+\])?[,;])' <<<"$line")
		done < <(headers | definition "$struct")
	done
	((seen > 200))
}

@test "the library pages describe each constant, and name none that does not exist" {
	local pages=("$SOURCE"/Documentation/man/*.3.scd)

	same "$(grep -ohP '(\*|^## )\KSBMON_\w+' "${pages[@]}" | sort -u)" \
		"$(headers | grep -oP '\bSBMON_\w+' | grep -v '_H$' | sort -u)"
}

@test "the man pages refer to no file of the repository, and only to sbmon pages that exist" {
	local name

	run -1 grep -E '\.md\b|Documentation/|examples/|\b(core|sideband|tools|tests)/' \
		"$SOURCE"/Documentation/man/*.scd
	"$SOURCE/tools/packaging/install-man.sh" . "$BUILD"/man/*.[13]
	while read -r name; do
		ls man?/"$name" >/dev/null
	done < <(grep -ohP '\*\K(lib)?sbmon[\w-]*\*\(\d' "$SOURCE"/Documentation/man/*.scd |
		sed 's/\*(/./' | sort -u)
}
