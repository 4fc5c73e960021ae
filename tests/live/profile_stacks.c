// SPDX-License-Identifier: GPL-2.0-only
/* Are stacks whole, and their names right? */
#include <dlfcn.h>
#include <elfutils/libdw.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "support/cgroup.h"
#include "support/process.h"
#include "support/recording.h"
#include "support/test.h"
#include "util.h"

#define WAITER(...) ARGV(workload("waiter"), __VA_ARGS__)
#define ASLEEP IN(INTERRUPTIBLE)

static size_t occurrences(const char *text, const char *part)
{
	size_t count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

static void assert_starts(const char *stack, const char *start)
{
	if (strncmp(stack, start, strlen(start)) != 0)
		fail_msg("%s does not start with %s", stack, start);
}

static void check_chain(const char *program)
{
	uint64_t *truth;
	struct recording *recording =
		record_command(WAITS_ONLY, ARGV(workload(program), "chain"), &truth);
	const struct taken *sleep = sum_of(recording, .states = ASLEEP).heaviest;

	assert_starts(sleep->stack, ";_start;");
	assert_contains(sleep->stack, ";main;chain;outer;inner;");
	assert_contains(sleep->stack, ";do_syscall_64;");
	assert_contains(sleep->stack, ";hrtimer_nanosleep;");
	assert_within_percent(sum_of(recording, .stack = ";inner;").period, truth[0], 5);
}

static void chain_without_frame_pointers(void **state)
{
	check_chain("waiter");
}

static void chain_with_frame_pointers(void **state)
{
	check_chain("waiter-pointers");
}

static void chain_with_only_debug_frame(void **state)
{
	check_chain("waiter-debug-frame");
}

static void chain_with_only_frame_pointers(void **state)
{
	check_chain("waiter-no-tables");
}

static void every_path_has_its_stack(void **state)
{
	/* An emulated CPU may stall inside the scheduler, and leave little of a sleep. */
	struct recording *recording =
		record_command(PROFILE(.events = "dummy", .flags = SBMON_PROFILE_OFF_CPU,
				       .threshold_ns = in_guest() ? 1 : MS),
			       WAITER("paths"), NULL);
	bool *seen = allocate(4096 * sizeof(*seen));
	size_t distinct = 0;

	for (size_t i = 0; i < recording->nr_samples; i++) {
		const char *at = strstr(recording->samples[i].stack, ";walk_paths;left;");
		unsigned int path = 0, levels = 0;

		if (!at || !strstr(at, "nanosleep"))
			continue;
		for (at += strlen(";walk_paths;left"); at[1] == 'l' || at[1] == 'r';
		     at = strchr(at + 1, ';'))
			path |= (at[1] == 'r') << levels++;
		assert_int_equal(levels, 12);
		distinct += !seen[path];
		seen[path] = true;
	}
	assert_int_equal(distinct, 4096);
	assert_int_equal(recording->monitor->lost, 0);
}

static const char *stack_at_depth(int depth)
{
	uint64_t *ids;
	struct recording *recording =
		record_command(WAITS_ONLY, WAITER("deep", format("%d", depth)), &ids);
	const struct taken *sleep =
		sum_of(recording, .stack = ";descend;", .states = ASLEEP).heaviest;

	assert_int_equal(sleep->pid, ids[0]);
	assert_int_equal(sleep->tid, ids[1]);
	return sleep->stack;
}

static void deep_stacks_are_whole(void **state)
{
	static const int depths[] = { 31, 32, 33, 200, 1000 };

	for (size_t i = 0; i < ARRAY_SIZE(depths); i++) {
		const char *stack = stack_at_depth(depths[i]);

		assert_int_equal(occurrences(stack, ";descend;"), depths[i]);
		assert_contains(stack, ";go_deep;descend;");
		assert_null(strstr(stack, "[cut]"));
	}
}

static void too_many_frames_are_marked(void **state)
{
	const char *stack = stack_at_depth(3000);

	assert_starts(stack, ";[cut];descend;");
	assert_in_range(occurrences(stack, ";descend;"), 2040, 2048);
}

static const char *stack_of_sleep(char *const *argv)
{
	return sum_of(record_command(WAITS_ONLY, argv, NULL), .states = ASLEEP).heaviest->stack;
}

static void an_untouched_buffer_is_crossed(void **state)
{
	const char *stack = stack_of_sleep(WAITER("with_buffer", "100"));

	assert_starts(stack, ";_start;");
	assert_contains(stack, ";main;with_buffer;outer;inner;");
}

static void too_many_bytes_are_marked(void **state)
{
	assert_starts(stack_of_sleep(WAITER("with_buffer", "200")),
		      ";[cut];with_buffer;outer;inner;");
}

static void a_signal_frame_is_crossed(void **state)
{
	const char *stack = stack_of_sleep(WAITER("interrupted"));

	assert_contains(stack, ";main;interrupted;");
	assert_contains(stack, ";on_signal;outer;inner;");
}

static char *copy_of(const char *program, const char *name)
{
	run_ok(ARGV("cp", workload(program), scratch(name)));
	return scratch(name);
}

static void a_replaced_binary_lends_no_names(void **state)
{
	char *path = copy_of("waiter", "program");
	struct recording *recording = recording_start(
		NULL, TARGET(.command = ARGV(path, "children", workload("waiter-plugin.so"))),
		WAITS_ONLY);

	assert_ok(sbmon_wait(recording->monitor->mon));
	copy_of("waiter-other", "program");
	recording_stop(recording);

	assert_int_equal(sum_of(recording, .stack = ";main;once;original_nap;").threads, 199);
	assert_int_equal(sum_of(recording, .stack = ";main;plugin;plugin_nap;").threads, 1);
	assert_int_equal(sum_of(recording, .stack = "other_nap").samples, 0);
	assert_int_equal(recording->nr_threads, 201);
}

/* By the time that its only stack is read, neither its path nor /proc leads to its file. */
static void a_binary_replaced_before_the_start_is_unwound(void **state)
{
	struct child *child = child_start(ARGV(copy_of("waiter", "program"), "crowd", "0"));
	struct recording *recording;
	const char *stack;

	child_number(child);
	run_ok(ARGV("mv", copy_of("waiter-pointers", "new"), scratch("program")));
	recording = recording_start(NULL, TARGET(.pids = format("%d", child->pid)), WAITS_ONLY);
	sleep_ms(50);
	monitor_pause(recording->monitor);
	child_wait(child);
	monitor_resume(recording->monitor);
	recording_stop(recording);
	stack = sum_of(recording, .states = ASLEEP).heaviest->stack;
	assert_starts(stack, ";_start;");
	assert_contains(stack, ";main;crowd;");
}

static _Atomic enum {
	PROMPT,
	SLOW,
	BLOCKED
} reading;
static _Atomic bool delayed;

/* Takes libdw's place, and can be as slow as a huge file, or as one on a dead server. */
Dwarf_CFI *dwarf_getcfi_elf(Elf *elf)
{
	Dwarf_CFI *(*real)(Elf *) = dlsym(RTLD_NEXT, __func__);

	/* A worker that is waited for has nice -20, and would starve the workload by spinning. */
	sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){});
	for (; reading != PROMPT; reading == SLOW ? sched_yield() : usleep(100000))
		delayed = true;
	sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){});
	return real(elf);
}

static void end_delay(void *unused)
{
	reading = PROMPT;
	delayed = false;
}

/* Meanwhile, the children's records fill the rings several times over. */
static void slow_unwinding_loses_no_records(void **state)
{
	const size_t children = in_guest() ? 250 : 3000;
	struct child *child = child_start(ARGV(
		"sh", "-c", format("read x; exec %s churn %zu", workload("waiter"), children)));
	struct recording *recording =
		recording_start(OPTS(.ring_pages = in_guest() ? 2 : 16),
				TARGET(.pids = format("%d", child->pid)), WAITS_ONLY);

	defer(end_delay, NULL);
	reading = SLOW;
	sleep_ms(10);
	assert_sys(write(child->input, "\n", 1));
	wait_until(delayed);
	child_number(child);
	child_wait(child);
	reading = PROMPT;
	recording_stop(recording);
	assert_int_equal(recording->lost[SBMON_LOSS_RECORDS], 0);
	assert_int_equal(recording->nr_threads, children + 2);
	assert_true(sum_of(recording, .stack = ";main;churn;original_nap;").period >= 900 * MS);
}

static void a_blocked_read_cuts_the_stack_and_the_run_goes_on(void **state)
{
	struct recording *recording;
	struct sum sleep;

	defer(end_delay, NULL);
	reading = BLOCKED;
	recording = recording_start(NULL, TARGET(.command = WAITER("chain")), WAITS_ONLY);
	assert_ok(sbmon_flush(recording->monitor->mon));
	assert_ok(sbmon_wait(recording->monitor->mon));
	recording_stop(recording);

	sleep = sum_of(recording, .stack = "hrtimer_nanosleep", .states = ASLEEP);
	assert_true(delayed);
	assert_starts(sleep.heaviest->stack, ";[cut];");
	assert_in_range(recording->lost[SBMON_LOSS_STACKS], sleep.samples, recording->nr_samples);
	assert_int_equal(recording->nr_threads, 1);

	/* The worker that comes back last frees what the handle has left. */
	sbmon_free(recording->monitor->mon);
	recording->monitor->mon = NULL;
	reading = PROMPT;
	wait_until(!strstr(
		run_ok(ARGV("sh", "-c", format("cat /proc/%d/task/*/comm; :", getpid())))->out,
		"sbmon"));
}

static void a_container_has_its_own_names(void **state)
{
	struct child *child = child_start(
		ARGV(copy_of("waiter", "program"), "contained", workload("waiter-other")));
	struct recording *recording;
	uint64_t truth;

	test_cgroup_make("outer");
	recording = recording_start(NULL, TARGET(.cgroups = test_cgroup_path("outer")), WAITS_ONLY);
	test_cgroup_make("outer/inner");
	test_cgroup_move("outer/inner", child->pid);
	child_go(child);
	truth = child_number(child);
	assert_int_equal(child_wait(child), 0);
	recording_stop(recording);

	assert_contains(sum_of(recording, .stack = "nanosleep").heaviest->stack, ";other_nap;");
	assert_within_percent(sum_of(recording, .stack = ";main;once;other_nap;").period, truth, 5);
	assert_int_equal(sum_of(recording, .stack = "original_nap").samples, 0);
}

static void running_code_has_whole_stacks(void **state)
{
	uint64_t *truth;
	struct recording *recording = record_command(
		PROFILE(.events = "cpu-clock", .frequency = 499, .flags = SBMON_PROFILE_STACKS),
		WAITER("spin", "1000"), &truth);
	struct sum burning = sum_of(recording, .stack = ";burn;");

	assert_int_equal(sum_of(recording, .stack = ";main;spin;burn;").samples, burning.samples);
	assert_starts(burning.heaviest->stack, ";_start;");
	/* The kernel's count of its time, and its own. Either may be the larger on a busy host. */
	assert_in_range(sum_of(recording).period, MIN(truth[1], truth[2]) * 85 / 100,
			MAX(truth[1], truth[2]) * 115 / 100);
	assert_true(burning.period > sum_of(recording).period * 3 / 4);
	assert_int_equal(sum_of(recording, .tid = (int32_t)truth[0]).samples,
			 recording->nr_samples);
}

static void without_stacks_a_sample_has_one_frame(void **state)
{
	struct recording *recording = record_command(PROFILE(), WAITER("spin", "300"), NULL);

	assert_string_equal(sum_of(recording, .stack = "burn").heaviest->stack, ";burn;");
	assert_int_equal(recording->nr_threads, 0);
}

static void an_unloaded_bpf_program_has_its_name(void **state)
{
	struct recording *recording =
		record_command(PROFILE(.flags = SBMON_PROFILE_OFF_CPU), WAITER("in_bpf"), NULL);
	struct sum inside = sum_of(recording, .stack = "countdown;", .states = IN(RUNNING));

	assert_contains(inside.heaviest->stack, ";main;in_bpf;");
	assert_true(inside.period >
		    sum_of(recording, .stack = ";bpf_test_run;", .states = IN(RUNNING)).period / 2);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(chain_without_frame_pointers),
		TEST(chain_with_frame_pointers),
		TEST(chain_with_only_debug_frame),
		TEST(chain_with_only_frame_pointers),
		TEST(every_path_has_its_stack),
		TEST(deep_stacks_are_whole),
		TEST(too_many_frames_are_marked),
		TEST(an_untouched_buffer_is_crossed),
		TEST(too_many_bytes_are_marked),
		TEST(a_signal_frame_is_crossed),
		TEST(a_replaced_binary_lends_no_names),
		TEST(a_binary_replaced_before_the_start_is_unwound),
		TEST(slow_unwinding_loses_no_records),
		TEST(a_blocked_read_cuts_the_stack_and_the_run_goes_on),
		TEST(a_container_has_its_own_names),
		TEST(running_code_has_whole_stacks),
		TEST(without_stacks_a_sample_has_one_frame),
		TEST(an_unloaded_bpf_program_has_its_name),
	};

	return RUN_TESTS(tests, argc, argv);
}
