/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of threads. lifecycle.h has the records that change it. */
#ifndef CORE_TABLES_TASKS_H
#define CORE_TABLES_TASKS_H

#include "hash.h"
#include "record.h"

struct task;

/* As in the kernel, a process is kept in its leader, which stays until all its threads are gone. */
struct process {
	struct task *threads; /* those that have not exited */
	/* The last thread has its EXIT, but it may be a false one, or the status is still due. */
	bool ending;
	bool execing; /* between an exec's COMM and the first sign of the new image */
	int status;   /* -1 until known */
	int32_t old_tid;
	uint32_t execs; /* goes up at an exec's COMM, before the new image's mappings */
	char *args;	/* of the exec under way */
	uint32_t args_size;
	bool args_cut;
};

struct task {
	struct sbmon_task public;
	struct task *leader;
	struct task *prev, *next; /* in the leader's threads; prev is NULL once it has exited */
	uint64_t started_by;	  /* a task with this id that started later is another */
	uint32_t scan;		  /* the last one that it is known to have lived through */
	bool announced;
	bool inherits; /* what it creates joins the target */
	UT_hash_handle hh;
	struct process process; /* only in a leader */
};

struct tasks {
	struct task *by_tid;
	size_t nr_members;
	/* Some kernels tell the status first, which may be of a process that is unknown. */
	int32_t early_pid;
	int early_status;
};

static inline struct task *task_of(const struct sbmon_task *public)
{
	return (struct task *)public;
}

static inline bool task_has_exited(const struct task *task)
{
	return !task->prev;
}

static inline bool task_is_only_thread(const struct task *task)
{
	return task->prev == task;
}

/* Threads come and go in the order of their ids, so those in use stay in the cache. */
static inline unsigned int hash_tid(int32_t tid)
{
	return (uint32_t)tid + hash_number((uint32_t)tid >> 8);
}

/* This finds a leader that has exited, too. */
static inline struct task *tasks_find(const struct tasks *tasks, int32_t tid)
{
	struct task *task;

	HASH_FIND_BYHASHVALUE(hh, tasks->by_tid, &tid, sizeof(tid), hash_tid(tid), task);
	return task;
}

/* Adds a thread to @leader's process, or a process if that is NULL. NULL if out of memory. */
struct task *tasks_add(struct tasks *tasks, struct task *leader, int32_t tid);

/* Takes a thread out of its process, and frees it and the leader unless they are needed. */
void tasks_remove(struct tasks *tasks, struct task *task);

/* Makes a leader that has exited one of the threads again. */
void tasks_revive(struct task *leader);

void tasks_set_root(struct tasks *tasks, struct task *task, int32_t root, bool inherits);
void tasks_release(struct tasks *tasks);

#endif
