/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names for the addresses in samples. It takes two steps, as mappings change
 * from one sample to the next, while names are slow to find and may stand later
 * in a dump: get each sample's stack in its callback, and name the frames after
 * the run. All that is returned stays valid until sbmon_free().
 */
#ifndef SBMON_SYMBOLS_H
#define SBMON_SYMBOLS_H

#include <sbmon/sbmon.h>

#ifdef __cplusplus
extern "C" {
#endif

struct sbmon_symbols_opts {
	size_t size;
	/* Directories to look in before /usr/lib/debug, ended by NULL. */
	const char *const *debug_dirs;
};

/* Before the start, makes the handle follow address spaces. @opts may be NULL. */
int sbmon_track_symbols(struct sbmon *mon, const struct sbmon_symbols_opts *opts);

/*
 * A frame is a place in a binary, in whichever process. Stacks and frames are
 * numbered from 0 as they appear, so their numbers can index an array.
 */
struct sbmon_stack {
	uint32_t id;
	uint32_t depth;
	const uint32_t *frames; /* innermost first */
};

/* For the callback of an SBMON_SAMPLE event. Equal stacks are one object. */
int sbmon_sample_stack(struct sbmon *mon, const struct sbmon_event *event,
		       const struct sbmon_stack **stack);

struct sbmon_frame {
	const char *function; /* demangled, or a mark such as "[cut]"; NULL if unknown */
	/* A path, "[kernel]", "[bpf]" or "[vdso]"; NULL if nothing was mapped there. */
	const char *binary;
	const char *build_id; /* in hex; NULL if there is none */
	uint64_t offset;      /* in the binary's file, or else the address */
	bool kernel;
	bool unavailable; /* it has no name because the binary is gone, changed or unreadable */

	/* With SBMON_NAME_LINES, if there is debug information; else 0 and NULL. */
	uint32_t line;
	const char *file;
	const struct sbmon_frame *inlined; /* the function that was inlined at that line */
};

enum sbmon_name_flag {
	SBMON_NAME_LINES = 1 << 0,
};

/*
 * Once the run has ended, or from a callback. The first frame of a binary
 * reads its symbols, which can take long enough for a live run to lose records.
 */
int sbmon_name_frame(struct sbmon *mon, uint32_t id, uint32_t flags,
		     const struct sbmon_frame **frame);

#ifdef __cplusplus
}
#endif

#endif
