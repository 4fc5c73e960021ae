sbmon_count(3)

# NAME

sbmon_count, sbmon_estimate - count events for tasks and cgroups

# SYNOPSIS

```
#include <sbmon/count.h>

int sbmon_count(struct sbmon *mon, const struct sbmon_count_opts *opts);
double sbmon_estimate(const struct sbmon_counter *counter,
                      const struct sbmon_value *value);
```

# DESCRIPTION

*sbmon_count*() counts events such as CPU time or cycles for the target of a live
run, as *sbmon-stat*(1) does. It can break the counts down by cgroup, process,
thread or CPU. Call it once, before the start.

The counts arrive as *SBMON_COUNTS* events, called readings. There is one before
each *SBMON_TICK*, and one before *SBMON_END*. Call *sbmon_tick*(3) to take one
on demand. A replay delivers the readings in its dump without a call of
*sbmon_count*().

# EXAMPLE

This program prints the CPU time of each process of a shell command.

```
#include <sbmon/count.h>
#include <stdio.h>

static int print(const struct sbmon_event *event, void *context)
{
	const struct sbmon_counts *counts = event->counts;
	const struct sbmon_counter *clock = counts->counters[0];

	for (size_t i = 0; i < counts->nr_rows; i++) {
		const struct sbmon_row *row = counts->rows[i];

		printf("%d %s: %.2f %s\\n", row->pid, row->name,
		       sbmon_estimate(clock, &row->total[0]), clock->unit);
	}
	return 0;
}

int main(void)
{
	char *command[] = { "sh", "-c", "ls | wc -l", NULL };
	struct sbmon_target target = { .size = sizeof(target),
	                               .command = command };
	struct sbmon_count_opts count = { .size = sizeof(count),
	                                  .events = "task-clock",
	                                  .rows = SBMON_ROW_PROCESS };
	struct sbmon *mon;
	int failed = sbmon_new(&mon, NULL) || sbmon_watch(mon, &target) ||
		sbmon_count(mon, &count) ||
		sbmon_subscribe(mon, SBMON_COUNTS, print, NULL) < 0 ||
		sbmon_start(mon) || sbmon_wait(mon);

	if (failed)
		fprintf(stderr, "%s\\n", sbmon_error());
	sbmon_free(mon);
	return failed;
}
```

# OPTIONS

If _opts_ is NULL, the default events are counted in one row for the whole
target.

```
struct sbmon_count_opts {
	size_t size;
	const char *events;
	const char *cgroups;
	const char *title;
	uint32_t rows;
	uint32_t flags;
	uint64_t delay_ms;
};
```

*size*
	The *sizeof* of this struct.

*events*
	The events to count, written as for *-e* in *sbmon-stat*(1). NULL selects
	that command's default events. A list that starts with + adds to them.

*cgroups*
	Paths or regular expressions, separated by commas. Each cgroup that
	matches, now or later, gets a row. This implies *SBMON_ROW_CGROUP*.

*title*
	Any text. Each reading returns it, also in a replay.

*rows*
	The kinds of row to keep. The default is the cgroups if any are named, and
	otherwise the total. Each kind covers the target by itself, so do not add
	up rows of different kinds.

	*SBMON_ROW_TOTAL*
		One row for the whole target. If the target is the machine or
		some CPUs, this includes the idle task.

	*SBMON_ROW_CGROUP*
		A row for each cgroup in *cgroups*, or for every cgroup if that is
		NULL. It includes the cgroup's descendants, but never the idle
		task.

	*SBMON_ROW_ROOT*
		A row for each process or thread that the target names. It
		includes the tasks that this one went on to create.

	*SBMON_ROW_PROCESS*, *SBMON_ROW_THREAD*
		A row for each process, or each thread, that has run.

*flags*
	Any of these:

	*SBMON_COUNT_PER_CPU*
		Split the total and each cgroup into one row for each CPU.

	*SBMON_COUNT_FORGET*
		Drop a row after the reading that shows it as ended. This keeps
		a long run from growing in memory.

*delay_ms*
	Start counting this long after the start. Forks are followed during the
	delay, but there are no readings.

# READINGS

The *counts* member of the event points to a table. It has a column for each
counter, and a row for each thing that is counted.

```
struct sbmon_counts {
	const char *title;
	uint32_t kinds;
	uint32_t flags;
	bool periodic;
	bool last;
	uint64_t elapsed_ns;
	uint64_t interval_ns;
	int64_t user_ns, system_ns;

	const struct sbmon_counter *const *counters;
	uint32_t nr_counters;
	const struct sbmon_row *const *rows;
	size_t nr_rows;
};
```

*title*, *kinds*, *flags*
	The title, the kinds of row and the flags that the run was set up with.

*periodic*
	True if the run has an *interval_ms*.

*last*
	True in the final reading.

*elapsed_ns*, *interval_ns*
	The time since counting began, and since the previous reading.

*user_ns*, *system_ns*
	The command's user and system time. They are set only in the final reading,
	and only if the target is a command that has ended. Otherwise they are -1.

*counters*, *nr_counters*
	The events, in the order in which they were named.

*rows*, *nr_rows*
	The rows, oldest first. A cgroup has a row from its creation, and a task
	from when it first runs.

## Counters

```
struct sbmon_counter {
	const char *name;
	const char *unit;
	double scale;
	enum sbmon_meaning meaning;
	bool supported;
};
```

*name*
	The event's name, as you wrote it.

*unit*, *scale*
	A unit such as "msec", which may be empty, and the factor that converts a
	raw count to it. The raw count of a clock is in nanoseconds.

*meaning*
	What the event measures, whichever alias or modifier you used. Use it to
	work out ratios. It is one of *SBMON_MEANS_CPU_TIME*,
	*SBMON_MEANS_WALL_TIME*, *SBMON_MEANS_CYCLES*, *SBMON_MEANS_INSTRUCTIONS*,
	*SBMON_MEANS_BRANCHES*, *SBMON_MEANS_BRANCH_MISSES*,
	*SBMON_MEANS_CACHE_REFERENCES* and *SBMON_MEANS_CACHE_MISSES*, or else
	*SBMON_MEANS_OTHER*.

*supported*
	False if this machine cannot count the event. Its values are then 0.

## Rows

```
struct sbmon_row {
	enum sbmon_row_kind kind;
	uint64_t serial;
	const char *name;
	uint32_t pattern;
	int32_t cpu;
	int32_t pid, tid, root;
	bool ended;
	const struct sbmon_value *total, *delta;
};
```

*kind*
	One of the kinds under OPTIONS.

*serial*
	Identifies the row from one reading to the next. It is never reused within
	a run.

*name*
	A cgroup's path, a task's latest name, or an empty string for the total. If
	a cgroup is removed and created again, both count in the same row.

*pattern*
	For a cgroup, the index of the first item in *cgroups* that matches it.

*cpu*
	The CPU, or -1 if the row is not split by CPU.

*pid*, *tid*, *root*
	The task's ids, as in *sbmon_find_task*(3). They are 0 where they do not
	apply.

*ended*
	True if the cgroup has been removed, or the task has exited.

*total*, *delta*
	Arrays with one value for each counter. *total* counts from the beginning,
	and *delta* from the previous reading. Both include the tasks that are on a
	CPU at the moment of the reading.

## Values

```
struct sbmon_value {
	uint64_t count;
	uint64_t enabled_ns;
	uint64_t running_ns;
};
```

*count*
	The raw count.

*enabled_ns*
	How long the row's tasks ran.

*running_ns*
	For how much of that time the event was counted. It is less than
	*enabled_ns* if the kernel had to multiplex the hardware counters.

*sbmon_estimate*() converts a value to its counter's unit. If the event was
multiplexed, it also scales the value up by *enabled_ns* / *running_ns*. That
ratio changes, so the estimate of a total can go down between two readings. If
you need a series that never goes down, add up the estimates of the deltas.

# ERRORS

*sbmon_count*() returns 0, or a negative errno. An event that is valid, but that
this machine lacks, is not an error.

*-EINVAL*
	An event, a pattern, a flag or a kind of row is malformed or unknown. Or
	there are more than 256 events, or more than 32 that need a perf counter.

*-ENOENT*
	A cgroup that is named by its path does not exist.

*-EALREADY*
	It has been called before.

*-EBUSY*
	The run has started.

*-ENOTSUP*
	The handle is for a replay.

# THREADS

Like all calls that come before the start, *sbmon_count*() must not run at the
same time as another call on the handle. A reading is valid only until the
callback returns. *sbmon_estimate*() uses nothing but its arguments, so it is
safe in any thread.

# SEE ALSO

*libsbmon*(3), *sbmon_watch*(3), *sbmon_event*(3), *sbmon-stat*(1)
