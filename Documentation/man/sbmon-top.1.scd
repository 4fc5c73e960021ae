sbmon-top(1)

# NAME

sbmon-top - show what BPF programs, cgroups and processes cost

# SYNOPSIS

*sbmon top* [_OPTION_...]

# DESCRIPTION

*sbmon top* lists the loaded BPF programs with their CPU time and memory, who holds
them, and what they are attached to. It has four views:

*programs*
	The loaded programs. On a terminal, the latest loads and unloads are shown
	below them.

*cgroups*
	The tree of cgroups, with CPU time, context switches and page faults. Each
	cgroup includes its descendants.

*processes*
	The same figures for each process that has run since the start.

*loads*
	The last 1,000 loads and unloads, however briefly a program lived.

On a terminal the views are tabs. Otherwise, it prints tables for each interval.

While it runs, the kernel times every BPF program. That needs CAP_SYS_ADMIN, and
it stops when sbmon exits.

# EXAMPLES

```
$ sudo sbmon top -b -n 1
10:50:28.990  1 program: 0.01% of a CPU, 846 runs/s, 0 in maps; top's own: 0.04%
ID  NAME           TYPE           OWNER         ATTACHED   AGE  MAPS  RUN/S   MEAN  CPU%
 1  count_packets  socket_filter  filters[161]  UNIX      1.8s     0    846  103ns  0.01

10:50:28.990  0 loaded and 0 unloaded in this interval
```

Find the programs with the largest maps; and follow the processes named make:

```
sbmon top -n 1 --sort maps
sbmon top -b --view processes -f make
```

# OPTIONS

*-d*, *--delay* _SECONDS_, *-I*, *--interval* _MS_
	The time between updates. The default is 1 second, and the minimum is 10 ms.

*-n*, *--iterations* _COUNT_
	End after this many intervals.

*-b*, *--batch*
	Print tables, even on a terminal.

*-j*, *--json*
	Print one line of JSON for each interval.

*--view* _LIST_
	The views to print, or the tab to open first: *programs*, *cgroups*,
	*processes*, *loads* or *all*. The default is *programs,loads*.

*-s*, *--sort* _COLUMN_
	Sort by the column with this heading or JSON key.

*-r*, *--reverse*
	Reverse the order.

*-f*, *--filter* _TEXT_
	Show only rows that have _TEXT_ in a name or path, in any letter case, or whose
	id or pid is _TEXT_.

*--save* _FILE_, *-z*
	Also write a dump, and compress it.

*--input* _FILE_
	Print the tables from such a dump. This needs no privileges.

*-m* _PAGES_, *--duration* _SECONDS_
	As in *sbmon*(1).

# KEYS

*1* to *4*, *Tab*
	Switch to programs, cgroups, processes or loads.

*Up*, *Down*, *j*, *k*, *PgUp*, *PgDn*, *Home*, *End*
	Select a row.

*Enter*
	Show the details of that row. They stay on the screen if the row goes away.

*Left*, *Right*, *<*, *>*
	Sort by another column. The cgroup tree is sorted among siblings.

*r*
	Reverse the order.

*/*
	Type a filter, as for *-f*. *Esc* clears it.

*p*, *Space*
	Pause the screen. Counting continues.

*?*
	Show help.

*q*
	Go back, or quit.

# COLUMNS

## Programs

The top line has the totals. It also has the share of a CPU that sbmon's own
programs take, because they are not listed.

*ID*, *NAME*, *TYPE*
	The program's id, name and type.

*OWNER*
	A process that holds the program, and +N if there are N others. A holder has
	a file descriptor for the program, or for a link, perf event or socket that
	uses it. If there is no holder, this is the process that loaded it.

*ATTACHED*
	Its tracepoint, function, cgroup, device, socket protocol or tail-call map,
	and +N if there are N others.

*AGE*
	The time since it was loaded.

*MAPS*
	The memory of its maps. A shared map counts for each of its programs, but only
	once in the top line.

*RUN/S*, *MEAN*, *CPU%*
	For the last interval: runs per second, the mean time of a run, and the
	percentage of one CPU.

*TREND*
	On a terminal, a graph of CPU% over up to 32 intervals, scaled to the row's own
	peak.

## Cgroups and processes

*PID*, *COMMAND*, *CGROUP*
	The process and its name, and the cgroup's path.

*STATE*
	"exited" or "removed". A process or cgroup that has ended is listed one more
	time, even if it lived for less than an interval.

*CPU%*, *SWITCH/S*, *FAULT/S*
	For the last interval: the percentage of one CPU, and context switches and
	page faults per second.

*TIME*
	CPU time since sbmon started.

## Loads

*TIME*, *EVENT*
	When it happened, and whether it was a load or an unload.

*ID*, *NAME*, *TYPE*, *LOADER*
	The program, and the process that loaded it.

*LIVED*
	For an unload, how long the program was loaded.

# JSON OUTPUT

Each line is one object. An unknown value is null.

*time_ns*, *interval_ns*
	The end of the interval on CLOCK_MONOTONIC, and its length.

*loaded*, *unloaded*
	The number of loads and unloads in the interval.

*lost*
	The sum of all losses since the start.

*map_bytes*, *own_run_ns*
	With the programs view only: the memory of all maps, and how long sbmon's own
	programs ran in the interval.

Each view that you chose adds an array:

*programs*
	*id*, *name*, *type*, *tag* and *age_ns*. *bytes* and *map_bytes* are the memory
	of the program and of its maps. *comm*, *pid* and *cgroup* describe the loader.
	*runs*, *run_ns*, *runs_per_second*, *mean_ns* and *cpu_percent* are for the
	interval. *total_runs* and *total_run_ns* are the kernel's totals. *holders* is
	an array of *pid* and *comm*, and *attachments* an array of *kind* and *target*.

*cgroups*
	*path* and *ended*. *cpu_ns*, *switches*, *faults*, *cpu_percent*,
	*switches_per_second* and *faults_per_second* are for the interval.
	*total_cpu_ns*, *total_switches* and *total_faults* count from the start.

*processes*
	*pid*, *comm* and *cgroup*, and the fields of a cgroup other than *path*.

*loads*
	The newest 1,000 of the interval. Each has *time_ns* and *event*, which is
	"load" or "unload"; the program's *id*, *name*, *type*, *tag* and *lifetime_ns*;
	and the loader's *comm*, *pid* and *cgroup*.

# ENVIRONMENT

*NO_COLOR*
	If this is set and not empty, no colours are used.

*LC_ALL*, *LC_CTYPE*, *LANG*
	If the locale is not UTF-8, the screen is drawn in ASCII.

# EXIT STATUS

0 on success, also after SIGINT or SIGTERM. 1 for a failure. 2 for a usage error.

# LIMITS

- The loader is known only for programs that were loaded while sbmon ran.
- The kernel discards a program's statistics when it is unloaded, so its last,
  partial interval is missing. The time of a tail call is charged to its caller.
- On a large machine, holders and attachments are refreshed less often than the
  other columns.
- sbmon finds all links, and these attachments without a link: perf events, socket
  filters, cgroups, XDP, tc filters and tail calls. It does not find pins in
  bpffs, or other attachments without a link.

# SEE ALSO

*sbmon*(1), *sbmon-serve*(1), *sbmon_measure_bpf*(3)
