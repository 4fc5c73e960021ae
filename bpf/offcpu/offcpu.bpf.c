// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows each thread from state to state.
 *
 * A thread's stack does not change while it waits. So it is taken when the
 * wait is over and its length is known, and most switches need none. The
 * kernel's part can be walked at the switch. The user's part can be read only
 * from the thread itself, just after the switch: that is finish_wait().
 */
#include "thread.bpf.h"

#define PF_EXITING 0x4
#define TASK_UNINTERRUPTIBLE 0x2
#define TASK_NOLOAD 0x400
#define TASK_RTLOCK_WAIT 0x1000
#define TASK_FROZEN 0x8000

/* Those of a tracepoint's program and of its callers, on top of a stack that it takes. */
#define TRACING_FRAMES 3

struct thread_info___offcpu {
	__u32 cpu;
} __kernel_type;

struct sched_entity___offcpu {
	__u64 sum_exec_runtime;
} __kernel_type;

struct task_struct___offcpu {
	struct sched_entity___offcpu se;
	struct thread_info___offcpu thread_info;
	unsigned int __state; /* NOLINT(bugprone-reserved-identifier): it is the kernel's name. */
	int on_cpu;
	unsigned long nvcsw, nivcsw;
	char comm[SBMON_COMM_SIZE];
} __kernel_type;

/* Before Linux 6.16, no tracepoint follows a switch. An interrupt that waits for its end does. */
const volatile bool offcpu_rings_bell;
/* The walk found the ring too full to close every thread. */
bool offcpu_unfinished;

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__type(key, __u32);
	__type(value, __u32);
} sbmon_offcpu_bells SEC(".maps");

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

/* Uninterruptible is what ps shows as D. A stopped thread and an idle worker are not. */
static __always_inline __u32 blocked_state(unsigned int state)
{
	return state & (TASK_UNINTERRUPTIBLE | TASK_RTLOCK_WAIT | TASK_FROZEN) &&
			       !(state & TASK_NOLOAD) ?
		       SBMON_UNINTERRUPTIBLE :
		       SBMON_INTERRUPTIBLE;
}

/* A thread cannot leave a target of tasks, but it can leave a cgroup or a CPU. */
static __always_inline void enter(struct thread *thread, struct task_struct *task, __u32 state)
{
	bool inside = profile_has_cpu(bpf_get_smp_processor_id()) &&
		      (!filter_by_cgroup || filter_has_task(task));

	thread->state = inside ? state : OUTSIDE;
	thread->left = 0;
}

/* It keeps its state until its next switch, which is when its wait can have a stack. */
static __always_inline void follow_move(struct thread *thread, struct task_struct *task)
{
	__u64 now = bpf_ktime_get_ns(), left = thread->left;

	if (!filter_has_task(task)) {
		thread->left = left ?: now;
	} else if (left) {
		thread->since = thread->since < left ? thread->since + (now - left) : now;
		thread->left = 0;
	}
}

static __always_inline void begin_thread(struct thread *thread, struct task_struct *task, __u64 now)
{
	thread->pid = task_pid(task);
	thread->tid = task_tid(task);
	thread->start = thread->since = now;
	for (int state = 0; state < THREAD_STATES; state++)
		thread->accounts[state] =
			(struct account){ .next = bpf_get_prandom_u32() % STRIDE_MIN };
}

static __always_inline struct thread *add_thread(struct task_struct *task)
{
	struct thread blank = { .state = OUTSIDE }, *thread;

	begin_thread(&blank, task, bpf_ktime_get_ns());
	thread = bpf_task_storage_get(&sbmon_offcpu_threads, task, &blank,
				      BPF_LOCAL_STORAGE_GET_F_CREATE);
	return thread ?: find_thread(task);
}

/* Starts to follow a thread of the target, from the state that it is in. */
static __noinline bool open_thread(struct task_struct *task, bool newborn)
{
	struct thread *thread = find_thread(task);
	bool added = !thread;
	__u32 state;

	if (!profile_begun || profile_end)
		return false;
	if (thread && thread->state != OUTSIDE) {
		if (filter_by_cgroup)
			follow_move(thread, task);
		return false;
	}
	if (task->flags & PF_EXITING || !filter_has_task(task) || !task_tid(task))
		return false;
	thread = thread ?: add_thread(task);
	if (!thread) {
		count_loss(SBMON_LOSS_TASKS);
		return false;
	}
	if (!profile_has_cpu(fields(task)->thread_info.cpu))
		return added;

	state = fields(task)->__state;
	if (newborn)
		state = SBMON_RUNNABLE;
	else if (state)
		state = blocked_state(state);
	else
		state = is_on_cpu(task) ? SBMON_RUNNING : SBMON_RUNNABLE;
	thread->ran = fields(task)->se.sum_exec_runtime;
	if (!added)
		thread->since = bpf_ktime_get_ns();
	/* If a switch has come first, it knows better. */
	__sync_val_compare_and_swap(&thread->state, OUTSIDE, state);
	return true;
}

/* @task is not on a CPU. */
static __always_inline void copy_kernel_stack(struct slot *slot, struct task_struct *task)
{
	long size = bpf_get_task_stack(task, slot->data, KERNEL_STACK_MAX, 0);

	slot->message.kernel_size = size > 0 ? size : 0;
	slot->message.flags = 0;
	slot->switches = switches(task);
}

/* Moves what the thread owes into the message. */
static __always_inline void describe_wait(struct stack_message *message, struct thread *thread)
{
	set_head(&message->head, MESSAGE_WAIT, thread->pid, thread->tid, thread->since);
	for (int state = 0; state < THREAD_STATES; state++) {
		message->periods[state] = thread->accounts[state].owed;
		thread->accounts[state].owed = 0;
	}
	message->waker = thread->waker;
	message->flags |= thread->has_waker ? STACK_HAS_WAKER : 0;
	thread->owes = thread->has_waker = false;
}

static __always_inline void send_wait(struct slot *slot, struct thread *thread)
{
	if (!send_stack(slot)) {
		count_loss(SBMON_LOSS_STACKS);
		return;
	}
	for (int state = 0; state < THREAD_STATES; state++)
		thread->accounts[state].told += slot->message.periods[state];
}

static __noinline void send_times(struct task_struct *task, const struct thread *thread,
				  bool exited)
{
	struct times_message message = { .times = { thread->start, thread->since,
						    .exited = exited } };
	__u64 all = 0;

	for (int state = 0; state < THREAD_STATES; state++) {
		const struct account *account = &thread->accounts[state];

		all += account->total;
		message.times.spent[state] = account->total;
		message.unsampled[state] = account->unsampled;
		if (state != SBMON_RUNNING)
			message.lost[state] = account->total - account->told - account->unsampled;
	}
	set_head(&message.head, MESSAGE_TIMES, thread->pid, thread->tid, thread->since);
	bpf_core_read(message.times.comm, sizeof(message.times.comm), &fields(task)->comm);
	if (all && !send(&message, sizeof(message)))
		count_loss(SBMON_LOSS_TASKS);
}

/* After the end, states stand still, and whoever meets a thread first closes it. */
static __always_inline bool claim(struct thread *thread)
{
	return !__sync_lock_test_and_set(&thread->closed, 1);
}

static __noinline void await_resume(void *ctx, struct task_struct *task, struct thread *thread)
{
	struct slot *slot = find_slot(SLOT_WAIT(bpf_get_smp_processor_id()));
	__u32 nothing = 0;

	if (!slot)
		return;
	if (!profile_end && ring_used() >= profile_room) {
		give_up_stack(thread);
		return;
	}
	copy_kernel_stack(slot, task);
	slot->task = task->pid;
	if (offcpu_rings_bell)
		bpf_perf_event_output(ctx, &sbmon_offcpu_bells, BPF_F_CURRENT_CPU, &nothing,
				      sizeof(nothing));
}

/* @task is the current one, and its kernel stack is in the slot. */
static __noinline void finish_wait(struct slot *slot, struct task_struct *task,
				   struct thread *thread)
{
	__u64 end = profile_end;

	if (end && !claim(thread))
		return;
	if (end)
		book(thread, thread->state, end);
	if (thread->owes && ring_used() < profile_room + RING_RESERVE / 2) {
		describe_wait(&slot->message, thread);
		copy_user_stack(slot, task, true);
		send_wait(slot, thread);
	}
	give_up_stack(thread);
	if (end)
		send_times(task, thread, false);
}

static __always_inline void resume(struct task_struct *task, struct thread *thread)
{
	struct slot *slot = find_slot(SLOT_WAIT(bpf_get_smp_processor_id()));

	if (slot && slot->task == (__u64)task->pid && slot->switches == switches(task)) {
		slot->task = 0;
		finish_wait(slot, task, thread);
	}
}

static __always_inline bool is_waiting(const struct thread *thread)
{
	return thread->state != SBMON_RUNNING && thread->state != OUTSIDE;
}

/* Some kernels leave out a switch now and then. This is in time to make up for it. */
static __noinline void catch_up(void *ctx, struct task_struct *task, struct thread *thread)
{
	struct slot *slot = find_slot(SLOT_WAIT(bpf_get_smp_processor_id()));
	long size;

	book(thread, thread->state, bpf_ktime_get_ns());
	enter(thread, task, SBMON_RUNNING);
	if (!slot || !thread->owes)
		return;
	size = bpf_get_stack(ctx, slot->data, KERNEL_STACK_MAX, TRACING_FRAMES);
	slot->message.kernel_size = size > 0 ? size : 0;
	slot->message.flags = 0;
	slot->task = task->pid;
	slot->switches = switches(task);
}

SEC("tp_btf/sched_exit_tp")
int sbmon_offcpu_resume(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread *thread = find_thread(task);

	if (!thread || thread->closed)
		return 0;
	if (is_waiting(thread) && !profile_end)
		catch_up(ctx, task, thread);
	if (thread->owes || profile_end)
		resume(task, thread);
	return 0;
}

SEC("tp_btf/" ARCH_IRQ_WORK)
int sbmon_offcpu_bell(void *ctx)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread *thread = find_thread(task);

	if (thread)
		resume(task, thread);
	return 0;
}

/* If its switch-in went unseen, the kernel's own count tells about when that was. */
static __always_inline void book_slice(struct thread *thread, struct task_struct *task, __u64 now)
{
	__u64 ran = fields(task)->se.sum_exec_runtime;

	if (is_waiting(thread) && ran - thread->ran < now - thread->since)
		book(thread, thread->state, now - (ran - thread->ran));
	book(thread, thread->state == OUTSIDE ? OUTSIDE : SBMON_RUNNING, now);
	thread->ran = ran;
	/* It has run on, so the stack is no longer that of the wait. */
	give_up_stack(thread);
}

SEC("tp_btf/sched_switch")
int BPF_PROG(sbmon_offcpu_switch, bool preempted, struct task_struct *prev,
	     struct task_struct *next, unsigned int prev_state)
{
	struct thread *leaving = find_thread(prev), *coming = find_thread(next);
	__u64 now;

	/* The compiler would OR the two pointers, which older verifiers refuse. */
	if (!leaving) {
		barrier_var(coming);
		if (!coming)
			return 0;
	}
	/* The clock comes first, so that no thread's time passes the end. */
	now = bpf_ktime_get_ns();
	if (profile_end) {
		if (coming && !coming->closed && is_waiting(coming))
			await_resume(ctx, next, coming);
		return 0;
	}

	if (leaving && !leaving->closed) {
		/* A pending signal turns a thread back on its way to sleep. */
		bool runnable = preempted || !prev_state || !fields(prev)->__state;

		book_slice(leaving, prev, now);
		enter(leaving, prev, runnable ? SBMON_RUNNABLE : blocked_state(prev_state));
		leaving->has_waker = false;
	}
	if (coming && !coming->closed) {
		book(coming, coming->state, now);
		enter(coming, next, SBMON_RUNNING);
		if (coming->owes)
			await_resume(ctx, next, coming);
	}
	return 0;
}

SEC("tp_btf/sched_wakeup")
int BPF_PROG(sbmon_offcpu_wakeup, struct task_struct *task)
{
	struct thread *thread = find_thread(task);
	__u64 now;

	if (!thread || !is_blocked(thread))
		return 0;
	now = bpf_ktime_get_ns();
	if (profile_end)
		return 0;
	if (!book(thread, thread->state, now))
		thread->has_waker = false;
	thread->state = SBMON_RUNNABLE;
	return 0;
}

SEC("tp_btf/task_newtask")
int BPF_PROG(sbmon_offcpu_fork, struct task_struct *child)
{
	open_thread(child, true);
	return 0;
}

/* A command joins the target here, and a second thread goes on under the first one's number. */
SEC("tp_btf/sched_process_exec")
int BPF_PROG(sbmon_offcpu_exec, struct task_struct *task)
{
	struct thread *thread = find_thread(task);
	__u64 now = bpf_ktime_get_ns();

	if (thread && thread->tid != thread->pid && !profile_end) {
		book(thread, thread->state, now);
		send_times(task, thread, true);
		begin_thread(thread, task, now);
	}
	open_thread(task, false);
	return 0;
}

SEC("tp_btf/cgroup_attach_task")
int BPF_PROG(sbmon_offcpu_move, struct cgroup *to, const char *path, struct task_struct *task)
{
	open_thread(task, false);
	return 0;
}

/* Its last switch would be too late: by then its parent may have ended the run. */
SEC("tp_btf/sched_process_exit")
int BPF_PROG(sbmon_offcpu_exit, struct task_struct *task)
{
	struct thread *thread = find_thread(task);
	__u64 end = profile_end;

	if (!thread || !claim(thread))
		return 0;
	book(thread, thread->state, end ?: bpf_ktime_get_ns());
	send_times(task, thread, !end);
	return 0;
}

/* Writes a word for each thread that it adds. */
SEC("iter/task")
int sbmon_offcpu_open(struct bpf_iter__task *ctx)
{
	struct task_struct *task = ctx->task;
	__u64 word = 0;

	if (task && open_thread(task, false))
		bpf_seq_write(ctx->meta->seq, &word, sizeof(word));
	return 0;
}

/* The run has ended. This is how a thread that never woke gets its stack. */
SEC("iter.s/task")
int sbmon_offcpu_close(struct bpf_iter__task *ctx)
{
	struct slot *slot = find_slot(SLOT_WALK);
	struct task_struct *task = ctx->task;
	struct thread *thread;

	if (!task || !slot)
		return 0;
	thread = find_thread(task);
	if (!thread || thread->closed)
		return 0;
	if (ring_used() >= profile_room + RING_RESERVE / 4) {
		offcpu_unfinished = true;
		return 0;
	}

	/* A thread that wakes meanwhile claims itself before it runs on, so this copy is sound. */
	copy_kernel_stack(slot, task);
	copy_user_stack(slot, task, false);
	if (!claim(thread))
		return 0;
	book(thread, thread->state, profile_end);
	if (thread->owes) {
		describe_wait(&slot->message, thread);
		send_wait(slot, thread);
	}
	send_times(task, thread, false);
	return 0;
}
