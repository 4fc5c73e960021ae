// SPDX-License-Identifier: GPL-2.0-only
/* Opens the events into rings, and asks what those have lost. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "live.h"

/* By default the rings share this much, within the bounds for one. Any user may lock the least. */
#define RINGS_BYTES (4UL << 20)
#define RING_MIN_BYTES (512UL << 10)
#define RING_MAX_BYTES (2UL << 20)
#define RING_LIMIT_BYTES (1UL << 30)
#define OPEN_TRIES 4

static int size_rings(struct rings *rings, uint32_t pages)
{
	size_t page = getpagesize(), wanted = pages * page;

	if (wanted > RING_LIMIT_BYTES)
		return fail(-EINVAL, "a ring can have at most %lu pages", RING_LIMIT_BYTES / page);
	if (!wanted) {
		wanted = RING_MAX_BYTES;
		while (wanted > RING_MIN_BYTES &&
		       (geteuid() || wanted * rings->cpus.count > RINGS_BYTES))
			wanted /= 2;
	}
	for (rings->size = page; rings->size < wanted;)
		rings->size *= 2;
	return 0;
}

static long read_paranoia(const struct sbmon *mon)
{
	char text[16];

	read_text_at(live_proc_fd(mon), "sys/kernel/perf_event_paranoid", text, sizeof(text));
	return strtol(text, NULL, 10);
}

const char *live_needed_capabilities(const struct sbmon *mon)
{
	return read_paranoia(mon) > 2 ? "CAP_SYS_ADMIN" : "CAP_BPF and CAP_PERFMON";
}

static int explain_open(struct live *live, int error, const char *name)
{
	const struct sbmon *mon = live->source.mon;

	if (error == -ENOMEM)
		return fail_no_memory();
	if (error == -EMFILE)
		return fail(error, "too few descriptors for %zu CPUs: raise ulimit -n",
			    live->rings.cpus.count);
	if (error != -EACCES && error != -EPERM)
		return fail(
			error,
			"the kernel refuses the event '%s': %m: check that this machine has it, and that it runs Linux 6.1 or later",
			name);
	return fail(
		-EACCES,
		"no permission for perf events, as kernel.perf_event_paranoid is %ld: run as root, or with %s",
		read_paranoia(mon), live_needed_capabilities(mon));
}

static int open_event(struct live *live, struct perf_event_attr attr, const char *name)
{
	const struct rings *rings = &live->rings;
	int error;

	/* Without a watermark, only samples would wake us. The first event's counts. */
	attr.watermark = 1;
	attr.wakeup_watermark = live->source.mon->opts.latency_ms ? rings->size / 4 : 1;
	attr.inherit = rings->per_task;
	error = evlist_open_event(rings->evlist, &attr, sizeof(attr),
				  rings->per_task ? live->command.pid : -1);
	return error ? explain_open(live, error, name) : 0;
}

static int open_events(struct live *live)
{
	const struct evsels *evsels = &live->state->evsels;
	struct perf_event_attr output = { .type = PERF_TYPE_SOFTWARE,
					  .config = PERF_COUNT_SW_BPF_OUTPUT,
					  .sample_period = 1,
					  .sample_type = PERF_SAMPLE_RAW };
	struct rings *rings = &live->rings;
	int error = 0;

	rings->evsels = calloc(evsels->count, sizeof(void *));
	if (!rings->evsels)
		return fail_no_memory();
	for (size_t i = 0; !error && i < evsels->count; i++) {
		if (evsels->all[i]->synthetic)
			continue;
		rings->evsels[rings->output_event++] = evsels->all[i];
		error = open_event(live, evsels->all[i]->attr, evsels->all[i]->public.name);
	}
	events_make_live(&output);
	return error || rings->per_task ? error : open_event(live, output, "bpf-output");
}

static int map_rings(struct live *live)
{
	struct rings *rings = &live->rings;
	int error = evlist_map(rings->evlist, rings->size / getpagesize());

	if (error)
		return fail(error, "cannot map %zu rings of %zu KiB: %m: ask for fewer pages%s",
			    rings->cpus.count, rings->size >> 10,
			    error == -EPERM ? ", raise ulimit -l, or grant CAP_IPC_LOCK" : "");
	for (size_t ring = 0; ring < rings->cpus.count; ring++) {
		rings->each[ring].until = UINT64_MAX;
		rings->each[ring].readable =
			event_new(live->source.mon->base, evlist_fd(rings->evlist, 0, ring),
				  EV_READ | EV_PERSIST, live->on_ring, live);
		if (!rings->each[ring].readable)
			return fail_no_memory();
	}
	return 0;
}

static int try_open(struct live *live, bool per_task)
{
	struct rings *rings = &live->rings;
	size_t count;
	int error;

	rings_close(rings);
	*rings = (struct rings){ .evlist = evlist_new(), .per_task = per_task };
	if (!rings->evlist)
		return fail_no_memory();
	count = evlist_rings(rings->evlist);
	rings->each = calloc(count, sizeof(*rings->each));
	if (!rings->each ||
	    array_reserve(&rings->cpus.all, &rings->cpus.capacity, count, sizeof(int32_t)))
		return fail_no_memory();
	for (size_t ring = 0; ring < count; ring++)
		rings->cpus.all[rings->cpus.count++] = evlist_cpu(rings->evlist, ring);

	error = size_rings(rings, live->source.mon->opts.ring_pages);
	return error ?: open_events(live) ?: map_rings(live);
}

int rings_open(struct live *live)
{
	int error = -ENODEV;

	/* A CPU may go offline between our reading of the list and its turn. */
	for (int tries = 0; error == -ENODEV && tries < OPEN_TRIES; tries++)
		error = try_open(live, false);
	if (error == -EACCES && live->state->target.command_pid && *live->plan.without_bpf)
		error = try_open(live, true);
	return error;
}

int rings_enable(struct rings *rings, bool on)
{
	int error = evlist_enable(rings->evlist, on);

	return error ? fail(error, "cannot switch the events %s: %m", on ? "on" : "off") : 0;
}

/* Adding a descriptor to the loop uses up its readiness, so a drain must follow. */
int rings_poll(struct live *live, bool on)
{
	for (size_t ring = 0; ring < live->rings.cpus.count; ring++) {
		struct event *readable = live->rings.each[ring].readable;

		if (on ? event_add(readable, NULL) : event_del(readable))
			return fail(-errno, "cannot poll the rings: %m");
	}
	return 0;
}

/* The kernel's LOST record waits for the next one that fits, which may never come. So we ask. */
int rings_report_losses(struct live *live, uint64_t time)
{
	for (size_t ring = 0; ring < live->rings.cpus.count; ring++) {
		struct sample_id sample_id = { .time = time, .cpu = live->rings.cpus.all[ring] };
		struct body_lost body = { .id = 1 + EVSEL_SIDEBAND };
		uint64_t lost;
		int error = evlist_lost(live->rings.evlist, ring, &lost);

		if (error)
			return fail(error, "cannot read the losses of CPU %d: %m", sample_id.cpu);
		body.count = lost - live->rings.each[ring].lost;
		live->rings.each[ring].lost = lost;
		if (!body.count)
			continue;
		emit_kernel_record(&live->queue, &sample_id, PERF_RECORD_LOST, 0, &body,
				   sizeof(body), NULL);
		live_rescan(live->source.mon);
	}
	return 0;
}

void rings_close(struct rings *rings)
{
	for (size_t ring = 0; ring < rings->cpus.count; ring++)
		free_event(&rings->each[ring].readable);
	evlist_free(rings->evlist);
	free(rings->each);
	free(rings->evsels);
	numbers_release(&rings->cpus);
	*rings = (struct rings){};
}

const struct numbers *live_cpus(const struct sbmon *mon)
{
	return &live_of(mon)->rings.cpus;
}

size_t rings_find(const struct rings *rings, int32_t cpu)
{
	size_t ring = 0;

	while (ring < rings->cpus.count && rings->cpus.all[ring] != cpu)
		ring++;
	return ring;
}

static int event_fd(const struct live *live, size_t event, int32_t cpu)
{
	size_t ring = rings_find(&live->rings, cpu);

	return ring < live->rings.cpus.count ? evlist_fd(live->rings.evlist, event, ring) : -1;
}

int live_event_fd(const struct sbmon *mon, const struct evsel *evsel, int32_t cpu)
{
	const struct live *live = live_of(mon);

	for (size_t event = 0; event < live->rings.output_event; event++)
		if (live->rings.evsels[event] == evsel)
			return event_fd(live, event, cpu);
	return -1;
}

int live_output_fd(const struct sbmon *mon, int32_t cpu)
{
	return event_fd(live_of(mon), live_of(mon)->rings.output_event, cpu);
}
