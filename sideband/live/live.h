/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The live source, for the files that make it up. Each calls only those that
 * are listed before it here. Producers see only producer.h.
 */
#ifndef SIDEBAND_LIVE_LIVE_H
#define SIDEBAND_LIVE_LIVE_H

#include "command.h"
#include "evlist.h"
#include "loop.h"
#include "producer.h"

/* The event that every run has. */
#define EVSEL_SIDEBAND 0

struct producer {
	const struct producer_ops *ops;
	void *self;
};

struct ring {
	struct event *readable;
	uint64_t lost; /* as last reported */
	/* For a moment a ring and its successor both listen. Each keeps its side of an instant. */
	uint64_t from, until;
};

/* It is replaced as a whole when a CPU comes online. */
struct rings {
	struct evlist *evlist;
	/* The evlist has the real events in the order of these, and BPF's output after them. */
	const struct evsel **evsels;
	size_t output_event;
	struct numbers cpus;
	struct ring *each;
	size_t size;
	bool per_task; /* we may watch only the command */
};

/* Under a flood, the rings are read by a timer, which saves a wake-up for each record. */
struct pace {
	uint32_t pause_us; /* 0 while the rings are polled */
	uint32_t quiet_us; /* how long the pauses have brought next to nothing */
	uint32_t wakeups;  /* since the time below */
	uint64_t since;
};

/* What one drain found. */
struct batch {
	size_t records;
	ssize_t messages; /* from the stack ring, less those that it has delivered */
	size_t fullest;	  /* bytes, in one ring */
	bool urgent;
	bool delivered;
	bool out_of_time; /* unwinding has kept the rings waiting for long enough */
};

struct scan_job;

struct scanner {
	struct scan_job *current;   /* the latest, until its records are applied */
	struct scan_job *abandoned; /* those that have stalled, and not come back */
	uint64_t time;		    /* of the latest scan */
	enum {
		SCAN_IDLE,
		SCAN_QUEUED,  /* its entry is in the queue */
		SCAN_STARTED, /* and has reached the head */
	} stage;
	bool due;
	uint64_t began, earliest; /* the next time for one, so that scans take a tenth at most */
	size_t cgroups;		  /* how many the last one found */
};

enum timer {
	TIMER_DRAIN,
	TIMER_CHECK,
	TIMER_SCAN,
	TIMER_TICK,
	TIMER_DURATION,
	TIMERS
};

struct live {
	struct source source;
	struct state *state;
	struct plan plan;
	struct producer *producers;
	size_t nr_producers, producers_capacity;
	struct workers *workers;
	struct request *requests, tick;
	bool started, ending, closed;

	int proc_fd;
	struct hierarchy hierarchy;
	struct clocks clocks;
	struct record_clock wall; /* as last emitted */

	struct record_target *target;
	size_t target_size;
	struct command command;
	struct event *command_event;

	struct rings rings;
	struct event *hotplug;
	/* The loop's callbacks, from live.c. */
	event_callback_fn on_ring, on_wakeup;
	struct event *timers[TIMERS];

	struct queue queue;
	struct scanner scanner;
	struct unwind_stage *unwind_stage; /* NULL unless the run takes stacks */
	struct batch batch;
	struct pace pace;
	uint64_t read_at; /* the queue has all that the rings had by this time */
	bool held;	  /* its head waits for a job */
	/* While a dump's buffers are all in use, the queue and the rings stand still. */
	unsigned int full_dumps;
	struct dump *dumps;
	/* Another SBMON_IDLE is sure to follow soon, so a dump may go on filling its buffer. */
	bool provisional;
	bool idle_due;
	uint64_t settled; /* when a drain last was not provisional */
};

static inline struct live *live_of(const struct sbmon *mon)
{
	return container_of(mon->source, struct live, source);
}

/* producer.c */
void live_set_timer(struct live *live, enum timer timer, uint64_t delay_us);
int producers_plan(struct live *live);
int producers_start(struct live *live);
int producers_extend(struct live *live, uint32_t needs);
int producers_scan(const struct live *live, struct scan *scan);
/* From producer *@next on, which is left at one that returns POLL_AGAIN. NULL is from the first. */
int producers_poll(struct live *live, enum poll_reason reason, size_t *next);
void producers_enrich(struct live *live, const struct record *record);
void producers_stop(struct live *live);
void producers_release(struct live *live);

/* apply.c: the way out of the queue. @waker may be NULL. */
int live_apply(struct live *live, const struct perf_event_header *header,
	       const struct record_header *waker);

/* events.c */
int events_declare(struct live *live);
void events_make_live(struct perf_event_attr *attr);
void events_follow_plan(struct live *live);

/* rings.c */
int rings_open(struct live *live);
int rings_poll(struct live *live, bool on);
int rings_report_losses(struct live *live, uint64_t time);
int rings_enable(struct rings *rings, bool on);
/* The index of the CPU's ring, or the count of rings if it has none. */
size_t rings_find(const struct rings *rings, int32_t cpu);
void rings_close(struct rings *rings);

/* ingest.c: empties the rings into the queue. */
int ingest_rings(struct live *live, uint64_t now);

/* task_cgroup.c, scan_tasks.c and scan_cgroups.c: the parts of a scan's job. */
void scan_task_cgroup(const struct live *live, struct scan *scan, const struct sample_id *task);
int scan_tasks(const struct live *live, struct scan *scan);
int scan_cgroups(const struct live *live, struct scan *scan, size_t *found);

/* scan.c. The first returns POLL_AGAIN while the last scan is under way. */
int scan_queue(struct live *live);
int scan_deliver(struct live *live);
void scan_release(struct scanner *scanner);

/* drain.c */
int drain(struct live *live);
int drain_on_ring(struct live *live, int fd);
int drain_on_timer(struct live *live);

/* dump.c: the run has started, so its files may replace those of an earlier one. */
int dumps_publish(struct live *live);

/* hotplug.c */
int hotplug_listen(struct live *live);
int hotplug_check(struct live *live);
void hotplug_release(struct live *live);

/* requests.c */
int live_check(struct live *live);
void requests_submit(struct live *live, struct request *request);
/* Goes on with the requests. @error, from the loop's callback, ends the run unless it is 0. */
void requests_advance(struct live *live, int error);
void requests_abandon(struct live *live);

#endif
