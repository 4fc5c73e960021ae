sbmon_find_task(3)

# NAME

sbmon_find_task, sbmon_find_prog, sbmon_find_cgroup, sbmon_next_task, sbmon_next_prog, sbmon_next_cgroup - look up threads, BPF programs and cgroups

# SYNOPSIS

```
#include <sbmon/sbmon.h>

const struct sbmon_task *
sbmon_find_task(const struct sbmon *mon, int32_t tid);
const struct sbmon_prog *
sbmon_find_prog(const struct sbmon *mon, uint32_t id);
const struct sbmon_cgroup *
sbmon_find_cgroup(const struct sbmon *mon, uint64_t id);

const struct sbmon_task *
sbmon_next_task(const struct sbmon *mon,
                const struct sbmon_task *previous);
const struct sbmon_prog *
sbmon_next_prog(const struct sbmon *mon,
                const struct sbmon_prog *previous);
const struct sbmon_cgroup *
sbmon_next_cgroup(const struct sbmon *mon,
                  const struct sbmon_cgroup *previous);
```

# DESCRIPTION

A handle keeps tables of the machine's threads, BPF programs and cgroups, both
inside and outside the target. A callback sees them as they were at the time of
its event. They are filled by a scan at the start, and are complete from the
first *SBMON_READY* on, with the exceptions under LIMITS.

An entry is added before its first event and removed after its last. So the
callback for an exit, an unload or a removal can still find the entry.

The *find* calls return the entry with the given id. The *next* calls return the
entry after _previous_, or the first entry if _previous_ is NULL.

## Threads

```
struct sbmon_task {
	int32_t pid, tid;
	int32_t ppid, ptid;
	char comm[SBMON_COMM_SIZE];
	uint64_t start_ns;
	const struct sbmon_cgroup *cgroup;
	int32_t root;
};
```

*pid*, *tid*
	The process id and the thread id. Any id is 0 if it is unknown.

*ppid*, *ptid*
	The process and thread that created this one. For a thread that a scan
	found, this is its parent at the time of the scan.

*comm*
	The thread's name, or an empty string. *SBMON_COMM_SIZE* is 16.

*start_ns*
	When it was created, on CLOCK_MONOTONIC. It is 0 if a scan found it.

*cgroup*
	Its cgroup, or NULL if that is unknown.

*root*
	The id of the process or thread that brought it into the target. For every
	descendant of a command, that is the command's pid. It is 0 if the target
	does not cover the thread by a pid, tid, name or command.

## BPF programs

```
struct sbmon_prog {
	uint32_t id;
	uint8_t tag[SBMON_TAG_SIZE];
	const char *name;
	int64_t load_ns;
	const struct sbmon_jit_range *ranges;
	uint32_t nr_ranges;

	int32_t pid, tid;
	char comm[SBMON_COMM_SIZE];
	const char *cgroup;

	const char *type;
	uint32_t xlated_size;
	const uint32_t *map_ids;
	uint32_t nr_maps;
};

struct sbmon_jit_range {
	uint64_t address;
	uint32_t size;
};
```

*id*, *tag*, *name*
	The kernel's id for the program, the hash of its instructions, and its
	name, which may be empty. *SBMON_TAG_SIZE* is 8.

*load_ns*
	When it was loaded, on CLOCK_MONOTONIC, or 0 if that is unknown. That clock
	stops during a suspend, so the value can be negative for an old program.

*ranges*, *nr_ranges*
	The compiled code of each of its functions, with the main function first.
	Each has an *address*, which is 0 if the kernel hides it, and a *size* in
	bytes.

*pid*, *tid*, *comm*, *cgroup*
	The thread that loaded it, with its name and cgroup path at that time. They
	are 0, empty and NULL if unknown, as for a program that is older than the
	run.

*type*
	Its type, such as "socket_filter". The library has to ask the kernel for
	this and for the next fields. It is NULL, and they are 0, if the program
	was unloaded first, or if the caller lacks CAP_SYS_ADMIN.

*xlated_size*
	The size in bytes of its instructions, after the verifier has rewritten
	them.

*map_ids*, *nr_maps*
	The ids of the maps that it uses.

## Cgroups

```
struct sbmon_cgroup {
	uint64_t id;
	const char *path;
	const struct sbmon_cgroup *parent;
	bool targeted;
};
```

*id*
	The kernel's id for the cgroup.

*path*
	Its path from the root of the hierarchy, which is "/". It is empty if it
	is unknown, as for a cgroup outside the run's cgroup namespace.

*parent*
	Its parent, or NULL for the root or if that is unknown.

*targeted*
	True if the target's list of cgroups covers it.

# EXAMPLE

This program lists the BPF programs that are loaded. Run it as root.

```
#include <sbmon/sbmon.h>
#include <stdio.h>

static int list(const struct sbmon_event *event, void *mon)
{
	const struct sbmon_prog *prog = NULL;

	while (event->ready->first && (prog = sbmon_next_prog(mon, prog)))
		printf("%u %s\\n", prog->id, prog->name);
	return 0;
}

int main(void)
{
	struct sbmon *mon;
	int failed = sbmon_new(&mon, NULL) ||
		sbmon_subscribe(mon, SBMON_READY, list, mon) < 0 ||
		sbmon_start(mon) || sbmon_stop(mon);

	if (failed)
		fprintf(stderr, "%s\\n", sbmon_error());
	sbmon_free(mon);
	return failed;
}
```

# ERRORS

These calls cannot fail. They return NULL if there is no such entry, or no more
entries.

# THREADS

While the run is going, only callbacks may use these calls, and an entry is
valid until the callback returns. Once the run has ended, any thread may use
them, and entries are valid until *sbmon_free*(3).

# LIMITS

- If the target is only a command, pids or tids, the first scan skips other
  processes, which makes the start quicker. Subscribe with *SBMON_UNTARGETED* to
  have them all.
- Every kind of live run lists the programs that were loaded before it started,
  but only if it has CAP_SYS_ADMIN.
- The kernel writes no record when a task moves to another cgroup or when a
  cgroup is removed. The tables learn of those promptly only while sbmon's BPF
  programs for cgroup events are loaded. That is so if the target names cgroups,
  or if there is a subscription to *SBMON_EXEC*, *SBMON_EXIT* or a cgroup event.
  Otherwise a task's *cgroup* may be out of date, and a removed cgroup may still
  be listed.

# SEE ALSO

*libsbmon*(3), *sbmon_event*(3), *sbmon_subscribe*(3)
