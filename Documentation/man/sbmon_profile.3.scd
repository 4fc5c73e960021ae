sbmon_profile(3)

# NAME

sbmon_profile, sbmon_sample_state, sbmon_sample_waker - sample where threads run and where they wait

# SYNOPSIS

```
#include <sbmon/profile.h>

int sbmon_profile(struct sbmon *mon,
                  const struct sbmon_profile_opts *opts);
enum sbmon_state sbmon_sample_state(const struct sbmon_sample *sample);
const struct sbmon_waker *sbmon_sample_waker(struct sbmon *mon);
```

# DESCRIPTION

*sbmon_profile*() samples the target of a live run, as *sbmon-record*(1) does.
Call it once, before the start. The samples arrive as *SBMON_SAMPLE* events,
which *sbmon_event*(3) describes. Use *sbmon_save*(3) to write them to a file,
and *sbmon_track_symbols*(3) to get function names.

*sbmon_sample_state*() returns the *state* field of a sample.
*sbmon_sample_waker*() returns the *waker* field of the sample that is being
delivered, which is NULL if the waker is unknown. Both also work in a replay.

# EXAMPLE

This program prints each wait of a command, and then the totals of each thread.

```
#include <sbmon/profile.h>
#include <stdio.h>

static int print(const struct sbmon_event *event, void *context)
{
	if (event->kind == SBMON_TIMES)
		printf("%s ran for %.3f s, and slept for %.3f s\\n",
		       event->times->comm, event->times->running_ns / 1e9,
		       event->times->interruptible_ns / 1e9);
	else if (sbmon_sample_state(event->sample) != SBMON_RUNNING)
		printf("%s waited for %.3f s\\n", event->task->comm,
		       event->sample->period / 1e9);
	return 0;
}

int main(void)
{
	uint32_t mask = SBMON_SAMPLE | SBMON_TIMES;
	char *command[] = { "sleep", "1", NULL };
	struct sbmon_target target = { .size = sizeof(target),
	                               .command = command };
	struct sbmon_profile_opts opts = { .size = sizeof(opts),
	                                   .flags = SBMON_PROFILE_OFF_CPU };
	struct sbmon *mon;
	int failed = sbmon_new(&mon, NULL) || sbmon_watch(mon, &target) ||
		sbmon_profile(mon, &opts) ||
		sbmon_subscribe(mon, mask, print, NULL) < 0 ||
		sbmon_start(mon) || sbmon_wait(mon);

	if (failed)
		fprintf(stderr, "%s\\n", sbmon_error());
	sbmon_free(mon);
	return failed;
}
```

# OPTIONS

If _opts_ is NULL, the target is sampled on the CPU only, without call chains.

```
struct sbmon_profile_opts {
	size_t size;
	const char *events;
	uint32_t flags;
	uint32_t frequency;
	uint64_t period;
	uint64_t threshold_ns;
};
```

*size*
	The *sizeof* of this struct.

*events*
	The events to sample on the CPU, written as for *-e* in *sbmon-stat*(1).
	NULL selects cycles, or cpu-clock if cycles cannot be sampled. "dummy"
	selects nothing.

*flags*
	Any of these:

	*SBMON_PROFILE_STACKS*
		Add a call chain to each sample of *events*.

	*SBMON_PROFILE_OFF_CPU*
		Also sample waits, and deliver *SBMON_TIMES*. This implies
		*SBMON_PROFILE_STACKS*.

	*SBMON_PROFILE_WAKERS*
		With *SBMON_PROFILE_OFF_CPU*, record who ended each long wait.

*frequency*
	Samples per second on each CPU. The default is 999.

*period*
	Instead of a frequency, take one sample every so many events.

*threshold_ns*
	With *SBMON_PROFILE_OFF_CPU*, every wait of at least this length gets its
	own sample. Shorter waits are sampled at random, in proportion to their
	length. The default is 1 ms, and rises up to a second if there are too many
	waits. A threshold that you set rises only while the ring for stacks is half
	full. Otherwise 1 keeps every wait.

# SAMPLES OF WAITS

Off-CPU samples come from a perf event whose name is *SBMON_OFFCPU_EVENT*, that
is "offcpu-time". The period of such a sample is the time spent in one state, in
nanoseconds. Its time is when the thread ran again, or when the run ended. The
state of a sample is one of these:

*SBMON_RUNNING*
	On a CPU. Every sample that is not an off-CPU sample has this state.

*SBMON_RUNNABLE*
	Waiting for a CPU.

*SBMON_INTERRUPTIBLE*
	Asleep or stopped.

*SBMON_UNINTERRUPTIBLE*
	In the sleep that *ps*(1) shows as D, as during disk I/O.

*SBMON_BLOCKED*
	In one of the last three states. Only files from *perf record --off-cpu*
	have this, because perf does not record which.

With *SBMON_PROFILE_WAKERS*, the sample of a long sleep has a waker:

```
struct sbmon_waker {
	enum sbmon_wake_cause cause;
	int32_t pid, tid;
	char comm[SBMON_COMM_SIZE];
};
```

*cause*
	*SBMON_WOKEN_BY_TASK*, *SBMON_WOKEN_BY_TIMER*, *SBMON_WOKEN_BY_NETWORK*, or
	*SBMON_WOKEN_BY_INTERRUPT* for any other interrupt.

*pid*, *tid*, *comm*
	The thread that did the waking. For the network, it is the thread that was
	on the CPU. That is the sender on loopback, and otherwise an unrelated
	thread. The ids are 0 if there is no thread, or if it is outside the pid
	namespace. The name is empty if there is no thread.

# CALL CHAINS

A call chain has up to three parts, in this order. Any of them may be missing.

. PERF_CONTEXT_KERNEL, and the kernel's frames.
. PERF_CONTEXT_USER, and the program's frames.
. PERF_CONTEXT_KERNEL, and one of the marks below.

Frames are innermost first. After the first frame of a part, they are return
addresses. A mark is an address that no code has, and means that the stack is
not complete:

*SBMON_FRAME_CUT*
	The frames are right, but their callers could not be found.

*SBMON_FRAME_LOST*
	There was no room for the stack.

*SBMON_FRAME_SHORT*
	The sample holds the short waits that no other sample stands for.

# THREAD TIMES

With *SBMON_PROFILE_OFF_CPU*, each thread gets one *SBMON_TIMES* event, when it
exits or when the run ends. The event follows the thread's last off-CPU sample.
It can also follow its *SBMON_EXIT*, so its *task* is NULL.

```
struct sbmon_times {
	int32_t pid, tid;
	char comm[SBMON_COMM_SIZE];
	uint64_t start_ns, end_ns;
	uint64_t running_ns, runnable_ns, interruptible_ns, uninterruptible_ns;
	bool exited;
};
```

*pid*, *tid*, *comm*
	The thread, and its name.

*start_ns*, *end_ns*
	When sbmon began and ceased to measure the thread, on CLOCK_MONOTONIC.

*running_ns*, *runnable_ns*, *interruptible_ns*, *uninterruptible_ns*
	The time spent in each state. They add up to *end_ns* - *start_ns*, less
	any time outside the target's CPUs and cgroups. For each of the last three,
	the periods of the thread's samples add up to exactly this time.

*exited*
	True if the thread exited, and false if the run ended first.

# ERRORS

*sbmon_profile*() returns 0, or a negative errno:

*-EINVAL*
	One of these is the case:

	- An event or a flag is unknown, or an event can only be counted.
	- Both *frequency* and *period* are set.
	- *frequency* is above the sysctl kernel.perf_event_max_sample_rate.
	- Wakers or a threshold are asked for without *SBMON_PROFILE_OFF_CPU*.
	- Call chains are asked for at a tracepoint.

*-ENOENT*
	This machine does not have one of the events.

*-EALREADY*
	It has been called before.

*-EBUSY*
	The run has started.

*-ENOTSUP*
	The handle is for a replay, or call chains are asked for on a processor
	other than x86-64.

# THREADS

Like all calls that come before the start, *sbmon_profile*() must not run at the
same time as another call on the handle. Use the other two calls in the callback
of a sample. The waker is valid until that callback returns.

While the run takes stacks, the sideband thread runs at nice -20 if it is
permitted to, and so your callbacks do too. If it falls behind, or there are over
500 threads for each CPU, it takes the lowest SCHED_RR priority while it uses
under half a CPU. Threads and processes that a callback starts inherit neither.

# LIMITS

A worker thread reads a binary the first time that a stack passes through it,
and the stack waits for that. It stops waiting if the read has been blocked for
about a second, if it has taken 10 seconds, or if 128 MiB of records are
waiting. The stack then ends with *SBMON_FRAME_CUT*, and counts as a loss with
the cause *SBMON_LOSS_STACKS*. *sbmon-record*(1) lists the other limits.

# SEE ALSO

*libsbmon*(3), *sbmon_event*(3), *sbmon_track_symbols*(3), *sbmon-record*(1)
