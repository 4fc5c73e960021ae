/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One handle is one run: configure it, start it, stop it, free it.
 *
 * - Calls return a negative errno on failure, and sbmon_error() then has the
 *   cause and the remedy. The library never prints, exits or handles signals.
 * - Handles share nothing. Once started, a handle may be used from any thread.
 * - Callbacks run one at a time on the handle's thread, in time order, with no
 *   lock held. The tables gain an entry before its first event and lose it
 *   after its last.
 * - Option structs start with their size. Zero is always the default.
 */
#ifndef SBMON_SBMON_H
#define SBMON_SBMON_H

#include <sbmon/event.h>

#ifdef __cplusplus
extern "C" {
#endif

struct sbmon;

const char *sbmon_version(void);

/* One line about this thread's last failed call; valid until its next call. */
const char *sbmon_error(void);

enum sbmon_opt {
	SBMON_OPT_ARGS = 1 << 0, /* collect exec's arguments, which may hold secrets */
	/*
	 * If BPF programs cannot be loaded, do without exec paths, exit statuses, and
	 * cgroup moves and removals. Then any user can watch a command of their own.
	 */
	SBMON_OPT_BPF_OPTIONAL = 1 << 1,
};

struct sbmon_opts {
	size_t size;
	const char *input;    /* replay this file ("-": standard input); NULL is live */
	uint32_t flags;	      /* enum sbmon_opt */
	uint32_t ring_pages;  /* for each CPU; rounded up to a power of two */
	uint32_t latency_ms;  /* let records wait this long, which saves wake-ups */
	uint32_t interval_ms; /* between SBMON_TICK events */
	uint64_t duration_ms; /* end the run after this long */
	uint32_t view;	      /* the caller's own word, kept in dumps for SBMON_BEGIN */
	uint32_t reserved;
};

/* @opts may be NULL. */
int sbmon_new(struct sbmon **mon, const struct sbmon_opts *opts);

/* Stops the run and kills its command, if need be. Not for callbacks. */
void sbmon_free(struct sbmon *mon);

/*
 * Returns 0, or a negative errno. That disables the callback, sends the others
 * SBMON_FAILURE, and becomes the result of sbmon_wait() and sbmon_stop().
 */
typedef int (*sbmon_callback)(const struct sbmon_event *event, void *context);

/* @mask combines enum sbmon_kind and enum sbmon_flag. Returns a positive id. */
int sbmon_subscribe(struct sbmon *mon, uint32_t mask, sbmon_callback callback, void *context);

/*
 * Afterwards the callback is not running, unless it made this call itself, and
 * never will again.
 */
int sbmon_unsubscribe(struct sbmon *mon, int id);

enum sbmon_target_flag {
	SBMON_TARGET_ALL = 1 << 0,	  /* everything, even beside a command */
	SBMON_TARGET_TREE = 1 << 1,	  /* also the present descendants of @pids */
	SBMON_TARGET_NO_INHERIT = 1 << 2, /* nothing that is created later */
};

/*
 * The target is the union of the tasks named, or everything if none is; @cpus
 * narrows it. Lists are separated by commas. A run whose only targets are
 * @pids and @tids ends with the last of their tasks.
 */
struct sbmon_target {
	size_t size;
	const char *pids;    /* processes, and what they fork */
	const char *tids;    /* exactly these threads */
	const char *cgroups; /* paths or regular expressions, with their descendants */
	const char *comm;    /* a regular expression that a process's whole name matches */
	const char *cpus;    /* such as "0,2-5" */
	/*
	 * Run by sbmon_start(); the run ends with it. It is the target, from its
	 * exec on, unless other tasks, @cpus or SBMON_TARGET_ALL are named.
	 */
	char *const *command;
	uint64_t flags; /* enum sbmon_target_flag */
};

/* Once, before the start. -EINVAL means that a list or pattern is malformed. */
int sbmon_watch(struct sbmon *mon, const struct sbmon_target *target);

/*
 * Before the start, adds a perf event of the caller's to the evlist, on each
 * CPU. Its samples within the target reach @callback as SBMON_SAMPLE. Returns
 * the subscription's id.
 */
int sbmon_add_event(struct sbmon *mon, const char *name, const struct perf_event_attr *attr,
		    sbmon_callback callback, void *context);

enum sbmon_save_flag {
	SBMON_SAVE_ZSTD = 1 << 0,
};

struct sbmon_save_opts {
	size_t size;
	const char *path;    /* "-" streams to standard output */
	uint64_t flags;	     /* enum sbmon_save_flag */
	uint64_t reader_uid; /* a user who may read the file too; 0 for none */
};

/* Before the start, subscribes a callback that writes a dump. Returns its id. */
int sbmon_save(struct sbmon *mon, const struct sbmon_save_opts *opts);

/*
 * When it returns, a live run has seeded its tables and misses nothing more.
 * -ECHILD means that the command could not be executed.
 */
int sbmon_start(struct sbmon *mon);

/*
 * Returns once every record that was published before the call has been
 * handled or counted as lost. -EDEADLK from a callback, like tick, wait and stop.
 */
int sbmon_flush(struct sbmon *mon);

/* Ends an interval now. When it returns, the readings and SBMON_TICK have been delivered. */
int sbmon_tick(struct sbmon *mon);

/* Asks for the run to end. Safe in a signal handler and in a callback. */
void sbmon_request_stop(struct sbmon *mon);

/* Waits for the run to end, and returns its first error. No callback runs later. */
int sbmon_wait(struct sbmon *mon);

/* sbmon_request_stop(), then sbmon_wait(). */
int sbmon_stop(struct sbmon *mon);

/* A descriptor, owned by the handle, that is readable once the run has ended. */
int sbmon_done_fd(const struct sbmon *mon);

/*
 * After the run: sends @signal, unless it is 0, to a command that still runs,
 * and waits for it. Returns its status, as from wait(2).
 */
int sbmon_wait_command(struct sbmon *mon, int signal);

/* The tables: for callbacks, and for anyone once the run has ended. NULL if absent. */
const struct sbmon_task *sbmon_find_task(const struct sbmon *mon, int32_t tid);
const struct sbmon_prog *sbmon_find_prog(const struct sbmon *mon, uint32_t id);
const struct sbmon_cgroup *sbmon_find_cgroup(const struct sbmon *mon, uint64_t id);

/* The entry after @previous; the first if that is NULL. */
const struct sbmon_task *sbmon_next_task(const struct sbmon *mon,
					 const struct sbmon_task *previous);
const struct sbmon_prog *sbmon_next_prog(const struct sbmon *mon,
					 const struct sbmon_prog *previous);
const struct sbmon_cgroup *sbmon_next_cgroup(const struct sbmon *mon,
					     const struct sbmon_cgroup *previous);

#define SBMON_RECORD_TYPES 128

struct sbmon_stats {
	size_t size;
	uint64_t records[SBMON_RECORD_TYPES]; /* by PERF_RECORD_* type */
	uint64_t unknown;		      /* records of other types, which were skipped */
	uint64_t lost;			      /* the sum of all SBMON_LOST events */
	uint64_t bytes_read, bytes_total;     /* of a replay; the total is 0 for a pipe */
	uint64_t cut_at;		      /* where a replayed file ends too early; else 0 */
	const char *unmatched; /* a pattern of the target or the rows that nothing has matched */
	uint64_t refused_binaries; /* whose symbols or unwind tables are beyond a limit */
};

/* Set @stats->size first. A replay that has no subscriber only counts, which is fast. */
int sbmon_get_stats(struct sbmon *mon, struct sbmon_stats *stats);

/* Such as "FORK"; NULL for a type that is unknown. */
const char *sbmon_record_name(uint32_t type);

#ifdef __cplusplus
}
#endif

#endif
