// SPDX-License-Identifier: GPL-2.0-only
/* The library's promises to callbacks. Only this thread's renames drive them. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "support/cgroup.h"
#include "support/monitor.h"
#include "support/process.h"
#include "support/test.h"

#define OWN_THREAD TARGET(.tids = format("%d", gettid()))

struct probe {
	struct sbmon *mon;
	int id;
	atomic_int calls, running, wrong;
	int results[4];
};

/* Made first, so that it is freed after the handle. */
static struct probe *probe_new(struct monitor **monitor, uint32_t mask,
			       const struct sbmon_target *target)
{
	struct probe *probe = allocate(sizeof(*probe));

	*monitor = monitor_new(mask, NULL, target);
	probe->mon = (*monitor)->mon;
	return probe;
}

static void make_events(int count)
{
	while (count--)
		prctl(PR_SET_NAME, "callbacks");
}

static int count_call(const struct sbmon_event *event, void *context)
{
	struct probe *probe = context;

	probe->calls++;
	return 0;
}

static int check_alone(const struct sbmon_event *event, void *context)
{
	struct probe *probe = context;

	probe->wrong += probe->running++ != 0;
	probe->results[0] = probe->results[0] ?: gettid();
	probe->wrong += probe->results[0] != gettid() || gettid() == getpid();
	probe->running--;
	return count_call(event, context);
}

static void they_run_one_at_a_time_on_one_thread(void **state)
{
	struct monitor *monitor;
	struct probe *probe = probe_new(&monitor, SBMON_COMM, OWN_THREAD);

	for (int i = 0; i < 3; i++)
		assert_ok(sbmon_subscribe(probe->mon, SBMON_BEGIN | SBMON_COMM | SBMON_END,
					  check_alone, probe));
	assert_ok(sbmon_start(probe->mon));
	make_events(1000);
	monitor_stop(monitor);
	assert_int_equal(probe->calls, 3 * 1002);
	assert_int_equal(probe->wrong, 0);
}

static void a_run_begins_is_ready_and_ends(void **state)
{
	struct monitor *monitor =
		monitor_start(SBMON_BEGIN | SBMON_READY | SBMON_COMM | SBMON_END, NULL, OWN_THREAD);

	assert_string_equal(story(monitor, .kind = ~0U), "begin ready");
	make_events(1);
	monitor_stop(monitor);
	assert_string_equal(story(monitor, .kind = ~0U), "begin ready comm end");
}

static int look_up(const struct sbmon_event *event, void *context)
{
	struct probe *probe = context;

	if (event->prog)
		probe->wrong += sbmon_find_prog(probe->mon, event->prog->id) != event->prog;
	if (event->task)
		probe->wrong += sbmon_find_task(probe->mon, event->task->tid) != event->task;
	if (event->cgroup)
		probe->wrong += sbmon_find_cgroup(probe->mon, event->cgroup->id) != event->cgroup;
	probe->results[0] |= (int)event->kind;
	return 0;
}

static void the_tables_have_what_an_event_is_about(void **state)
{
	const uint32_t kinds = SBMON_BPF_EVENTS | SBMON_TASK_EVENTS | SBMON_CGROUP_EVENTS;
	const char *folder = test_cgroup_folder("a");
	struct monitor *monitor;
	struct probe *probe = probe_new(&monitor, kinds, TARGET(.cgroups = test_cgroup_path("")));

	assert_ok(sbmon_subscribe(probe->mon, kinds, look_up, probe));
	assert_ok(sbmon_start(probe->mon));
	actor_run("enter=%s mkdir=%s rmdir=%s name=x load=x fork [ exec [ true ] ] join",
		  test_cgroup_folder(""), folder, folder);
	wait_until(count_seen(monitor, .kind = SBMON_BPF_UNLOAD));
	monitor_stop(monitor);
	assert_int_equal(probe->results[0], kinds);
	assert_int_equal(probe->wrong, 0);
}

static int linger(const struct sbmon_event *event, void *context)
{
	struct probe *probe = context;

	probe->running++;
	sleep_ms(20);
	probe->running--;
	return count_call(event, context);
}

static void unsubscribe_waits_for_a_running_callback(void **state)
{
	struct monitor *monitor;
	struct probe *probe = probe_new(&monitor, SBMON_COMM, OWN_THREAD);
	int calls;

	probe->id = assert_ok(sbmon_subscribe(probe->mon, SBMON_COMM, linger, probe));
	assert_ok(sbmon_start(probe->mon));
	make_events(5);
	wait_until(probe->running || probe->calls);
	assert_ok(sbmon_unsubscribe(probe->mon, probe->id));
	assert_int_equal(probe->running, 0);
	calls = probe->calls;

	make_events(5);
	monitor_stop(monitor);
	assert_int_equal(probe->calls, calls);
	assert_int_equal(monitor->count, 10);
	assert_int_equal(sbmon_unsubscribe(probe->mon, probe->id), -ENOENT);
}

static int hand_over(const struct sbmon_event *event, void *context)
{
	struct probe *probe = context;

	probe->running++;
	probe->wrong += sbmon_unsubscribe(probe->mon, probe->id) != 0;
	/* So many that the list of subscriptions moves while it is walked. */
	for (int i = 0; i < 100; i++)
		probe->wrong += sbmon_subscribe(probe->mon, SBMON_COMM, count_call, probe) <= 0;
	return 0;
}

static void a_callback_may_unsubscribe_itself_and_subscribe_others(void **state)
{
	struct monitor *monitor;
	struct probe *probe = probe_new(&monitor, SBMON_COMM, OWN_THREAD);

	probe->id = assert_ok(sbmon_subscribe(probe->mon, SBMON_COMM, hand_over, probe));
	assert_ok(sbmon_start(probe->mon));
	make_events(3);
	monitor_stop(monitor);
	assert_int_equal(probe->running, 1);
	assert_int_equal(probe->calls, 2 * 100);
	assert_int_equal(probe->wrong, 0);
}

static int try_to_block(const struct sbmon_event *event, void *context)
{
	struct probe *probe = context;

	probe->results[0] = sbmon_flush(probe->mon);
	probe->results[1] = sbmon_stop(probe->mon);
	probe->results[2] = sbmon_wait(probe->mon);
	probe->results[3] = sbmon_get_stats(
		probe->mon, &(struct sbmon_stats){ .size = sizeof(struct sbmon_stats) });
	if (++probe->calls == 2)
		sbmon_request_stop(probe->mon);
	return 0;
}

static void a_callback_cannot_wait_but_may_ask_to_stop(void **state)
{
	struct monitor *monitor;
	struct probe *probe = probe_new(&monitor, SBMON_COMM, OWN_THREAD);

	assert_ok(sbmon_subscribe(probe->mon, SBMON_COMM, try_to_block, probe));
	assert_ok(sbmon_start(probe->mon));
	make_events(1);
	assert_ok(sbmon_flush(probe->mon));
	make_events(1);
	assert_ok(sbmon_wait(probe->mon));
	assert_int_equal(probe->calls, 2);
	assert_memory_equal(probe->results, ((int[]){ -EDEADLK, -EDEADLK, -EDEADLK, 0 }),
			    sizeof(probe->results));
}

static int fail_at_once(const struct sbmon_event *event, void *context)
{
	count_call(event, context);
	return -ENOSPC;
}

static int keep_failure(const struct sbmon_event *event, void *context)
{
	struct probe *probe = context;

	probe->results[0] = event->failure->subscription;
	probe->results[1] = event->failure->error;
	return 0;
}

static void a_failing_callback_is_disabled_and_reported(void **state)
{
	struct monitor *monitor;
	struct probe *probe = probe_new(&monitor, SBMON_COMM | SBMON_FAILURE, OWN_THREAD);

	probe->id = assert_ok(sbmon_subscribe(probe->mon, SBMON_COMM, fail_at_once, probe));
	assert_ok(sbmon_subscribe(probe->mon, SBMON_FAILURE, keep_failure, probe));
	assert_ok(sbmon_start(probe->mon));
	make_events(1);
	assert_ok(sbmon_flush(probe->mon));
	make_events(2);

	assert_int_equal(sbmon_stop(probe->mon), -ENOSPC);
	assert_contains(sbmon_error(), strerror(ENOSPC));
	assert_string_equal(story(monitor, .kind = ~0U), "comm failure comm comm");
	assert_int_equal(probe->calls, 1);
	assert_int_equal(probe->results[0], probe->id);
	assert_int_equal(probe->results[1], -ENOSPC);
}

static int keep_status(const struct sbmon_event *event, void *context)
{
	struct probe *probe = context;

	if (event->task->pid == probe->results[1])
		probe->results[0] = event->exit->status;
	return 0;
}

static void a_late_subscriber_gets_the_programs_that_it_needs(void **state)
{
	struct child *child = actor_start("wait exit=5");
	struct monitor *monitor;
	struct probe *probe = probe_new(&monitor, SBMON_BPF_LOAD, NULL);

	probe->results[1] = child->pid;
	assert_ok(sbmon_start(probe->mon));
	assert_ok(sbmon_subscribe(probe->mon, SBMON_EXIT, keep_status, probe));
	child_wait(child);
	monitor_stop(monitor);
	assert_int_equal(probe->results[0], 5 << 8);
	assert_int_equal(count_seen(monitor, .pid = getpid()), 0);
}

static void *come_and_go(void *context)
{
	struct probe *probe = context;

	for (int i = 0; i < 100; i++) {
		int id = sbmon_subscribe(probe->mon, SBMON_COMM, check_alone, probe);

		make_events(1);
		probe->wrong +=
			id <= 0 || sbmon_flush(probe->mon) || sbmon_unsubscribe(probe->mon, id);
	}
	return NULL;
}

static void any_thread_may_use_the_handle_even_while_it_stops(void **state)
{
	struct monitor *monitor;
	struct probe *probe = probe_new(&monitor, SBMON_COMM, NULL);
	pthread_t threads[4];
	int error;

	assert_ok(sbmon_start(probe->mon));
	for (size_t i = 0; i < 4; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, come_and_go, probe), 0);
	wait_until(probe->calls >= 100);
	error = sbmon_stop(probe->mon);
	for (size_t i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	assert_ok(error);
	assert_int_equal(probe->wrong, 0);
}

#define PAGES 300

struct faults {
	char *area;
	int inside, strangers;
};

static int on_fault(const struct sbmon_event *event, void *context)
{
	struct faults *faults = context;

	faults->strangers +=
		event->task->pid != getpid() || strcmp(event->sample->source->name, "faults") != 0;
	faults->inside += event->sample->address - (uintptr_t)faults->area < PAGES * 4096UL;
	return 0;
}

static void an_event_of_the_callers_reaches_its_own_callback(void **state)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_PAGE_FAULTS,
					.sample_period = 1,
					.sample_type = PERF_SAMPLE_ADDR };
	struct faults *faults = allocate(sizeof(*faults));
	struct monitor *monitor;
	struct probe *other = probe_new(&monitor, SBMON_COMM, OWN_THREAD);

	faults->area = mmap(NULL, PAGES * 4096UL, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	assert_ok(sbmon_add_event(monitor->mon, "faults", &attr, on_fault, faults));
	attr.config = PERF_COUNT_SW_ALIGNMENT_FAULTS;
	assert_ok(sbmon_add_event(monitor->mon, "never", &attr, count_call, other));
	assert_ok(sbmon_start(monitor->mon));
	for (size_t i = 0; i < PAGES; i++)
		faults->area[i * 4096] = 1;
	actor_run("exit=0");
	assert_int_equal(sbmon_add_event(monitor->mon, "late", &attr, count_call, other), -EBUSY);
	monitor_stop(monitor);
	munmap(faults->area, PAGES * 4096UL);

	assert_int_equal(faults->inside, PAGES);
	assert_int_equal(faults->strangers, 0);
	assert_int_equal(other->calls, 0);
}

static void an_attr_may_be_of_another_release(void **state)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY };
	struct sbmon *mon = monitor_new(SBMON_END, NULL, NULL)->mon;
	struct perf_event_attr *newer = allocate(sizeof(attr) + 8);
	char *oldest = allocate(PERF_ATTR_SIZE_VER0);

	memcpy(oldest, &attr, PERF_ATTR_SIZE_VER0);
	assert_ok(sbmon_add_event(mon, "oldest", (void *)oldest, count_call, NULL));
	*newer = attr;
	newer->size = sizeof(attr) + 8;
	assert_ok(sbmon_add_event(mon, "newer", newer, count_call, NULL));
	*(char *)(newer + 1) = 1;
	assert_int_equal(sbmon_add_event(mon, "unknown", newer, count_call, NULL), -E2BIG);
}

static void an_event_that_wants_data_mappings_repeats_no_fork(void **state)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.mmap_data = 1 };
	struct monitor *monitor = monitor_new(SBMON_FORK | SBMON_EXIT, NULL, NULL);
	struct child *child;

	assert_ok(sbmon_add_event(monitor->mon, "data", &attr, count_call, NULL));
	assert_ok(sbmon_start(monitor->mon));
	child = actor_start("exit=0");
	child_wait(child);
	monitor_stop(monitor);
	assert_string_equal(story(monitor, .pid = child->pid), "fork exit");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(they_run_one_at_a_time_on_one_thread),
		TEST(a_run_begins_is_ready_and_ends),
		TEST(the_tables_have_what_an_event_is_about),
		TEST(unsubscribe_waits_for_a_running_callback),
		TEST(a_callback_may_unsubscribe_itself_and_subscribe_others),
		TEST(a_callback_cannot_wait_but_may_ask_to_stop),
		TEST(a_failing_callback_is_disabled_and_reported),
		TEST(a_late_subscriber_gets_the_programs_that_it_needs),
		TEST(any_thread_may_use_the_handle_even_while_it_stops),
		TEST(an_event_of_the_callers_reaches_its_own_callback),
		TEST(an_attr_may_be_of_another_release),
		TEST(an_event_that_wants_data_mappings_repeats_no_fork),
	};

	return RUN_TESTS(tests, argc, argv);
}
