sbmon_get_stats(3)

# NAME

sbmon_get_stats, sbmon_record_name - count the records of a run

# SYNOPSIS

```
#include <sbmon/sbmon.h>

int sbmon_get_stats(struct sbmon *mon, struct sbmon_stats *stats);
const char *sbmon_record_name(uint32_t type);
```

# DESCRIPTION

*sbmon_get_stats*() reports how many records the run has read so far, and how far
a replay has got. You can call it before, during and after the run.

```
struct sbmon_stats {
	size_t size;
	uint64_t records[SBMON_RECORD_TYPES];
	uint64_t unknown;
	uint64_t lost;
	uint64_t bytes_read, bytes_total;
	uint64_t cut_at;
	const char *unmatched;
	uint64_t refused_binaries;
};
```

*size*
	Set this to the *sizeof* of the struct before the call.

*records*
	The number of records of each type, indexed by a type such as
	PERF_RECORD_FORK. *SBMON_RECORD_TYPES* is 128.

*unknown*
	The number of records that were skipped because their type is unknown.

*lost*
	The sum of the counts of all *SBMON_LOST* events.

*bytes_read*, *bytes_total*
	In a replay, how much of the file has been read, and its size. The size is
	0 for a pipe.

*cut_at*
	If the replayed file is truncated, the offset at which it ends. Otherwise
	0.

*unmatched*
	The first process name or cgroup pattern of the target or of the rows that
	nothing has matched so far, or NULL. It lasts as long as the handle.

*refused_binaries*
	The number of binaries whose symbols or unwind tables were not read,
	because they are too large, or claim more than their file can hold.

A replay that starts with no subscriber only counts the records, which is
several times faster. It does not look inside them, so *lost* stays 0 and the
tables stay empty. A subscription to nothing but *SBMON_IDLE* and
*SBMON_FAILURE* does not change that.

*sbmon_record_name*() returns the name of a record type, such as "FORK", or NULL
if the type is unknown.

# EXAMPLE

This program counts the records in a file by type.

```
#include <sbmon/sbmon.h>
#include <stdio.h>

int main(void)
{
	struct sbmon_opts opts = { .size = sizeof(opts),
	                           .input = "perf.data" };
	struct sbmon_stats stats = { .size = sizeof(stats) };
	struct sbmon *mon;
	int failed = sbmon_new(&mon, &opts) || sbmon_start(mon) ||
		sbmon_wait(mon) || sbmon_get_stats(mon, &stats);

	if (failed)
		fprintf(stderr, "%s\\n", sbmon_error());
	for (uint32_t type = 0; type < SBMON_RECORD_TYPES; type++)
		if (stats.records[type])
			printf("%s %ju\\n", sbmon_record_name(type),
			       (uintmax_t)stats.records[type]);
	sbmon_free(mon);
	return failed;
}
```

# ERRORS

*sbmon_get_stats*() returns 0, or *-EINVAL* if *size* is not set.

# THREADS

Both calls are safe in any thread and in callbacks. From another thread,
*sbmon_get_stats*() waits for the sideband thread, so do not hold a lock that a
callback needs.

# SEE ALSO

*libsbmon*(3), *sbmon_event*(3), *sbmon-replay*(1)
