/* SPDX-License-Identifier: GPL-2.0-only */
/* A profile of a live run, kept with the names of its frames. */
#ifndef TESTS_SUPPORT_RECORDING_H
#define TESTS_SUPPORT_RECORDING_H

#include <sbmon/profile.h>
#include <sbmon/symbols.h>

#include "monitor.h"

#define MS 1000000ULL

#define PROFILE(...) \
	(&(struct sbmon_profile_opts){ .size = sizeof(struct sbmon_profile_opts), __VA_ARGS__ })
#define WAITS_ONLY PROFILE(.events = "dummy", .flags = SBMON_PROFILE_OFF_CPU)

struct taken {
	int32_t pid, tid;
	enum sbmon_state state;
	uint64_t time_ns, period;
	struct sbmon_waker waker;
	bool has_waker;
	const struct sbmon_stack *frames;
	const char *stack; /* ";outermost;...;innermost;", once the run has ended */
};

struct recording {
	struct monitor *monitor;
	struct taken *samples;
	size_t nr_samples, samples_capacity;
	struct sbmon_times *threads;
	size_t nr_threads, threads_capacity;
	uint64_t lost[SBMON_LOSS_CPUS + 1];
};

struct recording *recording_start(const struct sbmon_opts *opts, const struct sbmon_target *target,
				  const struct sbmon_profile_opts *profile);

/* Also fails unless each thread's off-CPU samples add up to exactly its times. */
void recording_stop(struct recording *recording);

/* Records a command to its end. *@output, unless that is NULL, gets the numbers that it prints. */
struct recording *record_command(const struct sbmon_profile_opts *profile, char *const *argv,
				 uint64_t **output);

/* In a choice of samples, 0 and NULL match anything. */
struct choice {
	const char *stack; /* a part of it */
	int32_t pid, tid;
	uint32_t states; /* a bit for each */
	uint64_t at_least;
};

#define IN(state) (1U << SBMON_##state)

struct sum {
	size_t samples, threads;
	uint64_t period;
	const struct taken *heaviest;
};

#define sum_of(recording, ...) recording_sum(recording, &(struct choice){ __VA_ARGS__ })
struct sum recording_sum(const struct recording *recording, const struct choice *choice);

/* Fail if there is no such thread. */
const struct sbmon_times *times_of(const struct recording *recording, int32_t tid);
const struct sbmon_times *times_named(const struct recording *recording, const char *comm);

#endif
