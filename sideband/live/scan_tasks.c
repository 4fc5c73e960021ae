// SPDX-License-Identifier: GPL-2.0-only
/* A scan's walk over /proc. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "live.h"
#include "proc.h"

struct walk {
	const struct live *live;
	struct scan *scan;
	int error;
};

/* A task may go at any time, but one that is there must not be taken for gone. */
static void miss(struct walk *walk, int error)
{
	if (is_shortage(error) && !walk->error)
		walk->error = fail(error, "cannot list the tasks: %m");
}

static int list_thread(struct scan *scan, int32_t pid, int32_t tid)
{
	if (array_reserve(&scan->threads, &scan->threads_capacity, scan->nr_threads + 1,
			  sizeof(*scan->threads)))
		return -ENOMEM;
	scan->threads[scan->nr_threads++] = (struct thread_id){ pid, tid };
	return 0;
}

/* Returns how many threads its process has. */
static unsigned long scan_thread(struct walk *walk, int32_t pid, int32_t tid)
{
	struct sample_id task = { pid, tid, walk->scan->sample_id.time, CPU_SCANNED, 0, 0 };
	struct body_task fork = { .pid = pid, .tid = tid };
	struct body_comm named = { .pid = pid, .tid = tid };
	struct queue *queue = &walk->scan->queue;
	struct proc_thread thread;
	int error = proc_read_thread(walk->live->proc_fd, pid, tid, &thread);

	if (error) {
		miss(walk, error);
		return 0;
	}
	/* Its EXIT may have been written already. */
	if (thread.exiting)
		return thread.threads;

	fork.ppid = fork.ptid = pid == tid ? thread.parent : pid;
	fork.time = clocks_from_boot(&walk->live->clocks, thread.start_time);
	/* This flag tells perf that the mappings are not the parent's. */
	emit_kernel_record(queue, &task, PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC, &fork,
			   sizeof(fork), NULL);
	emit_kernel_record(queue, &task, PERF_RECORD_COMM, 0, &named, sizeof(named), thread.comm);
	scan_task_cgroup(walk->live, walk->scan, &task);
	miss(walk, list_thread(walk->scan, pid, tid));
	return thread.threads;
}

/* The next entry that is an id; 0 at the end. */
static int32_t next_id(DIR *directory)
{
	struct dirent *entry;
	int32_t id = 0;

	while (id <= 0 && (entry = readdir(directory)))
		id = (int32_t)strtol(entry->d_name, NULL, 10);
	return id;
}

static void scan_process(struct walk *walk, int32_t pid)
{
	char name[32];
	DIR *threads;

	if (scan_thread(walk, pid, pid) == 1)
		return;
	snprintf(name, sizeof(name), "%d/task", pid);
	threads = open_directory_at(walk->live->proc_fd, name);
	if (!threads) {
		miss(walk, -errno);
		return;
	}
	for (int32_t tid; (tid = next_id(threads));)
		if (tid != pid)
			scan_thread(walk, pid, tid);
	closedir(threads);
}

static int scan_all_tasks(struct walk *walk)
{
	DIR *processes = open_directory_at(walk->live->proc_fd, ".");

	if (!processes)
		return fail(-errno, "cannot list /proc: %m");
	for (int32_t pid; (pid = next_id(processes));)
		scan_process(walk, pid);
	closedir(processes);
	return walk->error;
}

static void add_process_of(struct walk *walk, struct numbers *processes, int32_t tid)
{
	int pid = proc_find_process(walk->live->proc_fd, tid);

	miss(walk, pid < 0 ? pid : numbers_add_range(processes, pid, pid));
}

static int scan_named_tasks(struct walk *walk, const struct target *target)
{
	struct numbers processes = {};

	if (target->command_pid)
		add_process_of(walk, &processes, target->command_pid);
	for (size_t i = 0; i < target->pids.count; i++)
		add_process_of(walk, &processes, target->pids.all[i]);
	for (size_t i = 0; i < target->tids.count; i++)
		add_process_of(walk, &processes, target->tids.all[i]);
	numbers_sort(&processes);
	for (size_t i = 0; i < processes.count; i++)
		scan_process(walk, processes.all[i]);
	numbers_release(&processes);
	return walk->error;
}

/* At the start, a target of ids has no other members, however many tasks the machine has. */
int scan_tasks(const struct live *live, struct scan *scan)
{
	const struct target *target = &live->state->target;
	struct walk walk = { .live = live, .scan = scan };

	if (!scan->first || !target_is_ids(target) || target->flags & SBMON_TARGET_TREE ||
	    scan->needs & NEED_ALL_TASKS)
		return scan_all_tasks(&walk);
	return scan_named_tasks(&walk, target);
}
