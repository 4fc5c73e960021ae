/* SPDX-License-Identifier: GPL-2.0-only */
/* The second step: stacks with names, added up as far as a format cannot tell them apart. */
#ifndef TOOLS_REPORT_REPORT_H
#define TOOLS_REPORT_REPORT_H

#include "recording.h"

enum detail {
	DETAIL_THREADS = 1 << 0, /* pid and tid, of wakers too */
	DETAIL_STATES = 1 << 1,
	DETAIL_BINARIES = 1 << 2,
	DETAIL_WAKERS = 1 << 3,
	DETAIL_WAIT_LINES = 1 << 4,    /* source lines and inlined functions, off the CPU */
	DETAIL_RUNNING_LINES = 1 << 5, /* and on it */
	DETAIL_THREAD_COUNTS = 1 << 6,
	DETAIL_LINES = DETAIL_WAIT_LINES | DETAIL_RUNNING_LINES,
};

/* A function, or a line of it. Its texts are those of report.texts, and may be NULL. */
struct site {
	bool wanted; /* by the filter's functions */
	struct {
		const char *label; /* the function; else "[binary]" or "[unknown]" */
		const char *function, *binary, *build_id, *file;
		uint32_t line;
		uint16_t kernel, inlined;
	} key;
};

struct wake {
	uint64_t samples, weight;
	struct wake *next; /* the entry's next heaviest */
	struct {
		struct entry *entry;
		struct sbmon_waker waker;
		uint32_t padding;
	} key;
};

struct entry_key {
	const char *comm;	     /* one of report.texts */
	const struct thread *thread; /* NULL without DETAIL_THREADS */
	uint32_t state;		     /* 0 without DETAIL_STATES */
	uint32_t depth;
	uint32_t sites[]; /* indexes of report.sites, outermost first */
};

struct entry {
	uint64_t samples, weight;
	struct wake *wakes;
	const struct thread *first_thread;
	uint32_t threads; /* with DETAIL_THREAD_COUNTS */
	struct entry_key key;
};

struct report {
	struct recording *recording;
	uint32_t details;
	size_t limit; /* on the threads and stacks of the text; 0 is its default */
	bool verbose;

	struct set entries, sites, texts, wakes, visits;
	uint64_t samples, weight; /* of all entries */
};

/* Set the recording and the details first. Returns an exit status, having complained. */
int report_build(struct report *report);
void report_release(struct report *report);

static inline const struct site *site_at(const struct report *report, const struct entry *entry,
					 uint32_t depth)
{
	return report->sites.all[entry->key.sites[depth]];
}

#endif
