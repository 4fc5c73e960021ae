// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <malloc.h>
#include <string.h>

#include "prog.h"
#include "tables.h"
#include "test.h"

#define MAX_PROGS 8192
#define MAX_FDS 256

struct ids {
	size_t count;
	uint32_t all[MAX_PROGS];
};

size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

size_t progs_in_table(struct sbmon *mon, const char *name)
{
	size_t count = 0;

	for (const struct sbmon_prog *prog = NULL; (prog = sbmon_next_prog(mon, prog));)
		count += !strcmp(prog->name, name);
	return count;
}

size_t threads_in_table(struct sbmon *mon, pid_t pid)
{
	size_t count = 0;

	for (const struct sbmon_task *task = NULL; (task = sbmon_next_task(mon, task));)
		count += task->pid == pid;
	return count;
}

static struct ids *progs_in_kernel(const char *name)
{
	struct ids *ids = allocate(sizeof(*ids));

	for (uint32_t id = 0; ids->count < MAX_PROGS && !bpf_prog_get_next_id(id, &id);) {
		int fd = bpf_prog_get_fd_by_id(id);
		struct bpf_prog_info info = prog_info(fd);

		if (!strcmp(info.name, name))
			ids->all[ids->count++] = id;
		if (fd >= 0)
			close(fd);
	}
	return ids;
}

size_t stop_when_progs_are_steady(struct monitor *monitor, const char *name)
{
	struct ids *before, *ids = progs_in_kernel(name);

	do {
		before = ids;
		sleep_ms(10);
		ids = progs_in_kernel(name);
	} while (ids->count != before->count ||
		 memcmp(ids->all, before->all, sizeof(ids->all)) != 0);

	monitor_stop(monitor);
	assert_int_equal(progs_in_table(monitor->mon, name), ids->count);
	for (size_t i = 0; i < ids->count; i++)
		assert_non_null(sbmon_find_prog(monitor->mon, ids->all[i]));
	return ids->count;
}

bool holds_prog(uint32_t id)
{
	for (int fd = 0; fd < MAX_FDS; fd++) {
		char path[32], kind[32] = "";

		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
		if (readlink(path, kind, sizeof(kind) - 1) > 0 &&
		    !strcmp(kind, "anon_inode:bpf-prog") && prog_info(fd).id == id)
			return true;
	}
	return false;
}

size_t heap_in_use(void)
{
	if (__sanitizer_get_current_allocated_bytes)
		return __sanitizer_get_current_allocated_bytes();
	return mallinfo2().uordblks + mallinfo2().hblkhd;
}
