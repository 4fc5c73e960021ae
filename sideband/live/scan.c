// SPDX-License-Identifier: GPL-2.0-only
/* Tells what already exists, in records like those that its creation would have made. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "live.h"

#define SCAN_MIN_GAP_NS (10 * NSEC_PER_MSEC)

struct scan {
	struct live *live;
	struct sample_id sample_id;
	int error;
};

/* A task may go at any time, but one that is there must not be taken for gone. */
static void miss(struct scan *scan, int error)
{
	if (is_shortage(error) && !scan->error)
		scan->error = fail(error, "cannot list the tasks: %m");
}

/* Returns how many threads its process has. */
static unsigned long scan_thread(struct scan *scan, int32_t pid, int32_t tid)
{
	struct body_task fork = { .pid = pid, .tid = tid };
	struct body_comm named = { .pid = pid, .tid = tid };
	struct sbmon *mon = scan->live->source.mon;
	struct proc_thread thread;
	int error = proc_read_thread(scan->live, pid, tid, &thread);

	if (error) {
		miss(scan, error);
		return 0;
	}
	/* Its EXIT may have been written already. */
	if (thread.exiting)
		return thread.threads;

	fork.ppid = fork.ptid = pid == tid ? thread.parent : pid;
	fork.time = thread.birth;
	scan->sample_id.pid = pid;
	scan->sample_id.tid = tid;
	/* This flag tells perf that the mappings are not the parent's. */
	live_emit(mon, &scan->sample_id, PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC, &fork,
		  sizeof(fork), NULL);
	live_emit(mon, &scan->sample_id, PERF_RECORD_COMM, 0, &named, sizeof(named), thread.comm);
	proc_note_cgroup(scan->live, &scan->sample_id);
	scan->error = scan->error ?: call_features(scan->live, scan_thread, &scan->sample_id);
	return thread.threads;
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
	threads = open_directory_at(scan->live->proc_fd, name);
	if (!threads) {
		miss(scan, -errno);
		return;
	}
	for (int32_t tid; (tid = next_number(threads));)
		if (tid != pid)
			scan_thread(scan, pid, tid);
	closedir(threads);
}

static int scan_all_tasks(struct scan *scan)
{
	DIR *processes = open_directory_at(scan->live->proc_fd, ".");

	if (!processes)
		return fail(-errno, "cannot list /proc: %m");
	for (int32_t pid; (pid = next_number(processes));)
		scan_process(scan, pid);
	closedir(processes);
	return scan->error;
}

static void add_process_of(struct scan *scan, struct numbers *processes, int32_t tid)
{
	int pid = proc_find_process(scan->live, tid);

	miss(scan, pid < 0 ? pid : numbers_add_range(processes, pid, pid));
}

static int scan_named_tasks(struct scan *scan, const struct target *target)
{
	struct numbers processes = {};

	if (target->command_pid)
		add_process_of(scan, &processes, target->command_pid);
	for (size_t i = 0; i < target->pids.count; i++)
		add_process_of(scan, &processes, target->pids.all[i]);
	for (size_t i = 0; i < target->tids.count; i++)
		add_process_of(scan, &processes, target->tids.all[i]);
	numbers_sort(&processes);
	for (size_t i = 0; i < processes.count; i++)
		scan_process(scan, processes.all[i]);
	numbers_release(&processes);
	return scan->error;
}

/* At the start, a target of numbers has no other members, however many tasks the machine has. */
static int scan_tasks(struct scan *scan)
{
	const struct target *target = &scan->live->state->target;

	if (scan->live->opened || !target_is_ids(target) || target->flags & SBMON_TARGET_TREE ||
	    handle_wanted(scan->live->source.mon) & SBMON_UNTARGETED)
		return scan_all_tasks(scan);
	return scan_named_tasks(scan, target);
}

void live_scan_lacks_progs(struct sbmon *mon)
{
	live_of(mon)->scan_lacks_progs = true;
}

int scan(struct live *live)
{
	struct sbmon *mon = live->source.mon;
	struct scan scan = { .live = live, .sample_id = { .time = live_now(mon), .cpu = CPU_SCANNED } };
	struct record_scan_end end = {};
	uint64_t unqueued = live->unqueued, missed, now;
	int error;

	live->scan_due = live->scan_lacks_progs = false;
	live_note(mon, &scan.sample_id, RECORD_SCAN_BEGIN, NULL, 0);
	error = scan_cgroups(live, scan.sample_id.time, &missed) ?: scan_tasks(&scan);
	error = error ?: call_features(live, scan, scan.sample_id.time);
	now = live_now(mon);
	live->next_scan = now + SCAN_MIN_GAP_NS + 9 * (now - scan.sample_id.time);

	/* The end of a scan that has gaps would sweep away the living. A later one will do. */
	if (!error && live->unqueued != unqueued)
		error = fail_no_memory();
	if (is_shortage(error) && live->opened) {
		live_rescan(mon);
		return live_drain(mon);
	}
	if (error)
		return error;

	end.flags = live->scan_lacks_progs ? SCAN_NO_PROGS : 0;
	live_note(mon, NULL, RECORD_SCAN_END, &end, sizeof(end));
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
