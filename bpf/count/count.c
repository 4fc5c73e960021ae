// SPDX-License-Identifier: GPL-2.0-only
/* The producer of counts: what is loaded, when it begins, and when the accumulator is read. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "accumulator.h"
#include "count/count.h"
#include "loop.h"
#include "pmu.h"
#include "setup.h"
#include "shared.h"
#include "util.h"

#define PREFIX "sbmon_count_"
#define WATCHED (SBMON_ADOPT | SBMON_CGROUP_CREATE | SBMON_READY | SBMON_IDLE | SBMON_UNTARGETED)
/* Between readings the accumulator is emptied no more often than this, unless it is half full. */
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
		add_usage(&reading, mon->state.target.command_pid);
	emit_record(live_queue(mon), NULL, RECORD_COUNT_READING, &reading, sizeof(reading));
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

	if (!counts_want_cgroup(&counting->accumulator.mon->state, cgroup))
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
			event->task && event->task->root != mon->state.target.command_pid;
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

static int plan(struct sbmon *mon, void *self, struct plan *plan)
{
	struct consumer consumer = {
		.rank = RANK_PRODUCER, .mask = WATCHED, .callback = on_event, .context = self
	};
	const struct target *target = &mon->state.target;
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
	if (error)
		return error;
	plan->needs |= NEED_BPF | (by_cgroup || by_task ? NEED_LIFECYCLE : 0);
	plan->kinds |= SBMON_COUNTS;
	skeleton->rodata->count_by_cgroup = by_cgroup;
	skeleton->rodata->count_by_task = by_task;
	skeleton->rodata->count_wants_faults = counts_faults(setup);
	skeleton->rodata->count_idle = target_is_all(target) && setup->rows & SBMON_ROW_TOTAL;
	bpf_program__set_autoload(skeleton->progs.sbmon_count_move, by_cgroup);
	bpf_program__set_autoload(skeleton->progs.sbmon_count_exec, target->command_pid);
	bpf_program__set_autoload(skeleton->progs.sbmon_count_rename, target->comm.count);

	counting->accumulator.skeleton = skeleton;
	counting->many_owners = by_cgroup || by_task;
	error = accumulator_prepare(&counting->accumulator,
				    charge_size(setup->rows, setup->nr_pmu_events),
				    counting->many_owners);
	error = error ?: use_pmu_maps(setup, skeleton);
	return error ?: dispatch_add(&mon->state.dispatch, &consumer);
}

static int start(struct sbmon *mon, void *self)
{
	struct counting *counting = self;
	int error = setup_emit(&counting->setup, mon) ?: object_attach(mon, PREFIX);

	return error ?: accumulator_open(&counting->accumulator);
}

static void on_delay(evutil_socket_t fd, short what, void *context)
{
	struct counting *counting = context;

	handle_fail(counting->accumulator.mon, begin(counting));
}

static int begin_after_delay(struct sbmon *mon, struct counting *counting)
{
	struct timeval delay = timeval_of_us(counting->delay_ms * 1000);

	if (!counting->delay_ms)
		return begin(counting);
	counting->delay = evtimer_new(mon->base, on_delay, counting);
	return !counting->delay || evtimer_add(counting->delay, &delay) ? fail_no_memory() : 0;
}

static int revive_events(struct sbmon *mon, struct counting *counting)
{
	const struct numbers *cpus = live_cpus(mon);
	int error = 0;

	for (size_t i = 0; !error && i < cpus->count; i++) {
		uint32_t alive;

		error = accumulator_probe(&counting->accumulator, cpus->all[i], counting->on, &alive) ?:
				setup_revive(&counting->setup, cpus->all[i], alive);
	}
	/* A new event counts from its first reading on. */
	return error || !counting->on ? error : accumulator_flush(&counting->accumulator);
}

static int poll(struct sbmon *mon, void *self, enum poll_reason reason)
{
	struct counting *counting = self;

	switch (reason) {
	case POLL_BEGIN:
		return begin_after_delay(mon, counting);
	case POLL_CPUS:
		return revive_events(mon, counting);
	case POLL_TICK:
		return take_reading(counting, READING_DELIVER);
	case POLL_CHECK: /* this frees the entries of tasks and cgroups that have gone */
		if (!counting->many_owners ||
		    live_now(mon) - counting->read_at <= COLLECT_PERIOD_NS)
			return 0;
		return take_reading(counting, 0);
	case POLL_STOP:
		free_event(&counting->delay);
		return counting->on ? next_epoch(counting, false) : 0;
	case POLL_LAST: /* only now have all the cgroups that were charged got their names */
		return collect(counting, READING_DELIVER | READING_LAST);
	default:
		return 0;
	}
}

static void stop(void *self)
{
	struct counting *counting = self;

	free_event(&counting->delay);
	accumulator_release(&counting->accumulator);
	setup_release(&counting->setup);
}

static const struct producer_ops ops = {
	.plan = plan,
	.start = start,
	.poll = poll,
	.stop = stop,
};

int sbmon_count(struct sbmon *mon, const struct sbmon_count_opts *opts)
{
	struct sbmon_count_opts ours;
	struct counting *counting;
	int error = handle_configurable(mon, __func__) ?: copy_opts(&ours, sizeof(ours), opts);

	if (error)
		return error;
	if (producer_find(mon, &ops))
		return fail(-EALREADY,
			    "the handle counts already: name all events and rows in one call");
	counting = calloc(1, sizeof(*counting));
	if (!counting)
		return fail_no_memory();
	counting->accumulator.mon = mon;
	counting->delay_ms = ours.delay_ms;
	error = setup_init(&counting->setup, mon, &ours);
	if (!error)
		return producer_add(mon, &ops, counting);
	stop(counting);
	free(counting);
	return error;
}
