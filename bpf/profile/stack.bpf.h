/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Copies a task's registers and stack, and sends them. They have a ring of
 * their own, so that their bulk never pushes out a sideband record.
 */
#ifndef BPF_PROFILE_STACK_BPF_H
#define BPF_PROFILE_STACK_BPF_H

#include <sbmon/profile.h>

#include "filter/filter.bpf.h"
#include "profile/messages.h"

#define PAGE 4096UL
/* A power of two above KERNEL_STACK_MAX, as a mask is the bound that every verifier follows. */
#define KERNEL_ROOM 1024
/* A stack pointer that is further than this from any known top is on a stack of its own. */
#define STACK_REACH (64UL << 20)
#define UNKNOWN_STACK_SIZE (32UL << 10)
#define PF_KTHREAD 0x200000

struct thread_struct___stack {
	unsigned long ARCH_TLS_FIELD;
} __kernel_type;

struct mm_struct___stack {
	unsigned long start_stack;
} __kernel_type;

struct task_struct___stack {
	struct mm_struct___stack *mm;
	struct thread_struct___stack thread;
} __kernel_type;

struct slot {
	/* The task whose wait has ended, and how often it had been switched out; else 0. */
	__u64 task, switches;
	struct stack_message message;
	char data[KERNEL_ROOM + USER_STACK_MAX + PAGE];
};

/* How many bytes of the ring stacks may take. */
const volatile __u64 profile_room __weak;
/* Empty if the target has all CPUs. */
const volatile bool profile_by_cpu __weak;
const volatile __u8 profile_cpus[PROFILE_MAX_CPUS / 8] __weak;

/* User space empties the ring, but has fallen behind with unwinding. */
bool profile_backlog __weak;
bool profile_begun __weak;
__u64 profile_end __weak; /* 0 until then */

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} sbmon_stack_ring __weak SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct slot));
} sbmon_stack_slots __weak SEC(".maps");

static __always_inline struct slot *find_slot(__u32 index)
{
	return bpf_map_lookup_elem(&sbmon_stack_slots, &index);
}

static __always_inline bool profile_has_cpu(__u32 cpu)
{
	return !profile_by_cpu || profile_cpus[cpu / 8 % sizeof(profile_cpus)] >> cpu % 8 & 1;
}

static __always_inline __u64 ring_used(void)
{
	return bpf_ringbuf_query(&sbmon_stack_ring, BPF_RB_AVAIL_DATA);
}

/* A timer empties the ring, so the reader is woken only as it passes a quarter of the room. */
static __always_inline bool send(void *message, __u64 size)
{
	__u64 used = ring_used(), mark = profile_room / 4;

	return !bpf_ringbuf_output(&sbmon_stack_ring, message, size,
				   used < mark && used + size + 16 >= mark ? BPF_RB_FORCE_WAKEUP :
									     BPF_RB_NO_WAKEUP);
}

static __always_inline void set_head(struct message *head, enum message_kind kind, __s32 pid,
				     __s32 tid, __u64 time)
{
	*head = (struct message){ time, kind, pid, tid, (__s32)bpf_get_smp_processor_id() };
}

/*
 * How far above @pointer the stack ends; 0 if unknown. The first thread's ends
 * at the arguments, and a C library puts each other's below its local storage.
 */
static __always_inline __u64 stack_depth(struct task_struct *task, __u64 pointer)
{
	struct task_struct___stack *stack = (void *)task;
	__u64 first = stack->mm->start_stack + sizeof(long) - pointer;
	__u64 other = stack->thread.ARCH_TLS_FIELD - pointer;
	__u64 depth = first < other ? first : other;

	return depth < STACK_REACH ? depth : 0;
}

/* @other is NULL for the current task. Another can be read only by a program that may sleep. */
static __always_inline long read_user(void *to, __u64 size, __u64 from, struct task_struct *other)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is another program's address. */
	const void *address = (const void *)from;

	return other ? bpf_copy_from_user_task(to, size, address, other, 0) :
		       bpf_probe_read_user(to, size, address);
}

/* A buffer that was never touched is a hole in the stack. It reads as zeros. */
static __always_inline void read_pages(char *to, __u64 size, __u64 from, struct task_struct *other)
{
	__u64 first = PAGE - from % PAGE;

	/* Or the compiler subtracts first, and older verifiers see an offset below zero. */
	barrier_var(first);
	read_user(to, first, from, other);
	for (__u64 done = 0; done < USER_STACK_MAX && first + done < size; done += PAGE)
		read_user(to + first + done, PAGE, from + first + done, other);
}

/* Returns how much of the stack is worth copying; 0 if the task has none. */
static __always_inline __u64 copy_registers(struct slot *slot, struct task_struct *task)
{
	struct stack_message *message = &slot->message;

	message->user_size = 0;
	if (!task->mm || task->flags & PF_KTHREAD)
		return 0;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the helper is declared so. */
	bpf_probe_read_kernel(message->registers, sizeof(message->registers),
			      (void *)bpf_task_pt_regs(task));
	/* The kernel's workers for io_uring have an address space, but never run in it. */
	if (!message->registers[ARCH_SAVED_PC])
		return 0;
	return stack_depth(task, message->registers[ARCH_SAVED_SP]) ?: UNKNOWN_STACK_SIZE;
}

/* Always inlined, so that only one way of reading is compiled. */
static __always_inline void copy_stack(struct slot *slot, __u64 size, struct task_struct *other)
{
	struct stack_message *message = &slot->message;
	__u64 offset = message->kernel_size % KERNEL_ROOM;
	__u64 pointer = message->registers[ARCH_SAVED_SP];

	barrier_var(size);
	if (size > USER_STACK_MAX)
		size = USER_STACK_MAX;
	if (read_user(slot->data + offset, size, pointer, other))
		read_pages(slot->data + offset, size, pointer, other);
	message->user_size = size;
	message->flags |= STACK_HAS_USER;
}

static __always_inline bool send_stack(struct slot *slot)
{
	__u64 size = (__u64)slot->message.kernel_size + slot->message.user_size;

	return size <= sizeof(slot->data) && send(&slot->message, sizeof(slot->message) + size);
}

#endif
