// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "jit_map.h"
#include "live/proc.h"
#include "symbols/load.h"

/* Files get their times from a coarse clock, and some file systems keep only seconds. */
#define SLACK_SECONDS 1

static time_t start_of(int proc_fd, int32_t pid)
{
	struct proc_thread thread;

	if (proc_read_thread(proc_fd, pid, pid, &thread))
		return 0;
	return (read_clock(CLOCK_REALTIME) - read_clock(CLOCK_BOOTTIME) +
		(int64_t)thread.start_time) /
	       (int64_t)NSEC_PER_SEC;
}

static bool is_our_tmp(int fd)
{
	struct stat theirs, ours;

	return !fstat(fd, &theirs) && !stat("/tmp", &ours) && theirs.st_dev == ours.st_dev &&
	       theirs.st_ino == ours.st_ino;
}

/* A link must not lead out of the container, or the dump would get the host's secrets. */
static void find_tmp(struct jit_map *jit, int proc_fd, int32_t pid)
{
	struct open_how how = { .flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT };
	char name[32];
	int root_fd, tmp_fd;

	snprintf(name, sizeof(name), "%d/root", pid);
	root_fd = openat(proc_fd, name, (int)how.flags);
	if (root_fd < 0)
		return;
	tmp_fd = (int)syscall(SYS_openat2, root_fd, "/tmp", &how, sizeof(how));
	close(root_fd);
	if (tmp_fd >= 0 && !is_our_tmp(tmp_fd))
		jit->tmp_fd = dup_unpinned(tmp_fd);
	close_fd(&tmp_fd);
}

/* Keeps what is known if the process has gone. */
static void ask_process(struct jit_map *jit)
{
	int proc_fd = jit->binary->search->proc_fd;
	char name[32], status[4096], *uid, *pids;
	int32_t pid = jit->binary->key.pid;

	snprintf(name, sizeof(name), "%d/status", pid);
	read_text_at(proc_fd, name, status, sizeof(status));
	uid = strstr(status, "\nUid:");
	pids = strstr(status, "\nNSpid:");
	if (!uid)
		return;
	jit->uid = strtoul(uid + strlen("\nUid:"), NULL, 10);
	/* The last id is the one in its own namespace. */
	for (pids = pids ? pids + strlen("\nNSpid:") : NULL; pids && *pids == '\t';)
		jit->own_pid = (int32_t)strtol(pids, &pids, 10);
	jit->start = jit->start ?: start_of(proc_fd, pid);
	if (jit->tmp_fd < 0)
		find_tmp(jit, proc_fd, pid);
}

/* Returns a descriptor, or a negative errno. */
static int open_map(const struct jit_map *jit)
{
	struct stat status;
	char path[32];
	int fd;

	snprintf(path, sizeof(path), JIT_MAP_FORMAT, jit->own_pid);
	fd = open_regular(jit->tmp_fd, jit->tmp_fd < 0 ? path : basename(path), O_NOFOLLOW,
			  &status);
	if (fd < 0)
		return fd;

	/* Anyone can write to /tmp, and an earlier process with this id may have. */
	if ((!status.st_uid || status.st_uid == jit->uid) &&
	    status.st_mtime + SLACK_SECONDS >= jit->start)
		return fd;
	close(fd);
	return -ESTALE;
}

/* A container's /tmp too is reached only through its process, so it is held until the map comes. */
static void run_find(struct job *job)
{
	struct jit_map *jit = container_of(job, struct jit_map, job);
	int fd;

	ask_process(jit);
	fd = open_map(jit);
	jit->map_fd = fd < 0 ? fd : dup_unpinned(fd);
	close_fd(&fd);
	if (jit->map_fd >= 0)
		close_fd(&jit->tmp_fd);
}

static void run_finish(struct job *job)
{
	struct jit_map *jit = container_of(job, struct jit_map, job);

	if (jit->wants_symbols) {
		if (jit->map_fd < 0)
			jit->map_fd = open_map(jit);
		jit->error =
			jit->map_fd < 0 ? jit->map_fd : load_jit_symbols(&jit->table, jit->map_fd);
		table_sort(&jit->table);
	}
	close_fd(&jit->map_fd);
	close_fd(&jit->tmp_fd);
}

/* The binary has the descriptor in between, for a callback that names its frames. */
static void done(struct job *job)
{
	struct jit_map *jit = container_of(job, struct jit_map, job);

	jit->binary->pinned_fd = jit->map_fd;
	if (jit->has_pin && jit->map_fd < 0 && jit->tmp_fd < 0) {
		jit->has_pin = false;
		++*jit->pins_left;
	}
	jit->map_fd = -1;
}

static void submit(struct jit_map *jit, void (*run)(struct job *job))
{
	jit->job = (struct job){ .kind = JOB_URGENT, .run = run, .done = done };
	live_submit(jit->mon, &jit->job);
}

void jit_map_find(struct jit_map *jit)
{
	if (jit->job.pending || jit->is_read || jit->binary->pinned_fd >= 0 ||
	    !(jit->has_pin || *jit->pins_left))
		return;
	*jit->pins_left -= !jit->has_pin;
	jit->has_pin = true;
	submit(jit, run_find);
}

void jit_map_finish(struct jit_map *jit, bool wants_symbols)
{
	if (jit->job.pending || jit->is_read)
		return;
	jit->is_read = true;
	jit->wants_symbols = wants_symbols;
	jit->map_fd = atomic_exchange(&jit->binary->pinned_fd, -1);
	if (wants_symbols || jit->has_pin)
		submit(jit, run_finish);
}

struct jit_map *jit_map_new(struct sbmon *mon, struct binary *binary, size_t *pins_left)
{
	struct jit_map *jit = malloc(sizeof(*jit));

	if (jit)
		*jit = (struct jit_map){ .mon = mon,
					 .binary = binary,
					 .pins_left = pins_left,
					 .tmp_fd = -1,
					 .own_pid = binary->key.pid,
					 .uid = geteuid(),
					 .start = binary->seen_ns / (int64_t)NSEC_PER_SEC,
					 .map_fd = -1 };
	return jit;
}

void jit_map_free(struct jit_map *jit)
{
	if (!jit)
		return;
	close_fd(&jit->tmp_fd);
	close_fd(&jit->map_fd);
	table_release(&jit->table);
	free(jit);
}
