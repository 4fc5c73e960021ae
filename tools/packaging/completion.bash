# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The words come from --help, so that they are always those of the installed sbmon.

_sbmon() {
	local word=${COMP_WORDS[COMP_CWORD]} subcommands words=
	local -a command=("$1")

	subcommands=$("$1" --help | sed -n '/^Subcommands/,/^$/s/^  \([a-z]*\) .*/\1/p')
	if ((COMP_CWORD == 1)); then
		words=$subcommands
	elif grep -qxF -e "${COMP_WORDS[1]}" <<<"$subcommands"; then
		command+=("${COMP_WORDS[1]}")
	fi

	if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
		[[ ${COMP_WORDS[COMP_CWORD - 1]} != -- ]] || mapfile -t COMPREPLY < <(compgen -c -- "$word")
		return 0
	elif [[ $word == -* ]]; then
		words=$("${command[@]}" --help | grep -E '^ {2,6}-' | sed -E 's/^ *//; s/  .*//' |
			grep -oE -e '--[a-z-]+')
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _sbmon sbmon
