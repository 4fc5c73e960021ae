// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's own threads, which only a change of its settings brings about. */
#include "support/monitor.h"
#include "support/test.h"

#define HUGE_PAGES "/sys/kernel/mm/transparent_hugepage/enabled"

static void a_kernel_thread_has_its_own_name(void **state)
{
	struct monitor *monitor;
	pid_t pid;

	write_file(HUGE_PAGES, "never");
	monitor = monitor_start(SBMON_TASK_EVENTS, NULL, TARGET(.comm = "khugepaged"));
	write_file(HUGE_PAGES, "always");
	monitor_stop(monitor);

	pid = only_seen(monitor, .kind = SBMON_COMM, .comm = "khugepaged")->pid;
	assert_string_equal(read_file(format("/proc/%d/comm", pid)), "khugepaged\n");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(a_kernel_thread_has_its_own_name),
	};

	return RUN_TESTS(tests, argc, argv);
}
