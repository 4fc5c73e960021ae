// SPDX-License-Identifier: GPL-2.0-only
/* A CPU that has been offline gives stacks again. */
#include "support/process.h"
#include "support/recording.h"
#include "support/settings.h"
#include "support/test.h"

static void a_cpu_that_comes_online_is_profiled(void **state)
{
	struct child *sleeper = child_start(ARGV(workload("waiter"), "hop"));
	struct recording *recording;
	uint64_t truth;

	set_online(1, false);
	recording =
		recording_start(NULL, TARGET(.cpus = "1"), PROFILE(.flags = SBMON_PROFILE_OFF_CPU));
	set_online(1, true);
	wait_until(count_seen(recording->monitor, .kind = SBMON_LOST));
	assert_ok(sbmon_flush(recording->monitor->mon));

	child_go(sleeper);
	truth = child_number(sleeper);
	run_ok(ARGV("taskset", "2", workload("waiter"), "spin", "300"));
	recording_stop(recording);
	assert_within_percent(sum_of(recording, .stack = ";main;hop;original_nap;").period, truth,
			      5);
	assert_true(sum_of(recording, .stack = ";main;spin;burn;", .states = IN(RUNNING)).samples >
		    0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(a_cpu_that_comes_online_is_profiled),
	};

	return RUN_TESTS(tests, argc, argv);
}
