// SPDX-License-Identifier: GPL-2.0-only
/* With more waits than can each have a stack, does the time still go to the right places? */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "support/process.h"
#include "support/recording.h"
#include "support/test.h"

#define OFF_CPU (IN(RUNNABLE) | IN(INTERRUPTIBLE) | IN(UNINTERRUPTIBLE))

/* Emulation makes each stack many times dearer. Both counts exceed the budget. */
#define THREADS (in_guest() ? 200 : 1000)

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

#define NAPS 700
#define WHOLE ";_start;__libc_start_main;"

static struct child *start_plugs(struct recording **recording)
{
	struct child *child = child_start(
		ARGV(workload("plugs"), workload("plug.so"), workload("plug-outermost.so")));

	wait_until(strstr(read_file(format("/proc/%d/maps", child->pid)), "libc.so"));
	*recording = recording_start(
		NULL, TARGET(.pids = format("%d", child->pid)),
		PROFILE(.events = "dummy", .flags = SBMON_PROFILE_OFF_CPU, .threshold_ns = 1));
	return child;
}

/* Copies of these stacks would fill any ring. Returns where the library is. */
static long nap_unread(struct recording *recording, struct child *child, const char *library)
{
	long address;

	monitor_pause(recording->monitor);
	assert_sys(write(child->input, library, 1));
	address = child_number(child);
	monitor_resume(recording->monitor);
	assert_ok(sbmon_flush(recording->monitor->mon));
	return address;
}

static size_t naps_from(const struct recording *recording, uint64_t first, const char *start)
{
	size_t count = 0;

	for (const struct taken *each = recording->samples;
	     each < recording->samples + recording->nr_samples; each++)
		count += each->time_ns > first && each->state == SBMON_INTERRUPTIBLE &&
			 !strncmp(each->stack, start, strlen(start)) &&
			 strstr(each->stack, ";plug_nap;");
	return count;
}

static void known_stacks_take_little_room(void **state)
{
	struct recording *recording;
	struct child *child = start_plugs(&recording);
	long address = nap_unread(recording, child, "1");
	uint64_t lost = recording->lost[SBMON_LOSS_STACKS], learned = now_ns();

	assert_int_equal(nap_unread(recording, child, "1"), address);
	recording_stop(recording);
	assert_in_range(naps_from(recording, 0, WHOLE), NAPS + 1, 2 * NAPS - 1);
	assert_int_equal(recording->lost[SBMON_LOSS_STACKS], lost);
	/* A candidate from the first round is written at the end. */
	assert_in_range(naps_from(recording, learned, WHOLE), NAPS, NAPS + 1);
}

/* The first library says that its function has no caller. The second then has its address. */
static void a_rule_for_unmapped_code_makes_no_false_stack(void **state)
{
	struct recording *recording;
	struct child *child = start_plugs(&recording);
	long address = nap_unread(recording, child, "2");
	uint64_t replaced = now_ns(), noticed;

	assert_int_equal(nap_unread(recording, child, "1"), address);
	noticed = now_ns();
	nap_unread(recording, child, "1");
	recording_stop(recording);
	assert_int_equal(naps_from(recording, replaced, ";plug_nap;"), 0);
	assert_true(naps_from(recording, replaced, ";[cut];plug_nap;") > 0);
	assert_int_equal(naps_from(recording, noticed, ";[cut];"), 0);
	assert_true(naps_from(recording, noticed, WHOLE) > 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(each_place_of_many_sleepers_has_its_share),
		TEST(threads_that_wake_together_keep_their_stacks),
		TEST(known_stacks_take_little_room),
		TEST(a_rule_for_unmapped_code_makes_no_false_stack),
	};

	return RUN_TESTS(tests, argc, argv);
}
