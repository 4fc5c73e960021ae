sbmon_measure_bpf(3)

# NAME

sbmon_measure_bpf - measure the run time and memory of BPF programs

# SYNOPSIS

```
#include <sbmon/usage.h>

int sbmon_measure_bpf(struct sbmon *mon, const struct sbmon_usage_opts *opts);
```

# DESCRIPTION

Call it once, before the start. Subscribers to *SBMON_BPF_USAGE* then get a
_struct sbmon_bpf_usage_ at the start, before each *SBMON_TICK*, and at the end.
A replay delivers the same events without this call.

The event lists the programs of the target by rising id, without the handle's
own. Each has its runs and run time in the interval and in all, its own memory,
and that of its maps. A program that is unloaded takes the figures of its last
interval with it.

_opts_ may be NULL. With *SBMON_USAGE_TIES* in its _flags_, each program also has
its holders and attachments. Finding them visits every open file, so on a large
machine they are renewed less often than the rest.

While the run lasts, the kernel times every BPF program on the machine. That
takes CAP_SYS_ADMIN; without it, *sbmon_start*(3) fails with *-EPERM*.

# RETURN VALUE

0, or a negative errno:

*-EINVAL*
	A flag is unknown.

*-EALREADY*
	It has been called before.

*-EBUSY*
	The run has started.

*-ENOTSUP*
	The handle replays a file.

# SEE ALSO

*libsbmon*(3), *sbmon_subscribe*(3), *sbmon-top*(1)
