// SPDX-License-Identifier: GPL-2.0-only
/* The machine changes under a run, or is set up in an unusual way. */
#include <bpf/bpf.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "support/monitor.h"
#include "support/process.h"
#include "support/prog.h"
#include "support/settings.h"
#include "support/test.h"

#define AS_NOBODY "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"
#define WITH_CAPS(list) AS_NOBODY, "--inh-caps", list, "--ambient-caps", list
#define PARANOID "/proc/sys/kernel/perf_event_paranoid"

/* Its exit status comes from BPF, so both ways into the CPU's ring work. */
static void check_cpu_is_watched(struct monitor *monitor, int cpu)
{
	struct child *child = actor_start("cpu=%d load=here exit=%d", cpu, cpu);

	child_wait(child);
	assert_ok(sbmon_flush(monitor->mon));
	assert_int_equal(only_seen(monitor, .pid = child->pid, .name = "here")->cpu, cpu);
	assert_int_equal(only_seen(monitor, .pid = child->pid, .last = true)->status, cpu << 8);
}

/* A CPU on its way down is online and unwatched too, so gaps are counted from here on. */
static void bring_up(struct monitor *monitor, int cpu)
{
	size_t gaps;

	assert_ok(sbmon_flush(monitor->mon));
	gaps = count_seen(monitor, .kind = SBMON_LOST);
	set_online(cpu, true);
	wait_until(count_seen(monitor, .kind = SBMON_LOST) > gaps);
	assert_ok(sbmon_flush(monitor->mon));
}

static void cpus_come_up_and_are_cycled(void **state)
{
	struct monitor *monitor;

	set_online(1, false);
	monitor = monitor_start(SBMON_BPF_LOAD | SBMON_EXIT, NULL, NULL);
	check_cpu_is_watched(monitor, 2);
	check_cpu_is_watched(monitor, 3);
	assert_int_equal(count_seen(monitor, .kind = SBMON_LOST), 0);

	bring_up(monitor, 1);
	check_cpu_is_watched(monitor, 1);

	set_online(2, false);
	check_cpu_is_watched(monitor, 3);
	bring_up(monitor, 2);
	for (int cpu = 0; cpu < 4; cpu++)
		check_cpu_is_watched(monitor, cpu);
	monitor_stop(monitor);
}

struct sequence {
	pid_t pid;
	long next, breaks, lost_records;
};

/* It keeps no events, so that it stays ahead of the flood. */
static int follow(const struct sbmon_event *event, void *context)
{
	struct sequence *sequence = context;

	if (event->kind == SBMON_LOST) {
		sequence->lost_records += event->lost->cause != SBMON_LOSS_CPUS;
	} else if (event->task->pid == sequence->pid) {
		long number = strtol(event->task->comm, NULL, 10);

		sequence->breaks += number != sequence->next;
		sequence->next = number + 1;
	}
	return 0;
}

static void other_cpus_lose_and_repeat_nothing_during_hotplug(void **state)
{
	struct sequence *sequence = allocate(sizeof(*sequence));
	struct monitor *monitor = monitor_new(SBMON_END, OPTS(.ring_pages = 4096), NULL);
	struct child *child = actor_start("cpu=0 wait tid repeat [ name=# spin=0 ]");

	sequence->pid = child->pid;
	assert_ok(sbmon_subscribe(monitor->mon, SBMON_COMM | SBMON_LOST, follow, sequence));
	assert_ok(sbmon_start(monitor->mon));
	child_go(child);
	child_number(child);
	for (int round = 1; round <= 3; round++) {
		set_online(3, false);
		bring_up(monitor, 3);
	}
	kill(child->pid, SIGKILL);
	monitor_stop(monitor);

	assert_int_equal(sequence->lost_records, 0);
	assert_int_equal(sequence->breaks, 0);
	assert_int_not_equal(sequence->next, 0);
}

/* Of one program that was there, and of one that is loaded during the run. */
static void check_programs_are_named(uint32_t nr_ranges)
{
	int old = assert_sys(prog_load("old")), new;
	struct monitor *monitor = monitor_start(SBMON_BPF_EVENTS | SBMON_SCANNED, NULL, NULL);

	new = assert_sys(prog_load("new"));
	assert_ok(sbmon_flush(monitor->mon));
	close(old);
	close(new);
	wait_until(count_seen(monitor, .kind = SBMON_BPF_UNLOAD, .name = "new"));
	assert_string_equal(story(monitor, .name = "old"), "load unload");
	assert_string_equal(story(monitor, .name = "new", .pid = getpid()), "load unload");
	assert_int_equal(only_seen(monitor, .kind = SBMON_BPF_LOAD, .name = "new")->prog.nr_ranges,
			 nr_ranges);
	assert_contains(run_sbmon("--", "false")->out, "status 1");
}

static void programs_are_named_without_the_jit(void **state)
{
	set_file("/proc/sys/net/core/bpf_jit_enable", "0");
	check_programs_are_named(0);
}

static void programs_are_named_with_hidden_addresses(void **state)
{
	set_file("/proc/sys/kernel/kptr_restrict", "2");
	check_programs_are_named(1);
}

static void without_btf_all_works_that_needs_no_program(void **state)
{
	struct outcome *outcome;

	set_mount("tmpfs", "/sys/kernel/btf");

	outcome = run_sbmon("-a", "--bpf-events", "--", "actor", "load=seen");
	assert_int_equal(outcome->status, 0);
	assert_contains(outcome->out, "seen");

	outcome = run_sbmon("-j", "--", "actor", "fork [ ] join");
	assert_int_equal(outcome->status, 0);
	assert_contains(outcome->out, "\"fork\"");
	assert_contains(outcome->out, "\"status\":null");
	assert_contains(outcome->err, "BTF");

	assert_true(sbmon_start(monitor_new(SBMON_EXIT, NULL, NULL)->mon) < 0);
	assert_contains(sbmon_error(), "BTF");
}

static void an_ordinary_user_watches_their_own_command(void **state)
{
	struct outcome *outcome;

	set_file(PARANOID, "2");
	outcome = run_ok(
		ARGV(AS_NOBODY, "sbmon", "--tasks", "--", "actor", "fork [ name=kid ] join"));
	assert_contains(outcome->out, "kid");
	assert_contains(outcome->out, "child of");

	outcome = run_program(ARGV(AS_NOBODY, "sbmon", "-a", "--", "true"));
	assert_int_equal(outcome->status, 1);
	assert_contains(outcome->err, "CAP_PERFMON");

	set_file(PARANOID, "3");
	outcome = run_program(ARGV(AS_NOBODY, "sbmon", "--tasks", "--", "true"));
	assert_int_equal(outcome->status, 1);
	assert_contains(outcome->err, "perf_event_paranoid");
}

static void two_capabilities_are_enough(void **state)
{
	struct outcome *outcome;

	set_file(PARANOID, "2");
	outcome = run_ok(ARGV(WITH_CAPS("+bpf,+perfmon"), "sbmon", "-a", "--", "actor",
			      "load=seen fork [ exit=3 ] join"));
	assert_contains(outcome->out, "seen");
	assert_contains(outcome->out, "status 3");

	outcome = run_ok(ARGV(WITH_CAPS("+bpf,+perfmon"), "sbmon", "--", "actor", "load=seen"));
	assert_contains(outcome->out, "seen");

	outcome = run_ok(ARGV(WITH_CAPS("+perfmon"), "sbmon", "-a", "--", "true"));
	assert_contains(outcome->out, "exec");
	assert_contains(outcome->err, "CAP_BPF");
}

static size_t count_bpf_objects(void)
{
	int (*const next[])(__u32, __u32 *) = { bpf_prog_get_next_id, bpf_map_get_next_id,
						bpf_link_get_next_id };
	size_t count = 0;

	for (size_t kind = 0; kind < 3; kind++)
		for (uint32_t id = 0; !next[kind](id, &id);)
			count++;
	return count;
}

/* Its first line of output tells that it has started. */
static void kill_while_starting(char *const *argv, uint64_t moments)
{
	uint64_t start = now_ns(), whole_ms = 0;

	for (uint64_t moment = 0; moment < moments; moment++) {
		struct child *child = child_start(argv);

		if (moment) {
			sleep_ms(whole_ms * moment / moments);
		} else {
			child_line(child);
			whole_ms = (now_ns() - start) / 1000000;
		}
		kill(child->pid, SIGKILL);
		child_wait(child);
		/* A command that still waited for its start would hold the pipe open. */
		while (fgetc(child->output) != EOF)
			continue;
	}
	wait_until(count_bpf_objects() == 0);
	assert_string_equal(read_file("/proc/sys/kernel/bpf_stats_enabled"), "0\n");
}

static void sigkill_at_any_moment_leaves_nothing(void **state)
{
	kill_while_starting(ARGV("sbmon", "-q", "--", "actor", "tid", "wait"), 6);
	kill_while_starting(ARGV("sbmon", "stat", "-e", "cs,faults:u", "actor", "tid", "wait"), 3);
	kill_while_starting(ARGV("sbmon", "record", "--wakers", "-o", scratch("profile"), "actor",
				 "tid", "wait"),
			    3);
	kill_while_starting(ARGV("sbmon", "top", "-I", "10", "--view", "all"), 2);
	kill_while_starting(ARGV("sh", "-c", "exec sbmon serve 2>&1"), 2);
	kill_while_starting(ARGV("sbmon", "doctor"), 2);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(cpus_come_up_and_are_cycled),
		TEST(other_cpus_lose_and_repeat_nothing_during_hotplug),
		TEST(programs_are_named_without_the_jit),
		TEST(programs_are_named_with_hidden_addresses),
		TEST(without_btf_all_works_that_needs_no_program),
		TEST(an_ordinary_user_watches_their_own_command),
		TEST(two_capabilities_are_enough),
		TEST(sigkill_at_any_moment_leaves_nothing),
	};

	return RUN_TESTS(tests, argc, argv);
}
