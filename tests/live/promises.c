// SPDX-License-Identifier: GPL-2.0-only
/* What the man pages promise of each call, in each kind of run, before and after its start. */
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sbmon/count.h>
#include <sbmon/profile.h>
#include <sbmon/symbols.h>
#include <sbmon/usage.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/producer.h"
#include "support/monitor.h"
#include "support/process.h"
#include "support/prog.h"
#include "support/test.h"

#define OPTIONAL (SBMON_MMAP | SBMON_SAMPLE | SBMON_COUNTS | SBMON_TIMES | SBMON_BPF_USAGE)

static int ignore(const struct sbmon_event *event, void *context)
{
	return 0;
}

static int watch(struct sbmon *mon)
{
	return 0;
}

static int count(struct sbmon *mon)
{
	struct sbmon_count_opts opts = { .size = sizeof(opts), .events = "task-clock" };

	return sbmon_count(mon, &opts);
}

static int profile(struct sbmon *mon)
{
	struct sbmon_profile_opts opts = { .size = sizeof(opts),
					   .events = "dummy",
					   .flags = SBMON_PROFILE_OFF_CPU };

	return sbmon_profile(mon, &opts);
}

static int measure(struct sbmon *mon)
{
	return sbmon_measure_bpf(mon, NULL);
}

static int do_all(struct sbmon *mon)
{
	return count(mon) ?: profile(mon) ?: measure(mon);
}

static const struct run {
	int (*configure)(struct sbmon *mon);
	bool has_target;
	uint32_t delivers; /* of the optional kinds */
} runs[] = {
	{ watch, false, 0 },
	{ watch, true, 0 },
	{ count, false, SBMON_COUNTS },
	{ count, true, SBMON_COUNTS },
	{ profile, false, SBMON_MMAP | SBMON_SAMPLE | SBMON_TIMES },
	{ measure, false, SBMON_BPF_USAGE },
	{ do_all, true, OPTIONAL },
};

#define for_each_run(run) \
	for (const struct run *(run) = runs; (run) < runs + ARRAY_SIZE(runs); (run)++)

static struct monitor *configure(const struct run *run, pid_t pid)
{
	struct monitor *monitor = monitor_new(
		run->delivers & ~SBMON_MMAP, NULL,
		run->has_target ? TARGET(.pids = format("%d,%d", pid, getpid())) : NULL);

	assert_ok(run->configure(monitor->mon));
	return monitor;
}

struct latecomer {
	struct sbmon *mon;
	pid_t pid;
	int id, status;
};

static int keep_status(const struct sbmon_event *event, void *context)
{
	struct latecomer *latecomer = context;

	if (event->task->pid == latecomer->pid)
		latecomer->status = event->exit->status;
	return 0;
}

static int subscribe_to_exits(const struct sbmon_event *event, void *context)
{
	struct latecomer *latecomer = context;

	if (!latecomer->id)
		latecomer->id = sbmon_subscribe(latecomer->mon, SBMON_EXIT, keep_status, latecomer);
	return 0;
}

/* From a callback for @kind, or from this thread if that is 0. */
static void check_late_exits(uint32_t kind)
{
	for_each_run(run) {
		struct latecomer *latecomer = allocate(sizeof(*latecomer));
		struct child *child = actor_start("wait exit=5");
		struct monitor *monitor = configure(run, child->pid);

		*latecomer = (struct latecomer){ .mon = monitor->mon, .pid = child->pid };
		if (kind)
			assert_ok(
				sbmon_subscribe(monitor->mon, kind, subscribe_to_exits, latecomer));
		assert_ok(sbmon_start(monitor->mon));
		if (!kind)
			subscribe_to_exits(NULL, latecomer);
		child_wait(child);
		monitor_stop(monitor);
		assert_true(latecomer->id > 0);
		assert_int_equal(latecomer->status, W_EXITCODE(5, 0));
	}
}

static void exits_can_be_had_during_any_run(void **state)
{
	check_late_exits(0);
}

static void exits_can_be_had_from_the_first_event(void **state)
{
	check_late_exits(SBMON_BEGIN);
	check_late_exits(SBMON_READY);
}

static bool lists_prog(const struct sbmon *mon, uint32_t id)
{
	const struct sbmon_prog *prog = NULL;

	while ((prog = sbmon_next_prog(mon, prog)) && prog->id != id)
		continue;
	return prog;
}

static void any_run_lists_the_loaded_programs(void **state)
{
	int fd = assert_sys(prog_load("older"));

	for_each_run(run) {
		struct monitor *monitor = configure(run, getpid());

		assert_ok(sbmon_start(monitor->mon));
		monitor_stop(monitor);
		assert_true(lists_prog(monitor->mon, prog_info(fd).id));
	}
	close(fd);
}

static void a_late_subscription_gets_its_kind_or_the_reason(void **state)
{
	for_each_run(run) {
		struct monitor *monitor = configure(run, getpid());

		assert_ok(sbmon_start(monitor->mon));
		for (uint32_t kind = 1; kind & EVENT_KINDS; kind <<= 1) {
			int result = sbmon_subscribe(monitor->mon, kind | SBMON_LOST, ignore, NULL);

			if (kind & OPTIONAL & ~run->delivers) {
				assert_int_equal(result, kind == SBMON_MMAP ? -EBUSY : -ENOTSUP);
				assert_contains(sbmon_error(), "before sbmon_start()");
			} else {
				assert_ok(result);
			}
		}
		monitor_stop(monitor);
	}
}

static void an_unknown_kind_is_refused_at_any_time(void **state)
{
	struct sbmon *mon = monitor_new(0, NULL, NULL)->mon;

	for (int started = 0; started < 2; started++) {
		for (uint32_t kind = EVENT_KINDS + 1; kind; kind <<= 1) {
			if (kind & EVENT_FLAGS)
				continue;
			assert_int_equal(sbmon_subscribe(mon, kind | SBMON_FORK, ignore, NULL),
					 -EINVAL);
			assert_contains(sbmon_error(), format("%#x", kind));
		}
		if (!started)
			assert_ok(sbmon_start(mon));
	}
}

static void a_subscription_that_nothing_would_call_fails_the_start(void **state)
{
	struct sbmon *idle = monitor_new(0, NULL, NULL)->mon,
		     *mon = monitor_new(0, NULL, NULL)->mon;

	assert_ok(sbmon_subscribe(idle, SBMON_COUNTS, ignore, NULL));
	assert_int_equal(sbmon_start(idle), -ENOTSUP);
	assert_contains(sbmon_error(), "sbmon_count()");

	/* The calls may come in any order, and a callback may be ready for more than comes. */
	assert_ok(sbmon_subscribe(mon, SBMON_COUNTS | SBMON_BPF_USAGE, ignore, NULL));
	assert_ok(count(mon));
	assert_ok(sbmon_start(mon));
}

static void a_late_wish_for_all_tasks_completes_the_table(void **state)
{
	struct child *stranger = actor_start("tid wait");
	struct monitor *monitor;

	child_number(stranger);
	monitor = monitor_start(SBMON_FORK, NULL, TARGET(.pids = format("%d", getpid())));
	assert_ok(sbmon_subscribe(monitor->mon, SBMON_FORK | SBMON_UNTARGETED, ignore, NULL));
	monitor_stop(monitor);
	assert_non_null(sbmon_find_task(monitor->mon, stranger->pid));
}

static void assert_configuration_gives(struct sbmon *mon, int error)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .type = PERF_TYPE_SOFTWARE };
	struct sbmon_save_opts save = { .size = sizeof(save), .path = scratch("never") };

	assert_int_equal(count(mon), error);
	assert_int_equal(profile(mon), error);
	assert_int_equal(measure(mon), error);
	assert_int_equal(sbmon_watch(mon, NULL), error);
	assert_int_equal(sbmon_save(mon, &save), error);
	assert_int_equal(sbmon_add_event(mon, "late", &attr, ignore, NULL), error);
	assert_int_equal(sbmon_track_symbols(mon, NULL), -EBUSY);
}

/* Returns the subscription's id. */
static int save_to(struct monitor *monitor, const char *path)
{
	struct sbmon_save_opts save = { .size = sizeof(save), .path = path };

	return assert_ok(sbmon_save(monitor->mon, &save));
}

static void configuration_ends_with_the_start(void **state)
{
	struct monitor *monitor = monitor_new(0, NULL, NULL);
	char *fifo = scratch("fifo");
	int writer;

	assert_ok(sbmon_start(monitor->mon));
	assert_configuration_gives(monitor->mon, -EBUSY);
	monitor_stop(monitor);
	assert_configuration_gives(monitor->mon, -EBUSY);

	/* A replay that has had no record yet. */
	assert_sys(mkfifo(fifo, 0600));
	writer = assert_sys(open(fifo, O_RDWR | O_CLOEXEC));
	monitor = monitor_start(0, OPTS(.input = fifo), NULL);
	assert_configuration_gives(monitor->mon, -ENOTSUP);
	close(writer);
}

static int fail_at_once(const struct sbmon_event *event, void *context)
{
	return -ENOSPC;
}

static void no_event_follows_the_end(void **state)
{
	struct monitor *monitor = monitor_new(SBMON_END | SBMON_FAILURE, NULL, NULL);

	assert_ok(sbmon_subscribe(monitor->mon, SBMON_END, fail_at_once, NULL));
	assert_ok(sbmon_start(monitor->mon));
	assert_int_equal(sbmon_stop(monitor->mon), -ENOSPC);
	assert_string_equal(story(monitor, .kind = SBMON_END | SBMON_FAILURE), "end");
}

struct priorities {
	int callback, child;
};

static int keep_priorities(const struct sbmon_event *event, void *context)
{
	struct priorities *priorities = context;
	pid_t child = fork();
	int status;

	if (!child)
		_exit(20 + getpriority(PRIO_PROCESS, 0));
	waitpid(child, &status, 0);
	priorities->callback = getpriority(PRIO_PROCESS, gettid());
	priorities->child = WEXITSTATUS(status) - 20;
	return 0;
}

static void only_the_sideband_thread_has_a_high_priority(void **state)
{
	const char *script =
		"for t in /proc/$0/task/*; do "
		"grep -q sbmon-worker $t/comm && cut -d ' ' -f 19 $t/stat; done | sort -u";
	struct priorities *priorities = allocate(sizeof(*priorities));
	struct monitor *monitor = monitor_new(0, NULL, NULL);
	int own = getpriority(PRIO_PROCESS, 0);

	assert_ok(profile(monitor->mon));
	assert_ok(sbmon_subscribe(monitor->mon, SBMON_READY, keep_priorities, priorities));
	assert_ok(sbmon_start(monitor->mon));
	/* A slow start lends them its priority, until the watchdog's next round. */
	wait_until(!strcmp(run_ok(ARGV("sh", "-c", script, format("%d", getpid())))->out,
			   format("%d\n", own)));
	monitor_stop(monitor);
	assert_int_equal(priorities->callback, -20);
	assert_int_equal(priorities->child, own);
}

static size_t renames_in(const char *dump)
{
	struct monitor *replay = monitor_start(SBMON_COMM, OPTS(.input = dump), NULL);

	assert_ok(sbmon_wait(replay->mon));
	return count_seen(replay, .kind = SBMON_COMM, .comm = "promised");
}

static void a_flush_and_an_unsubscription_wait_for_the_dump(void **state)
{
	struct monitor *monitor = monitor_new(0, NULL, TARGET(.pids = format("%d", getpid())));
	char *dump = scratch("dump");
	int id = save_to(monitor, dump);
	struct stat before, after;

	assert_ok(sbmon_start(monitor->mon));
	for (size_t i = 1; i <= 10; i++) {
		actor_run("repeat=100 [ name=promised ]");
		assert_ok(sbmon_flush(monitor->mon));
		assert_int_equal(renames_in(dump), 100 * i);
	}
	assert_ok(sbmon_unsubscribe(monitor->mon, id));
	assert_sys(stat(dump, &before));
	monitor_stop(monitor);
	assert_sys(stat(dump, &after));
	assert_int_equal(before.st_size, after.st_size);
	assert_int_equal(renames_in(dump), 1000);
}

static void a_blocked_dump_leaves_the_handle_answering(void **state)
{
	struct monitor *monitor = monitor_new(0, OPTS(.ring_pages = 16), NULL);
	struct sbmon_stats stats = { .size = sizeof(stats) };
	char *fifo = scratch("fifo"), bytes[65536];
	int reader;

	assert_sys(mkfifo(fifo, 0600));
	reader = assert_sys(open(fifo, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
	assert_sys(fcntl(reader, F_SETPIPE_SZ, 1 << 20));
	save_to(monitor, fifo);
	assert_ok(sbmon_start(monitor->mon));
	actor_run("repeat=150000 [ name=flood ]");

	assert_ok(sbmon_get_stats(monitor->mon, &stats));
	assert_in_range(stats.records[PERF_RECORD_COMM], 1, 100000);
	assert_ok(sbmon_subscribe(monitor->mon, SBMON_COMM, ignore, NULL));
	sbmon_request_stop(monitor->mon);
	assert_sys(fcntl(reader, F_SETFL, 0));
	while (assert_sys(read(reader, bytes, sizeof(bytes))))
		continue;
	close(reader);
	assert_ok(sbmon_wait(monitor->mon));
	assert_ok(sbmon_get_stats(monitor->mon, &stats));
	assert_true(stats.records[PERF_RECORD_COMM] + stats.lost >= 150000);
}

static int lose_for_a_new_cause(const struct sbmon_event *event, void *mon)
{
	struct record_loss loss = { .count = 7, .cause = 1000 };

	emit_record(live_queue(mon), NULL, RECORD_LOSS, &loss, sizeof(loss));
	return 0;
}

static int keep_cause(const struct sbmon_event *event, void *cause)
{
	*(uint32_t *)cause |= event->lost->cause;
	return 0;
}

static void a_loss_of_an_unknown_cause_is_passed_on(void **state)
{
	struct monitor *monitor = monitor_new(0, NULL, TARGET(.command = ARGV("sleep", "0.01")));
	uint32_t *cause = allocate(sizeof(*cause));
	char *dump = scratch("dump");

	save_to(monitor, dump);
	assert_ok(count(monitor->mon) ?: profile(monitor->mon));
	assert_ok(sbmon_subscribe(monitor->mon, SBMON_BEGIN, lose_for_a_new_cause, monitor->mon));
	assert_ok(sbmon_start(monitor->mon));
	assert_ok(sbmon_wait(monitor->mon));

	monitor = monitor_new(0, OPTS(.input = dump), NULL);
	assert_ok(sbmon_subscribe(monitor->mon, SBMON_LOST, keep_cause, cause));
	assert_ok(sbmon_start(monitor->mon));
	assert_ok(sbmon_wait(monitor->mon));
	assert_int_equal(*cause, 1000);
	assert_contains(run_ok(ARGV(built("sbmon"), "replay", dump))->out, "unknown");
	assert_contains(run_ok(ARGV(built("sbmon"), "replay", "--json", dump))->out,
			"\"cause\":\"unknown\"");
	assert_contains(run_ok(ARGV(built("sbmon"), "stat", "--input", dump))->err,
			"7 losses have a cause that");
	assert_contains(run_ok(ARGV(built("sbmon"), "report", "-i", dump))->err,
			"7 losses have a cause that");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(exits_can_be_had_during_any_run),
		TEST(exits_can_be_had_from_the_first_event),
		TEST(any_run_lists_the_loaded_programs),
		TEST(a_late_subscription_gets_its_kind_or_the_reason),
		TEST(an_unknown_kind_is_refused_at_any_time),
		TEST(a_subscription_that_nothing_would_call_fails_the_start),
		TEST(a_late_wish_for_all_tasks_completes_the_table),
		TEST(configuration_ends_with_the_start),
		TEST(no_event_follows_the_end),
		TEST(only_the_sideband_thread_has_a_high_priority),
		TEST(a_flush_and_an_unsubscription_wait_for_the_dump),
		TEST(a_blocked_dump_leaves_the_handle_answering),
		TEST(a_loss_of_an_unknown_cause_is_passed_on),
	};

	return RUN_TESTS(tests, argc, argv);
}
