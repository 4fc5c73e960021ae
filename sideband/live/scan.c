// SPDX-License-Identifier: GPL-2.0-only
/* Tells what already exists, in records like those that its creation would have made. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "live.h"

#define PF_EXITING 0x4
#define SCAN_MIN_GAP_NS (10 * NSEC_PER_MSEC)

struct scan {
	struct live *live;
	struct stamp stamp;
	int error;
};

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

int scan_open_proc(struct live *live)
{
	live->proc_fd = open("/proc", O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (is_our_proc(live->proc_fd))
		return 0;
	close_fd(&live->proc_fd);

	live->proc_fd = mount_detached("proc");
	if (live->proc_fd < 0)
		return fail(-ENOENT, "/proc is missing, or shows another pid namespace: mount it");
	return 0;
}

void live_note_placement(struct sbmon *mon, const struct stamp *stamp)
{
	struct live *live = live_of(mon);
	char name[32], text[4 * PATH_MAX];
	const char *path;

	snprintf(name, sizeof(name), "%d/cgroup", stamp->tid);
	read_text_at(live->proc_fd, name, text, sizeof(text));
	path = hierarchy_find_path(&live->hierarchy, text);
	if (!path)
		return;
	/* Some systems tell of a new cgroup only through BPF, which may not be loaded. */
	if (stamp->cpu != CPU_SCANNED && !cgroups_find_path(&live->state->cgroups, path)) {
		struct stamp found = { .time = stamp->time, .cpu = CPU_SCANNED };
		uint64_t id = hierarchy_find_id(&live->hierarchy, path);

		if (id)
			live_emit(mon, &found, PERF_RECORD_CGROUP, 0, &id, sizeof(id), path);
	}
	live_note(mon, stamp, NOTE_PLACEMENT, path, strlen(path) + 1);
}

/* Skips @count fields of a stat file, and reads the next. */
static unsigned long stat_field(char **rest, int count)
{
	while (count--)
		strsep(rest, " ");
	return *rest ? strtoul(strsep(rest, " "), NULL, 10) : 0;
}

/* Returns how many threads its process has. */
static unsigned long scan_thread(struct scan *scan, int32_t pid, int32_t tid)
{
	struct body_task fork = { .pid = pid, .tid = tid, .time = scan->stamp.time };
	struct body_comm named = { .pid = pid, .tid = tid };
	struct sbmon *mon = scan->live->source.mon;
	char name[48], text[512], comm[SBMON_COMM_SIZE], *open, *rest;
	unsigned long parent, flags, threads;

	snprintf(name, sizeof(name), "%d/task/%d/stat", pid, tid);
	read_text_at(scan->live->proc_fd, name, text, sizeof(text));
	open = strchr(text, '(');
	rest = strrchr(text, ')');
	if (!open || rest < open)
		return 0;
	copy_comm(comm, open + 1, rest - open - 1);
	parent = stat_field(&rest, 2);
	flags = stat_field(&rest, 4);
	threads = stat_field(&rest, 10);
	/* Its EXIT may have been written already. */
	if (flags & PF_EXITING)
		return threads;

	fork.ppid = fork.ptid = pid == tid ? (int32_t)parent : pid;
	scan->stamp.pid = pid;
	scan->stamp.tid = tid;
	/* This flag tells perf that the mappings are not the parent's. */
	live_emit(mon, &scan->stamp, PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC, &fork,
		  sizeof(fork), NULL);
	live_emit(mon, &scan->stamp, PERF_RECORD_COMM, 0, &named, sizeof(named), comm);
	live_note_placement(mon, &scan->stamp);
	scan->error = scan->error ?: call_features(scan->live, scan_thread, &scan->stamp);
	return threads;
}

static DIR *open_directory(const struct live *live, const char *path)
{
	int fd = openat(live->proc_fd, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *directory = fd < 0 ? NULL : fdopendir(fd);

	if (!directory)
		close_fd(&fd);
	return directory;
}

/* The next entry that is a number; 0 at the end. */
static int32_t next_number(DIR *directory)
{
	struct dirent *entry;
	int32_t number = 0;

	while (number <= 0 && (entry = readdir(directory)))
		number = (int32_t)strtol(entry->d_name, NULL, 10);
	return number;
}

static void scan_process(struct scan *scan, int32_t pid)
{
	char name[32];
	DIR *threads;

	if (scan_thread(scan, pid, pid) == 1)
		return;
	snprintf(name, sizeof(name), "%d/task", pid);
	threads = open_directory(scan->live, name);
	if (!threads)
		return;
	for (int32_t tid; (tid = next_number(threads));)
		if (tid != pid)
			scan_thread(scan, pid, tid);
	closedir(threads);
}

static int scan_tasks(struct scan *scan)
{
	DIR *processes = open_directory(scan->live, ".");

	if (!processes)
		return fail(-errno, "cannot list /proc: %m");
	for (int32_t pid; (pid = next_number(processes));)
		scan_process(scan, pid);
	closedir(processes);
	return scan->error;
}

static void scan_cgroup(uint64_t id, const char *path, void *context)
{
	struct scan *scan = context;

	scan->live->cgroups_scanned++;
	live_emit(scan->live->source.mon, &scan->stamp, PERF_RECORD_CGROUP, 0, &id, sizeof(id),
		  path);
}

void live_scan_lacks_progs(struct sbmon *mon)
{
	live_of(mon)->scan_lacks_progs = true;
}

int scan(struct live *live)
{
	struct sbmon *mon = live->source.mon;
	struct scan scan = { .live = live, .stamp = { .time = live_now(mon), .cpu = CPU_SCANNED } };
	struct note_scan_end end = {};
	uint64_t unqueued = live->unqueued, now;
	int missed, error;

	live->scan_due = live->scan_lacks_progs = false;
	live->cgroups_scanned = 0;
	live_note(mon, &scan.stamp, NOTE_SCAN_BEGIN, NULL, 0);
	missed = hierarchy_walk(&live->hierarchy, scan_cgroup, &scan);
	error = missed < 0	  ? missed :
		scan_tasks(&scan) ?:
				    call_features(live, scan, scan.stamp.time);
	now = live_now(mon);
	live->next_scan = now + SCAN_MIN_GAP_NS + 9 * (now - scan.stamp.time);

	/* The end of a scan that has gaps would sweep away the living. A later one will do. */
	if (!error && live->unqueued != unqueued)
		error = fail_no_memory();
	if (error == -ENOMEM && live->opened) {
		live_rescan(mon);
		return live_drain(mon);
	}
	if (error)
		return error;

	end.flags = live->scan_lacks_progs ? NOTE_SCAN_NO_PROGS : 0;
	live_note(mon, NULL, NOTE_SCAN_END, &end, sizeof(end));
	live_note_loss(mon, SBMON_LOSS_CGROUPS, missed);
	return live_drain(mon);
}

void live_rescan(struct sbmon *mon)
{
	struct live *live = live_of(mon);
	uint64_t now = live_now(mon);

	live->scan_due = true;
	live_set_timer(live, TIMER_SCAN,
		       live->next_scan > now ? (live->next_scan - now) / NSEC_PER_USEC : 0);
}
