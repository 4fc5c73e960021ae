sbmon_event(3)

# NAME

sbmon_event - the events that a libsbmon callback receives

# SYNOPSIS

```
#include <sbmon/event.h>

struct sbmon_event {
	enum sbmon_kind kind;
	uint32_t flags;
	uint64_t time_ns;
	int64_t wall_ns;
	int32_t utc_offset;
	int32_t cpu;

	const struct sbmon_task *task;
	const struct sbmon_prog *prog;
	const struct sbmon_cgroup *cgroup;

	union {
		const struct sbmon_begin *begin;
		const struct sbmon_ready *ready;
		const struct sbmon_lost *lost;
		const struct sbmon_failure *failure;
		const struct perf_event_header *record;
		const struct sbmon_exec *exec;
		const char *old_comm;
		const struct sbmon_exit *exit;
		const struct sbmon_cgroup *old_cgroup;
		const struct sbmon_mmap *mmap;
		const struct sbmon_sample *sample;
		const struct sbmon_counts *counts;
		const struct sbmon_times *times;
		const struct sbmon_bpf_usage *bpf_usage;
	};
};
```

# DESCRIPTION

A callback that was registered with *sbmon_subscribe*(3) receives one of these
for each event. Every event has these fields:

*kind*
	What happened. The sections below describe each kind, and say which member
	of the union it sets. Each kind is one bit, so kinds can be combined into
	a subscription's mask.

*flags*
	*SBMON_SCANNED* is set if the event was not seen to happen, but was found
	by a scan. It is then the load, fork or creation of something that
	already existed, or an unload, exit or removal whose record was lost.
	*SBMON_UNTARGETED* is set if the event is outside the run's target. An
	event with a flag reaches only subscriptions whose mask has that flag.

*time_ns*
	The time of the event on CLOCK_MONOTONIC. It is never less than that of
	the previous event. A file from perf has whichever clock perf used.

*wall_ns*, *utc_offset*
	The same time in nanoseconds since the epoch, or 0 if that is unknown, and
	the offset in seconds of the watched machine's time zone.

*cpu*
	The CPU on which it happened, or -1.

*task*, *prog*, *cgroup*
	The thread, BPF program and cgroup that the event is about, or NULL.
	*sbmon_find_task*(3) describes these structs.

Names and paths end with a NUL, but may contain any other bytes. Process and
thread ids are those of the pid namespace in which the run was made.

# EXAMPLE

This program prints each process that exits in the next ten seconds, and says
so if it may have missed some.

```
#include <sbmon/sbmon.h>
#include <stdio.h>

static int print(const struct sbmon_event *event, void *context)
{
	if (event->kind == SBMON_EXIT && event->exit->last)
		printf("%d %s: wait status %d\\n", event->task->pid,
		       event->task->comm, event->exit->status);
	else if (event->kind == SBMON_LOST)
		printf("lost %ju, cause %d\\n",
		       (uintmax_t)event->lost->count, event->lost->cause);
	else if (event->kind == SBMON_IDLE)
		fflush(stdout);
	return 0;
}

int main(void)
{
	uint32_t mask = SBMON_EXIT | SBMON_LOST | SBMON_IDLE;
	struct sbmon_opts opts = { .size = sizeof(opts),
	                           .duration_ms = 10000 };
	struct sbmon *mon;
	int failed = sbmon_new(&mon, &opts) ||
		sbmon_subscribe(mon, mask, print, NULL) < 0 ||
		sbmon_start(mon) || sbmon_wait(mon);

	if (failed)
		fprintf(stderr, "%s\\n", sbmon_error());
	sbmon_free(mon);
	return failed;
}
```

# EVENTS OF THE RUN

## SBMON_BEGIN

The first event of every run. It sets *begin*.

```
struct sbmon_begin {
	bool foreign;
	uint32_t view;
	const struct sbmon_perf_event *const *events;
	uint32_t nr_events;
	const char *without_bpf;
};
```

*foreign*
	True in the replay of a file that sbmon did not write.

*view*
	The value that the live run passed to *sbmon_new*(3).

*events*, *nr_events*
	The perf events of the run or file. See SAMPLES for the struct.

*without_bpf*
	If *SBMON_OPT_BPF_OPTIONAL* took effect, why the BPF programs could not be
	loaded. Otherwise NULL.

## SBMON_READY

A scan has ended, so the tables of tasks, programs and cgroups are up to date.
There is a scan at the start, after records were lost, and when a new
subscription needs one. A file from perf has no such event. It sets *ready*.

```
struct sbmon_ready {
	bool first;
	bool has_progs;
};
```

*first*
	True for the scan at the start.

*has_progs*
	True if the scan could list the loaded BPF programs, which takes
	CAP_SYS_ADMIN.

## SBMON_TICK

An interval has ended, because the run's *interval_ms* has passed or because
*sbmon_tick*(3) was called. It follows the interval's readings, and carries
nothing.

## SBMON_IDLE

The library has delivered a batch of events, and is about to wait for more. If
you buffer output, write it now. It carries nothing.

## SBMON_END

The last event of every run. Nothing follows it, not even *SBMON_FAILURE*. It
carries nothing.

## SBMON_LOST

Something could not be recorded. This is the only sign that events are missing,
so most programs should subscribe to it. It sets *lost*.

```
struct sbmon_lost {
	uint64_t count;
	enum sbmon_loss cause;
};
```

*count* says how many were lost. *cause* says of what, and why:

*SBMON_LOSS_RECORDS*
	Records. A ring was full, or the kernel skipped one of sbmon's BPF
	programs. Use a larger *ring_pages*, or faster callbacks.

*SBMON_LOSS_MEMORY*
	Records that were dropped because memory could not be allocated.

*SBMON_LOSS_TASKS*
	Occasions on which the kernel side could not follow or count a task.

*SBMON_LOSS_CGROUPS*
	Cgroups that did not fit into a BPF map, or whose path is too long.

*SBMON_LOSS_STACKS*
	Samples that kept their time, but lost all or part of their stack. There
	was no room for the stack, or a binary could not be read in time.

*SBMON_LOSS_CPUS*
	CPUs that came online and were not watched for a short while.

A dump from a later version may have other causes. They are passed on with their
own value, so check it before you use it as an array index.

## SBMON_FAILURE

Another callback has returned an error, and has been disabled. It sets
*failure*.

```
struct sbmon_failure {
	int subscription;
	int error;
};
```

*subscription* is that callback's id, and *error* is the negative errno that it
returned.

## SBMON_RECORD

One raw record, delivered before the events that it causes. *record* points to
its header, and its body follows, as described in *perf_event_open*(2). Records
of type 65 are sbmon's own. Samples and exec arguments from outside the target
are left out.

# BPF PROGRAMS

Both kinds set *prog*. *SBMON_BPF_EVENTS* is a mask of the two. The BPF programs
that the handle itself loads count as outside the target.

*SBMON_BPF_LOAD*
	A program was loaded.

*SBMON_BPF_UNLOAD*
	A program was unloaded. *prog* still says who loaded it.

# TASKS

All four kinds set *task*. *SBMON_TASK_EVENTS* is a mask of the four.

## SBMON_FORK

*task* has been created. It is a new process if its pid equals its tid, and
otherwise a new thread.

## SBMON_EXEC

A process has executed a program. *task* already has its new name. It sets
*exec*.

```
struct sbmon_exec {
	const char *path;
	const char *args;
	uint32_t args_size;
	bool args_cut;
	int32_t old_tid;
};
```

*path*
	The path as it was given to *execve*(2), or NULL if it is unknown.

*args*, *args_size*
	With *SBMON_OPT_ARGS*, the arguments and their total size in bytes. Each
	ends with a NUL, and the next follows directly. Otherwise *args* is NULL.

*args_cut*
	True if the arguments were longer than 16 KiB, and have been truncated.

*old_tid*
	The tid of the thread that called exec. If that was not the main thread,
	it differs from the pid, which the thread now has as its tid.

## SBMON_COMM

A thread has changed its name, other than by exec. *task* has the new name, and
*old_comm* is the previous one.

## SBMON_EXIT

A thread has exited. It sets *exit*.

```
struct sbmon_exit {
	bool last;
	int status;
};
```

*last*
	True if this was the last thread, so the process has ended.

*status*
	If *last* is true, the process's status as from *wait*(2). Otherwise, or if
	the status is unknown, -1.

# CGROUPS

All three kinds set *cgroup*. *SBMON_CGROUP_EVENTS* is a mask of the three.

*SBMON_CGROUP_CREATE*
	The cgroup was created.

*SBMON_CGROUP_REMOVE*
	The cgroup was removed.

*SBMON_CGROUP_MOVE*
	*task* moved into the cgroup, or was created directly in it and not in its
	parent's. *old_cgroup* is where it came from, or NULL if that is unknown.

# THE TARGET

*SBMON_ADOPT*
	A thread or a cgroup has become part of the target, for example because
	its name now matches a pattern. Either *task* or *cgroup* is set. A task
	that simply inherits from its parent has only *SBMON_FORK*.

# MAPPINGS

*SBMON_MMAP* reports that code was mapped into an address space. *task* is the
thread that mapped it, or NULL if that is unknown. It sets *mmap*.

```
struct sbmon_mmap {
	int32_t pid;
	uint64_t address, size, offset;
	const char *path;
	bool executable;
	uint32_t major, minor;
	uint64_t inode;
	const uint8_t *build_id;
	uint32_t build_id_size;
};
```

*pid*
	The process, or -1 for the kernel and its modules.

*address*, *size*, *offset*
	Where the mapping starts, its length, and its offset in the file.

*path*
	The file, or a name such as "[vdso]".

*executable*
	False for a mapping of data. Those are reported only if a perf event asks
	for them with *mmap_data*.

*major*, *minor*, *inode*
	The file's device and inode. They are 0 if there is a build id.

*build_id*, *build_id_size*
	The file's build id and its length in bytes. The length is 0 if the record
	has none.

# SAMPLES

*SBMON_SAMPLE* is one sample from *sbmon_profile*(3), from *sbmon_add_event*(3)
or from a file. *task* is the sampled thread. It sets *sample*. A field is 0 or
NULL if the perf event's *sample_type* does not include it.

```
struct sbmon_sample {
	const struct sbmon_perf_event *source;
	uint64_t ip, address, period, cgroup_id;
	const uint64_t *callchain;
	uint32_t callchain_size;
	const void *raw;
	uint32_t raw_size;
	const uint64_t *user_regs;
	const void *user_stack;
	uint32_t user_stack_size;
	enum sbmon_state state;
	const struct sbmon_waker *waker;
};
```

*source*
	The perf event that took the sample.

*ip*, *address*, *cgroup_id*
	The values of PERF_SAMPLE_IP, PERF_SAMPLE_ADDR and PERF_SAMPLE_CGROUP.

*period*
	How many events the sample stands for. For an event with a fixed period,
	it is set even without PERF_SAMPLE_PERIOD.

*callchain*, *callchain_size*
	The call chain and its number of entries, innermost first. It includes
	markers such as PERF_CONTEXT_USER.

*raw*, *raw_size*
	The data of PERF_SAMPLE_RAW, and its size in bytes.

*user_regs*
	One value for each bit that is set in the event's *sample_regs_user*.

*user_stack*, *user_stack_size*
	The copy of the user stack, and its size in bytes.

*state*, *waker*
	What the thread was doing, and who ended its wait. Unless this is an
	off-CPU sample, they are *SBMON_RUNNING* and NULL. *waker* is also NULL if
	it is unknown. *sbmon_profile*(3) describes both.

```
struct sbmon_perf_event {
	const char *name;
	const struct perf_event_attr *attr;
	bool off_cpu;
};
```

*name*, *attr*
	The event's name, such as "cpu-clock", and its attributes.

*off_cpu*
	True if its samples are waits, and their periods are nanoseconds.

# MEASUREMENTS

*SBMON_COUNTS*
	A reading of the counters, in *counts*. See *sbmon_count*(3).

*SBMON_TIMES*
	How long one thread ran and waited, in *times*. See *sbmon_profile*(3).

*SBMON_BPF_USAGE*
	What the BPF programs cost, in *bpf_usage*. See *sbmon_measure_bpf*(3).

# THREADS

Events are delivered on the sideband thread. An event, and everything that it
points to, is valid only until the callback returns.

# SEE ALSO

*libsbmon*(3), *sbmon_subscribe*(3), *sbmon_find_task*(3), *perf_event_open*(2)
