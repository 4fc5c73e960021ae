// SPDX-License-Identifier: GPL-2.0-only
/* The state that the captured dumps leave, against what their scenarios did. */
#include <errno.h>
#include <linux/perf_event.h>
#include <sbmon/count.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "support/dumps.h"
#include "support/monitor.h"
#include "support/tables.h"

#define ALL_KINDS (SBMON_BPF_EVENTS | SBMON_TASK_EVENTS | SBMON_CGROUP_EVENTS)

static struct monitor *replay(const char *path, uint32_t mask)
{
	struct monitor *monitor = monitor_start(mask, OPTS(.input = path), NULL);

	assert_ok(sbmon_wait(monitor->mon));
	monitor_stop(monitor);
	return monitor;
}

static const struct sbmon_task *task_named(struct monitor *monitor, const char *comm)
{
	for (const struct sbmon_task *task = NULL; (task = sbmon_next_task(monitor->mon, task));)
		if (!strcmp(task->comm, comm))
			return task;
	fail_msg("no task is named %s", comm);
}

static void the_filter_has_its_tasks_and_cgroups(void **state)
{
	for (char **path = paths_of(CAPTURED("filter")); *path; path++) {
		struct monitor *monitor = replay(*path, SBMON_BPF_LOAD | SBMON_ADOPT);
		const struct sbmon_task *chosen = task_named(monitor, "chosen");
		const struct sbmon_task *tenant = task_named(monitor, "tenant");
		const struct sbmon_task *stranger = task_named(monitor, "stranger");

		assert_int_equal(chosen->root, chosen->pid);
		assert_int_equal(task_named(monitor, "heir")->root, chosen->pid);
		assert_int_equal(tenant->root, 0);
		assert_string_equal(tenant->cgroup->path, "/web-1/inner");
		assert_true(tenant->cgroup->targeted && tenant->cgroup->parent->targeted);
		assert_false(tenant->cgroup->parent->parent->targeted);
		assert_false(stranger->root || stranger->cgroup->targeted);

		assert_int_equal(count_seen(monitor, .kind = SBMON_ADOPT), 3);
		assert_int_equal(count_seen(monitor, .kind = SBMON_BPF_LOAD), 2);
		only_seen(monitor, .name = "by_heir", .comm = "heir");
		only_seen(monitor, .name = "by_tenant", .cgroup = "/web-1/inner");
	}
}

static void awkward_lives_end_once_and_leave_the_tables(void **state)
{
	const int statuses[] = { W_EXITCODE(9, 0), SIGTERM, W_EXITCODE(2, 0) };

	for (char **path = paths_of(CAPTURED("machine")); *path; path++) {
		struct monitor *monitor = replay(*path, ALL_KINDS);
		pid_t star = only_seen(monitor, .kind = SBMON_COMM, .comm = "star")->pid;
		size_t ended = 0;

		for (size_t i = 0; i < monitor->count; i++) {
			const struct seen *seen = monitor->events[i], *end;

			if (seen->kind != SBMON_FORK || seen->ppid != star ||
			    seen->pid != seen->tid)
				continue;
			assert_in_range(ended, 0, 2);
			end = only_seen(monitor, .pid = seen->pid, .last = true);
			assert_int_equal(end->status, statuses[ended++]);
			assert_int_equal(threads_in_table(monitor->mon, seen->pid), 0);
		}
		assert_int_equal(ended, 3);
		assert_string_equal(story(monitor, .name = "brief"), "load unload");
		assert_string_equal(story(monitor, .name = "/machine"), "create move remove");
		assert_int_equal(progs_in_table(monitor->mon, "held"), 0);
	}
}

static void the_tables_are_rebuilt_after_a_loss(void **state)
{
	for (char **path = paths_of(CAPTURED("loss")); *path; path++) {
		struct monitor *monitor =
			replay(*path, SBMON_BPF_LOAD | SBMON_SCANNED | SBMON_UNTARGETED);

		assert_in_range(monitor->lost, 100, 300);
		only_seen(monitor, .name = "hidden", .flags = SBMON_SCANNED);
		assert_int_equal(progs_in_table(monitor->mon, "hidden"), 1);
		assert_int_not_equal(task_named(monitor, "filler")->root, 0);
	}
}

struct jobs {
	uint64_t faults[2];
	bool ended[2];
	size_t rows;
};

static int keep_jobs(const struct sbmon_event *event, void *context)
{
	struct jobs *jobs = context;

	jobs->rows = event->counts->nr_rows;
	for (size_t i = 0; i < jobs->rows && i < 2; i++) {
		jobs->faults[i] = event->counts->rows[i]->total[0].count;
		jobs->ended[i] = event->counts->rows[i]->ended;
	}
	return 0;
}

static void counters_keep_the_totals_of_the_dead(void **state)
{
	for (char **path = paths_of(CAPTURED("counters")); *path; path++) {
		struct jobs *jobs = allocate(sizeof(*jobs));
		struct sbmon *mon = monitor_new(SBMON_END, OPTS(.input = *path), NULL)->mon;

		assert_ok(sbmon_subscribe(mon, SBMON_COUNTS, keep_jobs, jobs));
		assert_ok(sbmon_start(mon));
		assert_ok(sbmon_wait(mon));
		assert_int_equal(jobs->rows, 2);
		assert_in_range(jobs->faults[0], 1000, 1050);
		assert_in_range(jobs->faults[1], 3000, 3050);
		assert_true(jobs->ended[0] && !jobs->ended[1]);
	}
}

static void a_file_of_perfs_drives_the_same_callbacks(void **state)
{
	for (char **path = paths_of(CAPTURED("perf")); *path; path++) {
		struct monitor *monitor = replay(*path, SBMON_TASK_EVENTS | SBMON_SAMPLE);
		struct sbmon_stats stats = { .size = sizeof(stats) };

		assert_int_equal(count_seen(monitor, .kind = SBMON_FORK, .comm = "star"), 6);
		assert_int_equal(count_seen(monitor, .kind = SBMON_EXIT, .comm = "star"), 7);
		assert_int_equal(count_seen(monitor, .last = true), 4);
		assert_ok(sbmon_get_stats(monitor->mon, &stats));
		assert_int_equal(count_seen(monitor, .kind = SBMON_SAMPLE),
				 stats.records[PERF_RECORD_SAMPLE]);
		assert_true(stats.records[PERF_RECORD_SAMPLE] >= 3 * (100 / 20 - 2));
	}
}

static void a_replay_refuses_what_needs_a_kernel(void **state)
{
	struct sbmon *mon =
		monitor_new(SBMON_END, OPTS(.input = *paths_of(CAPTURED("machine"))), NULL)->mon;

	assert_int_equal(sbmon_watch(mon, TARGET(.pids = "1")), -ENOTSUP);
	assert_contains(sbmon_error(), "live");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(the_filter_has_its_tasks_and_cgroups),
		TEST(awkward_lives_end_once_and_leave_the_tables),
		TEST(the_tables_are_rebuilt_after_a_loss),
		TEST(counters_keep_the_totals_of_the_dead),
		TEST(a_file_of_perfs_drives_the_same_callbacks),
		TEST(a_replay_refuses_what_needs_a_kernel),
	};

	return RUN_TESTS(tests, argc, argv);
}
