/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Unwinds the current task's stack by the rules that user space has learned from
 * earlier copies. The result takes 16 bytes a frame, however large the frames are.
 */
#ifndef BPF_PROFILE_WALK_BPF_H
#define BPF_PROFILE_WALK_BPF_H

#include "stack.bpf.h"

#define WALK_MAX_FRAMES 128
#define MAX_RULES 16384

struct task_struct___walk {
	__u64 self_exec_id;
} __kernel_type;

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, MAX_RULES);
	__type(key, struct rule_key);
	__type(value, struct rule);
} sbmon_stack_rules __weak SEC(".maps");

struct walk {
	__u64 space, pc, sp, fp;
	__u64 frames;
};

enum walk_outcome {
	WALK_ON,
	WALK_WHOLE,
	WALK_NO_RULE,
	WALK_FAILED,
};

__weak __noinline int walk_frame(struct walk *walk, __u32 index)
{
	struct slot *slot = find_slot(index);
	struct walked_frame *frames;
	const struct rule *rule;
	struct rule_key key;

	if (!walk || !slot)
		return WALK_FAILED;
	key = (struct rule_key){ walk->space, walk->pc - (walk->frames != 0) };
	rule = bpf_map_lookup_elem(&sbmon_stack_rules, &key);
	if (!rule)
		return WALK_NO_RULE;
	frames = (void *)(slot->data + slot->message.kernel_size % KERNEL_ROOM);
	frames[walk->frames++ % WALK_MAX_FRAMES] = (struct walked_frame){ walk->pc, *rule };
	if (rule->kind == RULE_OUTERMOST)
		return WALK_WHOLE;

	walk->sp = (rule->kind == RULE_FROM_SP ? walk->sp : walk->fp) + rule->cfa_offset;
	if (rule->kind == RULE_NONE ||
	    read_user(&walk->pc, sizeof(walk->pc), walk->sp + rule->pc_offset, NULL) ||
	    (rule->fp_offset &&
	     read_user(&walk->fp, sizeof(walk->fp), walk->sp + rule->fp_offset, NULL)))
		return WALK_FAILED;
	return WALK_ON;
}

/* The registers are in the slot. Returns false if the stack has to be copied after all. */
static __noinline bool walk_user_stack(struct slot *slot, __u32 index, struct task_struct *task)
{
	struct stack_message *message = &slot->message;
	struct walk walk = { .space = task->group_leader->start_time +
				      ((struct task_struct___walk *)task)->self_exec_id,
			     .pc = message->registers[ARCH_SAVED_PC],
			     .sp = message->registers[ARCH_SAVED_SP],
			     .fp = message->registers[ARCH_SAVED_FP] };
	int outcome = WALK_ON;

	for (int i = 0; outcome == WALK_ON && i < WALK_MAX_FRAMES; i++)
		outcome = walk_frame(&walk, index);
	message->space = walk.space;
	message->known_frames = walk.frames;
	if (outcome == WALK_NO_RULE)
		message->flags |= STACK_WANTS_RULES;
	if (outcome != WALK_WHOLE)
		return false;
	message->user_size = walk.frames * sizeof(struct walked_frame);
	message->flags |= STACK_HAS_USER | STACK_WALKED;
	return true;
}

/*
 * @task is the current one. A walk costs more than a copy that user space unwinds,
 * unless the frames are huge, so it is for when room is what runs short.
 */
static __always_inline void take_user_stack(struct slot *slot, __u32 index,
					    struct task_struct *task)
{
	__u64 size = copy_registers(slot, task);
	bool crowded = profile_backlog || ring_used() >= profile_room / 4;

	if (size && !(crowded && walk_user_stack(slot, index, task)))
		copy_stack(slot, size, NULL);
}

#endif
