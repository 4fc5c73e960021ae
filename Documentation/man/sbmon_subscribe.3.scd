sbmon_subscribe(3)

# NAME

sbmon_subscribe, sbmon_unsubscribe - register and remove a callback

# SYNOPSIS

```
#include <sbmon/sbmon.h>

typedef int (*sbmon_callback)(const struct sbmon_event *event,
                              void *context);

int sbmon_subscribe(struct sbmon *mon, uint32_t mask,
                    sbmon_callback callback, void *context);
int sbmon_unsubscribe(struct sbmon *mon, int id);
```

# DESCRIPTION

*sbmon_subscribe*() arranges for _callback_ to be called, with _context_, for
each event whose kind is in _mask_. It returns a positive id for the
subscription. *sbmon_event*(3) lists the kinds.

By default a callback receives only what is seen to happen, and only for the
run's target. Two flags in _mask_ widen that:

*SBMON_SCANNED*
	Also deliver what a scan finds: the programs, tasks and cgroups that exist
	at the start, and any changes that lost records had hidden.

*SBMON_UNTARGETED*
	Also deliver events from outside the target.

A callback returns 0, or a negative errno to report a failure. A callback that
fails is never called again, and the other subscribers can learn of it from an
*SBMON_FAILURE* event. The run continues, and *sbmon_wait*(3) later returns the
error.

*sbmon_unsubscribe*() removes a subscription. When it returns, the callback is
not running and will not be called again, so you can free its context. A
callback may remove itself, and then runs on until it returns.

# EXAMPLE

This program prints the first program that anyone executes, and then ends.

```
#include <sbmon/sbmon.h>
#include <stdio.h>

static int id;

static int on_exec(const struct sbmon_event *event, void *mon)
{
	printf("%d runs %s\\n", event->task->pid, event->task->comm);
	sbmon_request_stop(mon);
	return sbmon_unsubscribe(mon, id);
}

int main(void)
{
	struct sbmon *mon;
	int failed = sbmon_new(&mon, NULL) ||
		(id = sbmon_subscribe(mon, SBMON_EXEC, on_exec, mon)) < 0 ||
		sbmon_start(mon) || sbmon_wait(mon);

	if (failed)
		fprintf(stderr, "%s\\n", sbmon_error());
	sbmon_free(mon);
	return failed;
}
```

# WHEN TO SUBSCRIBE

## Before the start

Subscriptions and the other calls that set up a run may come in any order. A
mask may include kinds that the run will not produce. However, if a subscription
has no kind at all that the run can deliver, *sbmon_start*(3) fails with
*-ENOTSUP*.

## During a live run

This includes calls from the callbacks for *SBMON_BEGIN* and *SBMON_READY*. The
library adds what the new subscription needs, if it still can:

- *SBMON_EXEC*, *SBMON_EXIT* and the cgroup events need BPF programs, which are
  loaded now unless they are loaded already. That can fail, for example with
  *-EPERM*.
- Those kinds, and the flag *SBMON_UNTARGETED*, cause a new scan, and so another
  *SBMON_READY*. Call *sbmon_flush*(3) afterwards to wait for it.

The whole subscription is refused if any kind in its mask cannot be delivered:

- *SBMON_MMAP* gives *-EBUSY*, unless the run records mappings already. It does
  so after an earlier subscription to *SBMON_MMAP*, or a call of
  *sbmon_profile*(3) or *sbmon_track_symbols*(3).
- *SBMON_COUNTS*, *SBMON_SAMPLE*, *SBMON_TIMES* and *SBMON_BPF_USAGE* give
  *-ENOTSUP*, unless the call that produces them was made before the start.

## During a replay

Every known kind is accepted, and the callback receives what the rest of the
file holds. The exception is a replay that started with no subscriber. That only
counts records (see *sbmon_get_stats*(3)), and refuses with *-EBUSY*.

## After the run

The subscription is accepted, but its callback is never called.

# ERRORS

*sbmon_subscribe*() returns the subscription's id, or a negative errno:

*-EINVAL*
	_callback_ is NULL, or _mask_ has an unknown bit or no kind of event.

*-EBUSY*
	It is too late to record mappings, or the replay only counts.

*-ENOTSUP*
	The live run has started, and does not produce one of the kinds.

*-EPERM*
	The BPF programs could not be loaded, because a privilege is missing.

*sbmon_unsubscribe*() returns 0, or *-ENOENT* if there is no such subscription.
That includes one whose callback has failed.

# THREADS

Once the run has started, both calls are safe in any thread and in callbacks.
From another thread they wait for the sideband thread, so do not hold a lock
that a callback needs. A subscription that a callback makes takes effect from
the next event.

# SEE ALSO

*libsbmon*(3), *sbmon_event*(3), *sbmon_find_task*(3), *sbmon_start*(3)
