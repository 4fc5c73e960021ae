/* SPDX-License-Identifier: GPL-2.0-only */
/* What the profiler's programs put into the stack ring. None of it reaches a dump as it is. */
#ifndef SIDEBAND_PROFILE_MESSAGES_H
#define SIDEBAND_PROFILE_MESSAGES_H

#include "profile/records.h"
#include "unwind/arch.h"
#include "unwind/rule.h"

#define KERNEL_STACK_MAX (127 * 8)
#define USER_STACK_MAX (128 << 10)
#define PROFILE_MAX_CPUS 8192

/*
 * The end of the ring is kept for times. Bare samples may use a quarter of it,
 * and the stacks that are taken when the run ends half.
 */
#define RING_RESERVE (1 << 20)

/* A message is put together in a slot. Each CPU has two, as a sample may interrupt the other. */
#define SLOT_WALK 0
#define SLOT_WAIT(cpu) (1 + 2 * (cpu))
#define SLOT_SAMPLE(cpu) (2 + 2 * (cpu))

#define for_each_wait_state(state) \
	for (int(state) = SBMON_RUNNABLE; (state) < THREAD_STATES; (state)++)

enum message_kind {
	MESSAGE_SAMPLE,
	MESSAGE_BARE_SAMPLE,
	MESSAGE_WAIT,
	MESSAGE_CLOSE,
	MESSAGE_TIMES,
};

struct message {
	__u64 time;
	__u32 kind;
	__s32 pid, tid, cpu;
};

/* An on-CPU sample whose stack had no room. */
struct bare_message {
	struct message head;
	__u64 period;
	__u64 event;
};

#define STACK_HAS_USER 1
#define STACK_USER_LOST 2
#define STACK_HAS_WAKER 4
#define STACK_WALKED 8	     /* the user stack is a list of struct walked_frame, not a copy */
#define STACK_WANTS_RULES 16 /* it is a copy because a rule was missing */
/* The stack is to be held, as the candidate for the thread's short waits in this state. */
#define STACK_CANDIDATE(state) (32U << (state))

/* The kernel's frames follow, and then the user stack from its pointer up. */
struct stack_message {
	struct message head;
	__u64 periods[THREAD_STATES]; /* a wait may be blocked first, and then runnable */
	__u64 closed[THREAD_STATES];  /* the periods of the candidates that were held until now */
	__u32 flags;
	__u32 event; /* the index of a sample's */
	__u32 kernel_size, user_size;
	__u64 space, known_frames; /* for STACK_WALKED and STACK_WANTS_RULES */
	struct record_waker waker;
	__u64 registers[ARCH_SAVED_WORDS];
};

struct rule_key {
	__u64 space; /* stands for a process from one exec to the next */
	__u64 address;
};

struct close_message {
	struct message head;
	__u64 closed[THREAD_STATES];
};

struct times_message {
	struct message head;
	struct record_times times;
	/* The time that no stack message has covered. */
	__u64 lost[THREAD_STATES], unsampled[THREAD_STATES];
};

#endif
