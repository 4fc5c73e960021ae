sbmon_track_symbols(3)

# NAME

sbmon_track_symbols, sbmon_sample_stack, sbmon_name_frame - find function names and source lines for samples

# SYNOPSIS

```
#include <sbmon/symbols.h>

int sbmon_track_symbols(struct sbmon *mon,
                        const struct sbmon_symbols_opts *opts);
int sbmon_sample_stack(struct sbmon *mon,
                       const struct sbmon_event *event,
                       const struct sbmon_stack **stack);
int sbmon_name_frame(struct sbmon *mon, uint32_t id, uint32_t flags,
                     const struct sbmon_frame **frame);
```

# DESCRIPTION

These calls turn the addresses in samples into names, in a live run or a replay.
Use them in three steps:

. Before the start, call *sbmon_track_symbols*(). The handle then follows what
  the kernel and each process have mapped. A live run starts to record mappings
  for this, so the samples of *sbmon_add_event*(3) can be named too.
. In the callback of each sample, call *sbmon_sample_stack*(). This has to happen
  there, because mappings change from one sample to the next.
. After the run, call *sbmon_name_frame*() for the frames that you want to show.

You may also name a frame from a callback, but that has two drawbacks. A dump
stores names after the samples that use them, so a name may not be known yet.
And in a live run, reading a large binary can take so long that records are
lost.

All that these calls return is valid until *sbmon_free*(3).

# EXAMPLE

This program prints the stack of the sample with the largest period in a file. In
an off-CPU recording, that is the longest wait.

```
#include <sbmon/symbols.h>
#include <stdio.h>

static const struct sbmon_stack *stack;
static uint64_t largest;

static int keep(const struct sbmon_event *event, void *mon)
{
	if (event->sample->period <= largest)
		return 0;
	largest = event->sample->period;
	return sbmon_sample_stack(mon, event, &stack);
}

int main(void)
{
	struct sbmon_opts opts = { .size = sizeof(opts),
	                           .input = "perf.data" };
	const struct sbmon_frame *frame;
	struct sbmon *mon;
	int failed = sbmon_new(&mon, &opts) ||
		sbmon_track_symbols(mon, NULL) ||
		sbmon_subscribe(mon, SBMON_SAMPLE, keep, mon) < 0 ||
		sbmon_start(mon) || sbmon_wait(mon);

	for (uint32_t i = 0; !failed && stack && i < stack->depth; i++) {
		failed = sbmon_name_frame(mon, stack->frames[i], 0, &frame) < 0;
		if (!failed)
			puts(frame->function ? frame->function : "?");
	}
	if (failed)
		fprintf(stderr, "%s\\n", sbmon_error());
	sbmon_free(mon);
	return failed;
}
```

# OPTIONS

_opts_ may be NULL.

```
struct sbmon_symbols_opts {
	size_t size;
	const char *const *debug_dirs;
};
```

*size*
	The *sizeof* of this struct.

*debug_dirs*
	Directories to search for binaries and debug files, before _/usr/lib/debug_.
	The array ends with NULL. *sbmon-report*(1) lists the file names that are
	tried in each.

# STACKS

*sbmon_sample_stack*() stores a pointer to the stack of the sample in _event_.

```
struct sbmon_stack {
	uint32_t id;
	uint32_t depth;
	const uint32_t *frames;
};
```

*id*
	Identifies the stack. Equal stacks are the same object, with the same id.

*frames*, *depth*
	The ids of its frames, innermost first, and how many there are.

A frame is a place in a binary, so it is the same in every process that maps that
binary. Stack ids and frame ids each count up from 0 as new ones appear. You can
use them as indexes into an array of totals.

# FRAMES

*sbmon_name_frame*() stores a pointer to the description of the frame _id_.
_flags_ is 0, or *SBMON_NAME_LINES* to look up the last three fields as well.

```
struct sbmon_frame {
	const char *function;
	const char *binary;
	const char *build_id;
	uint64_t offset;
	bool kernel;
	bool unavailable;

	uint32_t line;
	const char *file;
	const struct sbmon_frame *inlined;
};
```

*function*
	The function's demangled name, or a mark such as "[cut]". It is NULL if the
	name is unknown, which is not an error.

*binary*
	The binary's path, or "[kernel]", "[bpf]" or "[vdso]". It is NULL if nothing
	was mapped at the address.

*build_id*
	The binary's build id in hexadecimal, or NULL if it has none.

*offset*
	The offset in the binary's file. For code that has no file, it is the
	address.

*kernel*
	True for a frame in the kernel.

*unavailable*
	True if the frame has no name because its binary is gone, has changed, or
	cannot be read.

*line*, *file*
	The source line and file. They are 0 and NULL without debug information.

*inlined*
	The function that was inlined at that line, or NULL. It may have an inlined
	function of its own.

# ERRORS

Each call returns 0, or a negative errno:

*-EBUSY*
	*sbmon_track_symbols*() was called after the start.

*-EINVAL*
	*sbmon_sample_stack*() was called without *sbmon_track_symbols*(), or for an
	event that is not a sample. Or a flag is unknown.

*-ENOENT*
	There is no frame with this id.

# THREADS

*sbmon_track_symbols*() must not run at the same time as another call on the
handle. *sbmon_sample_stack*() is only for the callback of that event. While the
run is going, *sbmon_name_frame*() is only for callbacks. After the run, any
thread may call it, but only one at a time.

# LIMITS

In a live run, a binary that has been sampled and is not at its path stays open,
so that its source lines can be read later. That applies to a binary that was
deleted or replaced, or that is in a container. Each takes one file descriptor.

Kernel frames have no source lines.

# SEE ALSO

*libsbmon*(3), *sbmon_profile*(3), *sbmon_add_event*(3), *sbmon-report*(1)
