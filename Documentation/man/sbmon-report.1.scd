sbmon-report(1)

# NAME

sbmon-report - show where the time of a recording went

# SYNOPSIS

*sbmon report* [_OPTION_...] [_FILE_]

# DESCRIPTION

*sbmon report* adds up the samples in a file from *sbmon-record*(1) or
*perf-record*(1). By default it prints how long the busiest threads ran and
waited, and then the stacks that took the most time. It can also write a flame
graph, folded stacks, JSON, or a profile for pprof.

It needs no privileges, other than to read the file. It runs no other program,
and does not use the network.

# EXAMPLES

The report for a recording of *sleep 1*:

```
$ sbmon report --limit 1
2 samples of 1 thread over 1.02s

    PID     TID  COMM              RUNNING  RUNNABLE   BLOCKED  (UNINTERRUPTIBLE)
    191     191  sleep              22.1ms    70.3us     1.00s                0ns

100.0%  1.00s interruptible in sleep (thread 191), 1 sample
  woken by  timer 100%
    kernel  hrtimer_nanosleep < common_nsleep < __x64_sys_clock_nanosleep
      user  clock_nanosleep < nanosleep < [sleep] x3 < [libc.so.6] < __libc_start_main < [sleep]

  0.0%  in 1 more stack: see --limit
```

Show where one program sleeps; draw a flame graph; and use pprof:

```
sbmon report --comm postgres --state blocked
sbmon report -o flame.svg
sbmon report -o profile.pb.gz && go tool pprof -top profile.pb.gz
```

# OPTIONS

*-i*, *--input* _FILE_
	The recording. The default is _perf.data_, and *-* is standard input.

*-o*, *--output* _FILE_
	Write to _FILE_. The endings .folded, .collapsed, .json, .svg, .pprof and
	.pb.gz also choose the format.

*--format* *text*|*folded*|*json*|*svg*|*pprof*
	The format. See OUTPUT.

*--limit* _N_
	In text, show _N_ threads, functions and stacks, instead of 8, 5 and 5. 0
	shows them all.

*-v*, *--verbose*
	In text, print every frame on its own line, with its binary and source file.

*--lines*, *--no-lines*
	Choose whether stacks that differ only in source lines or inlined functions
	are kept apart. By default they are in JSON and pprof, and for waits in text.

*--debug-dir* _DIR_
	Also look for binaries and debug files in _DIR_. See FILES. You can give this
	up to 16 times.

# FILTERS

A sample is kept if it passes every kind of filter that you give. If you repeat a
filter, either value passes. Filters choose threads and stacks. They do not
shorten a thread's times in the table.

*-e*, *--event* _NAME_
	Use only this event. The name *cycles* also finds *cycles:P*. By default the
	report has the waits, and the first event that measures time on the CPU: a
	clock, or cycles. Any other event is reported as a count, not as time.

*-p*, *--pid* _PID_,..., *-t*, *--tid* _TID_,...
	Keep these processes and these threads. The two count as one kind of filter.

*-c*, *--comm* _REGEX_
	Keep threads whose whole name matched at the time of the sample.

*--function* _REGEX_
	Keep stacks that pass through a function whose name contains a match.

*--state* _STATE_,...
	Keep time in these states: *running*, *runnable* (waiting for a CPU),
	*interruptible* (asleep) or *uninterruptible* (in state D). *blocked* means
	the last two, and *off-cpu* the last three.

# OUTPUT

A frame that has no function name is shown as its binary, such as *[libc.so.6]*,
or as *[unknown]* if nothing was mapped there or the sample has no address.
*sbmon-record*(1) explains *[cut]*, *[stack lost]* and *[short waits]*. Outside
JSON, an unprintable byte of a name is written as \\xNN.

Warnings about losses, a truncated file and missing binaries go to standard error.

## text

The table lists threads, starting with those that spent the most time running,
runnable or uninterruptible. The last column is a part of BLOCKED. A dash means
that the file does not hold that time.

If more than a tenth of the time was on the CPU, the hottest functions follow.
SELF is the share of the time that was spent in the function itself.

The heaviest stacks come last. Each has its share, its time, its state, its
threads, its number of samples, and who woke it. Threads with the same name are
added together. A stack reads "callee < caller", and "x3" means three such frames
in a row. Without *-v*, it leaves out the scheduler, the system call entry, and
the lines and inlined code of the C, C++ and Rust libraries.

## folded

Each stack is one line, and the lines are sorted:

```
comm;outermost;...;innermost MICROSECONDS
```

Kernel frames end in \_[k]. All states are added together, so use *--state* to
choose. An event that is not time has its count in place of microseconds.

## svg

A flame graph in one self-contained file. It grows downwards from each thread
name and state, and the state sets the colour. Click to zoom, type / to search,
and press Esc to reset. Boxes below 1/20,000 of the total are left out.

## pprof

A gzipped profile with the sample types *samples* and *time*, and the labels
*comm*, *state*, *pid* and *tid*. It contains all its names, so pprof needs no
binaries.

## json

One object. An unknown value is null.

*unit*
	The unit of every *value*: "ns", or the name of an event that is counted.

*duration_ns*, *samples*, *value*, *lost*
	The time that the recording covers, the totals of all stacks, and the sum of
	all losses.

*threads*
	An array. Each thread has *pid*, *tid*, *comm*, *running_ns*, *runnable_ns* and
	*blocked_ns*, which is split into *interruptible_ns* and *uninterruptible_ns*.
	*exact* is true if the times were measured, and false if they are sums of
	samples.

*frames*
	An array. Each frame has *function*, *binary*, *build_id*, *file* and *line*,
	and the booleans *kernel* and *inlined*.

*stacks*
	An array, heaviest first. Each stack has *pid*, *tid*, *comm*, *state*,
	*samples* and *value*. Its *frames* are indexes into the array above, outermost
	first. Its *wakers* are also heaviest first. Each has a *cause* ("task",
	"timer", "interrupt" or "network"), *pid*, *tid*, *comm*, *samples* and *value*.

# FILES

A file from *sbmon record* contains its function names. Source lines, and the names
for a file from perf, are read from binaries and debug files. A file is used only
if it has the recorded build id.

Besides a binary's own path, sbmon searches each *--debug-dir*, then _~/.debug_,
then _/usr/lib/debug_. For a binary /PATH/NAME with the build id abcdef, it tries
these in each directory DIR:

```
DIR/.build-id/ab/cdef/elf      the binary
DIR/PATH/NAME
DIR/NAME
DIR/.build-id/ab/cdef.debug    its debug file
DIR/.build-id/ab/cdef/debug
```

It also follows the .gnu_debuglink and .gnu_debugaltlink sections.

# EXIT STATUS

0 on success, even if the report is empty. 1 if a file cannot be read or written.
2 for a usage error.

# SEE ALSO

*sbmon*(1), *sbmon-record*(1), *sbmon_track_symbols*(3)
