sbmon_find_task(3)

# NAME

sbmon_find_task, sbmon_find_prog, sbmon_find_cgroup, sbmon_next_task, sbmon_next_prog, sbmon_next_cgroup - look into the tables

# SYNOPSIS

```
#include <sbmon/sbmon.h>

const struct sbmon_task *sbmon_find_task(const struct sbmon *mon, int32_t tid);
const struct sbmon_prog *sbmon_find_prog(const struct sbmon *mon, uint32_t id);
const struct sbmon_cgroup *sbmon_find_cgroup(const struct sbmon *mon, uint64_t id);

const struct sbmon_task *sbmon_next_task(const struct sbmon *mon,
                                         const struct sbmon_task *previous);
const struct sbmon_prog *sbmon_next_prog(const struct sbmon *mon,
                                         const struct sbmon_prog *previous);
const struct sbmon_cgroup *sbmon_next_cgroup(const struct sbmon *mon,
                                             const struct sbmon_cgroup *previous);
```

# DESCRIPTION

The tables hold all threads, BPF programs and cgroups as of the event in hand,
whether they are in the target or not. They are complete from *SBMON_READY* on,
which also follows each rebuild after a loss. There is one exception, which
makes the start quicker: if the target is only a command, pids or tids, other
tasks from before the start may be missing, unless a subscription has
*SBMON_UNTARGETED*.

A callback may use these calls, and so may anyone once the run has ended. An
entry that a callback gets is borrowed until it returns. An exit, unload or
removal callback still finds its entry.

# RETURN VALUE

The entry, or NULL. With a NULL _previous_, the next calls return the first.

# SEE ALSO

*libsbmon*(3), *sbmon_subscribe*(3)
