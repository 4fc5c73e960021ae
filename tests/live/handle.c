// SPDX-License-Identifier: GPL-2.0-only
/* The library's promises to the program that embeds it. */
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/monitor.h"
#include "support/process.h"
#include "support/test.h"

#define ALL_KINDS (SBMON_BPF_EVENTS | SBMON_TASK_EVENTS | SBMON_CGROUP_EVENTS)

static int ignore(const struct sbmon_event *event, void *context)
{
	return 0;
}

static bool is_done(struct sbmon *mon)
{
	return poll(&(struct pollfd){ .fd = sbmon_done_fd(mon), .events = POLLIN }, 1, 0) == 1;
}

static void two_handles_share_nothing(void **state)
{
	struct child *one = actor_start("wait repeat=50 [ load=one ]");
	struct child *two = actor_start("wait repeat=50 [ load=two ] tid wait load=two");
	struct monitor *first =
		monitor_start(SBMON_BPF_LOAD, NULL, TARGET(.pids = format("%d", one->pid)));
	struct monitor *second =
		monitor_start(SBMON_BPF_LOAD, NULL, TARGET(.pids = format("%d", two->pid)));

	child_go(two);
	child_wait(one);
	child_number(two);
	monitor_stop(first);
	sbmon_free(first->mon);
	first->mon = NULL;
	child_wait(two);
	monitor_stop(second);

	assert_int_equal(first->count, 50);
	assert_int_equal(count_seen(first, .name = "one"), 50);
	assert_int_equal(second->count, 51);
	assert_int_equal(count_seen(second, .name = "two"), 51);
}

/* Returns NULL if all went well. */
static void *run_whole(void *unused)
{
	struct sbmon *mon;
	int error = sbmon_new(&mon, NULL);

	if (!error && sbmon_subscribe(mon, ALL_KINDS, ignore, NULL) < 0)
		error = -1;
	error = error ?: sbmon_start(mon) ?: sbmon_flush(mon);
	sbmon_free(mon);
	return (void *)(intptr_t)error;
}

static void handles_may_start_at_the_same_time(void **state)
{
	pthread_t threads[3];
	void *results[3];

	for (size_t i = 0; i < 3; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, run_whole, NULL), 0);
	for (size_t i = 0; i < 3; i++)
		pthread_join(threads[i], &results[i]);
	for (size_t i = 0; i < 3; i++)
		assert_null(results[i]);
}

static void free_leaves_nothing_behind(void **state)
{
	size_t descriptors, threads;

	/* A sanitizer starts a thread of its own beside the first of ours. */
	assert_null(run_whole(NULL));
	wait_until(!strstr(
		run_ok(ARGV("sh", "-c", format("cat /proc/%d/task/*/comm; :", getpid())))->out,
		"sbmon"));
	descriptors = count_entries("/proc/self/fd");
	threads = count_entries("/proc/self/task");

	assert_null(run_whole(NULL));
	assert_int_equal(count_entries("/proc/self/fd"), descriptors);
	wait_until(count_entries("/proc/self/task") == threads);
	assert_null(strstr(read_file("/proc/self/maps"), "perf_event"));
	assert_null(strstr(read_file("/proc/self/maps"), "bpf-map"));
}

static void no_descriptor_reaches_a_child(void **state)
{
	const char *before = run_ok(ARGV("ls", "/proc/self/fd"))->out;

	monitor_start(ALL_KINDS, NULL, TARGET(.comm = "none"));
	assert_string_equal(run_ok(ARGV("ls", "/proc/self/fd"))->out, before);
}

static void it_prints_nothing_even_when_it_fails(void **state)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .type = 123456 };
	struct sbmon *refused = monitor_new(ALL_KINDS, NULL, NULL)->mon;
	const char *path = scratch("output");
	int file = assert_sys(creat(path, 0600)), out = dup(1), err = dup(2), error;
	void *result;

	assert_ok(sbmon_add_event(refused, "imaginary", &attr, ignore, NULL));
	fflush(NULL);
	dup2(file, 1);
	dup2(file, 2);
	result = run_whole(NULL);
	error = sbmon_start(refused);
	fflush(NULL);
	dup2(out, 1);
	dup2(err, 2);
	close(file);
	close(out);
	close(err);

	assert_null(result);
	assert_true(error < 0);
	assert_contains(sbmon_error(), "imaginary");
	assert_true(is_done(refused));
	assert_string_equal(read_file(path), "");
}

static int keep_blocked(const struct sbmon_event *event, void *set)
{
	return -pthread_sigmask(SIG_BLOCK, NULL, set);
}

static void signals_stay_the_programs_own(void **state)
{
	sigset_t *blocked = allocate(sizeof(*blocked));
	struct monitor *monitor = monitor_new(ALL_KINDS, NULL, TARGET(.command = ARGV("true")));
	struct sigaction before[SIGSYS + 1], after;

	for (int i = 1; i <= SIGSYS; i++)
		sigaction(i, NULL, &before[i]);
	assert_ok(sbmon_subscribe(monitor->mon, SBMON_BEGIN, keep_blocked, blocked));
	assert_ok(sbmon_start(monitor->mon));
	for (int i = 1; i <= SIGSYS; i++) {
		sigaction(i, NULL, &after);
		assert_ptr_equal(after.sa_handler, before[i].sa_handler);
	}
	assert_true(sigismember(blocked, SIGINT) && sigismember(blocked, SIGPIPE));
}

static struct sbmon *signalled;

static void on_signal(int number)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): that is the promise */
	sbmon_request_stop(signalled);
}

static void a_signal_handler_may_ask_to_stop(void **state)
{
	signalled = monitor_start(SBMON_FORK, NULL, NULL)->mon;
	assert_false(is_done(signalled));
	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);
	signal(SIGUSR1, SIG_DFL);
	wait_until(is_done(signalled));
	assert_ok(sbmon_wait(signalled));
}

static void options_of_other_releases_are_understood(void **state)
{
	struct {
		struct sbmon_opts opts;
		uint64_t future;
	} newer = { .opts.size = sizeof(newer) };
	/* What lies beyond its size must not be looked at. */
	struct sbmon_opts older = { .size = offsetof(struct sbmon_opts, flags), .flags = ~0U };
	struct sbmon_stats stats = { .size = offsetof(struct sbmon_stats, lost), .lost = 77 };
	struct sbmon *mon = monitor_new(SBMON_FORK, &older, NULL)->mon;

	assert_ok(sbmon_get_stats(mon, &stats));
	assert_int_equal(stats.lost, 77);
	monitor_new(SBMON_FORK, &newer.opts, NULL);

	newer.future = 1;
	assert_true(sbmon_new(&mon, &newer.opts) < 0);
	assert_null(mon);
	assert_int_equal(sbmon_new(&mon, &(struct sbmon_opts){ .flags = 1 }), -EINVAL);
	assert_contains(sbmon_error(), "size");
	assert_int_equal(sbmon_new(&mon, OPTS(.flags = 1U << 31)), -EINVAL);
}

static void calls_out_of_turn_are_refused(void **state)
{
	struct sbmon *mon = monitor_new(SBMON_FORK, NULL, NULL)->mon;

	assert_int_equal(sbmon_flush(mon), -EINVAL);
	assert_int_equal(sbmon_stop(mon), -EINVAL);
	assert_contains(sbmon_error(), "sbmon_start");
	assert_int_equal(sbmon_subscribe(mon, SBMON_FORK, NULL, NULL), -EINVAL);
	assert_int_equal(sbmon_subscribe(mon, SBMON_SCANNED, ignore, NULL), -EINVAL);
	assert_int_equal(sbmon_unsubscribe(mon, 12345), -ENOENT);

	assert_ok(sbmon_start(mon));
	assert_int_equal(sbmon_start(mon), -EALREADY);
	assert_int_equal(sbmon_watch(mon, TARGET(.pids = "1")), -EBUSY);
	assert_ok(sbmon_stop(mon));
	assert_ok(sbmon_stop(mon));
	assert_ok(sbmon_flush(mon));
	assert_int_equal(sbmon_wait_command(mon, 0), -ECHILD);
	sbmon_free(NULL);
}

static void *fail_elsewhere(void *mon)
{
	sbmon_watch(mon, TARGET(.pids = "theirs"));
	return strstr(sbmon_error(), "theirs") ? mon : NULL;
}

static void each_thread_has_its_own_error(void **state)
{
	struct sbmon *mon = monitor_new(SBMON_FORK, NULL, NULL)->mon;
	pthread_t thread;
	void *result;

	assert_int_equal(sbmon_watch(mon, TARGET(.pids = "ours")), -EINVAL);
	assert_int_equal(pthread_create(&thread, NULL, fail_elsewhere, mon), 0);
	pthread_join(thread, &result);
	assert_non_null(result);
	assert_contains(sbmon_error(), "ours");
}

static size_t ticks_of_a_run(void)
{
	uint64_t start = now_ns();
	struct monitor *monitor =
		monitor_start(SBMON_TICK, OPTS(.interval_ms = 50, .duration_ms = 325), NULL);

	assert_ok(sbmon_wait(monitor->mon));
	assert_true(now_ns() - start >= 325000000);
	assert_int_not_equal(monitor->count, 0);
	for (size_t i = 0; i < monitor->count; i++)
		assert_in_range(monitor->events[i]->time_ns, start + (i + 1) * 50000000, now_ns());
	return monitor->count;
}

/* No tick is ever early. A stall can cost a run a tick or delay its end, but not each run. */
static void a_run_ticks_and_ends_after_its_duration(void **state)
{
	size_t ticks = 0;

	for (int run = 0; run < 20 && ticks != 6; run++)
		ticks = ticks_of_a_run();
	assert_int_equal(ticks, 6);
}

static void a_command_that_cannot_run_fails_the_start(void **state)
{
	struct sbmon *mon =
		monitor_new(SBMON_FORK, NULL, TARGET(.command = ARGV("no-such-command")))->mon;

	assert_int_equal(sbmon_start(mon), -ECHILD);
	assert_contains(sbmon_error(), "no-such-command");
	assert_int_equal(sbmon_wait_command(mon, 0), W_EXITCODE(127, 0));
}

static void a_command_is_signalled_on_request_and_killed_by_free(void **state)
{
	struct sbmon_target *target = TARGET(.command = ARGV(workload("actor"), "sleep=999999"));
	struct monitor *monitor = monitor_start(SBMON_EXEC, NULL, target);
	pid_t pid;

	monitor_stop(monitor);
	assert_int_equal(sbmon_wait_command(monitor->mon, SIGTERM), SIGTERM);

	monitor = monitor_start(SBMON_EXEC, NULL, target);
	wait_until(count_seen(monitor, .kind = SBMON_EXEC));
	pid = only_seen(monitor, .kind = SBMON_EXEC)->pid;
	sbmon_free(monitor->mon);
	monitor->mon = NULL;
	assert_int_equal(kill(pid, 0), -1);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(two_handles_share_nothing),
		TEST(handles_may_start_at_the_same_time),
		TEST(free_leaves_nothing_behind),
		TEST(no_descriptor_reaches_a_child),
		TEST(it_prints_nothing_even_when_it_fails),
		TEST(signals_stay_the_programs_own),
		TEST(a_signal_handler_may_ask_to_stop),
		TEST(options_of_other_releases_are_understood),
		TEST(calls_out_of_turn_are_refused),
		TEST(each_thread_has_its_own_error),
		TEST(a_run_ticks_and_ends_after_its_duration),
		TEST(a_command_that_cannot_run_fails_the_start),
		TEST(a_command_is_signalled_on_request_and_killed_by_free),
	};

	return RUN_TESTS(tests, argc, argv);
}
