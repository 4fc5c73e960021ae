// SPDX-License-Identifier: GPL-2.0-only
/* What can be counted exactly only on a machine where nothing else happens. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/monitor.h"
#include "support/process.h"
#include "support/test.h"

static int keep_thread(const struct sbmon_event *event, void *tid)
{
	*(pid_t *)tid = gettid();
	return 0;
}

static long sleeps_of(pid_t tid)
{
	const char *status = read_file(format("/proc/self/task/%d/status", tid));

	return strtol(strchr(strstr(status, "\nvoluntary_ctxt_switches:"), '\t'), NULL, 10);
}

static long ticks_of(pid_t tid)
{
	char *field = strrchr(read_file(format("/proc/self/task/%d/stat", tid)), ')');
	long user;

	for (int i = 0; i < 12; i++)
		field = strchr(field + 1, ' ');
	user = strtol(field, &field, 10);
	return user + strtol(field, NULL, 10);
}

static void the_thread_stays_idle_after_one_of_its_tasks_exits(void **state)
{
	struct child *child = actor_start("repeat=4 [ thread [ tid wait name=woken ] ] join");
	pid_t *sideband = allocate(sizeof(*sideband));
	const char *tids = "";
	struct monitor *monitor;
	long sleeps, ticks;

	for (int i = 0; i < 4; i++)
		tids = format("%s%ld,", tids, child_number(child));
	monitor = monitor_new(SBMON_TASK_EVENTS, NULL, TARGET(.tids = tids));
	assert_ok(sbmon_subscribe(monitor->mon, SBMON_BEGIN, keep_thread, sideband));
	assert_ok(sbmon_start(monitor->mon));
	child_go(child);
	wait_until(count_seen(monitor, .kind = SBMON_EXIT));
	sleep_ms(500);

	sleeps = sleeps_of(*sideband);
	ticks = ticks_of(*sideband);
	sleep_ms(4000);
	assert_in_range(sleeps_of(*sideband) - sleeps, 0, 4);
	assert_in_range(ticks_of(*sideband) - ticks, 0, sysconf(_SC_CLK_TCK) / 10);

	child_wait(child);
	assert_ok(sbmon_wait(monitor->mon));
	assert_int_equal(count_seen(monitor, .kind = SBMON_COMM, .comm = "woken"), 4);
	assert_int_equal(count_seen(monitor, .kind = SBMON_EXIT), 4);
}

static int count_record(const struct sbmon_event *event, void *count)
{
	uint32_t type = event->record->type;

	/* Those of a scan have no CPU. */
	*(uint64_t *)count +=
		event->cpu >= 0 && (type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT ||
				    type == PERF_RECORD_COMM || type == PERF_RECORD_MMAP2 ||
				    type == PERF_RECORD_KSYMBOL || type == PERF_RECORD_BPF_EVENT);
	return 0;
}

static struct monitor *start_counting(uint32_t ring_pages, uint64_t *count)
{
	struct monitor *monitor =
		monitor_new(SBMON_BPF_EVENTS, OPTS(.ring_pages = ring_pages), NULL);

	assert_ok(sbmon_subscribe(monitor->mon, SBMON_RECORD, count_record, count));
	assert_ok(sbmon_start(monitor->mon));
	return monitor;
}

/*
 * The workload makes 10,000 task records and 800 of programs. The kernel may start a worker
 * meanwhile, so a handle with large rings, which runs for longer, gives the upper bound.
 */
static void delivered_and_lost_add_up(void **state)
{
	struct child *child = actor_start(
		"tid wait repeat=5000 [ thread [ ] join ] repeat=200 [ load=x ] tid wait");
	uint64_t *counts = allocate(2 * sizeof(*counts));
	struct monitor *owner, *small;

	child_number(child);
	owner = start_counting(1024, &counts[0]);
	small = start_counting(1, &counts[1]);
	monitor_pause(small);
	child_go(child);
	child_number(child);
	wait_until(count_seen(owner, .kind = SBMON_BPF_UNLOAD, .pid = child->pid) == 200);
	monitor_resume(small);
	wait_until(count_seen(small, .kind = SBMON_LOST));
	monitor_stop(small);
	monitor_stop(owner);

	assert_int_equal(owner->lost, 0);
	assert_in_range(counts[1] + small->lost, 10800, counts[0]);
	assert_in_range(counts[0], 10800, 10850);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(the_thread_stays_idle_after_one_of_its_tasks_exits),
		TEST(delivered_and_lost_add_up),
	};

	return RUN_TESTS(tests, argc, argv);
}
