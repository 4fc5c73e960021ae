sbmon_add_event(3)

# NAME

sbmon_add_event - add a perf event to the evlist

# SYNOPSIS

```
#include <sbmon/sbmon.h>

int sbmon_add_event(struct sbmon *mon, const char *name,
                    const struct perf_event_attr *attr,
                    sbmon_callback callback, void *context);
```

# DESCRIPTION

Before the start of a live run, adds a sampling event on each CPU. It shares the
rings, so its samples come in time order with all else. Those of the target reach
_callback_ as *SBMON_SAMPLE*, and go into dumps under _name_. In a replay,
subscribe to *SBMON_SAMPLE*.

The library sets the clock and the wake-up, and adds the task, the time and the
CPU to *sample_type*. It clears the bits that ask for records which it has
already. *PERF_SAMPLE_READ*, *inherit* and *write_backward* are refused.

Set *attr->size*: as for the kernel, 0 means the struct's first version.

# RETURN VALUE

The subscription's id, or a negative errno: *-E2BIG* if _attr_ sets a field that
is newer than the library. If the kernel refuses the event, *sbmon_start*(3) fails.

# SEE ALSO

*libsbmon*(3), *perf_event_open*(2)
