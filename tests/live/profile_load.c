// SPDX-License-Identifier: GPL-2.0-only
/* With more waits than can each have a stack, does the time still go to the right places? */
#include <math.h>
#include <unistd.h>

#include "support/process.h"
#include "support/recording.h"
#include "support/test.h"

#define OFF_CPU (IN(RUNNABLE) | IN(INTERRUPTIBLE) | IN(UNINTERRUPTIBLE))

/* Emulation and the sanitizers make each stack many times dearer. Both counts exceed the budget. */
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
#define THREADS 200
#else
#define THREADS (in_guest() ? 200 : 1000)
#endif

static struct recording *record_swarm(const char *scenario, int threads, uint64_t **truth)
{
	return record_command(WAITS_ONLY, ARGV(workload("swarm"), scenario, format("%d", threads)),
			      truth);
}

static void assert_few_lack_a_stack(const struct recording *recording)
{
	uint64_t lacking = sum_of(recording, .stack = "[stack lost]").period +
			   sum_of(recording, .stack = "[short waits]").period;

	assert_in_range(lacking, 0, sum_of(recording, .states = OFF_CPU).period * 3 / 100);
}

/* Within 5%, or 4.5 standard deviations for a place that has too few samples for that. */
static void assert_share(const struct recording *recording, const char *stack, uint64_t truth)
{
	double all = (double)sum_of(recording, .states = OFF_CPU).period,
	       share = (double)truth / all;
	double squares = 0;
	uint64_t slack;

	for (size_t i = 0; i < recording->nr_samples; i++)
		squares += pow((double)recording->samples[i].period, 2);
	slack = (uint64_t)fmax((double)truth / 20, 4.5 * sqrt(squares * share * fabs(1 - share)));
	assert_true(slack < all / 10);
	assert_in_range(sum_of(recording, .stack = stack).period, truth > slack ? truth - slack : 0,
			truth + slack);
}

static void each_place_of_many_sleepers_has_its_share(void **state)
{
	uint64_t *truth, began = now_ns();
	struct recording *recording = record_swarm("sleepers", THREADS, &truth);
	uint64_t seconds = (now_ns() - began) / (1000 * MS) + 1;

	assert_few_lack_a_stack(recording);
	assert_share(recording, ";brief;", truth[0]);
	assert_share(recording, ";longer;", truth[1]);
	assert_share(recording, ";at_last;", truth[2]);
	assert_int_equal(sum_of(recording, .stack = ";longest;", .at_least = 1100 * MS).samples, 1);
	/* Beside the budget: a burst, the debt, and four samples at each thread's end. */
	assert_in_range(recording->nr_samples, 1000,
			(seconds + 3) * 1000 * sysconf(_SC_NPROCESSORS_ONLN) +
				4 * recording->nr_threads);
}

static void threads_that_wake_together_keep_their_stacks(void **state)
{
	uint64_t *truth;
	struct recording *recording = record_swarm("herd", THREADS, &truth);

	assert_few_lack_a_stack(recording);
	assert_share(recording, ";member;together;", truth[3]);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(each_place_of_many_sleepers_has_its_share),
		TEST(threads_that_wake_together_keep_their_stacks),
	};

	return RUN_TESTS(tests, argc, argv);
}
