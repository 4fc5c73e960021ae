sbmon_start(3)

# NAME

sbmon_start, sbmon_flush, sbmon_tick, sbmon_request_stop, sbmon_wait, sbmon_stop, sbmon_done_fd - run a handle

# SYNOPSIS

```
#include <sbmon/sbmon.h>

int sbmon_start(struct sbmon *mon);
int sbmon_flush(struct sbmon *mon);
int sbmon_tick(struct sbmon *mon);
void sbmon_request_stop(struct sbmon *mon);
int sbmon_wait(struct sbmon *mon);
int sbmon_stop(struct sbmon *mon);
int sbmon_done_fd(const struct sbmon *mon);
```

# DESCRIPTION

*sbmon_start*() starts the handle's thread, once. When it returns, a live run
has seeded its tables, has started its command, and misses nothing more.

*sbmon_flush*() returns once every record that was published before the call has
been handled or counted as lost. *sbmon_tick*() ends an interval: when it
returns, the readings and *SBMON_TICK* have been delivered. Neither does anything
in a replay.

A run ends with its file, its command, its duration or the last of the processes
that it follows, or when *sbmon_request_stop*() asks. That call is safe in a
signal handler and in a callback. The rings are drained, and *SBMON_END* is the
last event.

*sbmon_wait*() waits for the end. No callback runs after it. *sbmon_stop*() asks
and waits. *sbmon_done_fd*() is for a caller with a loop of its own: the
descriptor, which stays the handle's, is readable once the run has ended.

# RETURN VALUE

0 or a negative errno. *sbmon_wait*() and *sbmon_stop*() return the run's first
error, which may be a callback's.

*-EDEADLK*
	A callback made a call that would wait for it.

*-ECHILD*
	The command could not be executed.

*-EACCES*, *-EPERM*
	A privilege is missing; *sbmon_error*(3) names it.

# SEE ALSO

*libsbmon*(3), *sbmon_watch*(3)
