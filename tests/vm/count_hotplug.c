// SPDX-License-Identifier: GPL-2.0-only
/* Counters across CPU hotplug. "faults:u" is read from the PMU, and "faults" from the tasks. */
#include "support/meter.h"
#include "support/process.h"
#include "support/settings.h"
#include "support/test.h"

#define PAGES 2000
#define EVENTS "cpu-clock,faults:u,faults"

static void assert_counts_on(struct meter *meter, int cpu)
{
	const struct metered *row;

	assert_ok(sbmon_tick(meter->mon));
	actor_run("cpu=%d touch=%d", cpu, PAGES);
	assert_ok(sbmon_tick(meter->mon));
	row = &meter->rows[cpu];
	assert_in_range(row->delta[1].count, PAGES, PAGES + 200);
	assert_in_range(row->delta[2].count, PAGES, PAGES + 200);
}

static void cpus_that_return_count_again(void **state)
{
	struct meter *first, *second;
	uint64_t before;

	set_online(3, false);
	first = meter_start(NULL, COUNT(.events = EVENTS, .flags = SBMON_COUNT_PER_CPU));
	second = meter_start(NULL, COUNT(.events = EVENTS, .flags = SBMON_COUNT_PER_CPU));
	assert_counts_on(first, 2);
	assert_int_equal(first->rows[3].total[CPU_TIME].count, 0);

	set_online(2, false);
	assert_ok(sbmon_tick(first->mon));
	before = first->rows[2].total[CPU_TIME].count;
	sleep_ms(1000);
	assert_ok(sbmon_tick(first->mon));
	assert_int_equal(first->rows[2].total[CPU_TIME].count, before);

	set_online(2, true);
	set_online(3, true);
	for (int cpu = 2; cpu <= 3; cpu++) {
		assert_counts_on(first, cpu);
		assert_counts_on(second, cpu);
	}
	monitor_stop(first->monitor);
	monitor_stop(second->monitor);
	assert_in_range(first->rows[2].total[CPU_TIME].count, before,
			first->elapsed_ns - 1000000000);
	assert_in_range(first->rows[2].total[1].count, 3 * PAGES, 4 * PAGES);
	assert_true(first->monitor->lost > 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(cpus_that_return_count_again),
	};

	return RUN_TESTS(tests, argc, argv);
}
