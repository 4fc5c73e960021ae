/* SPDX-License-Identifier: GPL-2.0-only */
/* What the scheduler knows of a task. */
#ifndef BPF_PROFILE_TASK_BPF_H
#define BPF_PROFILE_TASK_BPF_H

#include <sbmon/profile.h>

#include "object/kernel.bpf.h"

#define PF_EXITING 0x4
#define RWSEM_WRITER_OR_WAITERS 0x3
#define TASK_UNINTERRUPTIBLE 0x2
#define TASK_NOLOAD 0x400
#define TASK_RTLOCK_WAIT 0x1000
#define TASK_FROZEN 0x8000

struct thread_info___offcpu {
	__u32 cpu;
} __kernel_type;

struct sched_entity___offcpu {
	__u64 sum_exec_runtime;
} __kernel_type;

struct rw_semaphore___offcpu {
	struct {
		__s64 counter;
	} __kernel_type count;
} __kernel_type;

struct mm_struct___offcpu {
	struct rw_semaphore___offcpu mmap_lock;
} __kernel_type;

struct task_struct___offcpu {
	struct mm_struct___offcpu *mm;
	struct sched_entity___offcpu se;
	struct thread_info___offcpu thread_info;
	unsigned int __state; /* NOLINT(bugprone-reserved-identifier): it is the kernel's name. */
	int on_cpu;
	unsigned long nvcsw, nivcsw;
	char comm[SBMON_COMM_SIZE];
} __kernel_type;

static __always_inline struct task_struct___offcpu *fields(struct task_struct *task)
{
	return (void *)task;
}

static __always_inline __u64 switches(struct task_struct *task)
{
	return fields(task)->nvcsw + fields(task)->nivcsw;
}

static __always_inline bool is_on_cpu(struct task_struct *task)
{
	return BPF_CORE_READ_BITFIELD_PROBED(fields(task), on_cpu);
}

/* Whether reading its memory would have to wait. A real-time kernel's lock does not tell. */
static __always_inline bool is_mm_locked(struct task_struct *task)
{
	struct mm_struct___offcpu *mm = fields(task)->mm;

	return bpf_core_field_exists(mm->mmap_lock.count.counter) &&
	       mm->mmap_lock.count.counter & RWSEM_WRITER_OR_WAITERS;
}

/* Uninterruptible is what ps shows as D. A stopped thread and an idle worker are not. */
static __always_inline __u32 blocked_state(unsigned int state)
{
	return state & (TASK_UNINTERRUPTIBLE | TASK_RTLOCK_WAIT | TASK_FROZEN) &&
			       !(state & TASK_NOLOAD) ?
		       SBMON_UNINTERRUPTIBLE :
		       SBMON_INTERRUPTIBLE;
}

#endif
