sbmon_new(3)

# NAME

sbmon_new, sbmon_free, sbmon_error, sbmon_version - create and free a handle

# SYNOPSIS

```
#include <sbmon/sbmon.h>

int sbmon_new(struct sbmon **mon, const struct sbmon_opts *opts);
void sbmon_free(struct sbmon *mon);
const char *sbmon_error(void);
const char *sbmon_version(void);
```

# DESCRIPTION

*sbmon_new*() creates a handle for one run, and stores it in _mon_. If it fails,
it stores NULL. If _opts_ is NULL, the handle is for a live run with all the
defaults.

```
struct sbmon_opts {
	size_t size;
	const char *input;
	uint32_t flags;
	uint32_t ring_pages;
	uint32_t latency_ms;
	uint32_t interval_ms;
	uint64_t duration_ms;
	uint32_t view;
	uint32_t reserved;
};
```

*size*
	The *sizeof* of this struct.

*input*
	A dump or perf.data file to replay, or "-" for standard input. NULL
	selects a live run. The file is not opened until *sbmon_start*(3). The
	remaining fields apply only to live runs.

*flags*
	Any of these:

	*SBMON_OPT_ARGS*
		Collect the arguments of each exec. They may contain secrets.

	*SBMON_OPT_BPF_OPTIONAL*
		Carry on if the BPF programs that report execs, exits and
		cgroups cannot be loaded. The run then has no exec paths, exit
		statuses, cgroup moves or cgroup removals, and *SBMON_BEGIN*
		gives the reason. This lets an unprivileged user watch their own
		command. It has no effect if the target names cgroups.

*ring_pages*
	The size of each CPU's ring buffer in pages. It is rounded up to a power
	of two, and may be up to 1 GiB. By default the CPUs share 4 MiB, but each
	gets at least 512 KiB and at most 2 MiB.

*latency_ms*
	How long a record may wait in a ring before it is read. A longer wait
	saves wake-ups. By default, each record wakes the sideband thread.

*interval_ms*
	The time between *SBMON_TICK* events. By default there are none.

*duration_ms*
	End the run after this long. By default there is no limit.

*view*
	Any value that you like. A dump stores it, and *SBMON_BEGIN* returns it.
	*sbmon*(1) uses it to remember which events the live run printed.

*reserved*
	Must be 0.

*sbmon_free*() releases the handle. It stops the run if that is still going, and
kills the run's command with SIGKILL if that has not ended. It accepts NULL.

*sbmon_error*() returns a one-line message about the last call that failed in
the calling thread. The string is valid until that thread's next call into the
library.

*sbmon_version*() returns the library's version, such as "0.1.0".

# EXAMPLE

This program opens a file and reads it to its end, to check it.

```
#include <sbmon/sbmon.h>
#include <stdio.h>

int main(void)
{
	struct sbmon_opts opts = { .size = sizeof(opts),
	                           .input = "perf.data" };
	struct sbmon *mon;
	int failed = sbmon_new(&mon, &opts) || sbmon_start(mon) ||
		sbmon_wait(mon);

	printf("libsbmon %s: %s\\n", sbmon_version(),
	       failed ? sbmon_error() : "the file can be read");
	sbmon_free(mon);
	return failed;
}
```

# ERRORS

*sbmon_new*() returns 0, or a negative errno:

*-EINVAL*
	*size* is not set, a flag is unknown, or *reserved* is not 0.

*-E2BIG*
	_opts_ sets a field that is newer than the library.

*-EMFILE*
	The process has too few file descriptors left.

# THREADS

Do not call *sbmon_free*() from a callback of the same handle, or while another
thread is using the handle. The other three calls are safe in any thread.

# SEE ALSO

*libsbmon*(3), *sbmon_subscribe*(3), *sbmon_start*(3)
