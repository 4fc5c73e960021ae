// SPDX-License-Identifier: GPL-2.0-only
/* Sets up the programs that follow threads, and shows them the threads that they cannot see come.
 */
#include <sys/param.h>
#include <unistd.h>

#include "profiler.h"

#define PREFIX "sbmon_offcpu_"
#define WAKER_PREFIX "sbmon_waker_"
#define DEFAULT_THRESHOLD_NS NSEC_PER_MSEC
/* As many as on-CPU sampling takes. One thread unwinds them, so further CPUs add nothing. */
#define SAMPLES_PER_CPU 1000
#define BUDGET_MAX_CPUS 32
#define LOCK_PAUSE_US 5000

static int on_opened(const void *item, void *context)
{
	*(bool *)context = true;
	return 0;
}

static int open_threads(struct profiler *profiler)
{
	bool opened = false;
	int error = iterator_run(profiler->skeleton->progs.sbmon_offcpu_open, sizeof(uint64_t),
				 on_opened, &opened);

	profiler->offcpu.walk_due = false;
	if (opened)
		profiler->offcpu.behind_until = live_now(profiler->mon);
	return error;
}

/* The filter's rank is before ours, so at SBMON_IDLE the kernel knows the new members. */
static int on_event(const struct sbmon_event *event, void *context)
{
	struct profiler *profiler = context;
	struct offcpu *offcpu = &profiler->offcpu;

	if (event->kind == SBMON_IDLE)
		return offcpu->walk_due ? open_threads(profiler) : 0;
	if (event->kind == SBMON_LOST)
		offcpu->walk_due |= event->lost->cause == SBMON_LOSS_TASKS;
	else if (event->kind != SBMON_FORK || event->time_ns <= offcpu->behind_until)
		offcpu->walk_due = true;
	return 0;
}

/* A thread whose storage could not be made is followed from the next walk on. */
static int follow_adoptions(struct profiler *profiler)
{
	struct state *state = &profiler->mon->state;
	struct consumer consumer = { .rank = RANK_PRODUCER,
				     .mask = SBMON_LOST | SBMON_IDLE,
				     .callback = on_event,
				     .context = profiler };

	/* Only these targets gain threads in other ways than by a fork or the command's exec. */
	if (!target_is_all(&state->target) && !state->target.command_pid)
		consumer.mask |= SBMON_ADOPT | SBMON_FORK | SBMON_READY;
	/* The program for moves sees only the first thread of a process. */
	if (state->target.cgroups.count)
		consumer.mask |= SBMON_CGROUP_MOVE;
	return dispatch_add(&state->dispatch, &consumer);
}

static long samples_per_second(void)
{
	return SAMPLES_PER_CPU * MIN(sysconf(_SC_NPROCESSORS_ONLN), BUDGET_MAX_CPUS);
}

int offcpu_plan(struct profiler *profiler)
{
	struct sbmon_bpf *skeleton;
	int error = object_use(profiler->mon, PREFIX, &skeleton);
	bool use_irq_work;

	if (!error && profiler->flags & SBMON_PROFILE_WAKERS)
		error = object_use(profiler->mon, WAKER_PREFIX, &skeleton);
	if (error)
		return error;

	/* Asked in this way, libbpf keeps the kernel's types for the load. */
	mute_libbpf();
	use_irq_work = bpf_program__set_attach_target(skeleton->progs.sbmon_offcpu_resume, 0,
						      "sched_exit_tp") != 0;
	unmute_libbpf();
	skeleton->rodata->offcpu_use_irq_work = use_irq_work;
	skeleton->rodata->offcpu_threshold = profiler->threshold_ns ?: DEFAULT_THRESHOLD_NS;
	skeleton->rodata->offcpu_fixed_threshold = profiler->threshold_ns;
	skeleton->rodata->offcpu_sample_cost = NSEC_PER_SEC / samples_per_second();
	bpf_program__set_autoload(skeleton->progs.sbmon_offcpu_irq_work, use_irq_work);
	bpf_program__set_autoload(skeleton->progs.sbmon_offcpu_resume, !use_irq_work);
	bpf_program__set_autoload(skeleton->progs.sbmon_offcpu_move,
				  profiler->mon->state.target.cgroups.count);
	return follow_adoptions(profiler);
}

int offcpu_start(struct profiler *profiler)
{
	return object_attach(profiler->mon, PREFIX) ?: object_attach(profiler->mon, WAKER_PREFIX);
}

int offcpu_begin(struct profiler *profiler)
{
	return profiler->mon->state.target.command_pid ? 0 : open_threads(profiler);
}

static void close_threads(struct job *job)
{
	struct offcpu *offcpu = container_of(job, struct offcpu, close_job);

	if (offcpu->close_pauses)
		usleep(LOCK_PAUSE_US);
	error_keep(&offcpu->close_error, iterator_read(offcpu->close_fd, 1, NULL, NULL));
	close_fd(&offcpu->close_fd);
}

/* The stacks of many threads take several fillings of the ring, and a walk for each. */
int offcpu_stop(struct profiler *profiler)
{
	struct sbmon_bpf *skeleton = profiler->skeleton;
	struct offcpu *offcpu = &profiler->offcpu;
	struct queue *queue = live_queue(profiler->mon);

	if (offcpu->close_job.stalled) {
		queue_count_loss(queue, SBMON_LOSS_TASKS, 1);
		return 0;
	}
	if (offcpu->close_job.pending)
		return POLL_AGAIN;
	if (offcpu->close_error.code || (offcpu->closed && !skeleton->bss->offcpu_unfinished))
		return error_raise(&offcpu->close_error);
	if (order_size(&queue->order) > profiler->ring.size)
		return POLL_AGAIN;

	offcpu->close_pauses = skeleton->bss->offcpu_awaits_lock;
	skeleton->bss->offcpu_unfinished = skeleton->bss->offcpu_awaits_lock = false;
	offcpu->close_fd = iterator_open(skeleton->progs.sbmon_offcpu_close);
	if (offcpu->close_fd < 0)
		return offcpu->close_fd;
	offcpu->closed = true;
	offcpu->close_job = (struct job){ .kind = JOB_URGENT, .run = close_threads };
	live_submit(profiler->mon, &offcpu->close_job);
	return POLL_AGAIN;
}
