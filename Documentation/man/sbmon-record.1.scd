sbmon-record(1)

# NAME

sbmon-record - record where threads run and where they wait

# SYNOPSIS

*sbmon record* [_OPTION_...] [_TARGET_] [[*--*] _COMMAND_ [_ARGUMENT_...]]

# DESCRIPTION

Writes a profile for *sbmon-report*(1), *perf-report*(1) and *perf-script*(1).
It samples the target on the CPU. With *--off-cpu* it also records each thread's
running, runnable and blocked time, and the stacks of its waits. Threads that
are asleep at the start or at the end are included.

Stacks need no frame pointers. They are unwound during the recording, so the
file holds addresses and no stack contents.

The run ends with the command, with the last task of *-p* and *-t*, after
*--duration*, or at SIGINT, SIGTERM or SIGHUP.

# OPTIONS

*--off-cpu*
	Record waits. Add *-e dummy* to record nothing else.

*--off-cpu-thresh* _MS_
	Each wait this long has its own sample; shorter ones are sampled in
	proportion to their time. The default is 1, and 0 keeps every wait. A unit
	may follow: *ns*, *us*, *ms* or *s*. It implies *--off-cpu*.

*--wakers*
	Record the thread, timer or interrupt that ended each long wait. It implies
	*--off-cpu*.

*-e*, *--event* _EVENT_,...
	What to sample on the CPU, named as in *sbmon-stat*(1). The default is
	*cycles*, or *cpu-clock* where that cannot be sampled.

*-F*, *--freq* _HZ_
	Samples a second on each CPU. The default is 999.

*-c*, *--count* _N_
	In place of *-F*: one sample for each _N_ events.

*-g*
	Record whole stacks for those samples; *--off-cpu* implies it.

*--call-graph* _MODE_
	The same as *-g*, whichever of perf's modes is named.

*-o*, *--output* _FILE_
	The default is *perf.data*, and *-* is standard output. The file has mode
	0600, and an existing one is kept as _FILE_.old.

*-z*, *--compress*
	Compress the file with zstd.

*-m*, *--mmap-pages* _PAGES_
	The size of each CPU's ring, and its share of the ring for stacks.

*--duration* _SECONDS_
	End the run after this long.

*-q*, *--quiet*
	Print only warnings and errors.

The targets *-a*, *-C*, *-p*, *-t*, *-G*, *--comm*, *--tree* and *--no-inherit*
are those of *sbmon*(1).

# EXIT STATUS

The command's. Otherwise 0, 1 for a failure, and 2 for a usage error.

# EXAMPLES

```
sbmon record --off-cpu -p 1234 --duration 10 && sbmon report
sbmon record --off-cpu --wakers -e dummy -- make
sbmon record -g -F 499 -G system.slice
```

# SEE ALSO

*sbmon*(1), *sbmon-report*(1), *sbmon_profile*(3)
