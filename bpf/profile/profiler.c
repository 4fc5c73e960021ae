// SPDX-License-Identifier: GPL-2.0-only
/* The feature that takes stacks: on the CPU here, and off it in waits.c. */
#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "profiler.h"
#include "util.h"

#define RING_BYTES_PER_CPU (1UL << 20)
#define RING_MIN_BYTES (4UL << 20)
#define RING_MAX_BYTES (64UL << 20)
#define RING_LIMIT_BYTES (1UL << 30)
#define READER_NICE (-20)

static void size_ring(struct profiler *profiler, size_t cpus)
{
	size_t asked = (size_t)handle_opts(profiler->mon)->ring_pages * getpagesize() * cpus;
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

static int profiler_prepare(struct sbmon *mon, void *self)
{
	struct profiler *profiler = self;
	int error = object_use(mon, "sbmon_stack_", &profiler->skeleton);
	int cpus;

	if (!error && profiler->nr_events)
		error = object_use(mon, "sbmon_oncpu_", &profiler->skeleton);
	if (error)
		return error;
	cpus = libbpf_num_possible_cpus();
	size_ring(profiler, cpus);
	bpf_map__set_max_entries(profiler->skeleton->maps.sbmon_stack_slots, SLOT_WAIT(cpus));
	choose_cpus(profiler->skeleton, &handle_state(mon)->target.cpus);
	return profiler->waits.evsel ? waits_prepare(profiler) : 0;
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
static int connect_cpus(struct sbmon *mon, void *self)
{
	const struct numbers *cpus = live_cpus(mon);
	struct profiler *profiler = self;
	struct evsel **events = handle_state(mon)->evsels.all + profiler->first_event;
	int error = 0;

	detach(profiler);
	for (size_t cpu = 0; !error && cpu < cpus->count; cpu++)
		for (uint32_t i = 0; !error && i < profiler->nr_events; i++)
			error = attach_to_event(profiler, events[i], cpus->all[cpu]);
	if (!error && profiler->skeleton->rodata->offcpu_use_irq_work)
		error = bells_open(profiler);
	return error;
}

static int profiler_start(struct sbmon *mon, void *self)
{
	struct profiler *profiler = self;
	int error = object_load(mon) ?: inbox_open(profiler) ?: connect_cpus(mon, self);

	/* Among hundreds of runnable threads, a fair share would lose most stacks. It may fail. */
	setpriority(PRIO_PROCESS, gettid(), READER_NICE);
	samples_name_marks(mon);
	return error ?: profiler->waits.evsel ? waits_start(profiler) : 0;
}

static int profiler_begin(struct sbmon *mon, void *self)
{
	struct profiler *profiler = self;

	__atomic_store_n(&profiler->skeleton->bss->profile_begun, true, __ATOMIC_SEQ_CST);
	return profiler->waits.evsel ? waits_begin(profiler) : 0;
}

static int profiler_stop(struct sbmon *mon, void *self)
{
	struct profiler *profiler = self;

	__atomic_store_n(&profiler->skeleton->bss->profile_end, live_now(mon), __ATOMIC_SEQ_CST);
	return profiler->waits.evsel ? waits_stop(profiler) : 0;
}

static void profiler_release(void *self)
{
	struct profiler *profiler = self;

	detach(profiler);
	free(profiler->links);
	bells_close(&profiler->bells);
	inbox_close(&profiler->inbox);
	unwinder_release(&profiler->unwinder);
	free(profiler);
}

static const struct feature_ops profiler_ops = {
	.prepare = profiler_prepare,
	.start = profiler_start,
	.begin = profiler_begin,
	.reopened = connect_cpus,
	.gather = inbox_gather,
	.private_note = inbox_deliver,
	.stop = profiler_stop,
	.release = profiler_release,
};

int profiler_add(const struct profiler *settings)
{
	struct profiler *profiler = malloc(sizeof(*profiler));

	if (!profiler)
		return fail_no_memory();
	*profiler = *settings;
	return live_add_feature(profiler->mon, &profiler_ops, profiler);
}
