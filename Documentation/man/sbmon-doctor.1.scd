sbmon-doctor(1)

# NAME

sbmon-doctor - check what works on this machine, and say how to fix the rest

# SYNOPSIS

*sbmon doctor*

# DESCRIPTION

*sbmon doctor* tries each of sbmon's functions for a moment, and prints a line
for each. Run it as yourself to learn what you can do, or as root to learn what
the machine can do.

# EXAMPLE

In a virtual machine without hardware counters:

```
$ sudo sbmon doctor
works   watch a command of your own
works   watch BPF programs
works   watch all tasks
works   watch cgroups
works   list loaded programs
works   show JIT addresses
works   stat: software events
absent  stat: hardware events
          the kernel offers no cycle counter: in a virtual machine, pass the PMU through
works   record --off-cpu
works   name kernel functions
works   top, serve: BPF run time
```

# OUTPUT

Each line starts with one of three words. After the last two, the next line gives
the cause and the remedy.

*works*
	The trial succeeded.

*absent*
	This is not available, but sbmon can run without it.

*fails*
	A run that needs this cannot start.

# EXIT STATUS

1 if any line says *fails*, 2 for a usage error, and otherwise 0.

# SEE ALSO

*sbmon*(1)
