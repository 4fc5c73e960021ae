sbmon_profile(3)

# NAME

sbmon_profile, sbmon_sample_state, sbmon_sample_waker - sample where threads run and wait

# SYNOPSIS

```
#include <sbmon/profile.h>

int sbmon_profile(struct sbmon *mon, const struct sbmon_profile_opts *opts);
enum sbmon_state sbmon_sample_state(const struct sbmon_sample *sample);
const struct sbmon_waker *sbmon_sample_waker(struct sbmon *mon);
```

# DESCRIPTION

*sbmon_profile*() is called once, before the start of a live run. The target's
samples then arrive as *SBMON_SAMPLE* events, and *sbmon_save*(3) writes them to
a file. _opts_ may be NULL.

*events*
	What to sample on the CPU, separated by commas. NULL is cycles, or else
	cpu-clock; "dummy" is nothing.

*frequency*, *period*
	Samples a second on each CPU (999 by default), or events for each sample.

*flags*
	*SBMON_PROFILE_STACKS* adds call chains. *SBMON_PROFILE_OFF_CPU* does too,
	and adds samples of *SBMON_OFFCPU_EVENT*, whose period is nanoseconds, and
	one *SBMON_TIMES* event for each thread, at its exit or at the end of the
	run. *SBMON_PROFILE_WAKERS* adds who ended each long wait.

*threshold_ns*
	A wait this long has its own sample. The default is 1 ms.

While it takes stacks, the handle's thread runs at nice -20 if that is
permitted, and so do the callbacks.

The other calls serve a replay too. *sbmon_sample_state*() tells what the thread
was doing. *sbmon_sample_waker*() is for the callback of a sample, and its
result lasts until that returns.

# RETURN VALUE

*sbmon_profile*() returns 0, or *-EINVAL* for options that make no sense,
*-ENOENT* for an event that the machine lacks, *-EALREADY* for a second call, or
*-ENOTSUP* for stacks on another processor than x86-64.

*sbmon_sample_waker*() returns NULL if the waker is unknown.

# SEE ALSO

*libsbmon*(3), *sbmon_track_symbols*(3), *sbmon-record*(1)
