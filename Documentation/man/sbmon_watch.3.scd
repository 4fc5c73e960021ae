sbmon_watch(3)

# NAME

sbmon_watch, sbmon_wait_command - choose the target

# SYNOPSIS

```
#include <sbmon/sbmon.h>

int sbmon_watch(struct sbmon *mon, const struct sbmon_target *target);
int sbmon_wait_command(struct sbmon *mon, int signal);
```

# DESCRIPTION

*sbmon_watch*() is called once, before the start of a live run. The target
serves events, counters and profiles alike. Its fields *pids*, *tids*,
*cgroups*, *comm* and *cpus* are strings, as for the options *-p*, *-t*, *-G*,
*--comm* and *-C* of *sbmon*(1). The flags *SBMON_TARGET_ALL*,
*SBMON_TARGET_TREE* and *SBMON_TARGET_NO_INHERIT* stand for *-a*, *--tree* and
*--no-inherit*.

*command* is an argument vector, as for *execvp*(3). *sbmon_start*(3) forks it
from the calling thread, and lets it run once all is ready. It is the target if
nothing else is, and the run ends with it.

After the run, *sbmon_wait_command*() sends _signal_, unless that is 0, to a
command that still runs, and waits for it. A program that ignores SIGCHLD, or
reaps all its children, cannot get the status.

# RETURN VALUE

*sbmon_wait_command*() returns a status as from *wait*(2), or *-ECHILD*.
*sbmon_watch*() returns 0, *-EINVAL* for a malformed list or pattern, and
*-ESRCH*, *-ENOENT* or *-ENODEV* for a process, cgroup or CPU that is not there.

# SEE ALSO

*libsbmon*(3), *sbmon*(1)
