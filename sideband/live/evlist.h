/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libperf's evlist: each event on each online CPU, and one ring for each CPU.
 * No libperf type appears here, as its headers cannot be mixed with the system's.
 */
#ifndef SIDEBAND_LIVE_EVLIST_H
#define SIDEBAND_LIVE_EVLIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct perf_event_header;
struct evlist;

/* NULL if out of memory. */
struct evlist *evlist_new(void);
void evlist_free(struct evlist *evlist);

/* These return a negative errno, and leave the explaining to the caller. */
int evlist_open_event(struct evlist *evlist, const void *attr, size_t attr_size, int pid);
int evlist_map(struct evlist *evlist, unsigned int pages);
/* The first event is enabled last and disabled first. */
int evlist_enable(struct evlist *evlist, bool on);

size_t evlist_rings(const struct evlist *evlist);
int32_t evlist_cpu(const struct evlist *evlist, size_t ring);
/* Events are numbered in the order of their opening. The first one's descriptor polls the ring. */
int evlist_fd(const struct evlist *evlist, size_t event, size_t ring);

/* The event that wrote a record with @id into @ring; 0 if none did. */
size_t evlist_find_event(const struct evlist *evlist, size_t ring, uint64_t id);

/* How many records the ring has had no room for. */
int evlist_lost(struct evlist *evlist, size_t ring, uint64_t *lost);

/* Whether the ring's events run. The kernel stops them for good when their CPU goes offline. */
bool evlist_is_running(struct evlist *evlist, size_t ring);

/*
 * Hands over the records that the ring held at the call, and frees their room.
 * Returns the most bytes that can have been in use meanwhile.
 */
size_t evlist_drain(struct evlist *evlist, size_t ring,
		    void (*take)(const struct perf_event_header *header, size_t ring,
				 void *context),
		    void *context);

#endif
