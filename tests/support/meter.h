/* SPDX-License-Identifier: GPL-2.0-only */
/* A handle that counts, with a copy of its latest reading. */
#ifndef TESTS_SUPPORT_METER_H
#define TESTS_SUPPORT_METER_H

#include <sbmon/count.h>
#include <sys/types.h>

#include "monitor.h"

#define COUNT(...) \
	(&(struct sbmon_count_opts){ .size = sizeof(struct sbmon_count_opts), __VA_ARGS__ })

/* The events of a meter that is given none. */
enum {
	CPU_TIME,
	SWITCHES,
	FAULTS,
	METER_MAX_EVENTS = 4
};

struct metered {
	struct sbmon_row row; /* its pointers lead to the fields below */
	struct sbmon_value total[METER_MAX_EVENTS], delta[METER_MAX_EVENTS];
	char *name;
};

/* Read it only after sbmon_tick() or meter_stop(). */
struct meter {
	struct monitor *monitor;
	struct sbmon *mon;
	struct metered *rows;
	size_t nr_rows, readings;
	bool supported[METER_MAX_EVENTS];
	uint64_t elapsed_ns;
};

/* An SBMON_COUNTS callback for a meter that starts as zeros, and the end of that meter. */
int meter_copy(const struct sbmon_event *event, void *context);
void meter_clear(void *context);

struct meter *meter_start(const struct sbmon_target *target, struct sbmon_count_opts *count);
/* Both fail if a task or a cgroup could not be tracked. The second waits for the command. */
void meter_stop(struct meter *meter);
struct meter *meter_run(const struct sbmon_target *target, struct sbmon_count_opts *count);

/* The first row of this kind and name, where NULL is any name. Only the second fails without. */
const struct metered *meter_find(const struct meter *meter, enum sbmon_row_kind kind,
				 const char *name);
const struct metered *meter_row(const struct meter *meter, enum sbmon_row_kind kind,
				const char *name);
uint64_t meter_total(const struct meter *meter, int event);

/* The CPU time of a process, by the scheduler. While it runs, this lags by a tick. */
uint64_t cpu_clock_of(pid_t pid);

/* The time that the hypervisor has taken from all CPUs. It counts as running, as in perf. */
uint64_t stolen_ns(void);

#endif
