/* SPDX-License-Identifier: GPL-2.0-only */
/* A handle with a callback that keeps a copy of each event. */
#ifndef TESTS_SUPPORT_MONITOR_H
#define TESTS_SUPPORT_MONITOR_H

#include <pthread.h>
#include <sbmon/sbmon.h>

#define OPTS(...) (&(struct sbmon_opts){ .size = sizeof(struct sbmon_opts), __VA_ARGS__ })
#define TARGET(...) (&(struct sbmon_target){ .size = sizeof(struct sbmon_target), __VA_ARGS__ })

/* An event, flattened. In a pattern, 0 and NULL match anything, and .kind may be several. */
struct seen {
	uint32_t kind, flags;
	int32_t pid, tid, ppid; /* of the task, or of the program's loader */
	const char *comm;
	uint64_t id;	    /* of the program, or of the cgroup */
	const char *name;   /* the program's name, the cgroup's or exec's path, or the old comm */
	const char *cgroup; /* the path of the task's or the loader's */
	bool last;

	/* These are not matched. */
	uint64_t time_ns;
	int32_t cpu, root, old_tid;
	int status;
	uint64_t lost;
	const char *args; /* with '|' after each */
	bool args_cut;
	struct sbmon_prog prog; /* its ranges, maps and type; no other pointer is valid */
};

struct monitor {
	struct sbmon *mon;
	int subscription;
	/* Read these directly only after the run has ended. */
	struct seen **events;
	size_t count, capacity;
	uint64_t lost;

	pthread_mutex_t lock;
	pthread_cond_t changed;
	bool pause_wanted, paused;
};

/* Subscribes to @mask and to losses. @opts and @target may be NULL. */
struct monitor *monitor_new(uint32_t mask, const struct sbmon_opts *opts,
			    const struct sbmon_target *target);
/* The same, and starts it. */
struct monitor *monitor_start(uint32_t mask, const struct sbmon_opts *opts,
			      const struct sbmon_target *target);
/* Stops the run; fails if it had an error, or if time went backwards. */
void monitor_stop(struct monitor *monitor);

/* Holds the sideband thread in a callback, so that records pile up in the rings. */
void monitor_pause(struct monitor *monitor);
void monitor_resume(struct monitor *monitor);

/* count_seen(monitor, .kind = SBMON_FORK, .pid = 7) */
#define count_seen(monitor, ...) monitor_count(monitor, &(struct seen){ __VA_ARGS__ })
size_t monitor_count(struct monitor *monitor, const struct seen *pattern);

/* The only event that matches; fails if there are none or several. */
#define only_seen(monitor, ...) \
	monitor_only(monitor, &(struct seen){ __VA_ARGS__ }, #__VA_ARGS__, __FILE__, __LINE__)
const struct seen *monitor_only(struct monitor *monitor, const struct seen *pattern,
				const char *text, const char *file, int line);

/* The kinds of the events that match, in order: "fork exec exit". */
#define story(monitor, ...) monitor_story(monitor, &(struct seen){ __VA_ARGS__ })
char *monitor_story(struct monitor *monitor, const struct seen *pattern);

#endif
