/* SPDX-License-Identifier: GPL-2.0-only */
/* The live source, for the files that make it up. Features see only feature.h. */
#ifndef SIDEBAND_LIVE_LIVE_H
#define SIDEBAND_LIVE_LIVE_H

#include <event2/event.h>

#include "command.h"
#include "evlist.h"
#include "feature.h"
#include "order.h"
#include "source.h"
#include "util.h"

/* The events that every run has. */
enum {
	EVSEL_SIDEBAND,
	EVSEL_FIRST_ADDED
};

struct feature {
	const struct feature_ops *ops;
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
	uint32_t lull_us;  /* how long the pauses have brought next to nothing */
	uint32_t wakeups;  /* since the time below */
	uint64_t since;
};

/* What one drain found. */
struct batch {
	size_t records;
	size_t fullest; /* bytes, in one ring */
	bool urgent;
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
	struct feature *features;
	size_t nr_features, features_capacity;
	bool opened;

	int proc_fd;
	struct hierarchy hierarchy;
	int64_t monotonic_shift, boot_shift;
	struct record_clock clock; /* as last emitted */

	struct record_target *target;
	size_t target_size;
	struct command command;
	struct event *command_ended;

	struct rings rings;
	struct event *hotplug;
	char lacks[ERROR_SIZE]; /* why there are no BPF programs */

	struct order order;
	struct batch batch;
	struct pace pace;
	/* Another SBMON_IDLE is sure to follow soon, so a dump may go on filling its buffer. */
	bool provisional;
	bool owes_idle;
	uint64_t settled;  /* when a drain last was not provisional */
	uint64_t unqueued; /* records that memory could not hold */
	bool draining;
	int wake_fd;
	struct event *woken;
	struct event *timers[TIMERS];

	bool scan_due, scan_lacks_progs;
	uint64_t next_scan; /* the earliest time for one, so that scans take a tenth at most */
	size_t cgroups_scanned;
};

static inline struct live *live_of(const struct sbmon *mon)
{
	return container_of(handle_source(mon), struct live, source);
}

/* For the loop's callbacks, which have nobody to return an error to. */
static inline void live_end_if(struct live *live, int error)
{
	if (error)
		handle_fail(live->source.mon, error);
}

/* Calls one operation of each feature that has it, until one fails. */
#define call_features(live, operation, ...)                                            \
	({                                                                             \
		int result_ = 0;                                                       \
		for (size_t i_ = 0; !result_ && i_ < (live)->nr_features; i_++)        \
			if ((live)->features[i_].ops->operation)                       \
				result_ = (live)->features[i_].ops->operation(         \
					(live)->source.mon, (live)->features[i_].self, \
					##__VA_ARGS__);                                \
		result_;                                                               \
	})

/* timers.c */
int timers_make(struct live *live);
void timers_start(struct live *live);
void live_set_timer(struct live *live, enum timer timer, uint64_t delay_us);
/* Ends the run when the command does. */
int timers_await_command(struct live *live);
void timers_free(struct live *live);
int live_check(struct live *live);
int live_tick(struct live *live);

/* events.c */
int events_declare(struct live *live);
void events_make_live(struct perf_event_attr *attr);

/* rings.c */
int rings_open(struct live *live);
int rings_poll(struct live *live, bool on);
int rings_report_losses(struct live *live, uint64_t time);
int rings_enable(struct rings *rings, bool on);
/* The number of the CPU's ring, or of the rings if it has none. */
size_t rings_find(const struct rings *rings, int32_t cpu);
void rings_close(struct rings *rings);

/* hotplug.c */
int hotplug_listen(struct live *live);
int hotplug_check(struct live *live);
void hotplug_release(struct live *live);

/* queue.c */
void queue_from_ring(const struct perf_event_header *header, size_t ring, void *context);

/* drain.c */
void drain_on_wakeup(evutil_socket_t fd, short what, void *context);
void drain_on_timer(evutil_socket_t fd, short what, void *context);
int drain_all(struct live *live);

/* proc.c. A failure to read a thread sets no error line, as it may go at any time. */
struct proc_thread {
	char comm[SBMON_COMM_SIZE];
	int32_t parent;
	bool exiting;
	unsigned long threads; /* of its process */
	uint64_t birth;	       /* never later than the truth */
};

int proc_open(struct live *live);
int proc_read_thread(const struct live *live, int32_t pid, int32_t tid, struct proc_thread *thread);
/* Returns the number of the thread's process. */
int proc_find_process(const struct live *live, int32_t tid);
void proc_note_cgroup(struct live *live, const struct sample_id *sample_id);

/* scan.c and scan_cgroups.c */
int scan(struct live *live);
int scan_cgroups(struct live *live, uint64_t time, uint64_t *missed);

/* clock.c */
void clock_init(struct live *live);
/* From our own CLOCK_BOOTTIME to the records' clock. A suspend since then makes it early. */
uint64_t clock_from_boot(const struct live *live, uint64_t boot_time);
void clock_note_changes(struct live *live, uint64_t time);

#endif
