sbmon-replay(1)

# NAME

sbmon-replay - print the events in a dump or a perf.data file

# SYNOPSIS

*sbmon replay* [_OPTION_...] _FILE_

# DESCRIPTION

*sbmon replay* prints the events in a dump that *--save* wrote, exactly as the live
run printed them. It also reads files that perf wrote. If _FILE_ is *-*, it reads
standard input. It needs no privileges, other than to read the file.

# EXAMPLES

```
$ sbmon replay run.data
10:50:37.388453 exec              180 true            /bin/true
10:50:37.399041 exit              180 true            status 0
```

Print only the BPF events of a dump; and watch another machine:

```
sbmon replay night.data --bpf-events
ssh host sudo sbmon -z --save - | sbmon replay -
```

# OPTIONS

*--bpf-events*, *--tasks*, *--cgroups*, *--existing*
	Choose what to print, as in *sbmon*(1). By default, a dump shows what its
	live run showed, and other files show all three kinds.

*--summary*
	Print no events, only the number of records of each type.

*-j*, *--json*
	Print JSON.

*-i*, *--input* _FILE_
	Another way to name the file.

*-o*, *--output* _FILE_
	Print to _FILE_. If the dump has arguments, the file gets mode 0600.

# OUTPUT

Events have the text and JSON forms that *sbmon*(1) describes. For a file from
perf, the time is in seconds since boot. If perf was run with *-k*, it is the time
of day in UTC.

*--summary* prints a line for each type of record, with its name, its count and
its share, and then a TOTAL line. sbmon's own records are counted as EVENT_TYPE.
With *-j*, it prints one object:

*records*
	An object that maps the name of each type to its count.

*unknown*
	The number of records whose type sbmon does not know.

*total*
	The number of all records.

# EXIT STATUS

0 on success. A truncated file counts as success: sbmon prints the records that
are complete, and a warning.

1 if the file cannot be read, or if the replay is interrupted. For a damaged
file, sbmon first prints the records before the damage, and its offset.

2 for a usage error.

# LIMITS

The file must come from a little-endian machine, and from perf 3.4 or later. sbmon
skips hardware trace data. A recording from *perf record --threads* is a
directory, which you must first join with *perf inject*.

# SEE ALSO

*sbmon*(1), *sbmon-report*(1), *perf-script*(1)
