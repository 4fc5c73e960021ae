// SPDX-License-Identifier: GPL-2.0-only
/* Some kernels skip a switch now and then. To force that, the program is detached for a moment. */
#include <bpf/bpf.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/meter.h"
#include "support/process.h"
#include "support/test.h"

#define PAGES 5000
#define OTHER_FAULTS 50
#define MAX_DESCRIPTOR 1024
/* Twice as many as the table of departures has lines. Emulation would take minutes for them. */
#define PASSING_THREADS (in_guest() ? 10 : 16384)

/* The descriptor of the program that is linked at @fd, if that is the counters' for switches. */
static int switch_program(int fd)
{
	struct bpf_prog_info program = {};
	struct bpf_link_info link = {};
	__u32 size = sizeof(link);
	char kind[32] = "";
	int opened;

	if (readlink(format("/proc/self/fd/%d", fd), kind, sizeof(kind) - 1) < 0 ||
	    !strstr(kind, "bpf_link"))
		return -1;
	assert_sys(bpf_obj_get_info_by_fd(fd, &link, &size));
	opened = (int)assert_sys(bpf_prog_get_fd_by_id(link.prog_id));
	size = sizeof(program);
	assert_sys(bpf_obj_get_info_by_fd(opened, &program, &size));
	if (!strcmp(program.name, "sbmon_count_swi"))
		return opened;
	close(opened);
	return -1;
}

static bool is_asleep(const struct child *child)
{
	return strstr(read_file(format("/proc/%d/wchan", child->pid)), "pipe");
}

static void restore_affinity(void *cpus)
{
	sched_setaffinity(0, sizeof(cpu_set_t), cpus);
}

static void stay_on_first_cpu(void)
{
	cpu_set_t *before = allocate(sizeof(*before)), first = {};

	assert_sys(sched_getaffinity(0, sizeof(*before), before));
	defer(restore_affinity, before);
	CPU_SET(0, &first);
	assert_sys(sched_setaffinity(0, sizeof(first), &first));
}

static const char *switches_of(const struct child *child)
{
	return strstr(read_file(format("/proc/%d/status", child->pid)), "\nvoluntary");
}

/*
 * At a real-time priority, the child should keep its CPU until the program is back.
 * Returns whether it did: it can still wait for a pipe's lock, or be preempted.
 */
static bool wake_unseen(struct child *child)
{
	const char *before = switches_of(child);
	int link = MAX_DESCRIPTOR, program = -1, again;

	/* The newest handle has the highest descriptors. */
	while (program < 0 && link)
		program = switch_program(--link);
	assert_true(program >= 0);
	assert_sys(sched_setscheduler(child->pid, SCHED_FIFO, &(struct sched_param){ 1 }));
	assert_sys(dup2(program, link));
	child_go(child);
	child_number(child);
	again = (int)assert_sys(bpf_raw_tracepoint_open(NULL, program));
	assert_sys(dup2(again, link));
	close(again);
	close(program);
	return !strcmp(switches_of(child), before);
}

/* Returns false if more than the one switch went unseen, which is rightly a loss. */
static bool check_unseen_turn(void)
{
	struct child *child =
		actor_start("cpu=1 tid wait tid wait touch=%d tid repeat [ spin=1 ]", PAGES);
	uint64_t stolen, before, after;
	struct meter *meter;

	child_number(child);
	meter = meter_start(TARGET(.pids = format("%d", child->pid)), COUNT());
	stolen = stolen_ns();
	before = cpu_clock_of(child->pid);
	child_go(child);
	child_number(child);
	wait_until(is_asleep(child));
	actor_run("repeat=%d [ thread [ sleep=0 ] join ]", PASSING_THREADS);

	if (!wake_unseen(child)) {
		assert_sys(kill(child->pid, SIGKILL));
		monitor_stop(meter->monitor);
		return false;
	}
	assert_sys(kill(child->pid, SIGSTOP));
	wait_until(strstr(read_file(format("/proc/%d/stat", child->pid)), ") T "));
	meter_stop(meter);
	after = cpu_clock_of(child->pid);
	assert_in_range(meter_total(meter, FAULTS), PAGES, PAGES + OTHER_FAULTS);
	assert_time_with_slack(meter_total(meter, CPU_TIME), after - before,
			       1000000 + stolen_ns() - stolen);
	return true;
}

static void an_unseen_turn_is_rebuilt_after_a_long_sleep(void **state)
{
	stay_on_first_cpu();
	/* Or attaching again would wait for RCU, as the tracepoint's first program. */
	meter_start(NULL, COUNT(.events = "cs"));
	for (int tries = 1; !check_unseen_turn(); tries++)
		assert_true(tries < 5);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(an_unseen_turn_is_rebuilt_after_a_long_sleep),
	};

	return RUN_TESTS(tests, argc, argv);
}
