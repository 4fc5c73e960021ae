// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stacks for the samples of a perf event. The kernel could copy them too, but
 * for every task on the CPU, and always at their greatest size.
 */
#include <linux/bpf_perf_event.h>

#include "walk.bpf.h"

static __always_inline bool send_sample(struct bpf_perf_event_data *ctx, struct task_struct *task)
{
	__u32 index = SLOT_SAMPLE(bpf_get_smp_processor_id());
	struct slot *slot = find_slot(index);
	bool sent;
	long size;

	/* An NMI may interrupt a timer's sample. */
	if (!slot || slot->task || ring_used() >= profile_room)
		return false;
	slot->task = 1;
	barrier();
	set_head(&slot->message.head, MESSAGE_SAMPLE, task_pid(task), task_tid(task),
		 bpf_ktime_get_ns());
	slot->message.event = bpf_get_attach_cookie(ctx);
	slot->message.periods[SBMON_RUNNING] = ctx->sample_period;
	slot->message.flags = 0;
	size = bpf_get_stack(ctx, slot->data, KERNEL_STACK_MAX, 0);
	slot->message.kernel_size = size > 0 ? size : 0;
	take_user_stack(slot, index, task);
	sent = send_stack(slot);
	slot->task = 0;
	return sent;
}

static __always_inline bool send_bare(struct bpf_perf_event_data *ctx, struct task_struct *task)
{
	struct bare_message message = { .period = ctx->sample_period,
					.event = bpf_get_attach_cookie(ctx) };

	set_head(&message.head, MESSAGE_BARE_SAMPLE, task_pid(task), task_tid(task),
		 bpf_ktime_get_ns());
	return ring_used() < profile_room + RING_RESERVE / 4 && send(&message, sizeof(message));
}

/* Returning 0 keeps the kernel from writing the sample itself. */
SEC("perf_event")
int sbmon_oncpu_sample(struct bpf_perf_event_data *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();

	if (!profile_begun || profile_end || !profile_has_cpu(bpf_get_smp_processor_id()) ||
	    !filter_has_task(task) || send_sample(ctx, task))
		return 0;
	if (send_bare(ctx, task))
		count_loss(SBMON_LOSS_STACKS);
	else
		count_loss(SBMON_LOSS_RECORDS);
	return 0;
}
