sbmon-stat(1)

# NAME

sbmon-stat - count events for tasks and cgroups

# SYNOPSIS

*sbmon stat* [_OPTION_...] [_TARGET_] [[*--*] _COMMAND_...]

*sbmon stat --input* _FILE_ [_OPTION_...]

# DESCRIPTION

Counts events for a command and all its descendants, or for any target of
*sbmon*(1), and prints them to standard error as *perf-stat*(1) does. One set of
counters on each CPU serves all tasks and cgroups, and all runs that ask for the
same event.

An event that this machine lacks is shown as *<not supported>*, and the others
still count. *<not counted>* means that nothing in the row ran, or that the event
never got a counter. A warning tells of any task that could not be tracked.

# WHAT TO COUNT

*-e*, *--event* _EVENTS_
	perf's names, cache events, vendor names, *r*_HEX_, _PMU_*/*_TERMS_*/* and
	tracepoints, with modifiers such as *:u*, and groups in braces. The default
	is perf's. Up to 256 events, of which 32 may need the PMU.

*-d*, *--detailed*
	Add cache events; up to three times.

*-D*, *--delay* _MS_
	Follow the target from the start, but count only after this long.

*--timeout* _MS_
	End the run after this long, and its command with SIGTERM.

*-r*, *--repeat* _N_
	Run _N_ times, or with 0 until interrupted, and print each mean with its
	standard error.

# ROWS

*--for-each-cgroup* _LIST_
	A row for each cgroup that a path or a regular expression in _LIST_ matches,
	now or later. It includes the cgroup's descendants. A command then only sets
	the duration. *-G* _LIST_ alone gives the same rows.

*--per-process*, *--per-thread*
	A row for each that has run, also if it has exited. The costliest is first.

*--per-target*
	A row for each task that the target names, with all that inherited from it.

*-A*, *--no-aggr*
	Split the total, or each cgroup, by CPU.

# OUTPUT

*-I*, *--interval-print* _MS_
	Print what each interval adds.

*--interval-count* _N_
	End the run after _N_ intervals.

*--summary*
	Print the totals after the intervals.

*-x*, *--field-separator* _SEP_
	Print perf's columns, with _SEP_ between them.

*-j*, *--json-output*
	Print perf's JSON lines.

*--no-scale*
	Do not scale up events that took turns on the PMU.

*-o*, *--output* _FILE_; *--append*; *--log-fd* _FD_
	Print to _FILE_, perhaps after what it holds, or to a descriptor.

*--save* _FILE_
	Also write a dump.

*--input* _FILE_
	Print a dump's counts, in any format. It needs no privileges.

*-m*, *--duration* and *-z* are as in *sbmon*(1). For perf's scripts, *-i* is
*--no-inherit* and *--pfm-events* is *-e*; *--bpf-counters*, *-B* and
*--no-big-num* change nothing.

# EXIT STATUS

The command's, or 0 if *--timeout* or *--interval-count* ended it. Otherwise 0,
1 for a failure, and 2 for a usage error such as an unknown event.

# EXAMPLES

```
sbmon stat -- make -j
sbmon stat -e task-clock --per-process -- make -j
sbmon stat -I 1000 -x, -e cpu-clock,cs --for-each-cgroup 'system.slice/.*'
```

# SEE ALSO

*sbmon*(1), *sbmon_count*(3), *perf-stat*(1). The page count.md of the manual
lists where a number differs from perf's.
