// SPDX-License-Identifier: GPL-2.0-only
/* The names that only the recorder can learn are in the dump, whatever happens afterwards. */
#include <fcntl.h>
#include <sbmon/profile.h>
#include <sbmon/symbols.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/monitor.h"
#include "support/process.h"
#include "support/test.h"

#define assert_lacks(text, part) assert_null(strstr(text, part))

/* Records a shell script, in which $0 is a path that is free. Returns the dump's path. */
static char *record(const char *option, const char *script)
{
	char *dump = scratch("perf.data");

	run_ok(ARGV(built("sbmon"), "record", option, "-o", dump, "--", "sh", "-c", script,
		    scratch("program")));
	return dump;
}

static char *folded(const char *dump)
{
	return run_ok(ARGV(built("sbmon"), "report", "--format", "folded", "--comm",
			   "named|program", "-i", dump))
		->out;
}

/* Writing over a file keeps its inode, so not even an open descriptor has the old names. */
static void a_binary_that_is_overwritten_keeps_its_names(void **state)
{
	char *stacks = folded(record("--off-cpu", format("cp %s $0; $0; sleep 0.5; cp %s $0",
							 workload("named"), workload("impostor"))));

	assert_contains(stacks, ";main;genuine;");
	assert_lacks(stacks, "impostor;");
}

static void a_program_that_is_deleted_at_its_exit_keeps_its_stack(void **state)
{
	for (int run = 0; run < 3; run++)
		assert_contains(folded(record("--off-cpu",
					      format("cp %s $0; $0; rm $0", workload("named")))),
				";main;genuine;");
}

static void assert_each_life_has_its_names(const char *first, const char *second)
{
	char *stacks = folded(record(
		"--off-cpu", format("cp %s $0; $0; sleep 0.5; cp %s $0; $0; sleep 0.5; rm $0",
				    workload(first), workload(second))));

	assert_contains(stacks, ";main;genuine;");
	assert_contains(stacks, ";main;impostor;");
}

static void two_binaries_at_one_path_have_their_own_names(void **state)
{
	assert_each_life_has_its_names("named", "impostor");
}

static void even_without_build_ids(void **state)
{
	assert_each_life_has_its_names("named-no-id", "impostor-no-id");
}

static void a_private_mount_has_its_own_names(void **state)
{
	char *stacks = folded(record(
		"--off-cpu", format("cp %s $0; unshare -m sh -c 'mount --bind %s $0 && $0' $0",
				    workload("impostor"), workload("named"))));

	assert_contains(stacks, ";main;genuine;");
	assert_lacks(stacks, "impostor;");
}

/* The recorder is stopped while the program runs. The time of access shows that it has the file. */
static void even_if_only_the_parent_is_left(void **state)
{
	const char *inside =
		"mount --bind $1 $0; kill -STOP $2; $0; touch -a -d @0 $1; kill -CONT $2; "
		"for i in $(seq 500); do [ $(stat -c %X $1) = 0 ] || break; sleep 0.02; done";
	char *copy = scratch("copy"), *stacks;

	run_ok(ARGV("cp", workload("named"), copy));
	stacks = folded(record(
		"--off-cpu", format("touch $0; unshare -m sh -c '%s' $0 %s $PPID", inside, copy)));
	assert_contains(stacks, ";main;genuine;");
}

/* By the inode, as the path that /proc shows ends with its mount. */
static bool holds(pid_t pid, const char *path)
{
	struct stat wanted, status;
	char link[64];

	assert_sys(stat(path, &wanted));
	for (int fd = 0; fd < 1024; fd++) {
		snprintf(link, sizeof(link), "/proc/%d/fd/%d", pid, fd);
		if (!stat(link, &status) && status.st_ino == wanted.st_ino &&
		    status.st_dev == wanted.st_dev)
			return true;
	}
	return false;
}

/* Whether anyone has read it since forget_reads(). */
static bool was_read(const char *path)
{
	struct stat status;

	assert_sys(stat(path, &status));
	return status.st_atime;
}

static void forget_reads(const char *path)
{
	assert_sys(
		utimensat(AT_FDCWD, path, (struct timespec[]){ {}, { .tv_nsec = UTIME_OMIT } }, 0));
}

static void a_hidden_binary_is_read_when_its_process_joins_and_not_held(void **state)
{
	char *program = scratch("hidden"), *file = scratch("file"), *dump = scratch("perf.data");
	struct sbmon_save_opts save = { .size = sizeof(save), .path = dump };
	struct sbmon_profile_opts opts = { .size = sizeof(opts),
					   .events = "dummy",
					   .flags = SBMON_PROFILE_OFF_CPU };
	struct monitor *monitor = monitor_new(0, NULL, TARGET(.comm = "joined"));
	struct child *child;

	write_file(program, "");
	run_ok(ARGV("cp", workload("actor"), file));
	assert_ok(sbmon_profile(monitor->mon, &opts));
	assert_ok(sbmon_save(monitor->mon, &save));
	assert_ok(sbmon_start(monitor->mon));
	child = child_start(ARGV("unshare", "-m", "sh", "-c",
				 "mount --bind $1 $0 && exec $0 'tid wait name=joined wait'",
				 program, file));
	child_number(child);
	assert_ok(sbmon_flush(monitor->mon));
	assert_false(holds(getpid(), file));

	forget_reads(file);
	child_go(child);
	wait_until(was_read(file));
	wait_until(!holds(getpid(), file));
	assert_ok(sbmon_flush(monitor->mon));
	sleep_ms(20);
	assert_int_equal(child_wait(child), 0);
	monitor_stop(monitor);
	assert_contains(
		run_ok(ARGV(built("sbmon"), "report", "--format", "folded", "-i", dump))->out,
		";main;");
}

static void a_report_without_privileges_names_the_kernel(void **state)
{
	char *dump = record("--off-cpu", workload("named")), *expected = folded(dump);
	char *script = format("exec %s report --format folded --comm named -i - <%s", "$0", dump);

	assert_contains(expected, "hrtimer_nanosleep_[k]");
	/* In a user namespace, kallsyms shows no addresses. */
	assert_string_equal(run_ok(ARGV("unshare", "-U", "sh", "-c", script, built("sbmon")))->out,
			    expected);
}

/* The workload removes its map when it ends. */
static void jit_code_is_named_from_its_map(void **state)
{
	char *stacks = folded(record("-g", format("%s jit", workload("named"))));

	assert_contains(stacks, ";JS:*hot loop.js:1 ");
	assert_lacks(stacks, "discarded");
}

static void also_in_a_container_with_its_own_ids_and_tmp(void **state)
{
	const char *script =
		"unshare -mpf sh -c 'exec 3<$0; mount -t tmpfs tmp /tmp && cat <&3 >/tmp/named && "
		"chmod +x /tmp/named && /tmp/named jit' ";

	assert_contains(folded(record("-g", format("%s%s", script, workload("named")))),
			";JS:*hot loop.js:1 ");
}

static void a_map_that_is_older_than_its_process_is_ignored(void **state)
{
	char *stacks = folded(record("-g", format("%s stale-jit", workload("named"))));

	assert_contains(stacks, ".map] ");
	assert_lacks(stacks, "JS:");
}

static void the_vdso_has_names(void **state)
{
	assert_contains(folded(record("-g", format("%s vdso", workload("named")))), ";main;time ");
}

static void a_bpf_program_that_is_gone_has_its_name(void **state)
{
	assert_contains(folded(record("-g", format("%s bpf", workload("named")))),
			"_fleeting_[k] ");
}

struct longest {
	struct sbmon *mon;
	const struct sbmon_stack *stack;
	uint64_t ns;
};

static int keep_longest(const struct sbmon_event *event, void *context)
{
	struct longest *longest = context;

	if (event->sample->period <= longest->ns ||
	    sbmon_sample_state(event->sample) != SBMON_INTERRUPTIBLE)
		return 0;
	longest->ns = event->sample->period;
	return sbmon_sample_stack(longest->mon, event, &longest->stack);
}

static void an_embedder_gets_names_and_lines(void **state)
{
	struct sbmon_profile_opts opts = { .size = sizeof(opts),
					   .events = "dummy",
					   .flags = SBMON_PROFILE_OFF_CPU };
	struct monitor *monitor = monitor_new(0, NULL, TARGET(.command = ARGV(workload("named"))));
	struct longest *longest = allocate(sizeof(*longest));
	const struct sbmon_frame *frame = NULL;

	longest->mon = monitor->mon;
	assert_ok(sbmon_track_symbols(monitor->mon, NULL));
	assert_ok(sbmon_profile(monitor->mon, &opts));
	assert_ok(sbmon_subscribe(monitor->mon, SBMON_SAMPLE, keep_longest, longest));
	assert_ok(sbmon_start(monitor->mon));
	assert_ok(sbmon_wait(monitor->mon));

	assert_non_null(longest->stack);
	for (uint32_t i = 0; i < longest->stack->depth &&
			     !(frame && frame->function && !strcmp(frame->function, "genuine"));
	     i++)
		assert_ok(sbmon_name_frame(monitor->mon, longest->stack->frames[i],
					   SBMON_NAME_LINES, &frame));
	if (!frame || !frame->inlined)
		fail_msg("no frame has an inlined function");
	assert_string_equal(frame->inlined->function, "doze");
	assert_contains(frame->inlined->file, "workloads/named.c");
	assert_true(sbmon_name_frame(monitor->mon, UINT32_MAX, 0, &frame) < 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(a_binary_that_is_overwritten_keeps_its_names),
		TEST(a_program_that_is_deleted_at_its_exit_keeps_its_stack),
		TEST(two_binaries_at_one_path_have_their_own_names),
		TEST(even_without_build_ids),
		TEST(a_private_mount_has_its_own_names),
		TEST(even_if_only_the_parent_is_left),
		TEST(a_hidden_binary_is_read_when_its_process_joins_and_not_held),
		TEST(a_report_without_privileges_names_the_kernel),
		TEST(jit_code_is_named_from_its_map),
		TEST(also_in_a_container_with_its_own_ids_and_tmp),
		TEST(a_map_that_is_older_than_its_process_is_ignored),
		TEST(the_vdso_has_names),
		TEST(a_bpf_program_that_is_gone_has_its_name),
		TEST(an_embedder_gets_names_and_lines),
	};

	return RUN_TESTS(tests, argc, argv);
}
