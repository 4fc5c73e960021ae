// SPDX-License-Identifier: GPL-2.0-only
/* The course of counting: what is loaded, when it begins, and when the accumulator is read. */
#include <errno.h>
#include <event2/event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "count/count.h"
#include "accumulator.h"
#include "lifecycle/lifecycle.h"
#include "setup.h"
#include "pmu.h"
#include "shared.h"
#include "util.h"

#define PREFIX "sbmon_count_"
#define WATCHED (SBMON_ADOPT | SBMON_CGROUP_CREATE | SBMON_READY | SBMON_IDLE | SBMON_UNTARGETED)
/* Between readings the accumulator is emptied no oftener than this, unless it is half full. */
#define COLLECT_PERIOD_NS NSEC_PER_SEC

struct counting {
	struct count_setup setup;
	struct accumulator accumulator;
	uint64_t delay_ms;
	struct event *delay;
	bool many_owners;
	bool on;
	bool owners_changed; /* running tasks have joined the target */
	uint64_t began, read_at;
};

static int next_epoch(struct counting *counting, bool on)
{
	counting->read_at = live_now(counting->accumulator.mon);
	counting->on = on;
	return accumulator_next_epoch(&counting->accumulator, on);
}

static int begin(struct counting *counting)
{
	int error = next_epoch(counting, true);

	counting->began = counting->read_at;
	return error;
}

static int64_t as_ns(struct timeval time)
{
	return time.tv_sec * (int64_t)NSEC_PER_SEC + time.tv_usec * (int64_t)NSEC_PER_USEC;
}

/* Only the system call gives the usage of a child that is left for others to reap. */
static void add_usage(struct record_count_reading *reading, pid_t command)
{
	siginfo_t info = {};
	struct rusage usage;

	if (!command ||
	    syscall(SYS_waitid, P_PID, command, &info, WEXITED | WNOHANG | WNOWAIT, &usage) ||
	    !info.si_pid)
		return;
	reading->user_ns = as_ns(usage.ru_utime);
	reading->system_ns = as_ns(usage.ru_stime);
}

static int collect(struct counting *counting, uint64_t flags)
{
	struct sbmon *mon = counting->accumulator.mon;
	struct record_count_reading reading = { counting->read_at, counting->began, -1, -1, flags };
	int error = accumulator_collect(&counting->accumulator);

	if (flags & READING_LAST)
		add_usage(&reading, handle_state(mon)->target.command_pid);
	live_note(mon, NULL, RECORD_COUNT_READING, &reading, sizeof(reading));
	return error;
}

static int take_reading(struct counting *counting, uint64_t flags)
{
	return counting->on ? next_epoch(counting, true) ?: collect(counting, flags) : 0;
}

static void consider_cgroup(struct counting *counting, const struct sbmon_cgroup *cgroup)
{
	__u64 *slot =
		&counting->accumulator.skeleton->bss->count_ignored[count_ignored_slot(cgroup->id)];

	if (!counts_want_cgroup(handle_state(counting->accumulator.mon), cgroup))
		*slot = cgroup->id;
	else if (*slot == cgroup->id)
		*slot = 0;
}

static int after_batch(struct counting *counting)
{
	bool moved = __atomic_exchange_n(&counting->accumulator.skeleton->bss->count_moved, false,
					 __ATOMIC_RELAXED);
	bool changed = counting->owners_changed;

	counting->owners_changed = false;
	if (accumulator_is_half_full(&counting->accumulator))
		return take_reading(counting, 0);
	return counting->on && (moved || changed) ? accumulator_flush(&counting->accumulator) : 0;
}

static int on_event(const struct sbmon_event *event, void *context)
{
	struct counting *counting = context;
	struct sbmon *mon = counting->accumulator.mon;

	switch (event->kind) {
	case SBMON_ADOPT:
		counting->owners_changed |=
			event->task && event->task->root != handle_state(mon)->target.command_pid;
		return 0;
	case SBMON_CGROUP_CREATE:
		consider_cgroup(counting, event->cgroup);
		return 0;
	case SBMON_READY:
		for (const struct sbmon_cgroup *each = NULL; (each = sbmon_next_cgroup(mon, each));)
			consider_cgroup(counting, each);
		return 0;
	default:
		return after_batch(counting);
	}
}

static bool counts_faults(const struct count_setup *setup)
{
	for (size_t i = 0; i < setup->events.count; i++)
		if (setup->sources[i] >= SOURCE_FAULTS && setup->sources[i] <= SOURCE_MAJOR_FAULTS)
			return true;
	return false;
}

/* Whether no event needs the clock, and the first PMU event's own is there on every CPU. */
static bool pmu_keeps_time(const struct count_setup *setup)
{
	for (size_t i = 0; i < setup->events.count; i++)
		if (setup->sources[i] == SOURCE_PMU ? setup->events.all[i].cpus.count :
						     setup->sources[i] != SOURCE_NONE)
			return false;
	return setup->nr_pmu_events && !(setup->rows & ROWS_OF_TASKS);
}

static int use_pmu_maps(const struct count_setup *setup, struct sbmon_bpf *skeleton)
{
	for (uint32_t slot = 0; slot < setup->nr_pmu_events; slot++) {
		struct bpf_map *map;
		char name[32];

		snprintf(name, sizeof(name), "sbmon_pmu_%u", slot);
		map = bpf_object__find_map_by_name(skeleton->obj, name);
		if (bpf_map__set_autocreate(map, true) ||
		    bpf_map__reuse_fd(map, setup->pmu_maps[slot]))
			return fail(-errno, "cannot hand a counter to BPF: %m");
	}
	skeleton->rodata->count_nr_pmu_events = setup->nr_pmu_events;
	skeleton->rodata->count_lacks_read_value = setup->nr_pmu_events && !pmu_can_read_value();
	skeleton->rodata->count_time_from_pmu =
		!skeleton->rodata->count_lacks_read_value && pmu_keeps_time(setup);
	return 0;
}

static int counting_prepare(struct sbmon *mon, void *self)
{
	const struct target *target = &handle_state(mon)->target;
	struct counting *counting = self;
	struct count_setup *setup = &counting->setup;
	bool by_cgroup = setup->rows & SBMON_ROW_CGROUP || target->cgroups.count;
	bool by_task = setup->rows & ROWS_OF_TASKS;
	struct sbmon_bpf *skeleton;
	int error;

	if (setup->rows & SBMON_ROW_ROOT && !target_has_tasks(target))
		return fail(
			-EINVAL,
			"rows for each target need tasks as the target: name a process or a command");
	error = object_use(mon, PREFIX, &skeleton) ?: setup_open(setup, target);
	if (!error && (by_cgroup || by_task))
		error = lifecycle_use(mon);
	if (error)
		return error;
	skeleton->rodata->count_by_cgroup = by_cgroup;
	skeleton->rodata->count_by_task = by_task;
	skeleton->rodata->count_wants_faults = counts_faults(setup);
	skeleton->rodata->count_idle = target_is_all(target) && setup->rows & SBMON_ROW_TOTAL;
	bpf_program__set_autoload(skeleton->progs.sbmon_count_move, by_cgroup);
	bpf_program__set_autoload(skeleton->progs.sbmon_count_exec, target->command_pid);

	counting->accumulator.skeleton = skeleton;
	counting->many_owners = by_cgroup || by_task;
	error = accumulator_prepare(&counting->accumulator, charge_size(setup->rows, setup->nr_pmu_events),
			       counting->many_owners);
	error = error ?: use_pmu_maps(setup, skeleton);
	return error ?: handle_subscribe(mon, WATCHED, on_event, counting);
}

static int counting_start(struct sbmon *mon, void *self)
{
	struct counting *counting = self;
	int error = setup_emit(&counting->setup, mon) ?: object_attach(mon, PREFIX);

	return error ?: accumulator_open(&counting->accumulator);
}

static void on_delay(evutil_socket_t fd, short what, void *context)
{
	struct counting *counting = context;
	int error = begin(counting);

	if (error)
		handle_fail(counting->accumulator.mon, error);
}

static int counting_begin(struct sbmon *mon, void *self)
{
	struct counting *counting = self;
	struct timeval delay = { (time_t)(counting->delay_ms / 1000),
				 (suseconds_t)(counting->delay_ms % 1000 * 1000) };

	if (!counting->delay_ms)
		return begin(counting);
	counting->delay = evtimer_new(handle_base(mon), on_delay, counting);
	return !counting->delay || evtimer_add(counting->delay, &delay) ? fail_no_memory() : 0;
}

static int counting_reopened(struct sbmon *mon, void *self)
{
	const struct numbers *cpus = live_cpus(mon);
	struct counting *counting = self;
	int error = 0;

	for (size_t i = 0; !error && i < cpus->count; i++) {
		uint32_t alive;

		error = accumulator_probe(&counting->accumulator, cpus->all[i], counting->on, &alive) ?:
				setup_revive(&counting->setup, cpus->all[i], alive);
	}
	/* A new event counts from its first reading on. */
	return error || !counting->on ? error : accumulator_flush(&counting->accumulator);
}

static int counting_tick(struct sbmon *mon, void *self)
{
	return take_reading(self, READING_DELIVER);
}

/* This frees the entries of tasks and cgroups that have gone. */
static int counting_check(struct sbmon *mon, void *self)
{
	struct counting *counting = self;

	return counting->many_owners && live_now(mon) - counting->read_at > COLLECT_PERIOD_NS ?
		       take_reading(counting, 0) :
		       0;
}

static int counting_stop(struct sbmon *mon, void *self)
{
	struct counting *counting = self;

	return counting->on ? next_epoch(counting, false) : 0;
}

/* Only now have all the cgroups that were charged got their names. */
static int counting_finish(struct sbmon *mon, void *self)
{
	return collect(self, READING_DELIVER | READING_LAST);
}

static void counting_release(void *self)
{
	struct counting *counting = self;

	if (counting->delay)
		event_free(counting->delay);
	accumulator_release(&counting->accumulator);
	setup_release(&counting->setup);
	free(counting);
}

static const struct feature_ops counting_ops = {
	.prepare = counting_prepare,
	.start = counting_start,
	.begin = counting_begin,
	.reopened = counting_reopened,
	.tick = counting_tick,
	.check = counting_check,
	.stop = counting_stop,
	.finish = counting_finish,
	.release = counting_release,
};

int sbmon_count(struct sbmon *mon, const struct sbmon_count_opts *opts)
{
	struct sbmon_count_opts ours;
	struct counting *counting;
	int error = handle_configurable(mon, __func__) ?: copy_opts(&ours, sizeof(ours), opts);

	if (error)
		return error;
	if (live_find_feature(mon, &counting_ops))
		return fail(-EALREADY,
			    "the handle counts already: name all events and rows in one call");
	counting = calloc(1, sizeof(*counting));
	if (!counting)
		return fail_no_memory();
	counting->accumulator.mon = mon;
	counting->delay_ms = ours.delay_ms;
	error = setup_init(&counting->setup, mon, &ours);
	if (error)
		counting_release(counting);
	return error ?: live_add_feature(mon, &counting_ops, counting);
}
