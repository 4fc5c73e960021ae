// SPDX-License-Identifier: GPL-2.0-only
/* Counting for commands, processes and threads. Fresh pages and CPU clocks are the oracles. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/meter.h"
#include "support/process.h"
#include "support/test.h"

#define MS 1000000ULL
#define LAG_NS (10 * MS) /* of a running task's clock: the longest tick */
#define PAGES 20000
/* Of starting an actor or two. */
#define START_FAULTS 500
#define START_NS ((in_guest() ? 200 : 20) * MS)

#define ACTOR(script) TARGET(.command = ARGV(workload("actor"), script))
#define PID(child) format("%d", (child)->pid)
#define assert_touched(faults, pages) assert_in_range(faults, pages, (pages) + START_FAULTS)

/* The root waits for a line from a descendant that it cannot wait for. */
#define ORPHAN "fork [ fork [ sleep=20 touch=20000 tid ] ] wait"

static uint64_t cpu_ns(const struct rusage *usage)
{
	return (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000 * MS +
	       (usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1000ULL;
}

/* Returns once it has started up, and waits for child_go(). */
static struct child *waiting_actor(const char *script)
{
	struct child *child = actor_start("tid wait %s", script);

	child_number(child);
	return child;
}

static void orphaned_grandchild_counts(void **state)
{
	struct child *child = waiting_actor(ORPHAN);
	struct meter *meter = meter_start(TARGET(.pids = PID(child)), COUNT());

	child_go(child);
	child_number(child);
	meter_stop(meter);
	assert_touched(meter_total(meter, FAULTS), PAGES);
}

static void forks_during_the_delay_are_followed(void **state)
{
	struct child *child =
		waiting_actor("touch=5000 fork [ fork [ tid wait touch=20000 tid ] ] sleep=600000");
	struct meter *meter =
		meter_start(TARGET(.pids = PID(child)), COUNT(.delay_ms = in_guest() ? 2500 : 700));

	child_go(child);
	child_number(child);
	assert_ok(sbmon_tick(meter->mon));
	assert_int_equal(meter->readings, 0);
	wait_until(!sbmon_tick(meter->mon) && meter->readings);
	child_go(child);
	child_number(child);
	meter_stop(meter);
	assert_touched(meter_total(meter, FAULTS), PAGES);
}

static void run_that_ends_in_the_delay_counts_nothing(void **state)
{
	struct meter *meter = meter_run(ACTOR("touch=100"), COUNT(.delay_ms = 600000));

	assert_int_equal(meter->readings, 1);
	assert_int_equal(meter_total(meter, CPU_TIME), 0);
	assert_int_equal(meter->elapsed_ns, 0);
}

static void new_thread_counts_unless_inheritance_is_off(void **state)
{
	struct child *child = waiting_actor("thread [ spin=1000 ] join");
	struct meter *all = meter_start(TARGET(.pids = PID(child)), COUNT());
	struct meter *alone =
		meter_start(TARGET(.pids = PID(child), .flags = SBMON_TARGET_NO_INHERIT), COUNT());
	struct meter *thread = meter_start(TARGET(.tids = PID(child)), COUNT());
	uint64_t stolen = stolen_ns();

	child_go(child);
	assert_int_equal(child_wait(child), 0);
	meter_stop(all);
	meter_stop(alone);
	meter_stop(thread);
	assert_time_with_slack(meter_total(all, CPU_TIME), 1000 * MS,
			       START_NS + stolen_ns() - stolen);
	assert_in_range(meter_total(alone, CPU_TIME), 1, START_NS);
	assert_in_range(meter_total(thread, CPU_TIME), 1, START_NS);
}

static void worker_outlives_the_main_thread(void **state)
{
	struct meter *meter = meter_run(ACTOR("thread [ sleep=50 touch=20000 ] quit=0"),
					COUNT(.rows = SBMON_ROW_TOTAL | SBMON_ROW_PROCESS));

	assert_touched(meter_total(meter, FAULTS), PAGES);
	assert_int_equal(meter->nr_rows, 2);
	assert_int_equal(meter_row(meter, SBMON_ROW_PROCESS, "actor")->total[FAULTS].count,
			 meter_total(meter, FAULTS));
}

static void second_thread_calls_exec(void **state)
{
	char *script = format("name=before thread [ exec [ %s touch=20000 ] ] sleep=600000",
			      workload("actor"));
	struct meter *meter =
		meter_run(ACTOR(script), COUNT(.rows = SBMON_ROW_TOTAL | SBMON_ROW_PROCESS));

	assert_touched(meter_total(meter, FAULTS), PAGES);
	assert_int_equal(meter->nr_rows, 2);
	assert_touched(meter_row(meter, SBMON_ROW_PROCESS, "actor")->total[FAULTS].count, PAGES);
}

static void reused_number_counts_only_in_the_target(void **state)
{
	struct child *tracked = waiting_actor("fork [ name=first touch=1000 tid ] join tid wait");
	long number;
	struct meter *meter = meter_start(TARGET(.pids = PID(tracked)), COUNT());

	child_go(tracked);
	number = child_number(tracked);
	child_number(tracked);
	actor_run("fork_as=%ld [ touch=20000 ] join", number);
	meter_stop(meter);
	assert_touched(meter_total(meter, FAULTS), 1000);
}

static void target_reuses_an_outsiders_number_twice(void **state)
{
	long number = strtol(actor_run("touch=20000 tid")->out, NULL, 10);
	char *script = format(
		"fork_as=%ld [ name=one touch=1000 ] join fork_as=%ld [ name=two touch=3000 ] join",
		number, number);
	struct meter *meter =
		meter_run(ACTOR(script), COUNT(.rows = SBMON_ROW_TOTAL | SBMON_ROW_PROCESS));

	assert_touched(meter_total(meter, FAULTS), 4000);
	assert_touched(meter_row(meter, SBMON_ROW_PROCESS, "one")->total[FAULTS].count, 1000);
	assert_touched(meter_row(meter, SBMON_ROW_PROCESS, "two")->total[FAULTS].count, 3000);
	assert_int_equal(meter_row(meter, SBMON_ROW_PROCESS, "one")->row.pid, number);
	assert_int_equal(meter_row(meter, SBMON_ROW_PROCESS, "two")->row.pid, number);
}

/* The namespace's first process adopts the orphan, and so can wait for it. */
static void pid_namespaces_change_nothing(void **state)
{
	static const char deeper[] =
		"pidns fork [ fork [ fork [ name=orphan sleep=20 touch=20000 ] ] join ] join";
	const char *script =
		format("pidns fork [ exec [ %s stat -x, -e faults --per-process %s %s ] ] join",
		       built("sbmon"), workload("actor"), deeper);
	char *inside = run_ok(ARGV(workload("actor"), script))->err, *rest;
	struct meter *meter = meter_run(ACTOR(deeper), COUNT());

	assert_touched(meter_total(meter, FAULTS), PAGES);
	assert_memory_equal(inside, "orphan-", strlen("orphan-"));
	/* sbmon, its two threads, perhaps a sanitizer's, and three actors came before. */
	assert_in_range(strtol(inside + strlen("orphan-"), &rest, 10), 7, 9);
	assert_touched(strtol(rest + 1, NULL, 10), PAGES);
}

/* On one CPU, since the rusage also has the time that another would take to wake up. */
static void short_lives_add_up_to_the_rusage(void **state)
{
	size_t children = in_guest() ? 100 : 1000, named = 0;
	struct child *child = actor_start(
		"cpu=0 tid wait repeat=%zu [ fork [ name=brief touch=200 ] join ]", children);
	pid_t pid = (pid_t)child_number(child);
	struct meter *meter = meter_start(TARGET(.pids = PID(child)),
					  COUNT(.rows = SBMON_ROW_TOTAL | SBMON_ROW_PROCESS));
	uint64_t sum = 0, stolen = stolen_ns(), start_up = cpu_clock_of(pid);

	child_go(child);
	assert_int_equal(child_wait(child), 0);
	meter_stop(meter);
	for (const struct metered *each = meter->rows + 1; each < meter->rows + meter->nr_rows;
	     each++) {
		sum += each->total[CPU_TIME].count;
		named += !strcmp(each->name, "brief") && each->total[FAULTS].count >= 200;
		assert_true(each->row.ended);
		assert_int_equal(each->row.root, child->pid);
	}
	assert_int_equal(named, children);
	assert_int_equal(sum, meter_total(meter, CPU_TIME));
	assert_in_range(meter_total(meter, FAULTS), child->usage.ru_minflt - START_FAULTS,
			child->usage.ru_minflt + child->usage.ru_majflt);
	assert_time_with_slack(sum, cpu_ns(&child->usage) - start_up,
			       START_NS + stolen_ns() - stolen);
}

static void brief_processes_count_from_when_they_take_the_name(void **state)
{
	char *name = format("brief%d", getpid());
	struct meter *meter = meter_start(TARGET(.comm = name), COUNT());

	actor_run("repeat=100 [ fork [ touch=100 name=%s touch=200 ] join ]", name);
	meter_stop(meter);
	assert_in_range(meter_total(meter, FAULTS), 100 * 200, 100 * 250);
}

static void so_does_the_first_process_of_each_name_that_matches(void **state)
{
	struct meter *meter =
		meter_start(TARGET(.comm = format("b%d-\\d*[05]", getpid())), COUNT());

	monitor_pause(meter->monitor);
	actor_run("repeat=100 [ fork [ touch=100 name=b%d-# touch=200 ] join ]", getpid());
	monitor_resume(meter->monitor);
	meter_stop(meter);
	assert_in_range(meter_total(meter, FAULTS), 20 * 200, 20 * 250);
}

static void a_child_has_the_name_even_if_it_does_not_inherit(void **state)
{
	char *name = format("brief%d", getpid());
	struct meter *meter =
		meter_start(TARGET(.comm = name, .flags = SBMON_TARGET_NO_INHERIT), COUNT());

	monitor_pause(meter->monitor);
	actor_run("name=%s repeat=10 [ fork [ touch=2000 ] join ]", name);
	monitor_resume(meter->monitor);
	meter_stop(meter);
	assert_in_range(meter_total(meter, FAULTS), 10 * 2000, 10 * 2100);
}

static void threads_and_roots_have_their_rows(void **state)
{
	struct child *first = waiting_actor("name=first thread [ name=worker touch=3000 ] join");
	struct child *second = waiting_actor("name=second fork [ name=kid touch=5000 ] join");
	struct meter *meter = meter_start(TARGET(.pids = format("%d,%d", first->pid, second->pid)),
					  COUNT(.rows = SBMON_ROW_THREAD | SBMON_ROW_ROOT));
	const struct metered *worker;

	assert_int_equal(child_wait(first), 0);
	assert_int_equal(child_wait(second), 0);
	meter_stop(meter);
	worker = meter_row(meter, SBMON_ROW_THREAD, "worker");
	assert_touched(worker->total[FAULTS].count, 3000);
	assert_int_equal(worker->row.pid, first->pid);
	assert_true(worker->row.tid > 0 && worker->row.tid != first->pid);
	assert_touched(meter_row(meter, SBMON_ROW_ROOT, "first")->total[FAULTS].count, 3000);
	assert_touched(meter_row(meter, SBMON_ROW_ROOT, "second")->total[FAULTS].count, 5000);
}

static long switches_so_far(long pid)
{
	char *voluntary = strstr(read_file(format("/proc/%ld/status", pid)), "\nvoluntary");
	char *others;

	assert_non_null(voluntary);
	others = strchr(voluntary + 1, '\n');
	assert_non_null(others);
	return strtol(voluntary + strcspn(voluntary, ":") + 1, NULL, 10) +
	       strtol(others + strcspn(others, ":") + 1, NULL, 10);
}

/* A sleep may be over before its switch, so the kernel's count is the truth, and not 200. */
static void each_sleep_is_a_switch(void **state)
{
	struct child *child = waiting_actor("repeat=200 [ sleep=1 ] tid wait");
	long before = switches_so_far(child->pid), least;
	struct meter *meter =
		meter_start(TARGET(.pids = PID(child)), COUNT(.events = "task-clock,cs,cs:k"));
	long after = switches_so_far(child->pid);

	child_go(child);
	child_number(child);
	least = switches_so_far(child->pid) - after;
	meter_stop(meter);
	assert_true(least > 100);
	assert_in_range(meter_total(meter, SWITCHES), least, switches_so_far(child->pid) - before);
	/* The kernel's own event has the switch that begins each slice. */
	assert_in_range(meter_total(meter, 2), meter_total(meter, SWITCHES) - 1,
			meter_total(meter, SWITCHES) + 1);
}

/* Its children stay zombies, so /proc still has their counts. */
static void a_task_has_its_last_switch_too(void **state)
{
	struct child *child = waiting_actor("repeat=100 [ fork [ sleep=1 tid ] ] wait");
	struct meter *meter =
		meter_start(TARGET(.pids = PID(child)), COUNT(.rows = SBMON_ROW_PROCESS));
	size_t compared = 0;

	child_go(child);
	for (int i = 0; i < 100; i++) {
		const char *status = format("/proc/%ld/status", child_number(child));

		wait_until(strstr(read_file(status), "zombie"));
	}
	sleep_ms(in_guest() ? 500 : 50);
	meter_stop(meter);
	for (const struct metered *each = meter->rows; each < meter->rows + meter->nr_rows;
	     each++) {
		if (each->row.pid == child->pid)
			continue;
		assert_int_equal(each->total[SWITCHES].count, switches_so_far(each->row.pid));
		compared++;
	}
	assert_int_equal(compared, 100);
}

static void modifiers_and_migrations_come_from_the_pmu(void **state)
{
	struct meter *meter = meter_run(ACTOR("touch=5000 repeat=20 [ cpu=0 cpu=1 ]"),
					COUNT(.events = "{faults:u,faults:k},migrations"));

	assert_touched(meter_total(meter, 0), 5000);
	assert_in_range(meter_total(meter, 1), 0, 50);
	assert_in_range(meter_total(meter, 2), 39, 60);
}

static void unsupported_event_leaves_the_others(void **state)
{
	/* No PMU has a cache that is written by fetching instructions. */
	struct meter *meter =
		meter_run(ACTOR("spin=10"),
			  COUNT(.events = "{L1-icache-stores,migrations},major-faults,task-clock"));

	assert_false(meter->supported[0]);
	assert_true(meter->supported[1] && meter->supported[2] && meter->supported[3]);
	assert_int_equal(meter_total(meter, 0), 0);
	assert_true(meter->rows->total[1].running_ns > 0);
	assert_true(meter_total(meter, 3) >= 5 * MS);
}

static void reading_includes_the_running_slice(void **state)
{
	struct child *child = waiting_actor("tid spin=600000");
	struct meter *meter = meter_start(TARGET(.pids = PID(child)), COUNT());
	uint64_t sum = 0, stolen = stolen_ns(), start_up, first;

	child_go(child);
	child_number(child);
	assert_ok(sbmon_tick(meter->mon));
	start_up = cpu_clock_of(child->pid);
	first = meter_total(meter, CPU_TIME);
	for (int i = 0; i < 10; i++) {
		uint64_t before, after;

		sleep_ms(50);
		before = cpu_clock_of(child->pid) - start_up;
		assert_ok(sbmon_tick(meter->mon));
		after = cpu_clock_of(child->pid) - start_up;
		sum += meter->rows->delta[CPU_TIME].count;
		assert_int_equal(first + sum, meter_total(meter, CPU_TIME));
		assert_time_with_slack(sum + LAG_NS, before,
				       after - before + LAG_NS + START_NS + stolen_ns() - stolen);
	}
}

static void ended_rows_are_forgotten(void **state)
{
	struct meter *meter =
		meter_start(NULL, COUNT(.rows = SBMON_ROW_PROCESS, .flags = SBMON_COUNT_FORGET));
	const char *name = format("gone%d", getpid());

	actor_run("name=%s touch=2000", name);
	sleep_ms(100);
	assert_ok(sbmon_tick(meter->mon));
	assert_true(meter_row(meter, SBMON_ROW_PROCESS, name)->row.ended);
	assert_touched(meter_row(meter, SBMON_ROW_PROCESS, name)->delta[FAULTS].count, 2000);
	assert_ok(sbmon_tick(meter->mon));
	assert_null(meter_find(meter, SBMON_ROW_PROCESS, name));
}

static void whole_machine_counts_each_cpus_time(void **state)
{
	struct meter *meter = meter_start(TARGET(.cpus = "1"), COUNT(.flags = SBMON_COUNT_PER_CPU));

	sleep_ms(500);
	meter_stop(meter);
	assert_int_equal(meter->nr_rows, 1);
	assert_int_equal(meter->rows->row.cpu, 1);
	assert_time_with_slack(meter_total(meter, CPU_TIME) + START_NS, meter->elapsed_ns,
			       2 * START_NS);
}

static void mistakes_are_refused(void **state)
{
	struct sbmon *mon = monitor_new(SBMON_READY, NULL, NULL)->mon;

	assert_int_equal(sbmon_count(mon, COUNT(.events = "task-clok")), -EINVAL);
	assert_contains(sbmon_error(), "'task-clock'");
	assert_int_equal(sbmon_count(mon, COUNT(.rows = 1 << 20)), -EINVAL);
	assert_int_equal(sbmon_count(mon, COUNT(.cgroups = " , ")), -EINVAL);
	assert_int_equal(sbmon_count(mon, COUNT(.cgroups = "no/such/cgroup")), -ENOENT);
	assert_ok(sbmon_count(mon, NULL));
	assert_int_equal(sbmon_count(mon, NULL), -EALREADY);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(orphaned_grandchild_counts),
		TEST(forks_during_the_delay_are_followed),
		TEST(run_that_ends_in_the_delay_counts_nothing),
		TEST(new_thread_counts_unless_inheritance_is_off),
		TEST(worker_outlives_the_main_thread),
		TEST(second_thread_calls_exec),
		TEST(reused_number_counts_only_in_the_target),
		TEST(target_reuses_an_outsiders_number_twice),
		TEST(pid_namespaces_change_nothing),
		TEST(short_lives_add_up_to_the_rusage),
		TEST(brief_processes_count_from_when_they_take_the_name),
		TEST(so_does_the_first_process_of_each_name_that_matches),
		TEST(a_child_has_the_name_even_if_it_does_not_inherit),
		TEST(threads_and_roots_have_their_rows),
		TEST(each_sleep_is_a_switch),
		TEST(a_task_has_its_last_switch_too),
		TEST(modifiers_and_migrations_come_from_the_pmu),
		TEST(unsupported_event_leaves_the_others),
		TEST(reading_includes_the_running_slice),
		TEST(ended_rows_are_forgotten),
		TEST(whole_machine_counts_each_cpus_time),
		TEST(mistakes_are_refused),
	};

	return RUN_TESTS(tests, argc, argv);
}
