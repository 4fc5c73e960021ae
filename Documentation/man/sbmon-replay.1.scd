sbmon-replay(1)

# NAME

sbmon-replay - print the events in a dump or a perf.data file

# SYNOPSIS

*sbmon replay* [_OPTION_...] _FILE_

# DESCRIPTION

Prints a dump byte for byte as its live run did, or the events in a file that
perf wrote. _FILE_ may be *-*, for standard input. It needs no privileges.

A file that is cut short gives its whole records and a warning. A damaged one
gives those before the damage, a message with the offset, and exit status 1.

# OPTIONS

*--bpf-events*, *--tasks*, *--cgroups*, *--existing*
	What to show, as in *sbmon*(1). The default is what the live run showed,
	and all three kinds for other files.

*--summary*
	Only count the records of each type.

*-j*, *--json*
	Print JSON.

*-i*, *--input* _FILE_
	The same as _FILE_.

*-o*, *--output* _FILE_
	Print to _FILE_.

# EXAMPLES

```
sbmon replay night.data --bpf-events
ssh host sudo sbmon -z --save - | sbmon replay -
```

# SEE ALSO

*sbmon*(1), *perf-script*(1)
