sbmon_watch(3)

# NAME

sbmon_watch, sbmon_wait_command - choose what a run covers, or run a command

# SYNOPSIS

```
#include <sbmon/sbmon.h>

int sbmon_watch(struct sbmon *mon, const struct sbmon_target *target);
int sbmon_wait_command(struct sbmon *mon, int signal);
```

# DESCRIPTION

*sbmon_watch*() sets the target of a live run: the tasks whose events are
delivered, counted and profiled. Call it once, before the start. Without it, the
target is the whole machine. The library copies the struct and its strings.

```
struct sbmon_target {
	size_t size;
	const char *pids;
	const char *tids;
	const char *cgroups;
	const char *comm;
	const char *cpus;
	char *const *command;
	uint64_t flags;
};
```

A task is in the target if any of *pids*, *tids*, *cgroups* and *comm* selects
it. Lists are separated by commas. Leave a field NULL if you do not use it: an
empty string is an error.

*size*
	The *sizeof* of this struct.

*pids*
	These processes, with all their threads and everything that they fork
	during the run.

*tids*
	Exactly these threads.

*cgroups*
	The tasks in these cgroups and their descendants. Each item is a path or a
	regular expression, as for *-G* in *sbmon*(1).

*comm*
	Processes whose whole name matches this regular expression, now or later,
	and everything that they fork.

*cpus*
	Only what happens on these CPUs, such as "0,2-5". If none of the four fields
	above is set, the target is every task on these CPUs, even if there is a
	command.

*command*
	An argument vector that ends with NULL, as for *execvp*(3).
	*sbmon_start*(3) runs it, and the run ends when it exits. If nothing else
	is selected, the command and its descendants are the target, from its exec
	on. Otherwise the command only sets how long the run lasts.

*flags*
	Any of these:

	*SBMON_TARGET_ALL*
		The target is the whole machine, even though there is a command.

	*SBMON_TARGET_TREE*
		Also include the descendants that *pids* have at the start.

	*SBMON_TARGET_NO_INHERIT*
		Do not include new threads and child processes.

A run whose target is only *pids* and *tids* ends when the last of its tasks
exits.

*sbmon_wait_command*() collects the command's status after the run has ended. A
run can end before its command does. So, unless _signal_ is 0, it first sends
that signal to the command, followed by SIGCONT. It then waits for the command
to exit.

# EXAMPLE

This program runs a shell command, and prints each program that it executes.

```
#include <sbmon/sbmon.h>
#include <signal.h>
#include <stdio.h>

static int print(const struct sbmon_event *event, void *context)
{
	printf("%d %s\\n", event->task->pid, event->task->comm);
	return 0;
}

int main(void)
{
	char *command[] = { "sh", "-c", "ls | wc -l", NULL };
	struct sbmon_target target = { .size = sizeof(target),
	                               .command = command };
	struct sbmon *mon;
	int failed = sbmon_new(&mon, NULL) || sbmon_watch(mon, &target) ||
		sbmon_subscribe(mon, SBMON_EXEC, print, NULL) < 0 ||
		sbmon_start(mon) || sbmon_wait(mon);

	if (failed)
		fprintf(stderr, "%s\\n", sbmon_error());
	else
		printf("status %d\\n", sbmon_wait_command(mon, SIGTERM));
	sbmon_free(mon);
	return failed;
}
```

# ERRORS

*sbmon_watch*() returns 0, or a negative errno:

*-EINVAL*
	A list or pattern is malformed or empty, or the lists are longer than 64 KB
	in all. Or *SBMON_TARGET_ALL* is combined with a selection of tasks, or
	*SBMON_TARGET_TREE* is set without *pids*.

*-ESRCH*, *-ENOENT*, *-ENODEV*
	There is no such process or thread, no such cgroup, or no such CPU.

*-EALREADY*
	The handle has a target already.

*-EBUSY*
	The run has started.

*-ENOTSUP*
	The handle is for a replay.

*sbmon_wait_command*() returns a status as from *wait*(2). It returns *-ECHILD*
if no command was started. It also does so if the status is gone, because your
program ignores SIGCHLD or has reaped the command itself.

# THREADS

Use each call from one thread at a time, and not from a callback. The command is
forked from the thread that calls *sbmon_start*(3), and inherits that thread's
signal mask.

# SEE ALSO

*libsbmon*(3), *sbmon_start*(3), *sbmon*(1)
