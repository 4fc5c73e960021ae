/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Profiles: where the target's threads ran, and where they waited.
 *
 * A profile is a stream of SBMON_SAMPLE events. A call chain is innermost
 * first: PERF_CONTEXT_KERNEL and the kernel's frames, PERF_CONTEXT_USER and the
 * program's, and perhaps PERF_CONTEXT_KERNEL and one SBMON_FRAME_* mark. Any
 * part may be missing. After the first of a part, frames are return addresses.
 *
 * The period of an SBMON_OFFCPU_EVENT sample is nanoseconds in one state, and
 * its time is when the thread ran again, or when the run ended. For each thread
 * and state, the periods add up to exactly what SBMON_TIMES says.
 */
#ifndef SBMON_PROFILE_H
#define SBMON_PROFILE_H

#include <sbmon/sbmon.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SBMON_OFFCPU_EVENT "offcpu-time"

/* Marks stand where the outermost frame would. No code has these addresses. */
#define SBMON_FRAME_CUT 0xffffffffffff0000ULL	/* the callers could not be found */
#define SBMON_FRAME_LOST 0xffffffffffff0010ULL	/* there was no room for the stack */
#define SBMON_FRAME_SHORT 0xffffffffffff0020ULL /* short waits that no sample stands for */

enum sbmon_profile_flag {
	SBMON_PROFILE_OFF_CPU = 1 << 0, /* waits, and SBMON_TIMES; it implies stacks */
	SBMON_PROFILE_STACKS = 1 << 1,	/* call chains for the samples of @events */
	SBMON_PROFILE_WAKERS = 1 << 2,	/* who ended each long wait */
};

struct sbmon_profile_opts {
	size_t size;
	/*
	 * What to sample on the CPU, separated by commas. NULL is cycles, or else
	 * cpu-clock; "dummy" is nothing.
	 */
	const char *events;
	uint32_t flags;	       /* enum sbmon_profile_flag */
	uint32_t frequency;    /* samples a second on each CPU; 999 by default */
	uint64_t period;       /* in its place: a sample for each so many events */
	uint64_t threshold_ns; /* a wait this long has its own sample; 1 ms by default */
};

/* Once, before the start. -EINVAL means that the options make no sense. */
int sbmon_profile(struct sbmon *mon, const struct sbmon_profile_opts *opts);

/*
 * SBMON_TIMES: a thread has exited, or the run has ended. The four times add up
 * to @end_ns - @start_ns, less what it spent outside the target's CPUs and
 * cgroups. The event follows the thread's last off-CPU sample, and on some
 * kernels its SBMON_EXIT, so it has no task.
 */
struct sbmon_times {
	int32_t pid, tid;
	char comm[SBMON_COMM_SIZE];
	uint64_t start_ns, end_ns;
	uint64_t running_ns, runnable_ns, interruptible_ns, uninterruptible_ns;
	bool exited;
};

enum sbmon_wake_cause {
	SBMON_WOKEN_BY_TASK,
	SBMON_WOKEN_BY_TIMER,
	SBMON_WOKEN_BY_INTERRUPT,
	SBMON_WOKEN_BY_NETWORK, /* the task, if there is one, most likely sent the packet */
};

struct sbmon_waker {
	enum sbmon_wake_cause cause;
	int32_t pid, tid;	    /* 0 if no task, or one outside the pid namespace */
	char comm[SBMON_COMM_SIZE]; /* empty if no task */
};

/* The same as @sample->state. */
enum sbmon_state sbmon_sample_state(const struct sbmon_sample *sample);

/* For a callback: the waker of the SBMON_SAMPLE in hand. */
const struct sbmon_waker *sbmon_sample_waker(struct sbmon *mon);

#ifdef __cplusplus
}
#endif

#endif
