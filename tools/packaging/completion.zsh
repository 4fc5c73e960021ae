#compdef sbmon
# SPDX-License-Identifier: GPL-2.0-only
# The words come from --help, so that they are always those of the installed sbmon.

local -a subcommands command=($words[1]) options
local -i dashes=$words[(i)--]

if (( dashes < CURRENT )); then
	shift $dashes words
	(( CURRENT -= dashes ))
	_normal
	return
fi

subcommands=(${(f)"$($command --help | sed -n '/^Subcommands/,/^$/s/^  \([a-z]*\)  */\1:/p')"})
(( CURRENT > 2 && $subcommands[(I)${(b)words[2]}:*] )) && command+=($words[2])

if [[ $PREFIX == -* ]]; then
	options=(${(f)"$(ARGP_HELP_FMT=rmargin=500 $command --help |
		sed -En 's/^ {2,6}(-., )?(--[a-z-]+)[^ ]* *(.*)/\2:\3/p')"})
	_describe option options
elif (( CURRENT == 2 )); then
	_describe subcommand subcommands
else
	_files
fi
