// SPDX-License-Identifier: GPL-2.0-only
/* Who wakes a thread. In an interrupt, the current task is only a bystander. */
#include "thread.bpf.h"

#define TIMER_SOFTIRQ 1
#define NET_RX_SOFTIRQ 3

/* From the innermost out. */
enum level {
	IN_HANDLER,
	IN_TIMER,
	IN_SOFTIRQ,
	LEVELS
};

/* For each level, the cause of a wake-up there; SBMON_WOKEN_BY_TASK while the CPU is not in it. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, LEVELS);
	__type(key, __u32);
	__type(value, __u32);
} sbmon_waker_causes SEC(".maps");

static __always_inline int set_cause(__u32 level, enum sbmon_wake_cause cause)
{
	__u32 *at = bpf_map_lookup_elem(&sbmon_waker_causes, &level);

	if (at)
		*at = cause;
	return 0;
}

static __always_inline __u32 cause_at(__u32 level)
{
	__u32 *at = bpf_map_lookup_elem(&sbmon_waker_causes, &level);

	return at ? *at : SBMON_WOKEN_BY_TASK;
}

/* Each exit is attached before its entry, so that no level is left entered. */
SEC("tp_btf/irq_handler_exit")
int sbmon_waker_exit_handler(void *ctx)
{
	return set_cause(IN_HANDLER, SBMON_WOKEN_BY_TASK);
}

SEC("tp_btf/hrtimer_expire_exit")
int sbmon_waker_exit_timer(void *ctx)
{
	return set_cause(IN_TIMER, SBMON_WOKEN_BY_TASK);
}

SEC("tp_btf/softirq_exit")
int sbmon_waker_exit_softirq(void *ctx)
{
	return set_cause(IN_SOFTIRQ, SBMON_WOKEN_BY_TASK);
}

SEC("tp_btf/irq_handler_entry")
int sbmon_waker_handler(void *ctx)
{
	return set_cause(IN_HANDLER, SBMON_WOKEN_BY_INTERRUPT);
}

SEC("tp_btf/hrtimer_expire_entry")
int sbmon_waker_timer(void *ctx)
{
	return set_cause(IN_TIMER, SBMON_WOKEN_BY_TIMER);
}

SEC("tp_btf/softirq_entry")
int BPF_PROG(sbmon_waker_softirq, unsigned int number)
{
	if (number == NET_RX_SOFTIRQ)
		return set_cause(IN_SOFTIRQ, SBMON_WOKEN_BY_NETWORK);
	return set_cause(IN_SOFTIRQ,
			 number == TIMER_SOFTIRQ ? SBMON_WOKEN_BY_TIMER : SBMON_WOKEN_BY_INTERRUPT);
}

/* Unlike sched_wakeup, this one always runs on the waker's CPU. */
SEC("tp_btf/sched_waking")
int BPF_PROG(sbmon_waker_waking, struct task_struct *task)
{
	struct task_struct *current = bpf_get_current_task_btf();
	struct thread *thread = find_thread(task);
	struct record_waker *waker;

	if (!thread || profile_end || !is_blocked(thread))
		return 0;
	waker = &thread->waker;
	*waker = (struct record_waker){ .cause = cause_at(IN_HANDLER)	    ?:
							 cause_at(IN_TIMER) ?:
									      cause_at(IN_SOFTIRQ) };
	thread->has_waker = true;

	/* The idle task wakes nobody by itself. */
	if (!current->pid) {
		waker->cause = waker->cause ?: SBMON_WOKEN_BY_INTERRUPT;
	} else if (waker->cause == SBMON_WOKEN_BY_TASK || waker->cause == SBMON_WOKEN_BY_NETWORK) {
		waker->pid = task_pid(current);
		waker->tid = task_tid(current);
		bpf_get_current_comm(waker->comm, sizeof(waker->comm));
	}
	return 0;
}
