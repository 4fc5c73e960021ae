// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which tasks a target covers. Each task of a workload loads a program that is
 * named after its role, so the loads that arrive are the answer.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/monitor.h"
#include "support/process.h"
#include "support/test.h"

/* A main thread, a second thread and a child, all waiting; then a new thread, child and orphan. */
#define FAMILY                                                         \
	"name=%s fork [ name=other tid wait load=old_child ] "         \
	"thread [ tid wait load=old_thread ] tid wait load=main "      \
	"thread [ load=new_thread ] fork [ name=other load=new_child " \
	"fork [ sleep=20 load=orphan ] ] join"

struct family {
	struct child *child;
	char *name, *pid;
};

static struct family family_start(void)
{
	struct family family = { .name = format("t%ld", (long)(now_ns() % 1000000000000)) };

	family.child = actor_start(FAMILY, family.name);
	family.pid = format("%d", family.child->pid);
	for (int i = 0; i < 3; i++)
		child_number(family.child);
	return family;
}

/* The orphan is the last to hold the pipe open. */
static void wait_for_all(struct child *child)
{
	assert_int_equal(child_wait(child), 0);
	while (fgetc(child->output) != EOF)
		continue;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Stops the run, and lists the names of the loads in alphabetical order. */
static const char *loads(struct monitor *monitor)
{
	const char **names, *list = "";
	size_t count = 0;

	monitor_stop(monitor);
	names = allocate((monitor->count + 1) * sizeof(*names));
	for (size_t i = 0; i < monitor->count; i++)
		if (monitor->events[i]->kind == SBMON_BPF_LOAD)
			names[count++] = monitor->events[i]->name;
	qsort(names, count, sizeof(*names), compare_names);
	for (size_t i = 0; i < count; i++)
		list = format("%s%s%s", list, i ? " " : "", names[i]);
	return list;
}

static const char *loads_of(const struct family *family, const struct sbmon_target *target)
{
	struct monitor *monitor = monitor_start(SBMON_BPF_LOAD, NULL, target);

	actor_run("load=stranger");
	wait_for_all(family->child);
	return loads(monitor);
}

static void inherit_by_process(void **state)
{
	struct family family = family_start();

	assert_string_equal(loads_of(&family, TARGET(.pids = family.pid)),
			    "main new_child new_thread old_thread orphan");
}

static void inherit_by_tree(void **state)
{
	struct family family = family_start();

	assert_string_equal(
		loads_of(&family, TARGET(.pids = family.pid, .flags = SBMON_TARGET_TREE)),
		"main new_child new_thread old_child old_thread orphan");
}

static void inherit_nothing_on_request(void **state)
{
	struct family family = family_start();

	assert_string_equal(
		loads_of(&family, TARGET(.pids = family.pid, .flags = SBMON_TARGET_NO_INHERIT)),
		"main old_thread");
}

static void inherit_nothing_by_thread(void **state)
{
	struct family family = family_start();

	assert_string_equal(loads_of(&family, TARGET(.tids = family.pid)), "main");
}

static void inherit_by_name(void **state)
{
	struct family family = family_start();

	assert_string_equal(loads_of(&family, TARGET(.comm = family.name)),
			    "main new_child new_thread old_thread orphan");
}

static void inherit_by_a_name_that_comes_later(void **state)
{
	char *name = format("n%ld", (long)(now_ns() % 1000000000)),
	     *link = scratch(format("%sx", name));
	struct monitor *monitor =
		monitor_start(SBMON_BPF_LOAD, NULL, TARGET(.comm = format("%s[xy]", name)));

	assert_sys(symlink(workload("actor"), link));
	monitor_pause(monitor);
	run_ok(ARGV(link, "load=by_exec fork [ name=other load=its_child ] join"));
	actor_run("load=too_early name=%sy load=by_rename name=other load=stays", name);
	actor_run("name=%syy load=longer_name", name);
	monitor_resume(monitor);
	assert_string_equal(loads(monitor), "by_exec by_rename its_child stays");
}

static void inherit_by_command(void **state)
{
	struct monitor *monitor = monitor_start(
		SBMON_BPF_LOAD | SBMON_TASK_EVENTS, NULL,
		TARGET(.command = ARGV(workload("actor"), "load=main pidns fork [ load=nested",
				       "fork [ load=deeper ] join ] join sleep=50 exit=3")));

	actor_run("load=stranger");
	assert_ok(sbmon_wait(monitor->mon));
	assert_int_equal(sbmon_wait_command(monitor->mon, 0), W_EXITCODE(3, 0));
	assert_string_equal(loads(monitor), "deeper main nested");
	assert_string_equal(story(monitor, .kind = SBMON_TASK_EVENTS),
			    "exec fork fork exit exit exit");
	/* The numbers are ours, not those of the inner namespace. */
	only_seen(monitor, .kind = SBMON_FORK, .pid = only_seen(monitor, .name = "nested")->pid,
		  .ppid = only_seen(monitor, .name = "main")->pid);
	only_seen(monitor, .last = true, .pid = only_seen(monitor, .name = "deeper")->pid);
}

static void inherit_across_exec_from_a_second_thread(void **state)
{
	struct child *child = actor_start(
		"thread [ tid wait exec [ %s load=after fork [ load=child ] join ] ] sleep=99999",
		workload("actor"));
	struct monitor *monitor;

	child_number(child);
	monitor = monitor_start(SBMON_BPF_LOAD, NULL, TARGET(.pids = format("%d", child->pid)));
	wait_for_all(child);
	assert_string_equal(loads(monitor), "after child");
}

static void inherit_by_task_and_not_by_number(void **state)
{
	struct child *member = actor_start("tid wait fork [ tid ] join tid wait"), *stranger;
	struct child *gone = actor_start("exit=0");
	struct monitor *monitor;
	pid_t freed;

	child_number(member);
	child_wait(gone);
	stranger = actor_start("tid wait fork_as=%d [ load=member ] join", gone->pid);
	child_number(stranger);
	monitor = monitor_start(SBMON_BPF_LOAD, NULL,
				TARGET(.pids = format("%d, %d,", member->pid, stranger->pid)));
	child_go(member);
	freed = child_number(member);
	child_number(member);
	actor_run("fork_as=%d [ load=usurper ] join", freed);
	wait_for_all(stranger);
	assert_string_equal(loads(monitor), "member");
}

static void inherit_in_a_pid_namespace(void **state)
{
	const char *filters[] = { "inherit_by_*", "inherit_nothing_*" };

	for (size_t i = 0; i < 2; i++) {
		struct outcome *inner = run_program(ARGV("unshare", "-pf", "--mount-proc",
							 built("tests/live/targets"), filters[i]));

		if (inner->status)
			fail_msg("%s%s", inner->out, inner->err);
	}
}

static void a_command_beside_a_target_only_sets_the_duration(void **state)
{
	struct child *child = actor_start("tid wait");
	struct monitor *monitor;

	child_number(child);
	monitor = monitor_start(SBMON_BPF_LOAD, NULL,
				TARGET(.pids = format("%d", child->pid),
				       .command = ARGV(workload("actor"), "load=command")));
	assert_ok(sbmon_wait(monitor->mon));
	assert_string_equal(loads(monitor), "");
}

static void cpus_narrow_the_target(void **state)
{
	struct monitor *monitor = monitor_start(SBMON_BPF_LOAD, NULL, TARGET(.cpus = "1"));
	struct child *child = actor_start("cpu=0 load=on_0 cpu=1 load=on_1");

	child_wait(child);
	monitor_stop(monitor);
	assert_string_equal(only_seen(monitor, .pid = child->pid)->name, "on_1");
}

static void an_unload_belongs_to_the_loader(void **state)
{
	struct child *member = actor_start("tid wait hold=mine"), *stranger;
	struct monitor *monitor;

	child_number(member);
	monitor = monitor_start(
		SBMON_BPF_EVENTS, NULL,
		TARGET(.pids = format("%d", member->pid), .command = ARGV("sleep", "999")));
	stranger = actor_start("load=theirs");
	child_wait(stranger);
	child_wait(member);
	wait_until(count_seen(monitor, .kind = SBMON_BPF_UNLOAD));
	monitor_stop(monitor);
	assert_string_equal(story(monitor, .kind = SBMON_BPF_EVENTS), "load unload");
	assert_int_equal(count_seen(monitor, .name = "mine", .pid = member->pid), 2);
}

static void the_rest_comes_on_request_and_is_marked(void **state)
{
	struct monitor *monitor = monitor_start(SBMON_BPF_LOAD | SBMON_UNTARGETED, NULL,
						TARGET(.comm = "no such name"));
	struct child *child = actor_start("load=stranger");

	child_wait(child);
	monitor_stop(monitor);
	assert_int_equal(only_seen(monitor, .pid = child->pid)->flags, SBMON_UNTARGETED);
}

static void the_run_ends_with_the_last_task(void **state)
{
	struct family family = family_start();
	struct monitor *monitor = monitor_start(SBMON_BPF_LOAD, NULL, TARGET(.pids = family.pid));

	child_wait(family.child);
	assert_ok(sbmon_wait(monitor->mon));
	only_seen(monitor, .name = "orphan");
}

static void a_bad_target_is_refused_with_its_cause(void **state)
{
	const struct {
		struct sbmon_target *target;
		int error;
		const char *cause;
	} cases[] = {
		{ TARGET(.pids = "4194303"), -ESRCH, "4194303" },
		{ TARGET(.tids = "4194303"), -ESRCH, "4194303" },
		{ TARGET(.pids = "12x"), -EINVAL, "12x" },
		{ TARGET(.pids = "-1"), -EINVAL, "-1" },
		{ TARGET(.pids = "0"), -EINVAL, "0" },
		{ TARGET(.pids = "4294967297"), -EINVAL, "4294967297" },
		{ TARGET(.pids = ""), -EINVAL, "" },
		{ TARGET(.comm = "a("), -EINVAL, "a(" },
		{ TARGET(.cpus = "1-0"), -EINVAL, "1-0" },
		{ TARGET(.cpus = "4000"), -ENODEV, "4000" },
		{ TARGET(.flags = SBMON_TARGET_TREE), -EINVAL, "tree" },
		{ TARGET(.pids = "1", .flags = SBMON_TARGET_ALL), -EINVAL, "whole machine" },
		{ TARGET(.command = (char *const[]){ NULL }), -EINVAL, "empty" },
	};
	struct sbmon *mon = monitor_new(SBMON_FORK, NULL, NULL)->mon;

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		if (sbmon_watch(mon, cases[i].target) != cases[i].error)
			fail_msg("case %zu: %s", i, sbmon_error());
		assert_contains(sbmon_error(), cases[i].cause);
	}
	assert_ok(sbmon_watch(mon, TARGET(.pids = "1")));
	assert_int_equal(sbmon_watch(mon, TARGET(.pids = "1")), -EALREADY);
}

static void a_target_of_numbers_is_all_that_the_start_reads(void **state)
{
	struct child *child = actor_start("thread [ tid wait ] join");
	pid_t thread = child_number(child);
	const struct sbmon_target *target = TARGET(.tids = format("%d", thread));
	struct monitor *narrow = monitor_start(SBMON_FORK | SBMON_SCANNED, NULL, target);
	struct monitor *wide = monitor_start(SBMON_FORK | SBMON_UNTARGETED, NULL, target);

	monitor_stop(narrow);
	monitor_stop(wide);
	only_seen(narrow, .pid = child->pid, .tid = thread, .comm = "actor");
	assert_null(sbmon_find_task(narrow->mon, 1));
	assert_non_null(sbmon_find_task(wide->mon, 1));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(inherit_by_process),
		TEST(inherit_by_tree),
		TEST(inherit_nothing_on_request),
		TEST(inherit_nothing_by_thread),
		TEST(inherit_by_name),
		TEST(inherit_by_a_name_that_comes_later),
		TEST(inherit_by_command),
		TEST(inherit_across_exec_from_a_second_thread),
		TEST(inherit_by_task_and_not_by_number),
		TEST(inherit_in_a_pid_namespace),
		TEST(a_command_beside_a_target_only_sets_the_duration),
		TEST(cpus_narrow_the_target),
		TEST(an_unload_belongs_to_the_loader),
		TEST(the_rest_comes_on_request_and_is_marked),
		TEST(the_run_ends_with_the_last_task),
		TEST(a_bad_target_is_refused_with_its_cause),
		TEST(a_target_of_numbers_is_all_that_the_start_reads),
	};

	return RUN_TESTS(tests, argc, argv);
}
