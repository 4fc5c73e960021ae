// SPDX-License-Identifier: GPL-2.0-only
/* Cgroup events and cgroup targets. This runs with each layout of hierarchies. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sched.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "support/cgroup.h"
#include "support/monitor.h"
#include "support/process.h"
#include "support/test.h"

static bool is_v2(void)
{
	struct statfs info;

	assert_sys(statfs(test_cgroup_mount(), &info));
	return info.f_type == CGROUP2_SUPER_MAGIC;
}

static void creation_move_and_removal(void **state)
{
	char *path = test_cgroup_path("a b");
	struct monitor *monitor = monitor_start(SBMON_CGROUP_EVENTS, NULL, NULL);
	uint64_t id = test_cgroup_make("a b");
	struct child *child = actor_start("wait");

	test_cgroup_move("a b", child->pid);
	child_wait(child);
	test_cgroup_remove("a b");
	monitor_stop(monitor);

	assert_string_equal(story(monitor, .id = id, .name = path), "create move remove");
	only_seen(monitor, .kind = SBMON_CGROUP_MOVE, .pid = child->pid, .cgroup = path);
	assert_null(sbmon_find_cgroup(monitor->mon, id));
}

static void existing_cgroups_are_in_the_table(void **state)
{
	uint64_t outer = test_cgroup_make("outer"), inner = test_cgroup_make("outer/inner");
	struct child *child = actor_start("enter=%s tid wait", test_cgroup_folder("outer/inner"));
	const struct sbmon_cgroup *cgroup;
	struct monitor *monitor;

	child_number(child);
	monitor = monitor_start(SBMON_CGROUP_EVENTS | SBMON_SCANNED, NULL, NULL);
	monitor_stop(monitor);

	only_seen(monitor, .id = inner, .flags = SBMON_SCANNED,
		  .name = test_cgroup_path("outer/inner"));
	cgroup = sbmon_find_cgroup(monitor->mon, inner);
	assert_non_null(cgroup);
	assert_ptr_equal(cgroup->parent, sbmon_find_cgroup(monitor->mon, outer));
	assert_string_equal(cgroup->parent->parent->parent->path, "/");
	assert_ptr_equal(sbmon_find_task(monitor->mon, child->pid)->cgroup, cgroup);
}

static void a_reused_name_is_a_new_cgroup(void **state)
{
	char *path = test_cgroup_path("again");
	struct monitor *monitor = monitor_start(SBMON_CGROUP_EVENTS, NULL, NULL);
	uint64_t ids[100];

	for (size_t i = 0; i < 100; i++) {
		ids[i] = test_cgroup_make("again");
		test_cgroup_remove("again");
	}
	monitor_stop(monitor);
	for (size_t i = 0; i < 100; i++)
		assert_string_equal(story(monitor, .id = ids[i], .name = path), "create remove");
}

/* The tracepoints cut a path at 1,024 bytes. */
static void a_long_path_is_whole(void **state)
{
	struct monitor *monitor = monitor_start(SBMON_CGROUP_EVENTS, NULL, NULL);
	const char *name = ".";
	uint64_t id = 0;

	for (int level = 0; level < 8; level++) {
		name = format("%s/%0200d", name, level);
		id = test_cgroup_make(name + 2);
	}
	test_cgroup_remove(name + 2);
	monitor_stop(monitor);
	assert_string_equal(story(monitor, .id = id, .name = test_cgroup_path(name + 2)),
			    "create remove");
}

static void a_move_takes_all_threads_and_children_follow(void **state)
{
	char *path = test_cgroup_path("");
	struct monitor *monitor = monitor_start(SBMON_CGROUP_MOVE | SBMON_EXIT, NULL, NULL);
	struct child *child = actor_start("thread [ tid wait fork [ tid ] join ] join");
	pid_t thread = child_number(child), grandchild;

	test_cgroup_move("", child->pid);
	child_go(child);
	grandchild = child_number(child);
	child_wait(child);
	monitor_stop(monitor);

	only_seen(monitor, .kind = SBMON_CGROUP_MOVE, .pid = child->pid);
	only_seen(monitor, .kind = SBMON_EXIT, .tid = thread, .cgroup = path);
	only_seen(monitor, .kind = SBMON_EXIT, .pid = grandchild, .cgroup = path);
}

static void target_covers_descendants_and_nothing_else(void **state)
{
	struct child *inside, *outside;
	struct monitor *monitor;

	test_cgroup_make("web");
	test_cgroup_make("web/old");
	test_cgroup_make("web2");
	inside = actor_start("enter=%s tid wait load=old mkdir=%s enter=%s load=new",
			     test_cgroup_folder("web/old"), test_cgroup_folder("web/new"),
			     test_cgroup_folder("web/new"));
	outside = actor_start("enter=%s tid wait load=other", test_cgroup_folder("web2"));
	child_number(inside);
	child_number(outside);

	monitor = monitor_start(SBMON_BPF_LOAD | SBMON_CGROUP_EVENTS | SBMON_EXIT, NULL,
				TARGET(.cgroups = test_cgroup_path("web")));
	child_wait(inside);
	child_wait(outside);
	test_cgroup_make("web2/new");
	monitor_stop(monitor);
	assert_string_equal(story(monitor, .kind = ~0U), "load create move load exit");
	assert_int_equal(count_seen(monitor, .pid = inside->pid), 4);
}

static void target_is_followed_in_and_out(void **state)
{
	struct monitor *monitor;

	test_cgroup_make("in");
	test_cgroup_make("out");
	monitor = monitor_start(SBMON_BPF_LOAD | SBMON_CGROUP_MOVE, NULL,
				TARGET(.cgroups = test_cgroup_path("in")));
	actor_run("load=before enter=%s load=during enter=%s load=after", test_cgroup_folder("in"),
		  test_cgroup_folder("out"));
	monitor_stop(monitor);
	assert_string_equal(story(monitor, .kind = ~0U), "move load move");
	only_seen(monitor, .name = "during");
}

static void target_pattern_adopts_what_is_created_later(void **state)
{
	struct monitor *monitor = monitor_start(SBMON_BPF_LOAD | SBMON_ADOPT, NULL,
						TARGET(.cgroups = test_cgroup_path("job-[0-9]+")));
	const char *job = test_cgroup_folder("job-#"), *other = test_cgroup_folder("job-x");

	monitor_pause(monitor);
	/* Only v2 can start a process in a cgroup. */
	actor_run("repeat=20 [ mkdir=%s %s=%s %s load=job_# ] join rmdir=%s ]", job,
		  is_v2() ? "fork_into" : "fork [ enter", job, is_v2() ? "[" : "", job);
	actor_run("mkdir=%s enter=%s load=other", other, other);
	monitor_resume(monitor);
	monitor_stop(monitor);

	assert_int_equal(count_seen(monitor, .kind = SBMON_ADOPT), 20);
	assert_int_equal(count_seen(monitor, .kind = SBMON_BPF_LOAD), 20);
	for (int i = 0; i < 20; i++)
		only_seen(monitor, .name = format("job_%d", i),
			  .cgroup = test_cgroup_path(format("job-%d", i)));
}

static void target_may_be_written_in_many_ways(void **state)
{
	const char *path = test_cgroup_path("a.slice"), *folder = test_cgroup_folder("a.slice");
	const char *ways[] = { path + 1, format("%s/", path), folder, format(" %s , ", path) };

	test_cgroup_make("a.slice");
	for (size_t i = 0; i < sizeof(ways) / sizeof(*ways); i++) {
		struct monitor *monitor =
			monitor_start(SBMON_BPF_LOAD, NULL, TARGET(.cgroups = ways[i]));

		actor_run("load=outside enter=%s load=inside", folder);
		monitor_stop(monitor);
		assert_string_equal(only_seen(monitor, .kind = SBMON_BPF_LOAD)->name, "inside");
	}
}

static void target_that_is_missing_or_malformed_is_refused(void **state)
{
	struct sbmon *mon = monitor_new(SBMON_FORK, NULL, NULL)->mon;

	assert_int_equal(sbmon_watch(mon, TARGET(.cgroups = test_cgroup_path("typo"))), -ENOENT);
	assert_contains(sbmon_error(), "typo");
	assert_int_equal(sbmon_watch(mon, TARGET(.cgroups = "a[")), -EINVAL);
	assert_contains(sbmon_error(), "a[");
}

static void leave_namespace(void *fd)
{
	setns(*(int *)fd, 0);
	close(*(int *)fd);
}

/* Until the test ends, for this thread and those that it starts. */
static void enter_new_namespace(const char *name, int flag)
{
	int *fd = allocate(sizeof(*fd));

	*fd = assert_sys(open(format("/proc/self/ns/%s", name), O_RDONLY | O_CLOEXEC));
	defer(leave_namespace, fd);
	assert_sys(unshare(flag));
}

static void brief_cgroups_have_paths_in_a_namespace(void **state)
{
	uint64_t first, second, outside;
	struct monitor *monitor;

	test_cgroup_make("root");
	test_cgroup_move("root", getpid());
	enter_new_namespace("cgroup", CLONE_NEWCGROUP);
	monitor = monitor_start(SBMON_CGROUP_CREATE, NULL, NULL);
	monitor_pause(monitor);
	outside = test_cgroup_make("outside");
	first = test_cgroup_make("root/first");
	second = test_cgroup_make("root/first/second");
	test_cgroup_remove("root/first/second");
	test_cgroup_remove("root/first");
	monitor_resume(monitor);
	monitor_stop(monitor);

	only_seen(monitor, .id = first, .name = "/first");
	only_seen(monitor, .id = second, .name = "/first/second");
	assert_int_equal(count_seen(monitor, .id = outside), 0);
}

static void a_mount_that_is_covered_is_not_used(void **state)
{
	const char *script =
		format("mount -t tmpfs none %1$s && mkdir %1$s/fake && %2$s -G fake -- true",
		       test_cgroup_mount(), built("sbmon"));
	struct outcome *outcome = run_program(ARGV("unshare", "--mount", "sh", "-c", script));

	assert_int_not_equal(outcome->status, 0);
	assert_contains(outcome->err, "cgroup");
	assert_contains(outcome->err, "sbmon: ");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(creation_move_and_removal),
		TEST(existing_cgroups_are_in_the_table),
		TEST(a_reused_name_is_a_new_cgroup),
		TEST(a_long_path_is_whole),
		TEST(a_move_takes_all_threads_and_children_follow),
		TEST(target_covers_descendants_and_nothing_else),
		TEST(target_is_followed_in_and_out),
		TEST(target_pattern_adopts_what_is_created_later),
		TEST(target_may_be_written_in_many_ways),
		TEST(target_that_is_missing_or_malformed_is_refused),
		TEST(brief_cgroups_have_paths_in_a_namespace),
		TEST(a_mount_that_is_covered_is_not_used),
	};

	return RUN_TESTS(tests, argc, argv);
}
