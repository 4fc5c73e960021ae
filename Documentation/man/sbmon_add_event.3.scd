sbmon_add_event(3)

# NAME

sbmon_add_event - sample a perf event that you define

# SYNOPSIS

```
#include <linux/perf_event.h>
#include <sbmon/sbmon.h>

int sbmon_add_event(struct sbmon *mon, const char *name,
                    const struct perf_event_attr *attr,
                    sbmon_callback callback, void *context);
```

# DESCRIPTION

*sbmon_add_event*() adds a sampling event to a live run. Call it before the
start, once for each event. The library opens the event on every CPU, and has it
write to the same rings as all other records, so its samples arrive in time
order with the other events.

_callback_ receives this event's samples from the target, as *SBMON_SAMPLE*
events. *sbmon_event*(3) describes them. The call returns the id of that
subscription.

_name_ identifies the event in samples and in dumps. To read the samples from a
dump, subscribe to *SBMON_SAMPLE* and compare the name of each sample's source.
To get function names for the samples, also call *sbmon_track_symbols*(3).

_attr_ is described in *perf_event_open*(2). Set its *size*: as in the kernel, 0
stands for the first version of the struct. The library copies _attr_, and
changes the copy in these ways:

- It sets the clock to CLOCK_MONOTONIC, and decides when the event is enabled
  and when it wakes the reader.
- In *sample_type*, it adds the identifier, tid, time and CPU, and removes
  PERF_SAMPLE_ID and PERF_SAMPLE_STREAM_ID.
- It clears *read_format*, and the bits that ask for records which the library
  manages itself, such as *task*, *comm* and *mmap*.

# EXAMPLE

This program prints the address of every tenth page fault of a command.

```
#include <linux/perf_event.h>
#include <sbmon/sbmon.h>
#include <stdio.h>

static int print(const struct sbmon_event *event, void *context)
{
	printf("%#jx\\n", (uintmax_t)event->sample->address);
	return 0;
}

int main(void)
{
	char *command[] = { "ls", NULL };
	struct sbmon_target target = { .size = sizeof(target),
	                               .command = command };
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = 10,
		.sample_type = PERF_SAMPLE_ADDR,
	};
	struct sbmon *mon;
	int failed = sbmon_new(&mon, NULL) || sbmon_watch(mon, &target) ||
		sbmon_add_event(mon, "faults", &attr, print, NULL) < 0 ||
		sbmon_start(mon) || sbmon_wait(mon);

	if (failed)
		fprintf(stderr, "%s\\n", sbmon_error());
	sbmon_free(mon);
	return failed;
}
```

# ERRORS

It returns a positive id, or a negative errno:

*-EINVAL*
	_name_, _attr_ or _callback_ is NULL. Or _attr_ has PERF_SAMPLE_READ,
	*inherit* or *write_backward*, which cannot be used with shared rings.

*-E2BIG*
	_attr_ sets a field that is newer than the library.

*-EBUSY*
	The run has started.

*-ENOTSUP*
	The handle is for a replay.

If the kernel refuses the event, *sbmon_start*(3) fails.

# THREADS

Like all calls that come before the start, it must not run at the same time as
another call on the handle. _callback_ runs on the sideband thread.

# SEE ALSO

*libsbmon*(3), *sbmon_event*(3), *sbmon_profile*(3), *perf_event_open*(2)
