sbmon_new(3)

# NAME

sbmon_new, sbmon_free, sbmon_error, sbmon_version - make and free a handle

# SYNOPSIS

```
#include <sbmon/sbmon.h>

int sbmon_new(struct sbmon **mon, const struct sbmon_opts *opts);
void sbmon_free(struct sbmon *mon);
const char *sbmon_error(void);
const char *sbmon_version(void);
```

# DESCRIPTION

*sbmon_new*() makes a handle, or stores NULL. _opts_ may be NULL. Its fields are:

*input*
	A dump or perf.data file to replay, or "-" for standard input. NULL is a
	live run.

*flags*
	*SBMON_OPT_ARGS* collects the arguments of each exec.
	*SBMON_OPT_BPF_OPTIONAL* lets the run go on if BPF programs cannot be
	loaded, without exec paths, exit statuses, and cgroup moves and removals;
	*SBMON_BEGIN* then tells why.

*ring_pages*
	The size of each CPU's ring, rounded up to a power of two.

*latency_ms*
	How long a record may wait. By default each wakes the thread.

*interval_ms*
	The time between *SBMON_TICK* events.

*duration_ms*
	The run ends by itself after this long.

*view*
	A word of the caller's own, which a dump keeps for *SBMON_BEGIN*.

*sbmon_free*() stops the run and kills its command, if need be. It takes NULL,
and must not be called from a callback.

*sbmon_error*() returns one line about the calling thread's last failed call.
It is valid until that thread's next call.

# RETURN VALUE

*sbmon_new*() returns 0 or a negative errno: *-EINVAL* or *-E2BIG* for options
that this release does not know.

# SEE ALSO

*libsbmon*(3), *sbmon_start*(3)
