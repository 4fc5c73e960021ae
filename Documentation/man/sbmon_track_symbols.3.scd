sbmon_track_symbols(3)

# NAME

sbmon_track_symbols, sbmon_sample_stack, sbmon_name_frame - name the addresses in samples

# SYNOPSIS

```
#include <sbmon/symbols.h>

int sbmon_track_symbols(struct sbmon *mon, const struct sbmon_symbols_opts *opts);
int sbmon_sample_stack(struct sbmon *mon, const struct sbmon_event *event,
                       const struct sbmon_stack **stack);
int sbmon_name_frame(struct sbmon *mon, uint32_t id, uint32_t flags,
                     const struct sbmon_frame **frame);
```

# DESCRIPTION

*sbmon_track_symbols*(), called before the start, makes the handle follow what
each process and the kernel have mapped. It serves a replay, and a live run with
*sbmon_profile*(3). _opts_ may be NULL. Its _debug_dirs_ are searched before
_/usr/lib/debug_.

*sbmon_sample_stack*() is for the callback of an *SBMON_SAMPLE* event. It gives
the numbers of the sample's frames, innermost first. A frame is a place in a
binary, so equal stacks are one object even in different processes. Stacks and
frames are numbered from 0 as they appear: add samples up in an array.

*sbmon_name_frame*() gives a frame's function, binary and build id. With
*SBMON_NAME_LINES* it adds the file, the line and the chain of inlined
functions. Call it after the run: a dump has its names after the samples that
use them, and reading a binary's symbols can make a live run lose records. It
may also be called from a callback, but never from two threads at once.

All that is returned stays valid until *sbmon_free*(3).

# RETURN VALUE

0, or a negative errno. A frame that has no name is no failure: its _function_
is NULL, and _unavailable_ tells whether its binary could not be had.

*-EBUSY*
	The run has started.

*-EINVAL*
	Symbols are not tracked, the event is no sample, or a flag is unknown.

*-ENOENT*
	There is no frame of this number.

# SEE ALSO

*libsbmon*(3), *sbmon_profile*(3), *sbmon-report*(1)
