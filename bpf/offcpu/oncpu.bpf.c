// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stacks for the samples of a perf event. The kernel could copy them too, but
 * for every task on the CPU, and always at their greatest size.
 */
#include <linux/bpf_perf_event.h>

#include "stack.bpf.h"

enum {
	DROP_SAMPLE,
	KEEP_SAMPLE
};

SEC("perf_event")
int sbmon_oncpu_sample(struct bpf_perf_event_data *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	__u32 cpu = bpf_get_smp_processor_id();
	struct slot *slot = find_slot(SLOT_SAMPLE(cpu));
	long size;

	if (!slot || !profile_begun || profile_end || !profile_has_cpu(cpu) ||
	    !filter_has_task(task))
		return DROP_SAMPLE;

	/* An NMI may interrupt a timer's sample. */
	if (ring_used() < profile_room && !slot->task) {
		bool sent;

		slot->task = 1;
		set_head(&slot->message.head, MESSAGE_SAMPLE, task, bpf_ktime_get_ns());
		slot->message.event = bpf_get_attach_cookie(ctx);
		slot->message.periods[SBMON_RUNNING] = ctx->sample_period;
		slot->message.flags = 0;
		size = bpf_get_stack(ctx, slot->data, KERNEL_STACK_MAX, 0);
		slot->message.kernel_size = size > 0 ? size : 0;
		copy_user_stack(slot, task, true);
		sent = send_stack(slot);
		slot->task = 0;
		if (sent)
			return DROP_SAMPLE;
	}
	/* The kernel's own sample, which has no user stack, keeps the time. */
	count_loss(SBMON_LOSS_STACKS);
	return KEEP_SAMPLE;
}
