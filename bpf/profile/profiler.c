// SPDX-License-Identifier: GPL-2.0-only
/* The producer of stacks: on the CPU here, and off it in offcpu.c. */
#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "profile/profile.h"
#include "profile/unwind_stage.h"
#include "profiler.h"

#define RING_BYTES_PER_CPU (1UL << 20)
#define RING_MIN_BYTES (4UL << 20)
#define RING_MAX_BYTES (64UL << 20)
#define RING_LIMIT_BYTES (1UL << 30)
#define BACKLOG_BYTES (16UL << 20)

static void size_ring(struct profiler *profiler, size_t cpus)
{
	size_t asked = (size_t)profiler->mon->opts.ring_pages * getpagesize() * cpus;
	size_t wanted = MIN(MAX(cpus * RING_BYTES_PER_CPU, RING_MIN_BYTES), RING_MAX_BYTES);
	size_t size = RING_RESERVE;

	if (asked)
		wanted = MIN(asked + RING_RESERVE, RING_LIMIT_BYTES);
	while (size < wanted)
		size *= 2;
	profiler->skeleton->rodata->profile_room = (asked ? wanted : size) - RING_RESERVE;
	bpf_map__set_max_entries(profiler->skeleton->maps.sbmon_stack_ring, size);
}

static void choose_cpus(struct sbmon_bpf *skeleton, const struct numbers *cpus)
{
	skeleton->rodata->profile_by_cpu = cpus->count;
	for (size_t i = 0; i < cpus->count && cpus->all[i] < PROFILE_MAX_CPUS; i++)
		skeleton->rodata->profile_cpus[cpus->all[i] / 8] |= 1 << cpus->all[i] % 8;
}

/* If this fails, the stack is copied as before. */
static void teach_rule(void *profiler, const struct rule_key *key, struct rule rule)
{
	const struct sbmon_bpf *skeleton = ((struct profiler *)profiler)->skeleton;

	bpf_map_update_elem(bpf_map__fd(skeleton->maps.sbmon_stack_rules), key, &rule,
			    rule.kind == RULE_NONE ? BPF_ANY : BPF_NOEXIST);
}

static int plan(struct sbmon *mon, void *self, struct plan *plan)
{
	struct profiler *profiler = self;
	int error, cpus;

	plan->needs |= NEED_MEMBERS | NEED_FEW_WAKEUPS;
	plan->kinds |= SBMON_SAMPLE | (profiler->offcpu.evsel ? SBMON_TIMES : 0);
	if (!profiler->flags || !(profiler->nr_events || profiler->offcpu.evsel))
		return 0;
	plan->needs |= NEED_BPF | NEED_NEW_CGROUPS;
	error = unwind_stage_add(mon, profiler->offcpu.evsel, teach_rule, profiler);
	error = error ?: object_use(mon, "sbmon_stack_", &profiler->skeleton);
	if (!error && profiler->nr_events)
		error = object_use(mon, "sbmon_oncpu_", &profiler->skeleton);
	if (error)
		return error;
	cpus = libbpf_num_possible_cpus();
	size_ring(profiler, cpus);
	bpf_map__set_max_entries(profiler->skeleton->maps.sbmon_stack_slots, SLOT_WAIT(cpus));
	choose_cpus(profiler->skeleton, &mon->state.target.cpus);
	return profiler->offcpu.evsel ? offcpu_plan(profiler) : 0;
}

static int attach_to_event(struct profiler *profiler, const struct evsel *evsel, int32_t cpu)
{
	LIBBPF_OPTS(bpf_link_create_opts, opts, .perf_event.bpf_cookie = evsel->index);
	int link;

	if (array_reserve(&profiler->links, &profiler->links_capacity, profiler->nr_links + 1,
			  sizeof(link)))
		return -ENOMEM;
	link = bpf_link_create(bpf_program__fd(profiler->skeleton->progs.sbmon_oncpu_sample),
			       live_event_fd(profiler->mon, evsel, cpu), BPF_PERF_EVENT, &opts);
	if (link < 0)
		return fail(link,
			    "cannot take stacks at the event '%s': %m: record it without them",
			    evsel->public.name);
	profiler->links[profiler->nr_links++] = link;
	return 0;
}

static void detach(struct profiler *profiler)
{
	while (profiler->nr_links)
		close(profiler->links[--profiler->nr_links]);
}

/* At the start, and again whenever a CPU has come online. */
static int connect_cpus(struct sbmon *mon, struct profiler *profiler)
{
	const struct numbers *cpus = live_cpus(mon);
	struct evsel **events = mon->state.evsels.all + profiler->first_event;
	int error = 0;

	detach(profiler);
	for (size_t cpu = 0; !error && cpu < cpus->count; cpu++)
		for (uint32_t i = 0; !error && i < profiler->nr_events; i++)
			error = attach_to_event(profiler, events[i], cpus->all[cpu]);
	if (!error && profiler->skeleton->rodata->offcpu_use_irq_work)
		error = irq_events_open(
			&profiler->irq_events, cpus,
			bpf_map__fd(profiler->skeleton->maps.sbmon_offcpu_irq_events));
	return error;
}

/* perf names a mark as it names a function that the kernel has made. */
static void name_marks(struct sbmon *mon)
{
	struct body_ksymbol symbol = { SBMON_FRAME_CUT, FRAME_MARK_SIZE,
				       PERF_RECORD_KSYMBOL_TYPE_OOL, 0 };
	struct sample_id sample_id = { .time = live_now(mon), .cpu = CPU_SCANNED };

	for (; frame_mark(symbol.address); symbol.address += FRAME_MARK_SIZE)
		emit_kernel_record(live_queue(mon), &sample_id, PERF_RECORD_KSYMBOL, 0, &symbol,
				   sizeof(symbol), frame_mark(symbol.address));
}

static int start(struct sbmon *mon, void *self)
{
	struct profiler *profiler = self;
	int error;

	if (!profiler->skeleton)
		return 0;
	priority_raise(&profiler->priority);
	name_marks(mon);
	error = stack_ring_open(&profiler->ring, mon, profiler->skeleton->maps.sbmon_stack_ring);
	error = error ?: connect_cpus(mon, profiler);
	return error || !profiler->offcpu.evsel ? error : offcpu_start(profiler);
}

static void drain_stacks(struct profiler *profiler)
{
	struct sbmon_bpf *skeleton = profiler->skeleton;
	/* The programs wake the reader at a quarter of the room. */
	bool late = stack_ring_drain(&profiler->ring) > skeleton->rodata->profile_room / 2;

	priority_review(&profiler->priority, profiler->mon, late);
	skeleton->bss->profile_backlog = order_size(&profiler->ring.queue->order) > BACKLOG_BYTES;
}

static int poll(struct sbmon *mon, void *self, enum poll_reason reason)
{
	struct profiler *profiler = self;
	struct sbmon_bpf *skeleton = profiler->skeleton;

	if (!skeleton)
		return 0;
	switch (reason) {
	case POLL_BEGIN:
		__atomic_store_n(&skeleton->bss->profile_begun, true, __ATOMIC_SEQ_CST);
		return profiler->offcpu.evsel ? offcpu_begin(profiler) : 0;
	case POLL_DRAIN:
		drain_stacks(profiler);
		return 0;
	case POLL_CPUS:
		return connect_cpus(mon, profiler);
	case POLL_STOP:
		if (!skeleton->bss->profile_end)
			__atomic_store_n(&skeleton->bss->profile_end, live_now(mon),
					 __ATOMIC_SEQ_CST);
		return profiler->offcpu.evsel ? offcpu_stop(profiler) : 0;
	default:
		return 0;
	}
}

static void stop(void *self)
{
	struct profiler *profiler = self;

	detach(profiler);
	free(profiler->links);
	irq_events_close(&profiler->irq_events);
	stack_ring_close(&profiler->ring);
}

static void release(void *self)
{
	close_fd(&((struct profiler *)self)->offcpu.close_fd);
}

static const struct producer_ops ops = {
	.plan = plan,
	.start = start,
	.poll = poll,
	.stop = stop,
	.release = release,
};

int profiler_add(const struct profiler *settings)
{
	struct profiler *profiler = malloc(sizeof(*profiler));

	if (!profiler)
		return fail_no_memory();
	*profiler = *settings;
	profiler->offcpu.close_fd = -1;
	return producer_add(profiler->mon, &ops, profiler);
}

bool profiler_is_added(const struct sbmon *mon)
{
	return producer_find(mon, &ops);
}
