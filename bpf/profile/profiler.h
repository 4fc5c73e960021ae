/* SPDX-License-Identifier: GPL-2.0-only */
/* The profiler, for the files that make it up. */
#ifndef BPF_PROFILE_PROFILER_H
#define BPF_PROFILE_PROFILER_H

#include <sbmon/profile.h>

#include "object/object.h"
#include "shared.h"
#include "unwind/unwind.h"

/* However long unwinding takes, the rings are emptied this often. */
#define COLLECT_PERIOD_NS 2000000

/* A message that has left the ring, and waits for its turn among the records. */
struct letter {
	struct letter *prev, *next;
	size_t size;
	union {
		struct message head;
		struct stack_message stack;
		struct bare_message bare;
		struct times_message times;
	};
};

struct inbox {
	struct ring_buffer *ring;
	struct event *readable;
	struct letter *letters;
	size_t held;	   /* bytes */
	size_t budget;	   /* how many more may leave the ring just now */
	uint64_t gathered; /* when that last happened */
	uint64_t lost_stacks;
};

struct bell {
	int fd;
	void *pages;
};

struct bells {
	struct bell *all;
	size_t count;
};

struct waits {
	struct evsel *evsel; /* NULL if they are not wanted */
	bool walk_due;
	uint64_t behind_until; /* a child from before this time may be unknown to the programs */
};

struct profiler {
	struct sbmon *mon;
	uint32_t flags; /* enum sbmon_profile_flag */
	uint64_t threshold_ns;
	struct sbmon_bpf *skeleton;

	/* The events that sample on the CPU lie side by side among the handle's. */
	uint32_t first_event, nr_events;
	int *links;
	size_t nr_links, links_capacity;

	struct waits waits;
	struct bells bells;
	struct inbox inbox;
	struct unwinder unwinder;
	struct unwind_result unwound;
};

/* profiler.c: takes stacks for the events that were added. It copies @settings. */
int profiler_add(const struct profiler *settings);

/* waits.c */
int waits_prepare(struct profiler *profiler);
int waits_start(struct profiler *profiler);
int waits_begin(struct profiler *profiler);
int waits_stop(struct profiler *profiler);

/* bells.c: opening replaces those that there are. */
int bells_open(struct profiler *profiler);
void bells_close(struct bells *bells);

/* inbox.c */
int inbox_open(struct profiler *profiler);
int inbox_gather(struct sbmon *mon, void *self);
int inbox_deliver(struct sbmon *mon, void *self, const struct record *record);
void inbox_close(struct inbox *inbox);

/* samples.c: the records that a letter stands for are applied at once. */
#define PROFILE_SAMPLE_TYPE (PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD)
int samples_from_stack(struct profiler *profiler, const struct stack_message *message);
int samples_from_bare(struct profiler *profiler, const struct bare_message *bare);
int samples_from_times(struct profiler *profiler, const struct times_message *message);
void samples_name_marks(struct sbmon *mon);

#endif
