// SPDX-License-Identifier: GPL-2.0-only
/* Runs with too much to do: floods, stops amid them, and full rings. */
#include <sys/prctl.h>
#include <unistd.h>

#include "live/producer.h"
#include "support/cgroup.h"
#include "support/monitor.h"
#include "support/process.h"
#include "support/tables.h"
#include "support/test.h"

#define STORM "tid repeat [ repeat=16 [ thread [ ] ] join ]"

static void rename_self(const char *name, int times)
{
	while (times--)
		prctl(PR_SET_NAME, name);
}

static void flush_is_a_barrier(void **state)
{
	/* With this latency, nothing but the flush fetches the records. */
	struct monitor *monitor = monitor_start(SBMON_COMM, OPTS(.latency_ms = 600000),
						TARGET(.tids = format("%d", gettid())));

	for (size_t i = 1; i <= 200; i++) {
		rename_self("pressure", 1);
		assert_ok(sbmon_flush(monitor->mon));
		assert_int_equal(count_seen(monitor, .kind = SBMON_COMM), i);
	}
}

static int dawdle(const struct sbmon_event *event, void *context)
{
	for (uint64_t end = now_ns() + 20000; now_ns() < end;)
		continue;
	return 0;
}

static void flush_and_stop_end_under_a_flood_that_outruns_the_callbacks(void **state)
{
	struct monitor *monitor = monitor_new(SBMON_READY, OPTS(.ring_pages = 16), NULL);
	struct child *flood = actor_start("tid repeat [ name=flood ]");
	size_t heap;

	child_number(flood);
	assert_ok(sbmon_subscribe(monitor->mon, SBMON_COMM, dawdle, NULL));
	assert_ok(sbmon_start(monitor->mon));
	wait_until(count_seen(monitor, .kind = SBMON_LOST));
	for (int i = 0; i < 3; i++)
		assert_ok(sbmon_flush(monitor->mon));
	heap = heap_in_use();
	sleep_ms(500);
	assert_in_range(heap_in_use(), 0, heap + (1 << 20));
	monitor_stop(monitor);
	assert_int_equal(threads_in_table(monitor->mon, flood->pid), 1);
}

/* The speed of a stop is for the benchmarks; this tells one that waits for a timer. */
static void start_and_stop_often(void)
{
	int rounds = in_guest() ? 15 : 100, slow = 0;

	for (int round = 0; round < rounds; round++) {
		struct monitor *monitor = monitor_start(SBMON_COMM | SBMON_END, NULL, NULL);
		uint64_t start;
		size_t count;

		rename_self("pressure", 10);
		start = now_ns();
		monitor_stop(monitor);
		slow += now_ns() - start > (in_guest() ? 1000000000 : 200000000);
		count = monitor->count;

		rename_self("pressure", 1);
		sleep_ms(1);
		assert_int_equal(count_seen(monitor, .kind = ~0U), count);
		assert_int_equal(count_seen(monitor, .tid = gettid()), 10);
		assert_int_equal(monitor->events[count - 1]->kind, SBMON_END);
	}
	assert_in_range(slow, 0, rounds / 10);
}

static void stops_are_prompt_and_final(void **state)
{
	start_and_stop_often();
}

static void stops_are_prompt_and_final_in_a_storm(void **state)
{
	child_number(actor_start(STORM));
	start_and_stop_often();
}

static void a_storm_loses_nothing_by_default(void **state)
{
	size_t rounds = in_guest() ? 100 : 1000;
	struct monitor *monitor = monitor_start(SBMON_FORK | SBMON_EXIT, NULL, NULL);
	struct child *child = actor_start("repeat=%zu [ repeat=16 [ thread [ ] ] join ]", rounds);

	assert_int_equal(child_wait(child), 0);
	monitor_stop(monitor);
	assert_int_equal(monitor->lost, 0);
	assert_int_equal(count_seen(monitor, .kind = SBMON_FORK, .pid = child->pid),
			 16 * rounds + 1);
	assert_int_equal(count_seen(monitor, .kind = SBMON_EXIT, .pid = child->pid),
			 16 * rounds + 1);
	only_seen(monitor, .pid = child->pid, .last = true);
}

/* Until the monitor resumes, all that happens is lost, if its rings have one page. */
static void pause_and_fill(struct monitor *monitor)
{
	monitor_pause(monitor);
	actor_run("repeat=%ld [ cpu=# repeat=200 [ name=filler ] ]", sysconf(_SC_NPROCESSORS_ONLN));
}

static void a_loss_is_reported_unasked_and_the_tables_are_rebuilt(void **state)
{
	char *name = format("lost_%d", getpid());
	struct child *dying = actor_start("hold=%s tid wait", name), *born;
	uint64_t removed = test_cgroup_make("removed"), made;
	struct monitor *monitor;
	struct sbmon_stats stats = { .size = sizeof(stats) };

	child_number(dying);
	monitor = monitor_start(SBMON_READY | SBMON_EXIT, OPTS(.ring_pages = 1), NULL);
	pause_and_fill(monitor);
	child_wait(dying);
	test_cgroup_remove("removed");
	made = test_cgroup_make("made");
	born = actor_start(
		"enter=%s name=born repeat=%d [ fork [ ] join ] repeat=200 [ hold=%s ] tid wait",
		test_cgroup_folder("made"), in_guest() ? 500 : 5000, name);
	child_number(born);
	monitor_resume(monitor);

	wait_until(count_seen(monitor, .kind = SBMON_LOST));
	wait_until(count_seen(monitor, .kind = SBMON_READY) > 1);
	assert_int_equal(stop_when_progs_are_steady(monitor, name), 200);
	assert_null(sbmon_find_task(monitor->mon, dying->pid));
	assert_null(sbmon_find_cgroup(monitor->mon, removed));
	assert_int_equal(threads_in_table(monitor->mon, born->pid), 1);
	assert_string_equal(sbmon_find_task(monitor->mon, born->pid)->comm, "born");
	assert_int_equal(sbmon_find_task(monitor->mon, born->pid)->cgroup->id, made);
	assert_ok(sbmon_get_stats(monitor->mon, &stats));
	assert_int_equal(stats.lost, monitor->lost);
}

static void a_target_survives_a_loss(void **state)
{
	struct child *child = actor_start(
		"wait repeat=%ld [ cpu=# repeat=200 [ name=filler ] ] fork [ fork [ tid wait ] ] join tid",
		sysconf(_SC_NPROCESSORS_ONLN));
	struct monitor *monitor =
		monitor_start(SBMON_READY | SBMON_SCANNED | SBMON_FORK, OPTS(.ring_pages = 1),
			      TARGET(.pids = format("%d", child->pid)));
	pid_t one, other, orphan;

	monitor_pause(monitor);
	child_go(child);
	one = child_number(child);
	other = child_number(child);
	orphan = one == child->pid ? other : one;
	monitor_resume(monitor);
	wait_until(count_seen(monitor, .kind = SBMON_READY) > 1);
	monitor_stop(monitor);
	assert_int_equal(only_seen(monitor, .pid = orphan)->root, child->pid);
}

/* As under a flood, each drain leaves a record behind that is newer than itself. */
static int leave_a_record(const struct sbmon_event *event, void *mon)
{
	emit_record(live_queue(mon), NULL, RECORD_TICK, NULL, 0);
	return 0;
}

static void drains_that_cause_each_other_let_a_stop_through(void **state)
{
	struct monitor *monitor = monitor_new(SBMON_END, NULL, NULL);

	assert_ok(sbmon_subscribe(monitor->mon, SBMON_IDLE, leave_a_record, monitor->mon));
	assert_ok(sbmon_start(monitor->mon));
	assert_ok(sbmon_flush(monitor->mon));
	sbmon_request_stop(monitor->mon);
	wait_until(count_seen(monitor, .kind = SBMON_END));
}

static void an_id_that_is_reused_during_a_loss_is_another_task(void **state)
{
	struct child *old = actor_start("name=old tid wait"), *steady = actor_start("tid wait");
	struct monitor *monitor;
	uint64_t seen;

	child_number(old);
	child_number(steady);
	monitor = monitor_start(SBMON_READY | SBMON_SCANNED | SBMON_FORK | SBMON_EXIT,
				OPTS(.ring_pages = 1),
				TARGET(.pids = format("%d,%d", old->pid, steady->pid)));
	seen = now_ns();
	pause_and_fill(monitor);
	child_wait(old);
	/* /proc tells a start time in hundredths of a second. */
	wait_until(now_ns() > seen + 20000000);
	child_number(actor_start("fork_as=%d [ name=new tid wait ] join", old->pid));
	monitor_resume(monitor);
	wait_until(count_seen(monitor, .kind = SBMON_READY) > 1);
	monitor_stop(monitor);

	assert_string_equal(story(monitor, .pid = old->pid), "fork exit");
	only_seen(monitor, .kind = SBMON_EXIT, .pid = old->pid, .comm = "old");
	assert_string_equal(sbmon_find_task(monitor->mon, old->pid)->comm, "new");
	assert_int_equal(sbmon_find_task(monitor->mon, old->pid)->root, 0);
	assert_string_equal(story(monitor, .pid = steady->pid), "fork");
}

static void restore_limit(void *limit)
{
	setrlimit(RLIMIT_NOFILE, limit);
}

static void a_scan_without_descriptors_ends_nothing(void **state)
{
	struct rlimit *limit = allocate(sizeof(*limit));
	struct child *child = actor_start("tid wait");
	uint64_t cgroup = test_cgroup_make("stays");
	struct monitor *monitor;

	child_number(child);
	monitor = monitor_start(SBMON_READY | SBMON_SCANNED | SBMON_EXIT | SBMON_CGROUP_REMOVE,
				OPTS(.ring_pages = 1), NULL);
	pause_and_fill(monitor);
	assert_sys(getrlimit(RLIMIT_NOFILE, limit));
	defer(restore_limit, limit);
	/* First no descriptor is left, and then one: enough to list a folder, but no more. */
	for (int spare = 0; spare < 2; spare++) {
		int lowest;

		restore_limit(limit);
		lowest = assert_sys(dup(STDERR_FILENO));
		close(lowest);
		assert_sys(setrlimit(RLIMIT_NOFILE,
				     &(struct rlimit){ lowest + spare, limit->rlim_max }));
		monitor_resume(monitor);
		assert_ok(sbmon_flush(monitor->mon));
		monitor_pause(monitor);
	}
	restore_limit(limit);
	monitor_resume(monitor);
	wait_until(count_seen(monitor, .kind = SBMON_READY) > 1);
	monitor_stop(monitor);
	assert_int_equal(count_seen(monitor, .pid = child->pid), 0);
	assert_int_equal(count_seen(monitor, .id = cgroup), 0);
}

static bool dump_has(const char *path, const char *name)
{
	return strstr(run_sbmon("replay", "--tasks", path)->out, name);
}

static void a_dump_catches_up_when_a_flood_ends(void **state)
{
	struct sbmon_save_opts save = { .size = sizeof(save), .path = scratch("dump") };
	struct child *child =
		actor_start("repeat=2 [ wait repeat=2000 [ name=flood ] name=last_# tid ] wait");
	struct monitor *monitor =
		monitor_new(SBMON_END, NULL, TARGET(.pids = format("%d", child->pid)));

	assert_ok(sbmon_save(monitor->mon, &save));
	assert_ok(sbmon_start(monitor->mon));
	child_go(child);
	child_number(child);
	assert_ok(sbmon_flush(monitor->mon));
	assert_true(dump_has(save.path, "last_0"));
	child_go(child);
	child_number(child);
	wait_until(dump_has(save.path, "last_1"));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(flush_is_a_barrier),
		TEST(flush_and_stop_end_under_a_flood_that_outruns_the_callbacks),
		TEST(stops_are_prompt_and_final),
		TEST(stops_are_prompt_and_final_in_a_storm),
		TEST(a_storm_loses_nothing_by_default),
		TEST(a_loss_is_reported_unasked_and_the_tables_are_rebuilt),
		TEST(a_target_survives_a_loss),
		TEST(drains_that_cause_each_other_let_a_stop_through),
		TEST(an_id_that_is_reused_during_a_loss_is_another_task),
		TEST(a_scan_without_descriptors_ends_nothing),
		TEST(a_dump_catches_up_when_a_flood_ends),
	};

	return RUN_TESTS(tests, argc, argv);
}
