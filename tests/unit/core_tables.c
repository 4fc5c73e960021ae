// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "support/monitor.h"
#include "support/script.h"

#define assert_events(script, expected) assert_string_equal(script_events(script), expected)

/* Process 1, and its child 2 with a second thread. */
static struct script *family(bool lifecycle, const struct sbmon_target *target)
{
	struct script *script = script_new(lifecycle, target);

	play_scan_begin(script);
	play_cgroup(script, 1, "/");
	play_found_task(script, 0, 1, 1, "init");
	play_found_task(script, 1, 2, 2, "child");
	play_found_task(script, 2, 2, 3, "worker");
	play_scan_end(script);
	script_events(script);
	return script;
}

static void status_comes_before_or_after_the_last_exit(void **state)
{
	for (int early = 0; early < 2; early++) {
		struct script *script = family(true, NULL);

		play_exit(script, 2, 2);
		assert_events(script, "exit 2/2");
		if (early)
			play_status(script, 2, 9);
		play_exit(script, 2, 3);
		if (!early)
			play_status(script, 2, 9);
		assert_events(script, "exit 2/3 last 9");
		assert_int_equal(HASH_COUNT(script->state.tasks.by_tid), 1);
	}
}

static void second_thread_takes_the_leaders_place(void **state)
{
	struct script *script = family(true, TARGET(.tids = "3"));

	play_exit(script, 2, 2);
	play_comm(script, 2, 2, "new", true);
	play_exec_record(script, 2, "/new");
	assert_events(script, "exec 2/2 /new from 3");
	assert_null(tasks_find(&script->state.tasks, 3));
	assert_int_equal(tasks_find(&script->state.tasks, 2)->public.root, 3);
}

static void set_uid_exec_is_no_exit(void **state)
{
	struct script *with = family(true, NULL), *without = family(false, NULL);
	struct body_mmap image = { .pid = 1, .tid = 1 };

	play_comm(with, 1, 1, "su", true);
	play_exit(with, 1, 1);
	play_exec_record(with, 1, "/su");
	play_exit(with, 1, 1);
	play_status(with, 1, 0);
	assert_events(with, "exec 1/1 /su from 1, exit 1/1 last 0");

	play_comm(without, 1, 1, "su", true);
	play_exit(without, 1, 1);
	play_record(without, PERF_RECORD_MMAP, 0, &image, sizeof(image), "/su");
	assert_events(without, "exec 1/1 ? from 1");
	play_exit(without, 1, 1);
	assert_events(without, "exit 1/1 last -1");
}

static void reused_number_leaves_the_target(void **state)
{
	struct script *script = family(true, TARGET(.pids = "2"));

	play_fork(script, 1, 2, 2);
	play_fork(script, 2, 4, 4);
	assert_events(script, "scanned exit 2/3, scanned exit 2/2 last -1");
	assert_int_equal(script->state.tasks.nr_members, 0);
}

static void first_scan_hides_what_happens_during_it(void **state)
{
	struct script *script = script_new(true, NULL);

	play_scan_begin(script);
	play_prog(script, 1, "gone", true);
	play_prog(script, 2, "both", true);
	play_scan_passed(script);
	script->sample_id.pid = script->sample_id.tid = 7;
	play_prog(script, 2, "both", true);
	play_prog(script, 1, "gone", false);
	play_prog(script, 3, "late", true);
	play_scan_end(script);
	assert_events(script, "scanned load 2 both by 7, scanned load 3 late by 7");
}

static void nothing_happens_before_the_first_scan(void **state)
{
	struct script *script = script_new(true, NULL);
	struct record_begin begin = { .version = DUMP_FORMAT_VERSION };

	script->state.begun = false;
	play_sbmon_record(script, RECORD_BEGIN, &begin, sizeof(begin));
	play_fork(script, 1, 2, 2);
	play_scan_begin(script);
	play_scan_passed(script);
	play_exit(script, 2, 2);
	play_scan_end(script);
	assert_events(script, "");
}

static void later_scan_tells_only_the_differences(void **state)
{
	struct script *script = family(true, NULL);

	play_prog(script, 1, "stays", true);
	play_prog(script, 2, "goes", true);
	play_cgroup(script, 2, "/a");
	play_cgroup(script, 3, "/a/b");
	script_events(script);

	play_scan_begin(script);
	play_cgroup(script, 1, "/");
	play_found_task(script, 0, 1, 1, "init");
	play_found_task(script, 2, 2, 3, "worker");
	play_found_task(script, 1, 5, 5, "new");
	play_prog(script, 1, "stays", true);
	play_scan_end(script);
	assert_events(script, "scanned unload 2 goes by 0, scanned exit 2/2, scanned rmdir /a/b, "
			      "scanned rmdir /a, scanned fork 5/5");
}

static void symbol_from_before_a_loss_names_nothing(void **state)
{
	struct script *script = family(true, NULL);
	struct body_ksymbol symbol = {};
	struct body_lost lost = { .count = 2 };

	play_record(script, PERF_RECORD_KSYMBOL, 0, &symbol, sizeof(symbol),
		    "bpf_prog_0000000000000000_first");
	play_record(script, PERF_RECORD_LOST, 0, &lost, sizeof(lost), NULL);
	play_prog(script, 2, NULL, true);
	assert_events(script, "load 2  by 0");
}

static void cgroup_target_follows_patterns_and_moves(void **state)
{
	struct script *script = family(true, TARGET(.cgroups = "job[0-9]"));

	play_cgroup(script, 2, "/job1");
	play_cgroup(script, 3, "/job1/deep");
	play_cgroup(script, 4, "/job12");
	play_move(script, 2, 3);
	play_fork(script, 3, 4, 4);
	play_move(script, 2, 4);
	play_fork(script, 3, 5, 5);
	assert_events(script, "adopt /job1, mkdir /job1, adopt /job1/deep, mkdir /job1/deep, "
			      "move 2/2 /job1/deep, fork 4/4, move 2/2 /job12");
}

static void name_target_adopts_whole_processes(void **state)
{
	struct script *script = family(true, TARGET(.comm = "w.*"));

	play_fork(script, 2, 4, 4);
	assert_events(script, "");
	play_comm(script, 2, 2, "web", false);
	play_fork(script, 3, 5, 5);
	assert_events(script, "adopt 2/2, adopt 2/3, comm 2/2, fork 5/5");
}

#define NUMBERS 24

/* The kernel's side of the next test: each number's process, or 0. */
struct world {
	int32_t pid[NUMBERS];
	struct script *script;
	bool heard;
};

static int threads_of(const struct world *world, int32_t pid)
{
	int count = 0;

	for (int tid = 1; tid < NUMBERS; tid++)
		count += world->pid[tid] == pid;
	return count;
}

static void end(struct world *world, int32_t tid)
{
	int32_t pid = world->pid[tid];
	bool early = random() & 1, last = threads_of(world, pid) == 1;

	world->pid[tid] = 0;
	if (world->heard && last && early)
		play_status(world->script, pid, 0);
	if (world->heard)
		play_exit(world->script, pid, tid);
	if (world->heard && last && !early)
		play_status(world->script, pid, 0);
}

static void step(struct world *world)
{
	int32_t tid = 1 + (int32_t)(random() % (NUMBERS - 1)),
		other = 2 + (int32_t)(random() % (NUMBERS - 2));
	int32_t pid = world->pid[tid];

	if (!pid)
		return;
	if (!world->pid[other] && !threads_of(world, other)) {
		world->pid[other] = random() & 1 && pid != 1 ? pid : other;
		if (world->heard)
			play_fork(world->script, tid, world->pid[other], other);
	} else if (pid != 1 && random() % 4) {
		end(world, tid);
	} else if (pid != 1) {
		for (other = 2; other < NUMBERS; other++)
			if (other != tid && world->pid[other] == pid)
				end(world, other);
		world->pid[tid] = 0;
		world->pid[pid] = pid;
		if (!world->heard)
			return;
		play_comm(world->script, pid, pid, "x", true);
		if (random() & 1)
			play_exit(world->script, pid, pid);
		play_exec_record(world->script, pid, "/x");
	}
}

static void scan(struct world *world)
{
	play_scan_begin(world->script);
	for (int32_t pid = 1; pid < NUMBERS; pid++) {
		if (world->pid[pid] == pid)
			play_found_task(world->script, 1, pid, pid, "x");
		for (int32_t tid = 1; tid < NUMBERS; tid++)
			if (tid != pid && world->pid[tid] == pid)
				play_found_task(world->script, pid, pid, tid, "x");
	}
	play_scan_end(world->script);
}

static void assert_table_is(const struct world *world)
{
	for (int32_t tid = 1; tid < NUMBERS; tid++) {
		const struct task *task = tasks_find(&world->script->state.tasks, tid);

		assert_int_equal(task && !task_has_exited(task) ? task->public.pid : 0,
				 world->pid[tid]);
		assert_int_equal(!!task, world->pid[tid] || threads_of(world, tid));
	}
}

static void table_equals_a_random_kernels(void **state)
{
	struct world world = { .pid[1] = 1, .script = script_new(true, NULL) };

	srandom(1); /* NOLINT(cert-msc32-c,cert-msc51-cpp): repeatable on purpose */
	for (int round = 0; round < 2000; round++) {
		scan(&world);
		world.heard = true;
		for (int i = 0; i < 40; i++) {
			assert_table_is(&world);
			step(&world);
		}
		/* Now with losses, which the next scan has to make good. */
		for (int i = 0; i < 40; i++) {
			world.heard = random() & 1;
			step(&world);
		}
		rewind(world.script->events);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(status_comes_before_or_after_the_last_exit),
		TEST(second_thread_takes_the_leaders_place),
		TEST(set_uid_exec_is_no_exit),
		TEST(reused_number_leaves_the_target),
		TEST(first_scan_hides_what_happens_during_it),
		TEST(nothing_happens_before_the_first_scan),
		TEST(later_scan_tells_only_the_differences),
		TEST(symbol_from_before_a_loss_names_nothing),
		TEST(cgroup_target_follows_patterns_and_moves),
		TEST(name_target_adopts_whole_processes),
		TEST(table_equals_a_random_kernels),
	};

	return RUN_TESTS(tests, argc, argv);
}
