// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <ftw.h>
#include <mntent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cgroup.h"
#include "test.h"

static const char *mount_point, *own_path;

static const char *find_mount(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const char *v1 = NULL, *v2 = NULL;

	for (struct mntent *entry; mounts && (entry = getmntent(mounts));) {
		if (!v1 && !strcmp(entry->mnt_type, "cgroup") && hasmntopt(entry, "perf_event"))
			v1 = format("%s", entry->mnt_dir);
		if (!v2 && !strcmp(entry->mnt_type, "cgroup2"))
			v2 = format("%s", entry->mnt_dir);
	}
	endmntent(mounts);
	if (!v1 && !v2)
		fail_msg("no cgroup hierarchy is mounted");
	return v1 ?: v2;
}

/* Tells whether the cgroup is gone. */
static bool evict_and_remove(const char *folder)
{
	char *next = read_file(format("%s/cgroup.procs", folder));

	for (pid_t pid; (pid = (pid_t)strtol(next, &next, 10)) > 0;) {
		if (pid == getpid())
			write_file(format("%s/cgroup.procs", mount_point), "0");
		else
			kill(pid, SIGKILL);
	}
	return !rmdir(folder);
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	if (type == FTW_DP)
		wait_until(!rmdir(path) || evict_and_remove(path));
	return 0;
}

static void remove_all(void *folder)
{
	nftw(folder, remove_one, 16, FTW_DEPTH | FTW_PHYS);
	own_path = NULL;
}

static void make_own(void)
{
	char *folder;

	if (own_path)
		return;
	mount_point = find_mount();
	folder = format("%s/sbmon-test-XXXXXX", mount_point);
	assert_non_null(mkdtemp(folder));
	own_path = strrchr(folder, '/');
	defer(remove_all, folder);
	assert_sys(chmod(folder, 0755));
}

const char *test_cgroup_mount(void)
{
	make_own();
	return mount_point;
}

char *test_cgroup_path(const char *name)
{
	make_own();
	return format("%s%s%s", own_path, *name ? "/" : "", name);
}

char *test_cgroup_folder(const char *name)
{
	return format("%s%s", test_cgroup_mount(), test_cgroup_path(name));
}

uint64_t test_cgroup_make(const char *name)
{
	const char *folder = test_cgroup_folder(name);
	struct stat status;

	if (*name)
		assert_sys(mkdir(folder, 0755));
	assert_sys(stat(folder, &status));
	return status.st_ino;
}

/* A task that has been waited for may stay in its cgroup for a moment more. */
void test_cgroup_remove(const char *name)
{
	const char *folder = test_cgroup_folder(name);
	int result;

	wait_until(!(result = rmdir(folder)) || errno != EBUSY);
	assert_sys(result);
}

void test_cgroup_move(const char *name, pid_t pid)
{
	write_file(format("%s/cgroup.procs", test_cgroup_folder(name)), format("%d", pid));
}
