sbmon-serve(1)

# NAME

sbmon-serve - serve metrics to Prometheus

# SYNOPSIS

*sbmon serve* [*--listen* _HOST_:_PORT_] [*-e* _EVENTS_] [_OPTION_...]

# DESCRIPTION

Answers */metrics* in Prometheus's text format, with counters for each cgroup
and each BPF program; the numbers of loads, unloads, forks, execs and exits; and
sbmon's own losses and cost. Each scrape takes a fresh reading, and counters
never go back.

There is no TLS and no authentication. A connection carries one request of at
most 8 KiB. With 32 open, a new one closes the oldest.

The systemd unit *sbmon.service* runs this command with the options in
*SBMON_OPTIONS*.

# OPTIONS

*--listen* _HOST_:_PORT_
	Also [_IPV6_]:_PORT_, a host or a port alone, or :_PORT_ for every IPv4
	address. Port 0 takes a free one. The default is 127.0.0.1:9841.

*-e*, *--event* _EVENTS_
	What to count in each cgroup beside CPU time, as for *sbmon-stat*(1). The
	default is *context-switches,page-faults*.

*--for-each-cgroup* _LIST_
	The cgroups that get series, as paths or regular expressions, present or
	later. The default is all.

*--no-programs*
	Leave out the series of each BPF program. The kernel then does not time
	them, and CAP_BPF and CAP_PERFMON do in place of CAP_SYS_ADMIN.

*--max-series* _COUNT_
	How many cgroups, and how many programs, get series of their own. The
	rest are added up under the label value *overflow*. The default is 16384.

*--linger* _SECONDS_
	How long a series outlives its cgroup or program. It also waits for one
	more scrape. The default is 120.

*--timeout* _SECONDS_
	How long a connection may last. The default is 10.

*-m* _PAGES_, *--duration* _SECONDS_
	As in *sbmon*(1).

# EXIT STATUS

0 after SIGINT or SIGTERM; 1 for a failure, such as a port that is taken; 2 for
a usage error.

# SEE ALSO

*sbmon*(1), *sbmon-top*(1), and fleet.md in the manual, which has the metrics, a
scrape configuration and queries.
