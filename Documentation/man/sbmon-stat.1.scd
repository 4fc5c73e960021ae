sbmon-stat(1)

# NAME

sbmon-stat - count events for commands, processes and cgroups

# SYNOPSIS

*sbmon stat* [_OPTION_...] [_TARGET_] [[*--*] _COMMAND_...]

*sbmon stat --input* _FILE_ [_OPTION_...]

# DESCRIPTION

*sbmon stat* counts events such as CPU time, context switches and cycles, and
prints the counts to standard error in the formats of *perf-stat*(1). It counts a
command with all its descendants, or any other target of *sbmon*(1). It can break
the counts down by cgroup, process, thread or CPU.

One set of counters on each CPU serves all tasks and cgroups. Runs with
CAP_SYS_ADMIN that ask for the same event also share its counter.

# EXAMPLES

Find the processes of a command that took the most CPU time:

```
$ sudo sbmon stat -e task-clock --per-process -- sh -c 'sort numbers | gzip >numbers.gz'

 Performance counter stats for 'sh -c sort numbers | gzip >numbers.gz':

               sort-186             298.64 msec task-clock                       #    0.738 CPUs utilized
               gzip-187             201.47 msec task-clock                       #    0.498 CPUs utilized
                 sh-184              17.54 msec task-clock                       #    0.043 CPUs utilized

       0.404502321 seconds time elapsed

       0.399110000 seconds user
       0.150635000 seconds sys
```

Count a whole build; and print CSV for each service, every second:

```
sbmon stat -- make -j
sbmon stat -I 1000 -x, -e cpu-clock,cs --for-each-cgroup 'system.slice/.*'
```

# OPTIONS

## What to count

*-e*, *--event* _EVENTS_
	The events to count, separated by commas. See EVENTS. The default is
	task-clock, context-switches, cpu-migrations, page-faults, cycles,
	instructions, branches and branch-misses. For the whole machine, CPUs or
	cgroups, cpu-clock takes the place of task-clock.

*-d*, *--detailed*
	Add cache events. Give it up to three times for more.

*-D*, *--delay* _MS_
	Start counting after this long. Tasks that are forked during the delay are
	still followed.

*--timeout* _MS_
	End the run after this long, and send SIGTERM to its command.

*-r*, *--repeat* _N_
	Run _N_ times, and print the mean of each count with its standard error. 0
	repeats until you interrupt it. This cannot be combined with rows for tasks,
	or with *--save*.

## Rows

By default there is one row for the whole target. Each of the three options for
tasks must be the only option from this list.

*--for-each-cgroup* _LIST_
	Print a row for each cgroup that matches a path or regular expression in
	_LIST_, including cgroups that are created later. A row includes the cgroup's
	descendants. A command then only sets how long the run lasts. *-G* _LIST_
	gives the same rows, if no other option selects tasks or rows.

*--per-process*, *--per-thread*
	Print a row for each process or thread that ran, even if it has exited. The
	costliest comes first.

*--per-target*
	Print a row for each task that the target names. The row includes the tasks
	that it went on to create.

*-A*, *--no-aggr*
	Split the total, or each cgroup, into a row for each CPU.

## Output

*-I*, *--interval-print* _MS_
	Print the counts of each interval of this length.

*--interval-count* _N_
	End the run after _N_ intervals.

*--summary*
	With *-I*, also print the totals at the end.

*-x*, *--field-separator* _SEP_
	Print CSV, with _SEP_ between the fields.

*-j*, *--json-output*
	Print a JSON object on each line.

*--no-scale*
	Print the raw counts of events that were multiplexed.

*-o*, *--output* _FILE_
	Print to _FILE_. With this option or *--save*, the title leaves out the
	command's arguments, which may hold secrets.

*--append*
	With *-o*, add to the end of the file.

*--log-fd* _FD_
	Print to this file descriptor.

*--save* _FILE_
	Also write the counts to a dump.

*--input* _FILE_
	Print the counts in such a dump, in any of the formats. This needs no
	privileges.

The targets, *-m*, *--duration* and *-z* are described in *sbmon*(1). For scripts
that were written for perf, *-i* means *--no-inherit* and *--pfm-events* means
*-e*. *--bpf-counters*, *-B* and *--no-big-num* are accepted and ignored.

# EVENTS

An event can be written in these ways:

- A name or alias that perf uses, in any letter case: *task-clock*, *cs*,
  *faults*, *cycles*, *branch-misses*, *duration_time*.
- A cache event: *L1-dcache-load-misses*, *LLC-stores*.
- A vendor's name, which needs libpfm4: *mem_load_retired.l1_miss*.
- An event or terms of a PMU in sysfs: *msr/tsc/*, *tsc*,
  *cpu/event=0x3c,umask=1,name=ref/*.
- A raw code: *r1a8*.
- A tracepoint, without wildcards: *sched:sched_wakeup*. This needs tracefs at
  _/sys/kernel/tracing_.

You can add the modifiers u, k, h, G, H, I, D and e, as in *cycles:u*. The
modifiers p, P and b are accepted and ignored. Events in braces, such as
*{cycles,instructions}:u*, form a group, which is counted at the same time.

An unknown name is a usage error, and sbmon suggests similar names.

# OUTPUT

All three formats have one line for each event in each row. The fields are listed
here by their JSON keys, in the order of the CSV columns:

*interval*
	With *-I* only. Seconds since counting began. In the CSV totals of
	*--summary*, it is the word "summary".

*cpu*
	With *-A* only. The CPU. CSV writes it as CPU0, CPU1 and so on.

*thread*
	With rows for tasks only. The task's name and id, as _NAME_-_ID_.

*counter-value*
	The count. If the event was multiplexed, it is scaled up to the whole time.
	It is *<not supported>* if this machine cannot count the event, which does not
	stop the others. It is *<not counted>* if nothing in the row ran, or if the
	event never got a counter. In CSV, a fraction below 0.1 has four decimals.

*unit*, *event*
	The unit, which may be empty, and the event as you wrote it.

*cgroup*
	With rows for cgroups only. The path, without its leading slash. The root
	is "/".

*variance*
	With *-r* only. The standard error of the mean, in percent.

*event-runtime*, *pcnt-running*
	For how many nanoseconds the event was counted, and what percentage that is
	of the time for which it was enabled.

*metric-value*, *metric-unit*
	A derived figure: CPUs utilized, GHz, instructions per cycle, a miss ratio or
	a rate. If there is none, CSV leaves both empty, and JSON has 0 and "".

As in perf, JSON puts *cpu*, *counter-value* and *metric-value* in quotes.

The text format has the same fields as a table. It shows the metric after a #,
and the percentage in parentheses if the event was multiplexed. It ends with the
elapsed time, and the command's user and system time.

In text and CSV, an unprintable byte of a name is written as \\xNN. In CSV the
separator is too, so every line splits into the same columns. So is a quote, =, +,
\- or @ at the start of a name, which would open a quoted field or a formula.
Numbers never have thousands separators. Losses are reported as warnings; see *sbmon*(1).

# DIFFERENCES FROM PERF

- A task is counted until its last context switch, so its counts include the
  work of exiting. A command is counted from the end of its exec.
- *faults* counts the faults that completed, as *getrusage*(2) does. Use
  *faults:uk* to count traps, as perf does.
- The cgroup "/" does not include idle time. The total for *-a* or *-C* does.
- An event that fires during a context switch, such as *cs:k*, is charged to the
  next task, not the previous one. Plain *cs* is not affected.
- *--per-thread* has a row for every thread that ran, including new ones.

# EXIT STATUS

As for *sbmon*(1), except that it is 0 if *--timeout* or *--interval-count* ended
the command.

# LIMITS

A run can count 256 events. Of those, 32 may be events other than the clocks and
the unmodified context switches and page faults.

Events of a whole processor package, such as *power/energy-pkg/*, are counted
only for *-a* and *-C*. An event that several PMUs have is not summed over them,
so on a hybrid processor name each one, as in *cpu_core/cycles/*. perf's metrics,
and its rows by core, socket or node, are not available.

# SEE ALSO

*sbmon*(1), *sbmon_count*(3), *perf-stat*(1)
