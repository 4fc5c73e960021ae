sbmon_measure_bpf(3)

# NAME

sbmon_measure_bpf - measure the run time and memory of BPF programs

# SYNOPSIS

```
#include <sbmon/usage.h>

int sbmon_measure_bpf(struct sbmon *mon,
                      const struct sbmon_usage_opts *opts);
```

# DESCRIPTION

*sbmon_measure_bpf*() measures how often each BPF program runs, for how long, and
how much memory it takes, as *sbmon-top*(1) does. Call it once, before the start
of a live run. It needs CAP_SYS_ADMIN. While the run lasts, the kernel times
every BPF program on the machine.

The measurements arrive as *SBMON_BPF_USAGE* events: one at the start, one
before each *SBMON_TICK*, and one at the end. A replay delivers those in its dump
without this call.

# EXAMPLE

This program prints how long each BPF program ran in one second.

```
#include <sbmon/usage.h>
#include <stdio.h>

static int print(const struct sbmon_event *event, void *context)
{
	const struct sbmon_bpf_usage *usage = event->bpf_usage;

	for (uint32_t i = 0; usage->interval_ns && i < usage->nr_progs; i++)
		printf("%s: %ju ns\\n", usage->progs[i]->prog->name,
		       (uintmax_t)usage->progs[i]->run_ns);
	return 0;
}

int main(void)
{
	struct sbmon_opts opts = { .size = sizeof(opts),
	                           .duration_ms = 1000 };
	struct sbmon *mon;
	int failed = sbmon_new(&mon, &opts) || sbmon_measure_bpf(mon, NULL) ||
		sbmon_subscribe(mon, SBMON_BPF_USAGE, print, NULL) < 0 ||
		sbmon_start(mon) || sbmon_wait(mon);

	if (failed)
		fprintf(stderr, "%s\\n", sbmon_error());
	sbmon_free(mon);
	return failed;
}
```

# OPTIONS

_opts_ may be NULL.

```
struct sbmon_usage_opts {
	size_t size;
	uint64_t flags;
};
```

*size*
	The *sizeof* of this struct.

*flags*
	*SBMON_USAGE_TIES* also finds the holders and attachments of each program.

# MEASUREMENTS

The *bpf_usage* member of the event points to this:

```
struct sbmon_bpf_usage {
	uint64_t interval_ns;
	const struct sbmon_prog_usage *const *progs;
	uint32_t nr_progs;
	uint64_t map_bytes;
	uint64_t own_run_ns;
};
```

*interval_ns*
	The time since the previous measurement. It is 0 in the first.

*progs*, *nr_progs*
	The programs, in order of id. If the run has a target, these are only the
	programs that the target loaded. The handle's own are never listed.

*map_bytes*
	The memory of the maps of all programs but the handle's own. Each map counts
	once.

*own_run_ns*
	How long the handle's own programs ran in the interval.

```
struct sbmon_prog_usage {
	const struct sbmon_prog *prog;
	uint64_t runs, run_ns;
	uint64_t total_runs, total_run_ns;
	uint64_t bytes;
	uint64_t map_bytes;

	const struct sbmon_holder *const *holders;
	const struct sbmon_attachment *const *attachments;
	uint32_t nr_holders, nr_attachments;
};
```

*prog*
	The program. See *sbmon_find_task*(3).

*runs*, *run_ns*
	How often and how long it ran in the interval.

*total_runs*, *total_run_ns*
	The kernel's totals. They cover all the time in which anyone had timing
	switched on.

*bytes*, *map_bytes*
	The memory of the program itself, and of its maps. Other programs may share
	those maps.

*holders*, *nr_holders*
	The processes that have a file descriptor for the program, or for a link,
	perf event or socket that uses it.

*attachments*, *nr_attachments*
	The places where it is attached.

```
struct sbmon_holder {
	int32_t pid;
	char comm[SBMON_COMM_SIZE];
};

struct sbmon_attachment {
	const char *kind;
	const char *target;
};
```

*pid*, *comm*
	The holder's process id and name.

*kind*, *target*
	The kind of attachment, such as "cgroup" or "xdp", and what it is attached
	to, such as "/system.slice" or "eth0". The target may be empty.

# ERRORS

It returns 0, or a negative errno:

*-EINVAL*
	A flag is unknown.

*-EALREADY*
	It has been called before.

*-EBUSY*
	The run has started.

*-ENOTSUP*
	The handle is for a replay.

Without CAP_SYS_ADMIN, *sbmon_start*(3) fails with *-EPERM*.

# THREADS

Like all calls that come before the start, it must not run at the same time as
another call on the handle. A measurement is valid only until the callback
returns.

# LIMITS

The kernel discards a program's statistics when it is unloaded, so its last,
partial interval is missing.

Finding holders and attachments takes a scan of every open file descriptor. On a
large machine, they are therefore refreshed less often than the other fields.
*sbmon-top*(1) says which attachments can be found.

# SEE ALSO

*libsbmon*(3), *sbmon_event*(3), *sbmon-top*(1)
