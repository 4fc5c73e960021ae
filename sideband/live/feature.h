/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A feature asks the system for something during a live run, and turns the
 * answer into records. It never touches the tables, so a replay does without it.
 */
#ifndef SIDEBAND_LIVE_FEATURE_H
#define SIDEBAND_LIVE_FEATURE_H

#include "handle.h"
#include "hierarchy.h"

/*
 * Every operation is optional, and all but release run on the sideband thread,
 * feature by feature in the order of their adding. A failure ends the run.
 */
struct feature_ops {
	/* The command is forked and held. Add events, and choose BPF programs. */
	int (*prepare)(struct sbmon *mon, void *self);
	/* All have chosen their programs. The last moment for live_want_mappings(). */
	int (*load)(struct sbmon *mon, void *self);
	/* The rings are open but still off. Load and attach. */
	int (*start)(struct sbmon *mon, void *self);
	/* Add what exists to a scan, at @time. There is one at the start and after a loss. */
	int (*scan)(struct sbmon *mon, void *self, uint64_t time);
	/* Before that, the scan has told of the sample id's thread. */
	int (*scan_thread)(struct sbmon *mon, void *self, const struct sample_id *sample_id);
	/* The tables and the filter are seeded, and the command is about to run. */
	int (*begin)(struct sbmon *mon, void *self);
	/*
	 * A CPU has come online, perhaps again. live_cpus() and all the evlist's
	 * descriptors are new; the kernel has switched off for good any other event
	 * on a CPU that was offline.
	 */
	int (*reopened)(struct sbmon *mon, void *self);
	/* A callback subscribed during the run. */
	int (*subscribed)(struct sbmon *mon, void *self);

	/*
	 * Sees records of @peek_type as they leave a ring, though not forks, exits,
	 * samples or records. What it emits at their time goes before them.
	 */
	uint32_t peek_type;
	/* Whether such a record ends the pauses that a flood brings. */
	bool (*peek_is_urgent)(const struct sbmon *mon);
	int (*peek)(struct sbmon *mon, void *self, const struct record *record);
	/* The rings have just been emptied: emit what a buffer of your own holds. */
	int (*gather)(struct sbmon *mon, void *self);
	/* It is the turn of a record with RECORD_PRIVATE, which only features see. */
	int (*private_note)(struct sbmon *mon, void *self, const struct record *record);

	/* An interval ends: emit readings. SBMON_TICK follows them. */
	int (*tick)(struct sbmon *mon, void *self);
	/* Every few seconds, at a flush and at the end: report losses. */
	int (*check)(struct sbmon *mon, void *self);
	/* The run ends: switch off, and emit the last readings. The rings are drained after. */
	int (*stop)(struct sbmon *mon, void *self);
	/* They are drained, and every record is applied. Emit what is left before SBMON_END. */
	int (*finish)(struct sbmon *mon, void *self);
	/* In reverse order, once the run has ended or if it never starts. */
	void (*release)(void *self);
};

/* Before the start. The handle owns @self from here on, even on failure. */
int live_add_feature(struct sbmon *mon, const struct feature_ops *ops, void *self);

/* The @self that was added with @ops, or NULL. */
void *live_find_feature(struct sbmon *mon, const struct feature_ops *ops);

/*
 * Until prepare is over, adds an event to the evlist. It gains LIVE_SAMPLE_TYPE
 * and the clock. A synthetic one is only declared, for live_apply().
 */
int live_add_event(struct sbmon *mon, const char *name, const struct perf_event_attr *attr,
		   bool synthetic, struct evsel **added);

/* Until prepare is over: record executable mappings. */
void live_want_mappings(struct sbmon *mon, bool build_ids);

/* The kernel's CLOCK_MONOTONIC and CLOCK_BOOTTIME, whatever our time namespace. */
uint64_t live_now(const struct sbmon *mon);
uint64_t live_boot_now(const struct sbmon *mon);

/* From start on. The CPUs that have a ring, and the events' descriptors on them. */
const struct numbers *live_cpus(const struct sbmon *mon);
int live_event_fd(const struct sbmon *mon, const struct evsel *evsel, int32_t cpu);
int live_output_fd(const struct sbmon *mon, int32_t cpu); /* where BPF programs write */

/* A directory descriptor for a /proc of our pid namespace. */
int live_proc_fd(const struct sbmon *mon);

const struct hierarchy *live_hierarchy(const struct sbmon *mon);

/* What a refusal tells the user to get: at Debian's perf_event_paranoid of 3, CAP_SYS_ADMIN. */
const char *live_needed_capabilities(const struct sbmon *mon);

/*
 * Checks a user's list of cgroups: a name that is no pattern must exist. The
 * caller frees @resolved, the same list without the mount's path before names.
 */
int live_resolve_cgroups(struct sbmon *mon, const char *list, char **resolved);

/*
 * These queue a record at the sample id's time, behind those that have the same.
 * One whose time has passed comes next, and its events bear the present time.
 * They may be called from callbacks. What memory cannot hold counts as lost.
 *
 * The first makes one of the kernel's kind: @body, then @name if any, then the sample id.
 */
void live_emit(struct sbmon *mon, const struct sample_id *sample_id, uint32_t type, uint16_t misc,
	       const void *body, size_t size, const char *name);
/* @size is at most RECORD_MAX_BODY. A NULL @sample_id means now, and no task. */
void live_note(struct sbmon *mon, const struct sample_id *sample_id, uint32_t kind, const void *body,
	       size_t size);
void live_note_loss(struct sbmon *mon, enum sbmon_loss cause, uint64_t count);

/* For load: the run goes on without BPF programs, for the reason in sbmon_error(). */
void live_lacks_bpf(struct sbmon *mon);

/* For scan: the programs could not be listed, so the table must keep what it has. */
void live_scan_lacks_progs(struct sbmon *mon);

/* Tells the table what /proc says of this thread's cgroup, or that it cannot say. */
void live_note_placement(struct sbmon *mon, const struct sample_id *sample_id);

/* Asks for a new scan, soon. */
void live_rescan(struct sbmon *mon);

/* Empties the rings and applies what they held. Not for callbacks, peek or scan. */
int live_drain(struct sbmon *mon);

/* For private_note: applies a record in the record's place. */
int live_apply(struct sbmon *mon, const struct perf_event_header *header);

/* For private_note, while it waits: empties the rings into the queue, and applies nothing. */
int live_collect(struct sbmon *mon);

/* Asks for a drain. This one is safe in any thread. */
void live_wake(struct sbmon *mon);

#endif
