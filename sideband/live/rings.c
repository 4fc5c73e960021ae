// SPDX-License-Identifier: GPL-2.0-only
/* Which events the evlist has, how large its rings are, and what they have lost. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "dispatch.h"
#include "live.h"

/* By default the rings share this much, within the bounds for one. */
#define RINGS_BYTES (4UL << 20)
#define RING_MIN_BYTES (512UL << 10)
#define RING_MAX_BYTES (2UL << 20)
#define RING_LIMIT_BYTES (1UL << 30)

static void make_live(struct perf_event_attr *attr)
{
	attr->sample_type |= LIVE_SAMPLE_TYPE;
	attr->sample_type &= ~(uint64_t)(PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID);
	attr->sample_id_all = attr->use_clockid = attr->disabled = 1;
	attr->clockid = CLOCK_MONOTONIC;
}

int live_add_event(struct sbmon *mon, const char *name, const struct perf_event_attr *attr,
		   bool synthetic, struct evsel **added)
{
	struct perf_event_attr ours = {};
	size_t size = attr->size ?: sizeof(ours);
	int error;

	memcpy(&ours, attr, size < sizeof(ours) ? size : sizeof(ours));
	if (ours.sample_type & PERF_SAMPLE_READ || ours.write_backward || ours.inherit)
		return fail(
			-EINVAL,
			"the event '%s' cannot share the rings: clear PERF_SAMPLE_READ, write_backward and inherit",
			name);
	make_live(&ours);
	/* The first event asks for these already, and each would come twice. */
	ours.task = ours.comm = ours.comm_exec = ours.mmap = ours.mmap2 = ours.build_id = 0;
	ours.ksymbol = ours.bpf_event = ours.cgroup = ours.enable_on_exec = 0;
	ours.read_format = 0;

	error = evsels_add(&live_of(mon)->state->evsels, &ours, sizeof(ours), added);
	if (error)
		return error;
	(*added)->synthetic = synthetic;
	return evsel_set_name(*added, name, strlen(name));
}

int sbmon_add_event(struct sbmon *mon, const char *name, const struct perf_event_attr *attr,
		    sbmon_callback callback, void *context)
{
	struct subscription subscription = { .mask = SBMON_SAMPLE,
					     .callback = callback,
					     .context = context };
	struct evsel *evsel;
	int error = handle_configurable(mon, __func__);

	if (!error && (!name || !attr || !callback))
		error = fail(-EINVAL, "an event needs a name, an attr and a callback");
	error = error ?: live_add_event(mon, name, attr, false, &evsel);
	if (error)
		return error;
	subscription.only = &evsel->public;
	return handle_add_subscription(mon, &subscription);
}

int rings_declare(struct live *live)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.sample_period = 1,
					.exclude_kernel = 1,
					.task = 1,
					.comm = 1,
					.comm_exec = 1,
					.ksymbol = 1,
					.bpf_event = 1,
					.cgroup = 1 };
	struct evsel *evsel;

	make_live(&attr);
	live->state->evsels.own = true;
	return evsels_add(&live->state->evsels, &attr, sizeof(attr), &evsel) ?:
		       evsel_set_name(evsel, "dummy", sizeof("dummy"));
}

void live_want_mappings(struct sbmon *mon, bool build_ids)
{
	struct perf_event_attr *attr = &live_of(mon)->state->evsels.all[EVSEL_SIDEBAND]->attr;

	/* The kernel ignores mmap2 without mmap. */
	attr->mmap = attr->mmap2 = 1;
	attr->build_id |= build_ids;
}

static int size_rings(struct live *live)
{
	size_t page = getpagesize(), wanted = handle_opts(live->source.mon)->ring_pages * page;

	if (wanted > RING_LIMIT_BYTES)
		return fail(-EINVAL, "a ring can have at most %lu pages", RING_LIMIT_BYTES / page);
	if (!wanted) {
		wanted = RING_MAX_BYTES;
		while (wanted > RING_MIN_BYTES && wanted * live->cpus.count > RINGS_BYTES)
			wanted /= 2;
	}
	for (live->ring_size = page; live->ring_size < wanted;)
		live->ring_size *= 2;
	return 0;
}

static int explain_open(struct live *live, int error, const char *name)
{
	char text[16];
	long paranoid;

	if (error == -EMFILE)
		return fail(error, "too few descriptors for %zu CPUs: raise ulimit -n",
			    live->cpus.count);
	if (error != -EACCES && error != -EPERM)
		return fail(
			error,
			"the kernel refuses the event '%s': %m: check that this machine has it, and that it runs Linux 6.1 or later",
			name);
	read_text_at(live->proc_fd, "sys/kernel/perf_event_paranoid", text, sizeof(text));
	paranoid = strtol(text, NULL, 10);
	return fail(
		error,
		"no permission to watch the CPUs, as kernel.perf_event_paranoid is %ld: run as root, or with %s",
		paranoid, paranoid > 2 ? "CAP_SYS_ADMIN" : "CAP_PERFMON");
}

static int open_event(struct live *live, struct perf_event_attr attr, const char *name)
{
	int error;

	/* Without a watermark, only samples would wake us. The first event's counts. */
	attr.watermark = 1;
	attr.wakeup_watermark = handle_opts(live->source.mon)->latency_ms ? live->ring_size / 4 : 1;
	error = evlist_open_event(live->evlist, &attr, sizeof(attr));
	return error ? explain_open(live, error, name) : 0;
}

static int open_events(struct live *live)
{
	const struct evsels *evsels = &live->state->evsels;
	struct perf_event_attr output = { .type = PERF_TYPE_SOFTWARE,
					  .config = PERF_COUNT_SW_BPF_OUTPUT,
					  .sample_period = 1,
					  .sample_type = PERF_SAMPLE_RAW };
	int error = 0;

	live->opened_evsels = calloc(evsels->count, sizeof(void *));
	if (!live->opened_evsels)
		return fail_no_memory();
	for (size_t i = 0; !error && i < evsels->count; i++) {
		if (evsels->all[i]->synthetic)
			continue;
		live->opened_evsels[live->output_event++] = evsels->all[i];
		error = open_event(live, evsels->all[i]->attr, evsels->all[i]->public.name);
	}
	make_live(&output);
	return error ?: open_event(live, output, "bpf-output");
}

static int map_rings(struct live *live)
{
	int error = evlist_map(live->evlist, live->ring_size / getpagesize());

	if (error)
		return fail(error, "cannot map %zu rings of %zu KiB: %m: ask for fewer pages%s",
			    live->cpus.count, live->ring_size >> 10,
			    error == -EPERM ? ", raise ulimit -l, or grant CAP_IPC_LOCK" : "");
	for (size_t ring = 0; ring < live->cpus.count; ring++) {
		live->rings[ring].readable =
			event_new(handle_base(live->source.mon), evlist_fd(live->evlist, 0, ring),
				  EV_READ | EV_PERSIST, drain_on_wakeup, live);
		if (!live->rings[ring].readable)
			return fail_no_memory();
	}
	return 0;
}

int rings_open(struct live *live)
{
	size_t count;

	live->evlist = evlist_new();
	if (!live->evlist)
		return fail_no_memory();
	count = evlist_rings(live->evlist);
	live->rings = calloc(count, sizeof(*live->rings));
	if (!live->rings ||
	    array_reserve(&live->cpus.all, &live->cpus.capacity, count, sizeof(int32_t)))
		return fail_no_memory();
	for (size_t ring = 0; ring < count; ring++)
		live->cpus.all[live->cpus.count++] = evlist_cpu(live->evlist, ring);

	return size_rings(live) ?: open_events(live) ?: map_rings(live);
}

/* Adding a descriptor to the loop uses up its readiness, so a drain must follow. */
int rings_poll(struct live *live, bool on)
{
	for (size_t ring = 0; ring < live->cpus.count; ring++) {
		struct event *readable = live->rings[ring].readable;

		if (on ? event_add(readable, NULL) : event_del(readable))
			return fail(-errno, "cannot poll the rings: %m");
	}
	return 0;
}

/* The kernel's LOST record waits for the next one that fits, which may never come. So we ask. */
int rings_report_losses(struct live *live, uint64_t time)
{
	for (size_t ring = 0; ring < live->cpus.count; ring++) {
		struct stamp stamp = { .time = time, .cpu = live->cpus.all[ring] };
		struct body_lost body = { .id = 1 + EVSEL_SIDEBAND };
		uint64_t lost, enabled;
		int error = evlist_read(live->evlist, ring, &lost, &enabled);

		if (error)
			return fail(error, "cannot read the losses of CPU %d: %m", stamp.cpu);
		body.count = lost - live->rings[ring].lost;
		live->rings[ring].lost = lost;
		if (!body.count)
			continue;
		live_emit(live->source.mon, &stamp, PERF_RECORD_LOST, 0, &body, sizeof(body), NULL);
		live_rescan(live->source.mon);
	}
	return 0;
}

void rings_close(struct live *live)
{
	for (size_t ring = 0; ring < live->cpus.count; ring++)
		if (live->rings[ring].readable)
			event_free(live->rings[ring].readable);
	evlist_free(live->evlist);
	free(live->rings);
	free(live->opened_evsels);
	numbers_release(&live->cpus);
	live->evlist = NULL;
	live->rings = NULL;
	live->opened_evsels = NULL;
	live->output_event = 0;
}

const struct numbers *live_cpus(const struct sbmon *mon)
{
	return &live_of(mon)->cpus;
}

static int event_fd(const struct live *live, size_t event, int32_t cpu)
{
	for (size_t ring = 0; ring < live->cpus.count; ring++)
		if (live->cpus.all[ring] == cpu)
			return evlist_fd(live->evlist, event, ring);
	return -1;
}

int live_event_fd(const struct sbmon *mon, const struct evsel *evsel, int32_t cpu)
{
	const struct live *live = live_of(mon);

	for (size_t event = 0; event < live->output_event; event++)
		if (live->opened_evsels[event] == evsel)
			return event_fd(live, event, cpu);
	return -1;
}

int live_output_fd(const struct sbmon *mon, int32_t cpu)
{
	return event_fd(live_of(mon), live_of(mon)->output_event, cpu);
}
