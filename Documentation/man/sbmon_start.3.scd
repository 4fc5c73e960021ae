sbmon_start(3)

# NAME

sbmon_start, sbmon_flush, sbmon_tick, sbmon_request_stop, sbmon_wait, sbmon_stop, sbmon_done_fd - start and end a run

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

*sbmon_start*() starts the run. A handle can be started only once. Callbacks may
be called before it returns. When it returns from starting a live run, the
library has scanned what already exists and has started the command, if there
is one. Everything that happens from then on is delivered, or counted as lost.

*sbmon_flush*() waits until every record that the kernel wrote before the call
has been delivered or counted as lost. If the run writes a dump, it also waits
until those records have been written. In a replay it does nothing.

*sbmon_tick*() ends the current interval now. When it returns, subscribers have
received the interval's *SBMON_COUNTS*, *SBMON_BPF_USAGE* and *SBMON_TICK*
events. In a replay it does nothing.

*sbmon_request_stop*() asks for the run to end, and returns at once. A run also
ends by itself when:

- a replay reaches the end of its file;
- the command exits;
- the duration has passed;
- the target is only pids and tids, and the last of its tasks exits.

At the end, the library delivers the records that are still in the rings, and
then *SBMON_END*. No event follows that one.

*sbmon_wait*() waits for the run to end. No callback runs after it returns.
*sbmon_stop*() is *sbmon_request_stop*() followed by *sbmon_wait*().

*sbmon_done_fd*() returns a file descriptor that becomes readable when the run
has ended, for use in your own event loop. It belongs to the handle, so only
poll it: do not read it or close it.

# EXAMPLE

This program counts the forks that *system*(3) causes, and any others that
happen on the machine meanwhile.

```
#include <sbmon/sbmon.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_int forks;

static int count(const struct sbmon_event *event, void *context)
{
	forks++;
	return 0;
}

int main(void)
{
	struct sbmon *mon;
	int failed = sbmon_new(&mon, NULL) ||
		sbmon_subscribe(mon, SBMON_FORK, count, NULL) < 0 ||
		sbmon_start(mon);

	if (!failed && system("ls | wc -l") == 0 && !sbmon_flush(mon))
		printf("%d forks\\n", forks);
	failed = failed || sbmon_stop(mon);
	if (failed)
		fprintf(stderr, "%s\\n", sbmon_error());
	sbmon_free(mon);
	return failed;
}
```

# ERRORS

*sbmon_start*() returns 0, or a negative errno. It passes on errors from opening
a file or a perf event, such as *-ENOENT*. It can also return:

*-EALREADY*
	The handle has been started before.

*-EACCES*, *-EPERM*
	A privilege is missing. *sbmon_error*(3) says which.

*-ECHILD*
	The command could not be executed.

*-ENOTSUP*
	A subscription has no kind of event that this run can deliver, or the
	kernel lacks something that the run needs, such as BTF.

*sbmon_flush*(), *sbmon_tick*(), *sbmon_wait*() and *sbmon_stop*() return 0, or:

*-EINVAL*
	The handle has not been started.

*-EDEADLK*
	The call was made from a callback, and would have waited for itself.

*sbmon_wait*() and *sbmon_stop*() also return the first error of the run. That
may be what a callback returned, an error from writing a dump, *-EBADMSG* for a
damaged file, or *-ENOTSUP* for a dump in a newer format.

# THREADS

*sbmon_request_stop*() is safe in any thread, in a callback and in a signal
handler. After the start, the other calls are safe in any thread, but the four
that wait cannot be used in a callback.

# SEE ALSO

*libsbmon*(3), *sbmon_new*(3), *sbmon_watch*(3), *sbmon_event*(3)
