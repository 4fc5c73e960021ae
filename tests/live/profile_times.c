// SPDX-License-Identifier: GPL-2.0-only
/* Does the time add up, and go to the right threads, states and places? */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "support/cgroup.h"
#include "support/process.h"
#include "support/recording.h"
#include "support/test.h"

#define WAITER(...) ARGV(workload("waiter"), __VA_ARGS__)
#define ASLEEP IN(INTERRUPTIBLE)
#define BY_PID(child) TARGET(.pids = format("%d", (child)->pid))

static uint64_t span(const struct sbmon_times *times)
{
	return times->end_ns - times->start_ns;
}

static uint64_t all_states(const struct sbmon_times *times)
{
	return times->running_ns + times->runnable_ns + times->interruptible_ns +
	       times->uninterruptible_ns;
}

static bool is_in_state(pid_t tid, char letter)
{
	return strrchr(read_file(format("/proc/%d/stat", tid)), ')')[2] == letter;
}

/* It is asleep, with its threads, and has said so. */
static struct child *start_sleeper(char *const *argv)
{
	struct child *child = child_start(argv);

	child_number(child);
	sleep_ms(100);
	wait_until(is_in_state(child->pid, 'S'));
	return child;
}

static void threads_asleep_at_either_end_are_there(void **state)
{
	struct child *child = start_sleeper(WAITER("hung"));
	uint64_t before = now_ns(), stuck_at, freed_at, after;
	struct recording *recording = recording_start(NULL, BY_PID(child), WAITS_ONLY);
	const struct sbmon_times *stuck, *later, *freed;
	uint64_t started = now_ns();

	sleep_ms(500);
	child_go(child);
	stuck_at = child_number(child);
	sleep_ms(500);
	child_go(child);
	freed_at = child_number(child);
	sleep_ms(1000);
	after = now_ns();
	recording_stop(recording);

	stuck = times_named(recording, "stuck");
	later = times_named(recording, "stuck_later");
	freed = times_named(recording, "freed_later");
	assert_in_range(stuck->start_ns, before, started);
	assert_in_range(stuck->end_ns, after, now_ns());
	assert_int_equal(stuck->interruptible_ns, span(stuck));
	assert_int_equal(sum_of(recording, .tid = stuck->tid, .stack = ";stuck;").period,
			 span(stuck));
	assert_contains(sum_of(recording, .tid = stuck->tid).heaviest->stack, "pipe_read;");
	assert_within_percent(sum_of(recording, .stack = ";stuck_later;stuck;").period,
			      later->end_ns - stuck_at, 5);
	assert_within_percent(sum_of(recording, .stack = ";freed_later;").period,
			      freed_at - freed->start_ns, 5);
	assert_true(freed->exited && !stuck->exited);
	assert_int_equal(sum_of(recording, .stack = "[cut]").samples, 0);
}

static void rivals_are_runnable_and_not_blocked(void **state)
{
	uint64_t *truth;
	struct recording *recording = record_command(WAITS_ONLY, WAITER("rivals", "2000"), &truth);

	for (int i = 0; i < 6; i += 3) {
		const struct sbmon_times *times = times_of(recording, (int32_t)truth[i]);

		assert_int_equal(all_states(times), span(times));
		assert_true(span(times) >= 2000 * MS);
		assert_within_percent(times->running_ns, truth[i + 1], 5);
		assert_true(times->runnable_ns >= 900 * MS);
		assert_true(times->interruptible_ns + times->uninterruptible_ns <
			    span(times) / 100);
		assert_within_percent(
			sum_of(recording, .tid = times->tid, .stack = ";spin;burn;").period,
			times->runnable_ns, 5);
	}
}

static void a_stopped_task_is_blocked(void **state)
{
	struct child *child = child_start(WAITER("spin", "60000"));
	struct recording *recording = recording_start(NULL, BY_PID(child), WAITS_ONLY);
	const struct sbmon_times *times;
	uint64_t outer = now_ns(), inner;

	kill(child->pid, SIGSTOP);
	wait_until(is_in_state(child->pid, 'T'));
	inner = now_ns();
	sleep_ms(300);
	inner = now_ns() - inner;
	kill(child->pid, SIGCONT);
	outer = now_ns() - outer;
	recording_stop(recording);

	times = times_of(recording, child->pid);
	assert_in_range(times->interruptible_ns, inner, outer + outer / 20);
	assert_int_equal(all_states(times), span(times));
}

static void a_vfork_parent_is_uninterruptible(void **state)
{
	uint64_t *truth;
	struct recording *recording = record_command(WAITS_ONLY, WAITER("forks_and_waits"), &truth);
	const struct taken *wait = sum_of(recording, .states = IN(UNINTERRUPTIBLE)).heaviest;

	assert_contains(wait->stack, ";main;forks_and_waits;");
	assert_in_range(wait->period, 280 * MS, truth[0]);
}

static void a_wait_after_many_children_is_there(void **state)
{
	uint64_t *truth;
	struct recording *recording = record_command(WAITS_ONLY, WAITER("churn", "5000"), &truth);

	assert_within_percent(sum_of(recording, .stack = ";churn;original_nap;").period, truth[0],
			      5);
	assert_int_equal(recording->nr_threads, 5002);
}

static void a_thread_that_execs_has_times_under_both_numbers(void **state)
{
	uint64_t *truth;
	struct recording *recording = record_command(WAITS_ONLY, WAITER("usurper"), &truth);
	const struct sbmon_times *caller = times_of(recording, (int32_t)truth[0]);

	assert_int_equal(recording->nr_threads, 3);
	assert_int_equal(sum_of(recording, .stack = ";inner;").heaviest->tid, caller->tid);
	assert_within_percent(
		sum_of(recording, .tid = caller->pid, .stack = ";original_nap;").period, truth[1],
		5);
}

static void short_waits_are_sampled_without_bias(void **state)
{
	uint64_t *truth;
	struct recording *recording = record_command(WAITS_ONLY, WAITER("mixed"), &truth);

	assert_in_range(sum_of(recording, .stack = ";mixed;brief;").period, truth[0] * 95 / 100,
			truth[1] * 105 / 100);
	assert_in_range(sum_of(recording, .stack = ";mixed;less_brief;").period,
			truth[2] * 95 / 100, truth[3] * 105 / 100);
	assert_within_percent(sum_of(recording, .stack = ";mixed;original_nap;").period, truth[4],
			      5);
}

static void short_waits_before_an_exec_have_the_old_stack(void **state)
{
	struct recording *recording =
		record_command(PROFILE(.events = "dummy", .flags = SBMON_PROFILE_OFF_CPU,
				       .threshold_ns = 1000 * MS),
			       WAITER("brief_then_exec"), NULL);

	assert_in_range(
		sum_of(recording, .stack = ";brief_then_exec;brief;", .states = ASLEEP).period,
		sum_of(recording, .states = ASLEEP).period * 9 / 10, UINT64_MAX);
}

static void each_long_wait_has_its_sample(void **state)
{
	struct child *child = child_start(WAITER("naps", "200"));
	struct recording *recording = recording_start(NULL, BY_PID(child), WAITS_ONLY);
	uint64_t time, count;
	struct sum sum;

	child_go(child);
	time = child_number(child);
	count = child_number(child);
	child_wait(child);
	recording_stop(recording);
	sum = sum_of(recording, .stack = ";original_nap;", .states = ASLEEP, .at_least = MS);
	assert_true(count > 0);
	assert_in_range(sum.samples, count, 200);
	assert_within_percent(sum_of(recording, .stack = ";original_nap;").period, time, 5);
}

static void the_threshold_can_be_changed(void **state)
{
	struct recording *recording = record_command(
		PROFILE(.events = "dummy", .flags = SBMON_PROFILE_OFF_CPU, .threshold_ns = 1),
		WAITER("mixed"), NULL);

	assert_int_equal(sum_of(recording, .stack = "[short waits]").samples, 0);
	assert_in_range(sum_of(recording, .stack = ";less_brief;", .states = ASLEEP).samples, 950,
			1000);
}

/* Had an earlier wait stood in for them, the figure would be right only by luck. */
static void short_waits_keep_their_time_when_the_ring_is_full(void **state)
{
	struct child *child = child_start(WAITER("naps", "200"));
	struct recording *recording =
		recording_start(OPTS(.ring_pages = 1), BY_PID(child), WAITS_ONLY);
	uint64_t truth, kept;

	monitor_pause(recording->monitor);
	child_go(child);
	truth = child_number(child);
	child_wait(child);
	monitor_resume(recording->monitor);
	recording_stop(recording);

	kept = sum_of(recording, .stack = ";original_nap;").period;
	assert_in_range(kept, 1, truth / 2);
	assert_within_percent(kept + sum_of(recording, .stack = "[stack lost]").period, truth, 5);
	assert_true(recording->lost[SBMON_LOSS_STACKS] > 0);
}

/* The spinner's samples fill it. */
static void a_long_wait_keeps_its_time_when_the_ring_is_full(void **state)
{
	struct child *child = start_sleeper(WAITER("hung")),
		     *spinner = child_start(WAITER("spin", "60000"));
	struct recording *recording = recording_start(
		OPTS(.ring_pages = 1), TARGET(.pids = format("%d,%d", child->pid, spinner->pid)),
		PROFILE(.events = "cpu-clock", .flags = SBMON_PROFILE_OFF_CPU));
	const struct sbmon_times *times;
	uint64_t woken;

	monitor_pause(recording->monitor);
	sleep_ms(1100);
	child_go(child);
	woken = child_number(child);
	monitor_resume(recording->monitor);
	recording_stop(recording);

	times = times_named(recording, "stuck_later");
	assert_true(recording->lost[SBMON_LOSS_STACKS] > 0);
	assert_within_percent(
		sum_of(recording, .tid = times->tid, .stack = ";[stack lost];", .states = ASLEEP)
			.period,
		woken - times->start_ns, 5);
}

static void samples_without_room_are_labelled(void **state)
{
	struct child *child = child_start(WAITER("spin", "60000"));
	struct recording *recording =
		recording_start(OPTS(.ring_pages = 1), BY_PID(child),
				PROFILE(.events = "cpu-clock", .flags = SBMON_PROFILE_STACKS));

	monitor_pause(recording->monitor);
	sleep_ms(500);
	monitor_resume(recording->monitor);
	recording_stop(recording);
	assert_in_range(sum_of(recording, .pid = child->pid, .stack = ";[stack lost];").samples, 1,
			recording->lost[SBMON_LOSS_STACKS]);
}

static void thousands_of_sleepers_all_have_stacks(void **state)
{
	size_t threads = in_guest() ? 1000 : 10000;
	struct child *child = start_sleeper(WAITER("crowd", format("%zu", threads)));
	struct recording *recording =
		recording_start(OPTS(.ring_pages = 16), BY_PID(child), WAITS_ONLY);

	sleep_ms(20);
	recording_stop(recording);
	assert_int_equal(recording->nr_threads, threads + 1);
	assert_int_equal(sum_of(recording, .stack = ";stuck;", .states = ASLEEP).samples, threads);
}

static void wakers_are_named(void **state)
{
	uint64_t *waker;
	struct recording *recording = record_command(
		PROFILE(.events = "dummy", .flags = SBMON_PROFILE_OFF_CPU | SBMON_PROFILE_WAKERS),
		WAITER("woken"), &waker);
	const struct taken *read = sum_of(recording, .stack = ";woken;", .states = ASLEEP).heaviest;
	const struct taken *sleep =
		sum_of(recording, .stack = ";wake_main;original_nap;", .states = ASLEEP).heaviest;

	assert_true(read->has_waker && sleep->has_waker);
	assert_int_equal(read->waker.cause, SBMON_WOKEN_BY_TASK);
	assert_int_equal(read->waker.pid, read->pid);
	assert_int_equal(read->waker.tid, waker[0]);
	assert_string_equal(read->waker.comm, "alarm");
	assert_int_equal(sleep->waker.cause, SBMON_WOKEN_BY_TIMER);
	assert_int_equal(sleep->waker.tid, 0);
	for (size_t i = 0; i < recording->nr_samples; i++)
		assert_false(recording->samples[i].has_waker &&
			     recording->samples[i].state == SBMON_RUNNABLE);
}

/* Records a process of four sleeping threads for a moment. */
static struct recording *glance(const struct sbmon_target *target)
{
	struct recording *recording = recording_start(NULL, target, WAITS_ONLY);

	sleep_ms(50);
	recording_stop(recording);
	return recording;
}

static void a_thread_target_is_only_that_thread(void **state)
{
	struct child *child = start_sleeper(WAITER("hung"));
	int32_t tid = times_named(glance(BY_PID(child)), "stuck")->tid;
	struct recording *recording = glance(TARGET(.tids = format("%d", tid)));

	assert_int_equal(recording->nr_threads, 1);
	assert_int_equal(sum_of(recording, .stack = ";stuck;").period,
			 span(times_of(recording, tid)));
}

static void the_whole_machine_includes_kernel_threads(void **state)
{
	struct child *child = start_sleeper(WAITER("hung"));
	struct recording *recording = glance(NULL);

	assert_int_equal(sum_of(recording, .pid = child->pid, .stack = ";stuck;").samples, 1);
	assert_true(sum_of(recording, .stack = ";kthread;").samples > 0);
	assert_true(times_of(recording, getpid())->interruptible_ns > 0);
}

static void a_name_adopts_later_processes_and_their_children(void **state)
{
	char *name = format("waiter%d", getpid());
	struct recording *recording = recording_start(NULL, TARGET(.comm = name), WAITS_ONLY);
	struct child *child;
	uint64_t truth;

	run_ok(ARGV("cp", workload("waiter"), scratch(name)));
	child = child_start(ARGV(scratch(name), "churn", "0"));
	truth = child_number(child);
	child_wait(child);
	recording_stop(recording);
	assert_int_equal(recording->nr_threads, 2);
	assert_in_range(sum_of(recording, .stack = ";churn;original_nap;").period, truth / 2,
			truth + truth / 20);
}

/* With the reader held, only the kernel can have matched them. */
static struct recording *record_unread(const struct sbmon_target *target, const char *script)
{
	struct recording *recording = recording_start(NULL, target, WAITS_ONLY);

	monitor_pause(recording->monitor);
	actor_run("%s", script);
	monitor_resume(recording->monitor);
	recording_stop(recording);
	for (size_t i = 0; i < recording->nr_threads; i++)
		assert_true(recording->threads[i].interruptible_ns > 10 * MS);
	return recording;
}

static void a_name_that_matches_is_measured_at_once(void **state)
{
	char *script = format("repeat=10 [ fork [ name=b%d-# sleep=50 ] ] join", getpid());

	assert_int_equal(
		record_unread(TARGET(.comm = format("b%d-[1-4]", getpid())), script)->nr_threads,
		4);
}

static void a_cgroup_that_matches_is_measured_at_once(void **state)
{
	char *pods = test_cgroup_folder("pod"), *pattern = test_cgroup_path("pod[1-4]/app.*");
	char *script =
		format("repeat=10 [ mkdir=%s# mkdir=%s#/app fork [ enter=%s#/app sleep=50 ] ] join",
		       pods, pods, pods);

	assert_int_equal(record_unread(TARGET(.cgroups = pattern), script)->nr_threads, 4);
}

static void sleepers_that_move_into_a_cgroup_are_followed(void **state)
{
	struct child *child = start_sleeper(WAITER("hung"));
	struct recording *recording;
	uint64_t moved;

	test_cgroup_make("in");
	recording = recording_start(NULL, TARGET(.cgroups = test_cgroup_path("in")), WAITS_ONLY);
	moved = now_ns();
	test_cgroup_move("in", child->pid);
	assert_ok(sbmon_flush(recording->monitor->mon));
	sleep_ms(50);
	recording_stop(recording);
	assert_int_equal(recording->nr_threads, 4);
	assert_true(times_named(recording, "stuck")->start_ns > moved);
	assert_int_equal(sum_of(recording, .stack = ";stuck;").samples, 1);
}

static void sleepers_that_leave_a_cgroup_are_let_go(void **state)
{
	struct child *child = start_sleeper(WAITER("hung"));
	struct recording *recording;
	const struct sbmon_times *times;
	uint64_t moved;

	test_cgroup_make("in");
	test_cgroup_make("out");
	test_cgroup_move("in", child->pid);
	recording = recording_start(NULL, TARGET(.cgroups = test_cgroup_path("in")), WAITS_ONLY);
	sleep_ms(50);
	test_cgroup_move("out", child->pid);
	assert_ok(sbmon_flush(recording->monitor->mon));
	moved = now_ns();
	sleep_ms(200);
	recording_stop(recording);
	times = times_named(recording, "stuck");
	assert_in_range(all_states(times), 50 * MS, moved - times->start_ns);
	assert_int_equal(sum_of(recording, .stack = ";stuck;").period, all_states(times));
}

static void a_cpu_target_has_only_the_waits_begun_there(void **state)
{
	struct child *child = child_start(WAITER("hop"));
	struct recording *recording = recording_start(NULL, TARGET(.cpus = "1"), WAITS_ONLY);
	uint64_t truth;

	child_go(child);
	truth = child_number(child);
	child_wait(child);
	recording_stop(recording);
	assert_int_equal(sum_of(recording, .pid = child->pid, .stack = ";inner;").samples, 0);
	assert_within_percent(
		sum_of(recording, .pid = child->pid, .stack = ";main;hop;original_nap;").period,
		truth, 5);
}

static void bad_options_are_refused(void **state)
{
	struct sbmon *mon = monitor_new(SBMON_READY, NULL, NULL)->mon;

	assert_int_equal(sbmon_profile(mon, PROFILE(.flags = 1 << 20)), -EINVAL);
	assert_int_equal(sbmon_profile(mon, PROFILE(.flags = SBMON_PROFILE_WAKERS)), -EINVAL);
	assert_int_equal(sbmon_profile(mon, PROFILE(.frequency = 9, .period = 9)), -EINVAL);
	assert_int_equal(sbmon_profile(mon, PROFILE(.events = "duration_time")), -EINVAL);
	assert_int_equal(sbmon_profile(mon, PROFILE(.frequency = INT32_MAX)), -EINVAL);
	assert_contains(sbmon_error(), "perf_event_max_sample_rate");
	assert_ok(sbmon_profile(mon, NULL));
	assert_int_equal(sbmon_profile(mon, NULL), -EALREADY);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(threads_asleep_at_either_end_are_there),
		TEST(rivals_are_runnable_and_not_blocked),
		TEST(a_stopped_task_is_blocked),
		TEST(a_vfork_parent_is_uninterruptible),
		TEST(a_wait_after_many_children_is_there),
		TEST(a_thread_that_execs_has_times_under_both_numbers),
		TEST(short_waits_are_sampled_without_bias),
		TEST(short_waits_before_an_exec_have_the_old_stack),
		TEST(each_long_wait_has_its_sample),
		TEST(the_threshold_can_be_changed),
		TEST(short_waits_keep_their_time_when_the_ring_is_full),
		TEST(a_long_wait_keeps_its_time_when_the_ring_is_full),
		TEST(samples_without_room_are_labelled),
		TEST(thousands_of_sleepers_all_have_stacks),
		TEST(wakers_are_named),
		TEST(a_thread_target_is_only_that_thread),
		TEST(the_whole_machine_includes_kernel_threads),
		TEST(a_name_adopts_later_processes_and_their_children),
		TEST(a_name_that_matches_is_measured_at_once),
		TEST(a_cgroup_that_matches_is_measured_at_once),
		TEST(sleepers_that_move_into_a_cgroup_are_followed),
		TEST(sleepers_that_leave_a_cgroup_are_let_go),
		TEST(a_cpu_target_has_only_the_waits_begun_there),
		TEST(bad_options_are_refused),
	};

	return RUN_TESTS(tests, argc, argv);
}
