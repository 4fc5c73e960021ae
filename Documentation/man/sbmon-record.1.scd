sbmon-record(1)

# NAME

sbmon-record - record where threads run and where they wait

# SYNOPSIS

*sbmon record* [_OPTION_...] [_TARGET_] [[*--*] _COMMAND_ [_ARGUMENT_...]]

# DESCRIPTION

*sbmon record* samples the target while it runs on a CPU, and writes the samples to
a file for *sbmon-report*(1). *perf-report*(1) and *perf-script*(1) can read the
file too.

With *--off-cpu*, it also records the stacks at which threads wait, and how long
each thread was running, runnable and blocked. This includes threads that are
asleep for the whole run, so it works on a process that hangs.

Programs need no frame pointers. sbmon unwinds each stack during the recording,
so the file holds only addresses and names, and none of the stack's contents.

The run ends when the command exits, when the last task of *-p* or *-t* exits,
after *--duration*, or when you press Ctrl-C.

# EXAMPLES

Record the waits of a command, and who ended them:

```
$ sudo sbmon record --off-cpu --wakers -e dummy -- sleep 1
sbmon: wrote 2 off-CPU and 0 on-CPU samples of 1 thread to perf.data
```

Find out why a process is slow; and profile the CPU time of all services:

```
sbmon record --off-cpu -p 1234 --duration 10 && sbmon report
sbmon record -g -F 499 -G system.slice
```

# OPTIONS

*--off-cpu*
	Also record waits. This implies *-g*. Add *-e dummy* to record only waits.

*--off-cpu-thresh* _MS_
	Give every wait of at least this length its own sample. Shorter waits are
	sampled at random, in proportion to their length. The default is 1, and
	rises up to a second if there are too many waits. A threshold that you set
	rises only while the ring for stacks is half full. Otherwise 0 keeps every
	wait. You can add a unit: ns, us, ms or s. This implies
	*--off-cpu*.

*--wakers*
	Record the thread, timer or interrupt that ended each long wait. This implies
	*--off-cpu*.

*-e*, *--event* _EVENT_,...
	The events to sample on the CPU, written as in *sbmon-stat*(1). The default is
	*cycles*, or *cpu-clock* if cycles cannot be sampled. *dummy* samples nothing.

*-F*, *--freq* _HZ_
	Samples per second on each CPU. The default is 999.

*-c*, *--count* _N_
	Instead of a frequency, take one sample every _N_ events.

*-g*
	Record the whole stack of each sample on the CPU.

*--call-graph* _MODE_
	The same as *-g*. _MODE_ is ignored.

*-o*, *--output* _FILE_
	The file to write. The default is _perf.data_, and *-* is standard output. The
	file has mode 0600, and an existing one is renamed to _FILE_.old once the run
	has started. Under *sudo*(8), the user who ran it may read the file too.

*-z*, *--compress*
	Compress the file with zstd.

*-m*, *--mmap-pages* _PAGES_
	The size of each CPU's ring buffer. It also sets how much each CPU adds to the
	ring buffer for stacks.

*--duration* _SECONDS_
	End the run after this long.

*-q*, *--quiet*
	Print only warnings and errors.

The targets *-a*, *-C*, *-p*, *-t*, *-G*, *--comm*, *--tree* and *--no-inherit* are
described in *sbmon*(1).

# OUTPUT

At the end, sbmon prints the number of samples to standard error, and a warning
for each cause of loss. *sbmon*(1) lists the causes.

The file is in the perf.data format. Waits are samples of an event named
*offcpu-time*, with these fields:

*period*
	The length of the wait, in nanoseconds.

*time*, *cpu*
	When and where the thread ran again, or the end of the run.

*addr*
	The thread's state: 1 for runnable, 2 for interruptible sleep, and 3 for
	uninterruptible sleep.

*call chain*
	The kernel's frames, and then the program's.

A stack that is not complete has a mark in place of its outermost frame:

*[cut]*
	The frames are right, but their callers could not be found.

*[stack lost]*
	There was no room for the stack. A larger *-m* helps.

*[short waits]*
	The sample holds the short waits that no other sample stands for.

# EXIT STATUS

As for *sbmon*(1).

# LIMITS

- Stacks can be taken only on x86-64, and not at tracepoints. The stacks of
  32-bit programs are not unwound.
- A user stack is cut at 2,048 frames or 128 KiB, and a kernel stack at 127
  frames. A stack that a runtime allocated itself, as for a goroutine, is cut at
  32 KiB.
- A stack is also cut at a signal handler that runs on another stack, at a page
  that is swapped out, during exec, and in code that has neither unwind tables
  nor frame pointers.
- A stack waits until its binaries have been read. If reading is blocked for
  about a second or takes 10 seconds, or if 128 MiB of records are waiting, the
  stack is cut and counted as a loss.
- If a FUSE server accepts a request and never answers, the file is finished on
  time, but the kernel keeps the process until that server answers or ends.
- Thread times are written when a thread exits and at the end of the run. If
  sbmon is killed, the file has its samples, but not the times of living threads.

# SEE ALSO

*sbmon*(1), *sbmon-report*(1), *sbmon_profile*(3)
