/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Cgroups for tests, in the hierarchy that has the perf_event controller. Each
 * is named relative to one that is the test's own, as in "a/b"; "" is that one.
 * When the test ends, their tasks are killed and they are removed.
 */
#ifndef TESTS_SUPPORT_CGROUP_H
#define TESTS_SUPPORT_CGROUP_H

#include <stdint.h>
#include <sys/types.h>

/* Where the hierarchy is mounted. */
const char *test_cgroup_mount(void);
/* As sbmon prints it, and in the file system. The cgroup need not exist. */
char *test_cgroup_path(const char *name);
char *test_cgroup_folder(const char *name);

/* Returns its id. */
uint64_t test_cgroup_make(const char *name);
void test_cgroup_remove(const char *name);
void test_cgroup_move(const char *name, pid_t pid);

#endif
