/* SPDX-License-Identifier: GPL-2.0-only */
/* A bounded set of cgroups or of programs, each with its labels and its values. */
#ifndef TOOLS_SERVE_SERIES_H
#define TOOLS_SERVE_SERIES_H

#include <stdbool.h>
#include <stdint.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

struct series {
	UT_hash_handle hh;
	const char *labels; /* as in the text format, without the braces */
	uint64_t seen_at;   /* the time of the last reading that had it */
	bool scraped;	    /* since then */
	double values[];
};

struct series_limits {
	size_t most;	    /* beyond this, newcomers share the overflow series */
	uint64_t linger_ns; /* how long one stays after its end, at least */
};

struct series_set {
	struct series_limits limits;
	size_t nr_values;
	const char *overflow_labels;

	struct series *all; /* oldest first; the overflow series is among them once needed */
	struct series *overflow;
	uint64_t now;	      /* the time of the newest reading */
	size_t nr_overflowed; /* in that reading */
};

/* Starts a reading, which must then visit all that exists. */
void series_begin(struct series_set *set, uint64_t now);

/*
 * Finds or adds the series for @key, which is not empty. @describe gives a new
 * one's labels, which are then freed. NULL if out of memory.
 */
struct series *series_visit(struct series_set *set, const void *key, size_t key_size,
			    char *(*describe)(const void *subject), const void *subject);

/* Drops those that have been gone for long enough, and were scraped since. */
void series_end(struct series_set *set);

void series_mark_scraped(struct series_set *set);
void series_release(struct series_set *set);

#endif
