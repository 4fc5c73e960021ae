// SPDX-License-Identifier: GPL-2.0-only
/* The life of tasks, as the whole machine's events tell it. */
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/monitor.h"
#include "support/process.h"
#include "support/tables.h"
#include "support/test.h"

#define LIFE (SBMON_FORK | SBMON_EXEC | SBMON_EXIT)

static void a_process_forks_execs_renames_and_exits(void **state)
{
	struct monitor *monitor = monitor_start(SBMON_TASK_EVENTS, NULL, NULL);
	uint64_t before = now_ns();
	struct child *child = actor_start("name=renamed exit=3");
	const struct seen *seen;

	child_wait(child);
	monitor_stop(monitor);

	assert_string_equal(story(monitor, .pid = child->pid), "fork exec comm exit");
	seen = only_seen(monitor, .kind = SBMON_FORK, .pid = child->pid, .tid = child->pid,
			 .ppid = getpid(), .comm = "tasks");
	assert_in_range(seen->time_ns, before, now_ns());
	seen = only_seen(monitor, .kind = SBMON_EXEC, .pid = child->pid, .comm = "actor");
	assert_string_equal(seen->name, workload("actor"));
	only_seen(monitor, .kind = SBMON_COMM, .pid = child->pid, .comm = "renamed",
		  .name = "actor");
	seen = only_seen(monitor, .pid = child->pid, .comm = "renamed", .last = true);
	assert_int_equal(seen->status, W_EXITCODE(3, 0));
	assert_null(sbmon_find_task(monitor->mon, child->pid));
}

static void the_status_is_the_one_that_wait_gives(void **state)
{
	static const struct {
		const char *script;
		int status;
	} cases[] = {
		{ "exit=0", 0 },
		{ "exit=255", W_EXITCODE(255, 0) },
		{ "kill=9", SIGKILL },
		{ "repeat=8 [ thread [ sleep=99999 ] ] kill=15 sleep=99999", SIGTERM },
		{ "repeat=8 [ thread [ sleep=99999 ] ] exit=4", W_EXITCODE(4, 0) },
		{ "thread [ exit=5 ] sleep=99999", W_EXITCODE(5, 0) },
		{ "thread [ quit=6 ] join exit=7", W_EXITCODE(7, 0) },
	};
	struct monitor *monitor = monitor_start(SBMON_EXIT, NULL, NULL);

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		struct child *child = actor_start("%s", cases[i].script);

		child_wait(child);
		assert_ok(sbmon_flush(monitor->mon));
		assert_int_equal(only_seen(monitor, .pid = child->pid, .last = true)->status,
				 cases[i].status);
	}
}

static void threads_that_exit_together_end_the_process_once(void **state)
{
	struct monitor *monitor = monitor_start(SBMON_EXIT, NULL, NULL);
	struct child *child = actor_start(
		"repeat=90 [ fork [ repeat=4 [ thread [ sleep=99999 ] ] exit=# ] join ]");
	int ended = 0;

	assert_int_equal(child_wait(child), 0);
	monitor_stop(monitor);
	for (size_t i = 0; i < monitor->count; i++) {
		const struct seen *seen = monitor->events[i];

		if (seen->ppid != child->pid || seen->pid != seen->tid)
			continue;
		assert_int_equal(count_seen(monitor, .pid = seen->pid), 5);
		assert_int_equal(only_seen(monitor, .pid = seen->pid, .last = true)->status,
				 W_EXITCODE(ended, 0));
		ended++;
	}
	assert_int_equal(ended, 90);
}

static void a_life_across_cpus_is_in_order(void **state)
{
	size_t rounds = in_guest() ? 200 : 2000, lives = 0;
	struct monitor *monitor = monitor_start(LIFE, OPTS(.ring_pages = 4096), NULL);
	struct child *child;

	monitor_pause(monitor);
	child = actor_start("cpu=1 repeat=%zu [ fork [ cpu=0 exec [ %s cpu=1 ] ] join ]", rounds,
			    workload("actor"));
	assert_int_equal(child_wait(child), 0);
	monitor_resume(monitor);
	monitor_stop(monitor);

	/* They ran one after another, so their events must not even interleave. */
	for (size_t i = 0, step = 0; i < monitor->count; i++) {
		static const uint32_t kinds[] = { SBMON_FORK, SBMON_EXEC, SBMON_EXIT };
		const struct seen *seen = monitor->events[i];

		if (seen->ppid != child->pid)
			continue;
		assert_int_equal(seen->kind, kinds[step % 3]);
		assert_int_equal(seen->cpu, seen->kind != SBMON_EXEC);
		lives = ++step / 3;
	}
	assert_int_equal(lives, rounds);
}

static void a_process_outlives_its_main_thread(void **state)
{
	struct monitor *monitor = monitor_start(LIFE, NULL, NULL);
	struct child *child = actor_start("thread [ tid wait exit=9 ] quit=0");
	pid_t worker = child_number(child);

	wait_until(count_seen(monitor, .kind = SBMON_EXIT, .tid = child->pid));
	assert_int_equal(count_seen(monitor, .pid = child->pid, .last = true), 0);
	child_wait(child);
	monitor_stop(monitor);

	assert_string_equal(story(monitor, .pid = child->pid), "fork exec fork exit exit");
	assert_int_equal(only_seen(monitor, .tid = worker, .last = true)->status, W_EXITCODE(9, 0));
	assert_int_equal(threads_in_table(monitor->mon, child->pid), 0);
}

static void a_main_thread_that_exited_before_the_start_is_not_awaited(void **state)
{
	struct child *child = actor_start("thread [ tid wait exit=9 ] quit=0");
	pid_t worker = child_number(child);
	struct monitor *monitor;

	wait_until(strstr(read_file(format("/proc/%d/stat", child->pid)), ") Z "));
	monitor = monitor_start(LIFE, NULL, NULL);
	child_wait(child);
	monitor_stop(monitor);
	assert_string_equal(story(monitor, .pid = child->pid), "exit");
	assert_int_equal(only_seen(monitor, .tid = worker, .last = true)->status, W_EXITCODE(9, 0));
}

static void exec_from_a_second_thread_leaves_one_thread(void **state)
{
	struct monitor *monitor = monitor_start(LIFE, NULL, NULL);
	struct child *child =
		actor_start("thread [ sleep=99999 ] thread [ tid exec [ %s tid wait ] ] join",
			    workload("actor"));
	pid_t caller = child_number(child);

	assert_int_equal(child_number(child), child->pid);
	monitor_stop(monitor);

	assert_int_equal(count_seen(monitor, .pid = child->pid, .last = true), 0);
	assert_string_equal(story(monitor, .pid = child->pid),
			    "fork exec fork fork exit exit exec");
	assert_int_equal(threads_in_table(monitor->mon, child->pid), 1);
	assert_non_null(sbmon_find_task(monitor->mon, child->pid));
	assert_null(sbmon_find_task(monitor->mon, caller));
}

static void exec_from_a_second_thread_ends_once(void **state)
{
	struct monitor *monitor = monitor_start(LIFE, NULL, NULL);
	struct child *child =
		actor_start("thread [ tid exec [ /proc/self/exe exit=8 ] ] sleep=99999");
	pid_t caller = child_number(child);

	child_wait(child);
	monitor_stop(monitor);
	assert_int_equal(only_seen(monitor, .pid = child->pid, .name = "/proc/self/exe")->old_tid,
			 caller);
	assert_int_equal(only_seen(monitor, .pid = child->pid, .last = true)->status,
			 W_EXITCODE(8, 0));
}

static struct child *start_set_uid(void)
{
	char *copy = scratch("set-uid");
	struct child *child;

	run_ok(ARGV("cp", workload("actor"), copy));
	assert_sys(chown(copy, 65534, 65534));
	assert_sys(chmod(copy, 04755));
	child = child_start(ARGV(copy, "tid wait exit=2"));
	child_number(child);
	assert_contains(read_file(format("/proc/%d/status", child->pid)), "Uid:\t0\t65534");
	return child;
}

static void a_set_uid_exec_is_no_exit(void **state)
{
	struct monitor *monitor = monitor_start(LIFE, NULL, NULL);
	struct child *child = start_set_uid();

	assert_ok(sbmon_flush(monitor->mon));
	assert_string_equal(story(monitor, .pid = child->pid), "fork exec");
	child_wait(child);
	monitor_stop(monitor);
	assert_string_equal(story(monitor, .pid = child->pid), "fork exec exit");
	assert_int_equal(only_seen(monitor, .pid = child->pid, .last = true)->status,
			 W_EXITCODE(2, 0));
}

static void a_set_uid_exec_is_no_exit_without_bpf_either(void **state)
{
	struct monitor *during = monitor_start(SBMON_FORK, NULL, NULL);
	struct monitor *after = monitor_start(SBMON_FORK, NULL, NULL);
	struct child *child = start_set_uid();

	monitor_stop(during);
	child_wait(child);
	monitor_stop(after);
	assert_int_equal(threads_in_table(during->mon, child->pid), 1);
	assert_int_equal(threads_in_table(after->mon, child->pid), 0);
}

static void a_reused_number_is_a_new_life(void **state)
{
	struct monitor *monitor = monitor_start(SBMON_TASK_EVENTS, NULL, NULL);
	struct child *first = actor_start("name=first exit=1"), *parent;

	child_wait(first);
	parent = actor_start("name=parent fork_as=%d [ exit=2 ] join", first->pid);
	assert_int_equal(child_wait(parent), 0);
	monitor_stop(monitor);

	assert_string_equal(story(monitor, .pid = first->pid), "fork exec comm exit fork exit");
	assert_int_equal(
		only_seen(monitor, .pid = first->pid, .comm = "first", .last = true)->status,
		W_EXITCODE(1, 0));
	assert_int_equal(
		only_seen(monitor, .ppid = parent->pid, .comm = "parent", .last = true)->status,
		W_EXITCODE(2, 0));
}

static void existing_tasks_are_announced_once_and_only_on_request(void **state)
{
	struct child *child = actor_start("name=old thread [ name=older tid wait ] join");
	pid_t thread = child_number(child);
	struct monitor *asked = monitor_start(SBMON_FORK | SBMON_SCANNED, NULL, NULL);
	struct monitor *plain = monitor_start(SBMON_FORK, NULL, NULL);

	monitor_stop(asked);
	monitor_stop(plain);
	assert_int_equal(count_seen(asked, .pid = child->pid, .flags = SBMON_SCANNED), 2);
	only_seen(asked, .tid = child->pid, .ppid = getpid(), .comm = "old");
	only_seen(asked, .tid = thread, .pid = child->pid, .comm = "older");
	assert_int_equal(count_seen(plain, .pid = child->pid), 0);
	assert_int_equal(threads_in_table(plain->mon, child->pid), 2);
}

static void starts_amid_forks_see_each_task_once(void **state)
{
	struct child *child = actor_start("tid repeat [ fork [ thread [ ] join ] join ]");

	child_number(child);
	for (int round = 0; round < (in_guest() ? 3 : 10); round++) {
		struct monitor *monitor = monitor_start(LIFE | SBMON_SCANNED, NULL, NULL);

		wait_until(count_seen(monitor, .ppid = child->pid, .kind = SBMON_FORK) > 5);
		monitor_stop(monitor);
		for (size_t i = 0, checked = 0; i < monitor->count && checked < 3; i++) {
			const struct seen *seen = monitor->events[i];

			if (seen->ppid != child->pid || seen->kind != SBMON_FORK ||
			    seen->pid != seen->tid)
				continue;
			assert_string_equal(story(monitor, .tid = seen->tid), "fork exit");
			only_seen(monitor, .pid = seen->pid, .last = true);
			checked++;
		}
	}
}

static void arguments_come_only_on_request(void **state)
{
	struct monitor *with = monitor_start(SBMON_EXEC, OPTS(.flags = SBMON_OPT_ARGS), NULL);
	struct monitor *without = monitor_start(SBMON_EXEC, NULL, NULL);
	struct child *child = child_start(ARGV("true", "a b", "", "\xff\n"));

	child_wait(child);
	monitor_stop(with);
	monitor_stop(without);
	assert_string_equal(only_seen(with, .pid = child->pid)->args, "true|a b||\xff\n|");
	assert_false(only_seen(with, .pid = child->pid)->args_cut);
	assert_null(only_seen(without, .pid = child->pid)->args);
}

static void arguments_that_are_cut_say_so(void **state)
{
	struct monitor *monitor = monitor_start(SBMON_EXEC, OPTS(.flags = SBMON_OPT_ARGS), NULL);
	struct child *child = child_start(ARGV("true", format("%0100000d", 0)));
	const struct seen *seen;

	child_wait(child);
	monitor_stop(monitor);
	seen = only_seen(monitor, .pid = child->pid);
	assert_true(seen->args_cut);
	assert_contains(seen->args, "true|00000000");
}

static void a_long_path_is_whole(void **state)
{
	struct monitor *monitor = monitor_start(SBMON_EXEC, NULL, NULL);
	char *slashes = memset(allocate(3901), '/', 3900);
	char *path = format("%s%s", slashes, workload("actor"));
	struct child *child = child_start(ARGV(path));

	child_wait(child);
	monitor_stop(monitor);
	only_seen(monitor, .pid = child->pid, .name = path);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(a_process_forks_execs_renames_and_exits),
		TEST(the_status_is_the_one_that_wait_gives),
		TEST(threads_that_exit_together_end_the_process_once),
		TEST(a_life_across_cpus_is_in_order),
		TEST(a_process_outlives_its_main_thread),
		TEST(a_main_thread_that_exited_before_the_start_is_not_awaited),
		TEST(exec_from_a_second_thread_leaves_one_thread),
		TEST(exec_from_a_second_thread_ends_once),
		TEST(a_set_uid_exec_is_no_exit),
		TEST(a_set_uid_exec_is_no_exit_without_bpf_either),
		TEST(a_reused_number_is_a_new_life),
		TEST(existing_tasks_are_announced_once_and_only_on_request),
		TEST(starts_amid_forks_see_each_task_once),
		TEST(arguments_come_only_on_request),
		TEST(arguments_that_are_cut_say_so),
		TEST(a_long_path_is_whole),
	};

	return RUN_TESTS(tests, argc, argv);
}
