sbmon-serve(1)

# NAME

sbmon-serve - serve metrics about BPF programs and cgroups to Prometheus

# SYNOPSIS

*sbmon serve* [*--listen* _HOST_:_PORT_] [*-e* _EVENTS_] [_OPTION_...]

# DESCRIPTION

*sbmon serve* answers HTTP requests for /metrics in the text format of Prometheus.
It exports counters for each cgroup and each BPF program. It also counts every
load, fork and exec, including those of programs and processes that come and go
between two scrapes.

The systemd unit *sbmon.service* runs this command, with the options in the
variable *SBMON_OPTIONS*.

# EXAMPLE

```
$ sudo sbmon serve &
sbmon: serving http://127.0.0.1:9841/metrics
$ wget -qO- http://127.0.0.1:9841/metrics | grep ^sbmon_bpf_program_run
sbmon_bpf_program_run_seconds_total{id="1",name="count_packets",type="socket_filter",loader=""} 0.000169795
sbmon_bpf_program_runs_total{id="1",name="count_packets",type="socket_filter",loader=""} 2054
```

# OPTIONS

*--listen* _HOST_:_PORT_
	Where to listen. The default is 127.0.0.1:9841. You can also give only a host,
	only a port, [_IPV6_]:_PORT_, or :_PORT_ for every IPv4 address. Port
	0 picks a free port.

*-e*, *--event* _EVENTS_
	What to count in each cgroup besides CPU time, written as in *sbmon-stat*(1).
	The default is *context-switches,page-faults*.

*--for-each-cgroup* _LIST_
	The cgroups to export, as paths or regular expressions. Cgroups that are
	created later can match too. The default is all of them.

*--no-programs*
	Do not export the time and memory of BPF programs. The kernel then does not
	time them, and CAP_BPF and CAP_PERFMON are enough in place of CAP_SYS_ADMIN.

*--max-series* _COUNT_
	How many cgroups, and how many programs, get their own series. The rest are
	added up under cgroup="overflow" or id="overflow". The default is 16384.

*--linger* _SECONDS_
	How long to keep a series after its cgroup or program has gone. It is always
	kept until it has been scraped once more. The default is 120.

*--timeout* _SECONDS_
	How long a connection may last. The default is 10.

*-m* _PAGES_, *--duration* _SECONDS_
	As in *sbmon*(1).

# METRICS

Each scrape takes a fresh reading. Names that end in \_total are counters. They
start at 0 when sbmon starts, and never go down while it runs. In a label, a byte
that is not printable UTF-8 is written as \\xNN, and a backslash is doubled.

## Cgroups

*sbmon_cgroup_cpu_seconds_total*{cgroup}
	The CPU time of the cgroup and its descendants. The cgroup "/" is the whole
	machine, without idle time.

*sbmon_cgroup_events_total*{cgroup,event}
	The count of each event of *-e*, in the unit that *sbmon-stat*(1) prints.

*sbmon_event_supported*{event}
	1, or 0 if this machine cannot count the event. It then has no other series.

*sbmon_cgroup_creations_total*, *sbmon_cgroup_removals_total*
	Cgroups that were created and removed.

## BPF programs

The first four have the labels id, name, type and loader. The loader is empty if
the program was loaded before sbmon started. With *--no-programs*, only the counts
of loads and unloads are exported.

*sbmon_bpf_program_run_seconds_total*, *sbmon_bpf_program_runs_total*
	How long and how often the program has run.

*sbmon_bpf_program_memory_bytes*, *sbmon_bpf_program_map_memory_bytes*
	The memory of the program itself, and of its maps. Other programs may share
	those maps.

*sbmon_bpf_programs*, *sbmon_bpf_map_memory_bytes*
	The number of loaded programs, and the memory of all their maps. Each map
	counts once.

*sbmon_bpf_program_loads_total*, *sbmon_bpf_program_unloads_total*
	Loads and unloads, however briefly a program lived.

## Processes

*sbmon_forks_total*, *sbmon_execs_total*, *sbmon_exits_total*
	Processes that were created, that executed a program, and that ended.

*sbmon_thread_starts_total*, *sbmon_thread_exits_total*
	Threads that were added to a process, and that exited before their process
	did.

## sbmon itself

*sbmon_losses_total*{cause}
	What sbmon missed, by the causes in *sbmon*(1). There are series for records,
	memory, tasks, cgroups and cpus. A series for the cause "unknown" appears only
	once there has been such a loss.

*sbmon_lost_records_total*
	The sum of the causes records and memory.

*sbmon_overflowed*{kind}
	How many cgroups (kind="cgroup") or programs (kind="program") now share the
	overflow series.

*sbmon_self_cpu_seconds_total*, *sbmon_self_resident_memory_bytes*
	The CPU time and the resident memory of sbmon's process.

*sbmon_self_bpf_seconds_total*
	The time spent in sbmon's own BPF programs. It is absent with *--no-programs*.

*sbmon_scrapes_total*
	The number of scrapes.

*sbmon_build_info*{version}
	Always 1. The label has sbmon's version.

# EXIT STATUS

0 after SIGINT or SIGTERM. 1 for a failure, such as a port that is in use. 2 for a
usage error.

# LIMITS

There is no TLS and no authentication, and the metrics reveal the names of cgroups
and programs. Listen on loopback or a private address, or use a proxy.

A connection carries one GET or HEAD request of at most 8 KiB. If 32 connections
are open, a new one closes the oldest.

# SEE ALSO

*sbmon*(1), *sbmon-top*(1), *sbmon-stat*(1)
