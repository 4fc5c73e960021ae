// SPDX-License-Identifier: GPL-2.0-only
/* Runs a command, and prints each of its waits of 10 ms or more, and each thread's times. */
#include <sbmon/profile.h>
#include <stdio.h>

#define LONG_NS 10000000

static double ms(uint64_t ns)
{
	return (double)ns / 1e6;
}

static int print_wait(const struct sbmon_event *event, void *mon)
{
	const struct sbmon_waker *waker = sbmon_sample_waker(mon);

	/* Only a long, blocked wait has a waker. */
	if (waker)
		printf("%d waited %.0f ms for %s\n", event->task->tid, ms(event->sample->period),
		       waker->cause == SBMON_WOKEN_BY_TASK ? "another task" : "an interrupt");
	return 0;
}

static int print_times(const struct sbmon_event *event, void *context)
{
	const struct sbmon_times *times = event->times;

	printf("%d ran %.1f ms, was runnable %.1f ms, and was blocked %.1f ms\n", times->tid,
	       ms(times->running_ns), ms(times->runnable_ns),
	       ms(times->interruptible_ns + times->uninterruptible_ns));
	return 0;
}

int main(int argc, char **argv)
{
	struct sbmon_target target = { .size = sizeof(target), .command = argv + 1 };
	struct sbmon_profile_opts profile = { .size = sizeof(profile),
					      .events = "dummy",
					      .flags = SBMON_PROFILE_OFF_CPU | SBMON_PROFILE_WAKERS,
					      .threshold_ns = LONG_NS };
	struct sbmon *mon;
	int failed = sbmon_new(&mon, NULL) || sbmon_watch(mon, &target) ||
		     sbmon_profile(mon, &profile) ||
		     sbmon_subscribe(mon, SBMON_SAMPLE, print_wait, mon) < 0 ||
		     sbmon_subscribe(mon, SBMON_TIMES, print_times, NULL) < 0 || sbmon_start(mon) ||
		     sbmon_wait(mon);

	if (failed)
		fprintf(stderr, "%s\n", sbmon_error());
	sbmon_free(mon);
	return failed;
}
