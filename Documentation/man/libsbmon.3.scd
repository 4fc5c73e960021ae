libsbmon(3)

# NAME

libsbmon - watch BPF programs, tasks and cgroups, count events, and profile

# SYNOPSIS

```
#include <sbmon/sbmon.h>

cc program.c $(pkg-config --cflags --libs sbmon)
```

# DESCRIPTION

libsbmon reads the kernel's perf records on a background thread, turns them into
events, and passes the events to your callbacks. It can also count events,
record profiles and measure BPF programs. The *sbmon*(1) command is built on it.

A handle, _struct sbmon_, stands for one run. A _live run_ watches this machine.
A _replay_ reads a file, and calls the same callbacks. To use a handle:

. Create it with *sbmon_new*(3).
. Register callbacks with *sbmon_subscribe*(3). *sbmon_event*(3) describes what
  they receive.
. Make any of the optional calls below.
. Start the run with *sbmon_start*(3), and end it with *sbmon_stop*(3) or wait
  for its end with *sbmon_wait*(3).
. Release the handle with *sbmon_free*(3).

These calls are optional. They come before the start, in any order.

*sbmon_watch*(3)
	Runs a command, or limits the run to some tasks, cgroups or CPUs.

*sbmon_save*(3)
	Writes the run to a file, called a dump.

*sbmon_count*(3)
	Counts events for tasks and cgroups.

*sbmon_profile*(3)
	Samples where threads run and where they wait.

*sbmon_add_event*(3)
	Samples a perf event that you define.

*sbmon_track_symbols*(3)
	Makes function names available for samples.

*sbmon_measure_bpf*(3)
	Measures the run time and memory of BPF programs.

A callback can look up any task, BPF program or cgroup with
*sbmon_find_task*(3). *sbmon_get_stats*(3) counts the records that were read.

# EXAMPLE

This program prints each BPF program that is loaded in the next ten seconds. Run
it as root.

```
#include <sbmon/sbmon.h>
#include <stdio.h>

static int print(const struct sbmon_event *event, void *context)
{
	printf("%s loaded %s\\n", event->prog->comm, event->prog->name);
	return 0;
}

int main(void)
{
	struct sbmon_opts opts = { .size = sizeof(opts),
	                           .duration_ms = 10000 };
	struct sbmon *mon;
	int failed = sbmon_new(&mon, &opts) ||
		sbmon_subscribe(mon, SBMON_BPF_LOAD, print, NULL) < 0 ||
		sbmon_start(mon) || sbmon_wait(mon);

	if (failed)
		fprintf(stderr, "%s\\n", sbmon_error());
	sbmon_free(mon);
	return failed;
}
```

# ERRORS

A call that fails returns a negative errno. *sbmon_error*(3) then returns a
message that gives the cause and, where there is one, the remedy. The library
never prints, never exits, and installs no signal handlers.

Any call that allocates memory can return *-ENOMEM*. Any call that takes an
option struct can also return these:

*-EINVAL*
	The struct's *size* is not set, or a flag is unknown.

*-E2BIG*
	The struct comes from a newer header, and sets a field that this version
	of the library does not have.

# THREADS

Until *sbmon_start*(3) has returned, use a handle from one thread at a time, and
from its callbacks. After that, any thread may use it. Each page lists the
exceptions. Two handles in one process are independent of each other.

Each handle has a _sideband thread_, named sbmon-sideband. Callbacks run on it
one at a time, in time order, and with no lock held. Everything that a callback
receives is valid only until it returns, so copy what you want to keep.

In a live run, the sideband thread also empties the kernel's ring buffers. If a
callback blocks, the rings fill up, and the kernel drops records. You learn of
that from an *SBMON_LOST* event.

A live run also has worker threads, named sbmon-worker. They do the slow work:
they scan _/proc_, read binaries, and compress and write dumps. They run at
normal priority unless a profile is waiting for them, and never run your
callbacks. All of the library's threads block all signals.

# COMPATIBILITY

Every option struct begins with a *size* field. Set it to the *sizeof* of the
struct, and set the fields that you do not use to zero, which always selects the
default. Later versions may add fields at the end.

Later versions may also add fields to the structs that the library gives you,
and values to its enums. Be prepared for an enum value that you do not know.
Only _struct sbmon_value_ and _struct sbmon_jit_range_ are passed in arrays, and
those two will never grow.

# PRIVILEGES

A replay needs no privileges. A live run needs Linux 6.1 or later, and usually
root, or CAP_BPF and CAP_PERFMON. See PRIVILEGES in *sbmon*(1).

# LICENSE

The library contains libperf, so a program that links it falls under version 2
of the GNU General Public License.

# SEE ALSO

*sbmon*(1), *sbmon_new*(3), *sbmon_subscribe*(3), *sbmon_event*(3),
*sbmon_start*(3), *perf_event_open*(2)
