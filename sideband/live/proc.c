// SPDX-License-Identifier: GPL-2.0-only
/* What /proc tells of one thread. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "live.h"

#define PF_EXITING 0x4
/* Far less than it takes for the numbers to come round. */
#define NO_REUSE_NS NSEC_PER_MSEC

/* With one number in NSpid, this /proc is of the namespace that we are in. */
static bool is_our_proc(int proc_fd)
{
	char status[4096], *line;

	read_text_at(proc_fd, "self/status", status, sizeof(status));
	line = strstr(status, "\nNSpid:");
	if (!line)
		return *status;
	strtol(line + strlen("\nNSpid:"), &line, 10);
	return *line == '\n';
}

int proc_open(struct live *live)
{
	live->proc_fd = open("/proc", O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (is_our_proc(live->proc_fd))
		return 0;
	close_fd(&live->proc_fd);

	live->proc_fd = mount_detached("proc", NULL);
	if (live->proc_fd < 0)
		return fail(-ENOENT, "/proc is missing, or shows another pid namespace: mount it");
	return 0;
}

/* Skips @count fields of a stat file, and reads the next. */
static unsigned long stat_field(char **rest, int count)
{
	while (count--)
		strsep(rest, " ");
	return *rest ? strtoul(strsep(rest, " "), NULL, 10) : 0;
}

int proc_read_thread(const struct live *live, int32_t pid, int32_t tid, struct proc_thread *thread)
{
	char name[48], text[512], *open, *rest;
	int length;

	snprintf(name, sizeof(name), "%d/task/%d/stat", pid, tid);
	length = read_text_at(live->proc_fd, name, text, sizeof(text));
	open = strchr(text, '(');
	rest = strrchr(text, ')');
	if (!open || rest < open)
		return length < 0 ? length : -ESRCH;
	copy_comm(thread->comm, open + 1, rest - open - 1);
	thread->parent = (int32_t)stat_field(&rest, 2);
	thread->exiting = stat_field(&rest, 4) & PF_EXITING;
	thread->threads = stat_field(&rest, 10);
	thread->birth =
		clock_from_boot(live, stat_field(&rest, 1) * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK)));
	return 0;
}

int proc_find_process(const struct live *live, int32_t tid)
{
	char name[32], status[512];
	const char *line;
	int length;

	snprintf(name, sizeof(name), "%d/status", tid);
	length = read_text_at(live->proc_fd, name, status, sizeof(status));
	line = strstr(status, "\nTgid:");
	if (!line)
		return length < 0 ? length : -ESRCH;
	return (int)strtol(line + strlen("\nTgid:"), NULL, 10);
}

/* Empty if the cgroup is outside our namespace, and NULL if the thread has gone. */
static const char *read_cgroup(const struct live *live, int32_t tid, char *text, size_t size)
{
	const char *path;
	char name[32];

	snprintf(name, sizeof(name), "%d/cgroup", tid);
	read_text_at(live->proc_fd, name, text, size);
	path = hierarchy_find_path(&live->hierarchy, text);
	return path && path_beneath(path, "/..") ? "" : path;
}

void proc_note_cgroup(struct live *live, const struct sample_id *sample_id)
{
	char text[4 * PATH_MAX];
	const char *path = read_cgroup(live, sample_id->tid, text, sizeof(text));

	if (path)
		live_note(live->source.mon, sample_id, RECORD_TASK_CGROUP, path, strlen(path) + 1);
}

/* Whether what /proc has just told of the sample id's number was true of its thread. */
static bool is_trusted(const struct live *live, const struct sample_id *sample_id)
{
	struct proc_thread thread;

	if (!live->hierarchy.id && live_now(live->source.mon) - sample_id->time < NO_REUSE_NS)
		return true;
	if (proc_read_thread(live, sample_id->pid, sample_id->tid, &thread) || thread.birth > sample_id->time)
		return false;
	/* Version 1 shows every exiting thread in the root. */
	return !thread.exiting || !live->hierarchy.id;
}

/* Some systems tell of a new cgroup only through BPF, which may not be loaded. */
static bool make_known(struct live *live, const char *path, uint64_t time)
{
	struct sample_id found = { .time = time, .cpu = CPU_SCANNED };
	uint64_t id;

	if (cgroups_find_path(&live->state->cgroups, path))
		return true;
	id = hierarchy_find_id(&live->hierarchy, path);
	if (id)
		live_emit(live->source.mon, &found, PERF_RECORD_CGROUP, 0, &id, sizeof(id), path);
	return id;
}

void live_note_placement(struct sbmon *mon, const struct sample_id *sample_id)
{
	struct live *live = live_of(mon);
	char text[4 * PATH_MAX];
	const char *path = read_cgroup(live, sample_id->tid, text, sizeof(text));

	if (!path || !*path || !is_trusted(live, sample_id) || !make_known(live, path, sample_id->time))
		path = "";
	live_note(mon, sample_id, RECORD_TASK_CGROUP, path, strlen(path) + 1);
}
