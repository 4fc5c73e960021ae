sbmon-doctor(1)

# NAME

sbmon-doctor - tell what works here, and how to mend the rest

# SYNOPSIS

*sbmon doctor*

# DESCRIPTION

Runs each feature for a moment, with the caller's privileges, and prints a line
for it:

*works*
	It ran.

*absent*
	Runs go on without it, as with hardware counters in a virtual machine.

*fails*
	It cannot run.

The cause and the remedy follow each line but the first kind.

# EXIT STATUS

1 if a feature fails, and otherwise 0.

# SEE ALSO

*sbmon*(1)
