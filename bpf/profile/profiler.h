/* SPDX-License-Identifier: GPL-2.0-only */
/* The producer of stacks, for the files that make it up. */
#ifndef BPF_PROFILE_PROFILER_H
#define BPF_PROFILE_PROFILER_H

#include <sbmon/profile.h>

#include "object/object.h"
#include "profile/messages.h"

struct stack_ring {
	struct ring_buffer *buffer;
	struct event *readable;
	struct queue *queue;
	size_t size;
	size_t budget; /* how many more bytes may leave the ring just now */
};

struct irq_event {
	int fd;
	void *pages;
};

struct irq_events {
	struct irq_event *all;
	size_t count;
};

struct offcpu {
	struct evsel *evsel; /* NULL if waits are not wanted */
	bool walk_due;
	uint64_t behind_until; /* a child from before this time may be unknown to the programs */

	/* The walk at the end reads other processes' memory, which can block. */
	struct job close_job;
	int close_fd;
	struct error close_error;
	bool close_pauses; /* first, so that a lock's holder can get on */
	bool closed;
};

struct priority {
	bool is_ours; /* the caller has chosen no scheduling policy */
	bool is_at_risk;
	uint64_t reviewed_at, ran;
};

struct profiler {
	struct sbmon *mon;
	uint32_t flags;		    /* enum sbmon_profile_flag */
	uint64_t threshold_ns;	    /* 0 for the default, which rises under load */
	struct sbmon_bpf *skeleton; /* NULL if the run takes no stacks */

	/* The events that sample on the CPU lie side by side among the handle's. */
	uint32_t first_event, nr_events;
	int *links;
	size_t nr_links, links_capacity;

	struct offcpu offcpu;
	struct irq_events irq_events;
	struct stack_ring ring;
	struct priority priority;
};

/* profiler.c: it copies @settings. */
int profiler_add(const struct profiler *settings);
bool profiler_is_added(const struct sbmon *mon);

/* offcpu.c */
int offcpu_plan(struct profiler *profiler);
int offcpu_start(struct profiler *profiler);
int offcpu_begin(struct profiler *profiler);
/* Returns POLL_AGAIN until each thread has sent its times. */
int offcpu_stop(struct profiler *profiler);

/* irq_work.c: opening replaces those that there are. */
int irq_events_open(struct irq_events *events, const struct numbers *cpus, int map);
void irq_events_close(struct irq_events *events);

/* priority.c */
void priority_raise(struct priority *priority);
void priority_review(struct priority *priority, struct sbmon *mon, bool late);

/* stack_ring.c */
int stack_ring_open(struct stack_ring *ring, struct sbmon *mon, const struct bpf_map *map);
size_t stack_ring_drain(struct stack_ring *ring); /* returns how many bytes it took */
void stack_ring_close(struct stack_ring *ring);

#endif
