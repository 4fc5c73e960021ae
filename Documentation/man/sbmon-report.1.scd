sbmon-report(1)

# NAME

sbmon-report - show where the time of a recording went

# SYNOPSIS

*sbmon report* [_OPTION_...] [_FILE_]

# DESCRIPTION

Adds up the samples of *sbmon-record*(1) or *perf-record*(1). By default it
prints the busiest threads with their running, runnable and blocked times, and
then the heaviest stacks. It needs no privileges, runs no other program, and
asks no debuginfod server.

Names come from the recording itself, or else from a file with the recorded
build id. A frame without a name shows its binary, as in *[libc.so.6]*.

# OPTIONS

*-i*, *--input* _FILE_
	The recording; *perf.data* by default, and *-* for standard input.

*-o*, *--output* _FILE_
	Write to _FILE_. The endings *.folded*, *.collapsed*, *.json*, *.svg*,
	*.pprof* and *.pb.gz* choose the format.

*--format* *text*|*folded*|*json*|*svg*|*pprof*
	*folded* has a line for each stack, with microseconds. *svg* is a flame
	graph with zoom and search. *pprof* is a gzipped profile.

*--limit* _N_
	In text, show _N_ threads, functions and stacks instead of 8, 5 and 5. 0 is all.

*-v*, *--verbose*
	In text, give every frame a row, with its binary and its source file.

*--lines*, *--no-lines*
	Whether source lines and inlined functions tell stacks apart. By default
	they do in JSON and pprof, and for waits in text.

*--debug-dir* _DIR_
	Look for binaries and debug files here, before _~/.debug_ and
	_/usr/lib/debug_. It can be given 16 times.

# FILTERS

A sample must pass each kind of filter that is given. To repeat one widens it.

*-e*, *--event* _NAME_
	Only this event. The default is *offcpu-time* with the first event that
	tells on-CPU time. Other events are counted, not timed.

*-p*, *--pid* _PID_,..., *-t*, *--tid* _TID_,...
	Only these processes and threads.

*-c*, *--comm* _REGEX_
	Only threads whose whole name matches.

*--function* _REGEX_
	Only stacks through a function whose name has a match.

*--state* _STATE_,...
	Only *running*, *runnable*, *interruptible* or *uninterruptible* time.
	*blocked* is the last two, and *off-cpu* the last three.

# EXIT STATUS

0, also for an empty report; 1 if a file cannot be read or written; 2 for a
usage error.

# EXAMPLES

```
sbmon report --comm postgres --state blocked
sbmon report -o flame.svg
sbmon report -o profile.pb.gz && go tool pprof -top profile.pb.gz
```

# SEE ALSO

*sbmon*(1), *sbmon-record*(1), *sbmon_track_symbols*(3)
