sbmon_subscribe(3)

# NAME

sbmon_subscribe, sbmon_unsubscribe - register a callback

# SYNOPSIS

```
#include <sbmon/sbmon.h>

typedef int (*sbmon_callback)(const struct sbmon_event *event, void *context);

int sbmon_subscribe(struct sbmon *mon, uint32_t mask,
                    sbmon_callback callback, void *context);
int sbmon_unsubscribe(struct sbmon *mon, int id);
```

# DESCRIPTION

_mask_ combines the kinds of event in *<sbmon/event.h>*, which also describes
what each carries. Two flags widen it. *SBMON_SCANNED* adds what a scan found:
things that existed at the start, and ends that a loss had hidden.
*SBMON_UNTARGETED* adds what lies outside the target.

Both calls work before and during the run, from any thread and from callbacks.
BPF programs are loaded when the first subscription needs them: for
*SBMON_EXEC*, *SBMON_EXIT* or one of *SBMON_CGROUP_EVENTS*.
*SBMON_MMAP* has to be asked for before the start.

A callback returns 0 or a negative errno. A failure disables it and sends the
others *SBMON_FAILURE*. The run goes on, and *sbmon_wait*(3) returns the error.
While a callback blocks, the rings fill; what they drop comes as *SBMON_LOST*.

After *sbmon_unsubscribe*() returns, the callback is not running, unless it made
the call itself, and never will again.

# RETURN VALUE

*sbmon_subscribe*() returns a positive id. *sbmon_unsubscribe*() returns 0, or
*-ENOENT* if the subscription has failed or ended.

# SEE ALSO

*libsbmon*(3), *sbmon_find_task*(3)
