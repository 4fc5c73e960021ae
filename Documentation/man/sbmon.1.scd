sbmon(1)

# NAME

sbmon - watch, count and profile BPF programs, tasks and cgroups

# SYNOPSIS

*sbmon* [*watch*] [_OPTION_...] [*--* _COMMAND_...]

*sbmon* _SUBCOMMAND_ ...

# DESCRIPTION

Without a subcommand, sbmon prints a line whenever a BPF program is loaded or
unloaded, a task forks, execs, changes its name or exits, or a cgroup changes.
It runs until you press Ctrl-C, and then prints a summary to standard error.

This page also describes what all subcommands have in common: targets, losses,
signals and privileges. The subcommands are:

*sbmon-stat*(1)
	Counts events for commands, processes and cgroups.

*sbmon-record*(1), *sbmon-report*(1)
	Record and show where threads run and where they wait.

*sbmon-top*(1)
	Shows what BPF programs, cgroups and processes cost.

*sbmon-serve*(1)
	Serves the same figures to Prometheus.

*sbmon-replay*(1)
	Prints the events in a saved file.

*sbmon-doctor*(1)
	Checks what works on this machine.

# EXAMPLES

Watch one command:

```
$ sudo sbmon --tasks -- true
10:50:37.388453 exec              180 true            /bin/true
10:50:37.399041 exit              180 true            status 0
sbmon: 72.7ms: 0 forks, 1 exec, 1 exit, 0 lost
```

See who loads BPF programs; see everything that a build runs; print JSON for all
services; and save events without printing them:

```
sbmon --bpf-events
sbmon --args -- make
sbmon -j -G 'system.slice/.*'
sbmon -q -z --save night.data
```

# OPTIONS

The first three options choose what to print. Without any of them, sbmon prints
all three kinds.

*--bpf-events*
	Print the BPF programs that are already loaded, and each load and unload.

*--tasks*
	Print forks, execs, name changes and exits.

*--cgroups*
	Print the creation and removal of cgroups, and tasks that move between them.

*--args*
	Print the arguments of each exec, which may contain secrets. This adds task
	events to whichever kinds are chosen.

*--existing*
	Also print the tasks and cgroups that exist at the start.

*-j*, *--json*
	Print each event as a JSON object on one line.

*-o*, *--output* _FILE_
	Print the events to _FILE_. It is replaced only once the run has started. With
	*--args* it gets mode 0600. As root, sbmon refuses a path that leads through a
	link of another user, other than the one who ran *sudo*(8).

*-q*, *--quiet*
	Print only the summary.

*--save* _FILE_
	Also write the run to a dump, for *sbmon-replay*(1). The file has mode 0600,
	and an existing one is renamed to _FILE_.old once the run has started. Under
	*sudo*(8), the user who ran it may read it too. If _FILE_ is *-*, the dump goes
	to standard output, and events are printed only if you give *-o*.

*-z*, *--compress*
	Compress the dump with zstd.

*-m*, *--mmap-pages* _PAGES_
	The size of each CPU's ring buffer, in pages, or in bytes with the suffix B,
	K, M or G. By default the CPUs share 4 MiB, but each gets at least 512 KiB
	and at most 2 MiB.

*--duration* _SECONDS_
	End the run after this long. You can add a unit: ms, s, m or h.

*-?*, *--help*, *-V*, *--version*
	Print the options, or the version. Each subcommand has its own help.

# TARGETS

These options choose which tasks to watch. *stat* and *record* take them too. If
you combine *-p*, *-t*, *-G* and *--comm*, a task is included if any of them
selects it. Ids are those of sbmon's pid namespace.

*-a*, *--all-cpus*
	The whole machine. This is the default if there is no other target and no
	command. It is ignored beside *-G*, and is an error beside *-p*, *-t* or
	*--comm*.

*-p*, *--pid* _PID_,...
	These processes, with all their threads and everything that they fork from
	now on.

*--tree*
	With *-p*, also include the descendants that those processes have already.

*-t*, *--tid* _TID_,...
	Exactly these threads.

*-G*, *--cgroup* _LIST_
	The tasks in these cgroups and their descendants. Each item is a path from
	the root of the hierarchy, and must exist. An item that contains any of
	\* + ? | [ ( { ^ $ \\ is a regular expression (*pcre2syntax*(3)) instead. It
	must match the whole path, and also matches cgroups that are created later.

*--comm* _REGEX_
	Processes whose whole name matches, now or later, and everything that they
	fork.

*-C*, *--cpu* _LIST_
	Only what happens on these CPUs, such as 0,2-5. This narrows *-p*, *-t*, *-G*
	and *--comm*. Without those it covers every task on these CPUs, even if there
	is a command.

*--no-inherit*
	Do not include new threads and child processes.

*--* _COMMAND_...
	Run the command, and end when it exits. If there is no other target, the
	target is the command and its descendants, from its exec on. Otherwise the
	command only sets how long the run lasts. If the run ends first, the command
	gets SIGTERM.

A run with only *-p* or *-t* ends when the last of its tasks exits.

With a target, sbmon prints the BPF programs that the target loads. It prints the
cgroups that the target creates or removes, and those that *-G* covers.

# TEXT OUTPUT

Each line has the time of day, the event, a pid, that process's name, and
details. For a BPF program, the process is the one that loaded it, even in the
line for the unload. A dash stands for something unknown.

*bpf_load*
	The program's id, name, type and tag; the size of its instructions (xlated);
	the address and size of its compiled code (jit); the ids of its maps; and the
	loader's cgroup.

*bpf_unload*
	The program's id and name, and how long it was loaded.

*fork*
	The parent's pid, or the tid of a new thread.

*exec*
	The path, and with *--args* the arguments.

*comm*
	The previous name.

*exit*
	The exit status or the signal, and how long the process lived. If the
	process goes on, only the tid of the thread that exited.

*cgroup_create*, *cgroup_remove*, *cgroup_move*
	The cgroup's path and id. For a move, that is the destination.

*lost*
	How many of what were lost. See LOSSES.

A line ends with "(existing)" if a scan found the thing, so sbmon did not see it
appear. It ends with "(missed)" if a scan after a loss found that the thing had
gone. For tasks and cgroups, such lines are printed only with *--existing*.

In names, a byte that is not part of a printable UTF-8 character is written as
\\xNN, and a backslash is doubled.

# JSON OUTPUT

Every object has *event*, which is one of the names below, and *time_ns*, on
CLOCK_MONOTONIC. An unknown value is null.

*bpf_load*
	*id*, *name*, *tag*, *type* and *xlated_size*. *maps* is an array of map ids.
	*jit* is an array with the *address* (a hexadecimal string) and *size* of
	each function. *pid*, *comm* and *cgroup* describe the loader.

*bpf_unload*
	*id*, *name*, *tag* and *lifetime_ns*, and the loader's *pid*, *comm* and
	*cgroup*.

*fork*
	*pid*, *tid* and *comm* of the new task, and *ppid* and *ptid* of its
	creator. For a new thread, *pid* and *tid* differ.

*exec*
	*pid*, *tid*, *comm* and *path*. If the caller was not the main thread,
	*old_tid* is the tid that it had. With *--args* there is *argv*, and
	*argv_cut* is true if that was truncated at 16 KiB.

*comm*
	*pid*, *tid*, *comm* and *old_comm*.

*exit*
	*pid*, *tid*, *comm* and *last*, which is true if the process ended with this
	thread. In that case there is also *status* or *signal*.

*cgroup_create*, *cgroup_remove*
	*id* and *path*.

*cgroup_move*
	*pid*, *tid* and *comm* of the task, and *id* and *path* of its new cgroup. A
	task that is created directly in another cgroup counts as a move.

*lost*
	*count* and *cause*. See LOSSES.

Where a line of text would end with "(existing)" or "(missed)", the object has
*"existing": true* or *"missed": true*.

Bytes that are not printable UTF-8 are written as \\xNN, but control characters
and backslashes use JSON's own escapes.

# LOSSES

sbmon counts and reports whatever it cannot record. After it has lost records, it
scans the system again, so that its picture of what exists is right. A loss has
one of these causes:

*records*
	A ring buffer was full, or the kernel skipped one of sbmon's BPF programs.
	Use a larger *-m*, or read sbmon's output faster.

*memory*
	Records were dropped because memory could not be allocated.

*tasks*
	The kernel side could not follow or count a task.

*cgroups*
	A cgroup did not fit into a BPF map, or its path is over 4,095 bytes long.

*stacks*
	A sample kept its time, but lost all or part of its stack. There was no room
	for the stack, or a binary could not be read in time.

*cpus*
	A CPU came online, and was not watched for a short while.

*unknown*
	The dump comes from a later version of sbmon, which has more causes.

# SIGNALS

SIGINT, SIGTERM and SIGHUP end the run cleanly, and its command gets SIGTERM. A
second signal, at least a second later, kills sbmon.

Ctrl-C at a terminal also reaches the command. sbmon leaves that first Ctrl-C to
the command, and goes on watching while it cleans up. Press Ctrl-C again, at
least a second later, to end the run.

# PRIVILEGES

Anyone can replay a file or make a report. If the sysctl
kernel.perf_event_paranoid is 2 or less, anyone can also watch the tasks of their
own command, but without exec paths and exit statuses.

Other live runs need CAP_BPF and CAP_PERFMON. CAP_SYS_ADMIN is needed to list the
programs that are already loaded, to see a program's type and maps, and to time
programs. If kernel.perf_event_paranoid is 3, as on Debian, every live run needs
CAP_SYS_ADMIN.

JIT addresses and the names of kernel functions need CAP_SYSLOG, and
kernel.kptr_restrict below 2.

# EXIT STATUS

If sbmon itself fails, the status is 1, or 2 for a usage error. Otherwise, with a
command, it is the command's status, or 128 plus the signal that killed it. It is
127 if the command was not found, and 126 if it could not be executed. Without a
command it is 0.

# ENVIRONMENT

*NO_COLOR*
	If this is set and not empty, sbmon prints no colours.

# SEE ALSO

*sbmon-doctor*(1), *libsbmon*(3), *perf*(1), *bpftool*(8)
