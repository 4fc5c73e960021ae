sbmon(1)

# NAME

sbmon - watch, count and profile BPF programs, tasks and cgroups

# SYNOPSIS

*sbmon* [*watch*] [_OPTION_...] [*--* _COMMAND_...]

*sbmon* _SUBCOMMAND_ ...

# DESCRIPTION

Without a subcommand, sbmon prints a line for each event: BPF programs, tasks and
cgroups, or only the kinds that are named. Ctrl-C drains the rings and prints a
summary; another one, a second or more later, kills.

The subcommands have pages of their own: *sbmon-replay*(1), *sbmon-stat*(1),
*sbmon-record*(1), *sbmon-report*(1), *sbmon-top*(1), *sbmon-serve*(1) and
*sbmon-doctor*(1).

# OPTIONS

*--bpf-events*
	The BPF programs that are present, and each load and unload.

*--tasks*
	Forks, execs, renames and exits.

*--cgroups*
	Creations and removals of cgroups, and moves of tasks.

*--args*
	Tasks, with the arguments of each exec. They may hold secrets.

*--existing*
	Also list the tasks and cgroups that are there at the start.

*-j*, *--json*
	Print a JSON object for each line.

*-o*, *--output* _FILE_
	Print to _FILE_.

*-q*, *--quiet*
	Print only the summary.

*--save* _FILE_
	Also write a dump. With *-* it streams to standard output, and events are
	printed only with *-o*.

*-z*, *--compress*
	Compress the dump with zstd.

*-m*, *--mmap-pages* _PAGES_
	The size of each CPU's ring, in pages, or with B, K, M or G.

*--duration* _SECONDS_
	End the run after this long. It also takes ms, s, m and h.

*-?*, *--help*, *-V*, *--version*
	Print the options, of a subcommand too, or the version.

# TARGETS

The target is the union of the tasks that are named; *-C* narrows it. Process
numbers are those of sbmon's pid namespace.

*-a*, *--all-cpus*
	The whole machine. It is the default with no target and no command.

*-C*, *--cpu* _LIST_
	These CPUs, such as 0,2-5.

*-p*, *--pid* _PID_,...
	These processes, and all that they fork from now on. The run ends with the
	last of them.

*--tree*
	With *-p*, their present descendants too.

*-t*, *--tid* _TID_,...
	Exactly these threads.

*-G*, *--cgroup* _LIST_
	These cgroups and their descendants. Each is a path from the hierarchy's
	root, which must exist, or a regular expression (*pcre2syntax*(3)) for a whole path,
	which also matches cgroups that are created later.

*--comm* _REGEX_
	Processes whose whole name matches, now or later, and what they fork.

*--no-inherit*
	Leave out new threads and children.

*--* _COMMAND_...
	The command and its descendants, from its exec on. Beside another target it
	only sets the duration. If the run ends first, the command gets SIGTERM.
	Ctrl-C at a terminal goes to the command, and the run lasts until that has
	ended; another, a second or more later, ends the run.

# EXIT STATUS

The command's own, or 128 plus its signal; 127 if it was not found. Otherwise 0,
1 for a failure, and 2 for a usage error.

# ENVIRONMENT

*NO_COLOR*
	Turns colour off.

# EXAMPLES

```
sbmon --bpf-events
sbmon --args -- make
sbmon -j -G 'system.slice/.*'
sbmon -q -z --save night.data
```

# SEE ALSO

*libsbmon*(3), *perf*(1), *bpftool*(8)
