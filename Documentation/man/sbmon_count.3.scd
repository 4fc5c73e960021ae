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

*sbmon_count*(), once before the start of a live run, counts events for the
handle's target. _opts_ may be NULL. Its fields are:

*events*
	A list as for *sbmon-stat*(1). NULL is perf's default set, and a list that
	starts with + adds to that set.

*cgroups*
	Paths or regular expressions. Each cgroup that matches, now or later, has a
	row that includes its descendants.

*rows*
	Any of *SBMON_ROW_TOTAL*, *SBMON_ROW_CGROUP*, *SBMON_ROW_ROOT*,
	*SBMON_ROW_PROCESS* and *SBMON_ROW_THREAD*. With 0 there are the named
	cgroups, or else the total. *SBMON_ROW_CGROUP* without *cgroups* is every cgroup.

*flags*
	*SBMON_COUNT_PER_CPU* splits the total and the cgroups by CPU.
	*SBMON_COUNT_FORGET* drops a row after the reading that shows it as ended,
	which keeps the memory of a long run flat.

*delay_ms*
	Counting begins this long after the start. There are no readings until then.

*title*
	Any text, which comes back in each reading, also from a dump.

Readings arrive as *SBMON_COUNTS* events: one before each *SBMON_TICK*, and one
before *SBMON_END*. *sbmon_tick*(3) takes one on demand. A replay delivers the
same readings without a call of *sbmon_count*(). Each row has a *total* and a
*delta* for each counter, and both include the slices that are still running.

*sbmon_estimate*() gives a value in its counter's unit, scaled up by enabled over
running time. The estimate of a total can fall when that ratio does. For a series
that never falls, add up the estimates of the deltas.

# RETURN VALUE

*sbmon_count*() returns 0 or a negative errno: *-EINVAL* for an event or a pattern
that is malformed or unknown, *-ENOENT* for a cgroup that does not exist, and
*-EALREADY* for a second call. An event that the machine lacks is no error: its
counter has *supported* false.

# SEE ALSO

*libsbmon*(3), *sbmon_watch*(3), *sbmon_subscribe*(3), *sbmon-stat*(1)
