// SPDX-License-Identifier: GPL-2.0-only
/* Runs share their PMU counters. A software event with a modifier takes the same path as cycles. */
#include <bpf/bpf.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/meter.h"
#include "support/process.h"
#include "support/test.h"

#define PAGES 5000
#define START_FAULTS 500

/* The kernel ignores config1 here. It sets this test's counters apart from all others. */
static char *own_event(void)
{
	return format("faults/config1=%d/u", getpid());
}

static struct bpf_map_info info_of(uint32_t id)
{
	struct bpf_map_info info = {};
	uint32_t size = sizeof(info);
	int fd = bpf_map_get_fd_by_id(id);

	if (fd >= 0) {
		bpf_obj_get_info_by_fd(fd, &info, &size);
		close(fd);
	}
	return info;
}

/* The id of the first map of this name that the process has a descriptor of; else 0. */
static uint32_t map_of(pid_t pid, const char *name)
{
	for (int fd = 0; fd < 256; fd++) {
		char line[128];
		FILE *info = fopen(format("/proc/%d/fdinfo/%d", pid, fd), "re");
		uint32_t id = 0;

		while (info && fgets(line, sizeof(line), info))
			if (!strncmp(line, "map_id:", strlen("map_id:")))
				id = strtoul(line + strlen("map_id:"), NULL, 10);
		if (info)
			fclose(info);
		if (id && !strcmp(info_of(id).name, name))
			return id;
	}
	return 0;
}

/* Its command prints a line once it counts. */
static struct child *start_run(const char *events)
{
	return child_start(ARGV(built("sbmon"), "stat", "-o", "/dev/null", "-e", events,
				workload("actor"), "tid wait"));
}

static uint32_t counters_of(struct child *run)
{
	uint32_t id;

	child_number(run);
	id = map_of(run->pid, "sbmon_pmu");
	assert_int_not_equal(id, 0);
	return id;
}

static void outlive_the_first(int signal)
{
	struct child *first = start_run(own_event()),
		     *toucher = actor_start("tid wait touch=5000 tid wait touch=5000"), *third;
	uint32_t counters = counters_of(first), directory = map_of(first->pid, "sbmon_shares_1");
	struct meter *second;

	child_number(toucher);
	second = meter_start(TARGET(.pids = format("%d", toucher->pid)),
			     COUNT(.events = own_event()));
	assert_int_equal(map_of(getpid(), "sbmon_pmu"), counters);
	child_go(toucher);
	child_number(toucher);

	if (signal)
		assert_sys(kill(first->pid, signal));
	assert_int_equal(child_wait(first), signal ? 128 + signal : 0);
	wait_until(!info_of(directory).id);
	third = start_run(own_event());
	assert_int_equal(counters_of(third), counters);
	assert_int_equal(child_wait(third), 0);

	assert_int_equal(child_wait(toucher), 0);
	meter_stop(second);
	assert_in_range(meter_total(second, 0), 2 * PAGES, 2 * PAGES + START_FAULTS);
	wait_until(!info_of(counters).id);
}

static void first_run_ends(void **state)
{
	outlive_the_first(0);
}

static void first_run_is_killed(void **state)
{
	outlive_the_first(SIGKILL);
}

static void runs_that_start_together_share(void **state)
{
	struct child *runs[4];
	uint32_t counters;

	for (int i = 0; i < 4; i++)
		runs[i] = start_run(own_event());
	counters = counters_of(runs[0]);
	for (int i = 1; i < 4; i++)
		assert_int_equal(counters_of(runs[i]), counters);
	for (int i = 0; i < 4; i++)
		assert_sys(kill(runs[i]->pid, SIGKILL));
	wait_until(!info_of(counters).id);
}

static void different_events_do_not(void **state)
{
	uint32_t alone = counters_of(start_run(own_event()));
	uint32_t grouped = counters_of(start_run(format("{%s,migrations}", own_event())));

	assert_int_not_equal(grouped, alone);
	assert_int_not_equal(counters_of(start_run(format("%sk", own_event()))), alone);
	assert_int_equal(counters_of(start_run(format("{%s,migrations},cs", own_event()))),
			 grouped);
}

/* A copy of a true directory, but without the flag that only an administrator can set. */
static void forged_directory_is_ignored(void **state)
{
	struct child *first = start_run(own_event());
	uint32_t counters = counters_of(first);
	struct bpf_map_info info = info_of(map_of(first->pid, "sbmon_shares_1"));
	int real = (int)assert_sys(bpf_map_get_fd_by_id(info.id));
	int held = (int)assert_sys(bpf_map_get_fd_by_id(counters));
	int forged = (int)assert_sys(bpf_map_create(info.type, info.name, info.key_size,
						    info.value_size, info.max_entries, NULL));
	void *key = allocate(info.key_size), *value = allocate(info.value_size);

	for (void *previous = NULL; !bpf_map_get_next_key(real, previous, key); previous = key) {
		assert_sys(bpf_map_lookup_elem(real, key, value));
		assert_sys(bpf_map_update_elem(forged, key, value, BPF_ANY));
	}
	close(real);
	assert_int_equal(child_wait(first), 0);
	wait_until(!info_of(info.id).id);
	assert_int_not_equal(counters_of(start_run(own_event())), counters);
	close(forged);
	close(held);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(first_run_ends),
		TEST(first_run_is_killed),
		TEST(runs_that_start_together_share),
		TEST(different_events_do_not),
		TEST(forged_directory_is_ignored),
	};

	return RUN_TESTS(tests, argc, argv);
}
