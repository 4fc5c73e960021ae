// SPDX-License-Identifier: GPL-2.0-only
/* A file that does not answer, as on FUSE or NFS, costs its own frames and nothing else. */
#include <fcntl.h>
#include <signal.h>
#include <sys/fanotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/process.h"
#include "support/test.h"

#define END_LIMIT_NS ((in_guest() ? 10 : 2) * 1000000000ULL)

static void close_group(void *group)
{
	close(*(int *)group);
}

/* From now on, whoever opens the file waits for a permission that never comes. */
static void stall(const char *path)
{
	int *group = allocate(sizeof(*group));

	*group = fanotify_init(FAN_CLASS_CONTENT | FAN_CLOEXEC, O_RDONLY);
	assert_sys(*group);
	defer(close_group, group);
	assert_sys(fanotify_mark(*group, FAN_MARK_ADD, FAN_OPEN_PERM, AT_FDCWD, path));
}

static pid_t start_sleeper(char *const *argv)
{
	struct child *child = child_start(argv);

	child_number(child);
	return child->pid;
}

/* It runs from a file system of its own, and its file is /proc/PID/exe. */
static pid_t start_sleeper_on_mount(void)
{
	mkdir(scratch("mount"), 0700);
	return start_sleeper(ARGV("unshare", "-m", "sh", "-c",
				  "mount -t tmpfs none $0 && cp $1 $0/other && exec $0/other hung",
				  scratch("mount"), workload("waiter-other")));
}

static bool has_begun(const char *dump)
{
	struct stat status;

	return !stat(dump, &status) && status.st_size;
}

/* LeakSanitizer stops every thread at the exit, and would wait for the stalled one for ever. */
static struct child *start_recorder(const char *option, const char *value)
{
	return child_start(ARGV("env", "ASAN_OPTIONS=detect_leaks=0", built("sbmon"), "record",
				"-q", "--off-cpu", "-e", "dummy", "-o", scratch("dump"), option,
				value));
}

static char *end_and_fold(struct child *recorder)
{
	uint64_t began = now_ns();

	kill(recorder->pid, SIGTERM);
	child_wait(recorder);
	assert_in_range(now_ns() - began, 0, END_LIMIT_NS);
	return run_ok(ARGV(built("sbmon"), "report", "--format", "folded", "-i", scratch("dump")))
		->out;
}

static void a_stall_before_the_start_leaves_other_processes_whole(void **state)
{
	pid_t stalled = start_sleeper_on_mount(),
	      sound = start_sleeper(ARGV(workload("waiter"), "hung"));
	struct child *recorder;
	char *stacks;

	stall(format("/proc/%d/exe", stalled));
	recorder = start_recorder("-p", format("%d,%d", stalled, sound));
	wait_until(has_begun(scratch("dump")));
	sleep_ms(in_guest() ? 8000 : 2000);
	stacks = end_and_fold(recorder);
	assert_contains(stacks, ";main;hung;");
	assert_contains(stacks, "other;[cut];");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(a_stall_before_the_start_leaves_other_processes_whole),
	};

	return RUN_TESTS(tests, argc, argv);
}
