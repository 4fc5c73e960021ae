/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A producer asks the system for something during a live run, and emits the
 * answer as records. It may read the tables but never writes them, so a replay
 * does without it.
 */
#ifndef SIDEBAND_LIVE_PRODUCER_H
#define SIDEBAND_LIVE_PRODUCER_H

#include "handle.h"
#include "hierarchy.h"
#include "plan.h"
#include "queue.h"
#include "workers.h"

enum poll_reason {
	POLL_BEGIN, /* the tables and the filter are seeded, and the command is about to run */
	POLL_DRAIN, /* the rings have just been emptied: do so with a buffer of your own */
	POLL_SCAN,  /* a scan has been queued; live_scan_time() is when */
	POLL_CHECK, /* every few seconds, at a flush and at the end: report losses */
	POLL_TICK,  /* an interval ends: emit readings */
	/*
	 * A CPU has come online, perhaps again. live_cpus() and all the evlist's
	 * descriptors are new; the kernel has switched off for good any other event
	 * on a CPU that was offline.
	 */
	POLL_CPUS,
	POLL_STOP, /* the run ends: switch off, and emit the last readings */
	POLL_LAST, /* every record has been applied: emit what is left before SBMON_END */
};

/*
 * For POLL_BEGIN, _TICK, _STOP and _LAST: ask again after the next drain. That
 * comes when a job is done or stalls, when a record does, or by queue_wake().
 */
#define POLL_AGAIN 1

struct thread_id {
	int32_t pid, tid;
};

/* What a scan can stall on: a file system, by its device number, or an address space. */
#define PLACE_OF_PROCESS(pid) (1ULL << 63 | (uint32_t)(pid))

/* A scan tells what already exists. There is one at the start, and one after each loss. */
struct scan {
	struct queue queue;
	struct sample_id sample_id; /* for what is not about a task */
	uint32_t needs;
	bool first;
	bool lacks_progs; /* they could not be listed, so the table must keep what it has */
	struct thread_id *threads; /* that it has found, a process's one after another */
	size_t nr_threads, threads_capacity;
};

/*
 * Tells where the scan is about to read; 0 for nowhere that can stall. If it stalls
 * there, another scan takes over and leaves that place out. Returns -EAGAIN for
 * such a place, and -ECANCELED in a scan that has been replaced.
 */
int scan_visit(struct scan *scan, uint64_t place);

/*
 * Every hook is optional, and a failure ends the run. They run on the sideband
 * thread, producer by producer in the order of their adding, except where noted.
 */
struct producer_ops {
	/*
	 * Adds its needs and kinds to the plan, and chooses its BPF programs. This
	 * goes in reverse order: a producer may need those that were added before it.
	 */
	int (*plan)(struct sbmon *mon, void *self, struct plan *plan);
	/* The rings are open but still off. Attach. */
	int (*start)(struct sbmon *mon, void *self);
	/* If a late subscription brings one of these needs, those two hooks run again. */
	uint32_t late_needs;

	/* In a worker, as part of a job: adds what exists to the scan's queue. */
	int (*scan)(const struct sbmon *mon, void *self, struct scan *scan);
	int (*poll)(struct sbmon *mon, void *self, enum poll_reason reason);

	/*
	 * Sees the kernel's records of @enriches as they leave a ring, though not
	 * forks, exits or samples. What it emits at their time goes before them.
	 */
	uint32_t enriches;
	void (*enrich)(struct sbmon *mon, void *self, const struct record *record);

	/* In reverse order, once the run has ended or if it never starts: let go of the system. */
	void (*stop)(void *self);
	/* Later, in any thread: frees what a job may have been using. @self is freed after it. */
	void (*release)(void *self);
};

/* Before the start. The handle owns @self, which is NULL or from calloc(), even on failure. */
int producer_add(struct sbmon *mon, const struct producer_ops *ops, void *self);

/* The @self that was added with @ops, or NULL. */
void *producer_find(const struct sbmon *mon, const struct producer_ops *ops);

/* These are constant, so a job may ask for them too. */
uint64_t live_now(const struct sbmon *mon);
const struct clocks *live_clocks(const struct sbmon *mon);
int live_proc_fd(const struct sbmon *mon);
const struct hierarchy *live_hierarchy(const struct sbmon *mon);

struct queue *live_queue(struct sbmon *mon);
const struct plan *live_plan(const struct sbmon *mon);
void live_submit(struct sbmon *mon, struct job *job);

/* Asks for a new scan, soon. */
void live_rescan(struct sbmon *mon);
uint64_t live_scan_time(const struct sbmon *mon);

/* For enrich: more such records may follow, so end the pauses that a flood brings. */
void live_stay_alert(struct sbmon *mon);

/*
 * Before the start, adds an event to the evlist. It gains LIVE_SAMPLE_TYPE and the
 * clock. A synthetic one is only declared: the unwind stage makes its samples.
 */
int live_add_event(struct sbmon *mon, const char *name, const struct perf_event_attr *attr,
		   bool synthetic, struct evsel **added);

/* From start on. The CPUs that have a ring, and the events' descriptors on them. */
const struct numbers *live_cpus(const struct sbmon *mon);
int live_event_fd(const struct sbmon *mon, const struct evsel *evsel, int32_t cpu);
int live_output_fd(const struct sbmon *mon, int32_t cpu); /* where BPF programs write */

/* What a refusal tells the user to get: at Debian's perf_event_paranoid of 3, CAP_SYS_ADMIN. */
const char *live_needed_capabilities(const struct sbmon *mon);

/*
 * Checks a user's list of cgroups: a name that is no pattern must exist. The
 * caller frees @resolved, the same list without the mount's path before names.
 */
int live_resolve_cgroups(struct sbmon *mon, const char *list, char **resolved);

/* Emits what /proc says of this thread's cgroup, or that it cannot say. */
void live_emit_task_cgroup(struct sbmon *mon, const struct sample_id *sample_id);

#endif
