// SPDX-License-Identifier: GPL-2.0-only
/* Sets up the programs that follow threads, and shows them the threads that they cannot see come.
 */
#include "profiler.h"
#include "util.h"

#define PREFIX "sbmon_offcpu_"
#define WAKER_PREFIX "sbmon_waker_"

static int on_opened(const void *item, void *context)
{
	*(bool *)context = true;
	return 0;
}

static int open_threads(struct profiler *profiler)
{
	bool opened = false;
	int error = object_iterate(profiler->skeleton->progs.sbmon_offcpu_open, sizeof(uint64_t),
				   on_opened, &opened);

	profiler->waits.walk_due = false;
	if (opened)
		profiler->waits.behind_until = live_now(profiler->mon);
	return error;
}

/* The filter has subscribed before us, so at SBMON_IDLE the kernel knows the new members. */
static int on_event(const struct sbmon_event *event, void *context)
{
	struct profiler *profiler = context;
	struct waits *waits = &profiler->waits;

	if (event->kind == SBMON_IDLE)
		return waits->walk_due ? open_threads(profiler) : 0;
	if (event->kind != SBMON_FORK || event->time_ns <= waits->behind_until)
		waits->walk_due = true;
	return 0;
}

/* Only these targets gain threads in other ways than by a fork or the command's exec. */
static int follow_adoptions(struct profiler *profiler)
{
	const struct target *target = &handle_state(profiler->mon)->target;
	uint32_t mask = SBMON_ADOPT | SBMON_FORK | SBMON_READY | SBMON_IDLE;

	if (target_is_all(target) || target->command_pid)
		return 0;
	/* The program for moves sees only the first thread of a process. */
	return handle_subscribe(profiler->mon,
				mask | (target->cgroups.count ? SBMON_CGROUP_MOVE : 0), on_event,
				profiler);
}

int waits_prepare(struct profiler *profiler)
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
	skeleton->rodata->offcpu_threshold = profiler->threshold_ns;
	bpf_program__set_autoload(skeleton->progs.sbmon_offcpu_irq_work, use_irq_work);
	bpf_program__set_autoload(skeleton->progs.sbmon_offcpu_resume, !use_irq_work);
	bpf_program__set_autoload(skeleton->progs.sbmon_offcpu_move,
				  handle_state(profiler->mon)->target.cgroups.count);
	return follow_adoptions(profiler);
}

int waits_start(struct profiler *profiler)
{
	return object_attach(profiler->mon, PREFIX) ?: object_attach(profiler->mon, WAKER_PREFIX);
}

int waits_begin(struct profiler *profiler)
{
	return handle_state(profiler->mon)->target.command_pid ? 0 : open_threads(profiler);
}

/* The stacks of many threads take several fillings of the ring. */
int waits_stop(struct profiler *profiler)
{
	struct sbmon_bpf *skeleton = profiler->skeleton;
	bool ignored;
	int error;

	do {
		skeleton->bss->offcpu_unfinished = false;
		error = object_iterate(skeleton->progs.sbmon_offcpu_close, sizeof(uint64_t),
				       on_opened, &ignored);
		error = error ?: live_drain(profiler->mon);
	} while (!error && skeleton->bss->offcpu_unfinished);
	return error;
}
