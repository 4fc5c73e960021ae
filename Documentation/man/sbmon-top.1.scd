sbmon-top(1)

# NAME

sbmon-top - show what BPF programs, cgroups and processes cost, live

# SYNOPSIS

*sbmon top* [_OPTION_...]

# DESCRIPTION

Lists the loaded BPF programs with their holders, attachments, age, map memory,
runs a second, mean run time and share of a CPU, above the latest loads and
unloads. Other tabs have the cgroup tree and the processes, with CPU, switches
and faults, also of those that lived within one interval.

Without a terminal it prints tables for each interval.

While it runs, the kernel times every BPF program. That takes CAP_SYS_ADMIN, and
ends with the process.

# OPTIONS

*-d*, *--delay* _SECONDS_, *-I*, *--interval* _MS_
	The time between updates. The default is 1 second.

*-n*, *--iterations* _COUNT_
	End after this many intervals.

*-b*, *--batch*
	Print tables, even on a terminal.

*-j*, *--json*
	Print a line of JSON for each interval.

*--view* _LIST_
	The tables to print, or the tab to open: *programs*, *cgroups*,
	*processes*, *loads* or *all*. The default is *programs,loads*.

*-s*, *--sort* _COLUMN_
	Sort by this heading or JSON key.

*-r*, *--reverse*
	Reverse the order.

*-f*, *--filter* _TEXT_
	Show only rows with _TEXT_ in a name or path, in any letter case, or with
	this id or pid.

*--save* _FILE_, *-z*
	Write a dump too, and compress it.

*--input* _FILE_
	Print the tables of such a dump. This needs no privileges.

*-m* _PAGES_, *--duration* _SECONDS_
	As in *sbmon*(1).

# KEYS

*1* to *4*, *Tab*
	Switch to programs, cgroups, processes or loads.

*Up*, *Down*, *j*, *k*, *PgUp*, *PgDn*, *Home*, *End*
	Choose a row.

*Enter*
	Show all that is known of that row.

*Left*, *Right*, *<*, *>*, *r*
	Sort by another column, or reverse the order.

*/*
	Filter. *Esc* clears the filter.

*p*, *Space*
	Pause the screen.

*?*
	Help.

*q*
	Go back, or quit.

# ENVIRONMENT

*NO_COLOR*
	If it is not empty, no colour is used.

*LC_ALL*, *LC_CTYPE*, *LANG*
	Outside a UTF-8 locale, the screen has only ASCII.

# EXIT STATUS

0, also after SIGINT or SIGTERM; 1 for a failure; 2 for a usage error.

# SEE ALSO

*sbmon*(1), *sbmon-serve*(1), *sbmon_measure_bpf*(3), and top.md in the manual,
which has the JSON fields and the limits.
