/* SPDX-License-Identifier: GPL-2.0-only */
/* The last step: a format writes a report. Here is what formats share. */
#ifndef TOOLS_REPORT_FORMAT_H
#define TOOLS_REPORT_FORMAT_H

#include "output/out.h"
#include "report.h"

struct report_format {
	const char *name;
	const char *const *endings; /* of file names that choose it, ended by NULL; may be NULL */
	uint32_t details;	    /* enum detail */
	bool binary;		    /* it is not for a terminal */
	/* Returns false once it has complained. Failed writes are noticed later. */
	bool (*write)(struct report *report, struct out *out);
};

/* The one line that registers a format. */
#define FORMAT(format)                                          \
	static const struct report_format *const format##_entry \
		__attribute__((used, section("sbmon_formats"))) = &(format)

/* Sort report.entries. By name is by comm, state and frames: equal beginnings are neighbours. */
void sort_by_weight(struct report *report);
void sort_by_name(struct report *report);

/* A thread's time in one state; SBMON_BLOCKED stands for all kinds. False if it is unknown. */
bool thread_time(const struct report *report, const struct thread *thread, enum sbmon_state state,
		 uint64_t *ns);

/* "function", or "function (file.c:12)". The result lasts until the next call. */
const char *site_caption(const struct site *site);

static inline double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

/* A duration, or a number of events. */
void out_weight(struct out *out, const struct report *report, uint64_t weight);

const char *wake_cause_name(enum sbmon_wake_cause cause);

#endif
