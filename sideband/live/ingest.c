// SPDX-License-Identifier: GPL-2.0-only
/* From the rings into the queue. What the kernel wrote is put into the form that a dump has. */
#include <string.h>

#include "live.h"

/* How a BPF program's record lies in a ring. */
struct output_sample {
	struct perf_event_header header;
	uint64_t id;
	int32_t pid, tid;
	uint64_t time;
	int32_t cpu;
	uint32_t reserved;
	uint32_t raw_size;
	struct record_prefix prefix;
	char body[];
};

struct task_record {
	struct perf_event_header header;
	struct body_task body;
	struct sample_id sample_id;
};

static void take_cgroup(struct live *live, struct sample_id *sample_id, const char *body)
{
	const char *path;
	uint64_t id;

	memcpy(&id, body, sizeof(id));
	path = hierarchy_localize(&live->hierarchy, id, body + sizeof(id));
	sample_id->id = 0;
	if (path)
		emit_kernel_record(&live->queue, sample_id, PERF_RECORD_CGROUP, 0, &id, sizeof(id),
				   path);
	else if (!live->hierarchy.namespace_root && !live->state->lifecycle)
		live_rescan(live->source.mon);
}

static void take_output(struct live *live, const struct output_sample *sample)
{
	struct sample_id sample_id = { sample->pid, sample->tid, sample->time, sample->cpu, 0, 0 };
	uint32_t kind = sample->prefix.kind, size = sample->prefix.size;

	/* A rename changes the path of each descendant, which only a scan can tell. */
	if (kind == RECORD_CGROUP_RENAME)
		live_rescan(live->source.mon);
	else if (kind == RECORD_CGROUP_CREATE)
		take_cgroup(live, &sample_id, sample->body);
	else if (kind == RECORD_FORK_COMM)
		emit_kernel_record(&live->queue, &sample_id, PERF_RECORD_COMM, 0, sample->body,
				   size, NULL);
	else if (size > RECORD_MAX_BODY)
		live->queue.lost[SBMON_LOSS_MEMORY]++;
	else if (kind != RECORD_WAKEUP)
		emit_record(&live->queue, &sample_id, kind, sample->body, size);
}

static bool covers(const struct ring *ring, uint64_t time)
{
	return time >= ring->from && time < ring->until;
}

static void take_sample(struct live *live, const struct perf_event_header *header, size_t ring)
{
	const uint64_t *words = (const void *)(header + 1);
	size_t event = evlist_find_event(live->rings.evlist, ring, words[0]);
	const struct evsel *evsel;
	uint64_t *copy, time;

	if (event == live->rings.output_event) {
		take_output(live, (const void *)header);
		return;
	}
	/* The id, perhaps an address, and the task come before the time. */
	evsel = live->rings.evsels[event];
	time = words[evsel->attr.sample_type & PERF_SAMPLE_IP ? 3 : 2];
	copy = covers(&live->rings.each[ring], time) ?
		       queue_push(&live->queue, time, header->size) :
		       NULL;
	if (!copy)
		return;
	memcpy(copy, header, header->size);
	copy[1] = evsel_own_id(evsel);
}

/* When others listen too, some kernels pad the records of BPF programs with stale bytes. */
static size_t body_size(const struct perf_event_header *header)
{
	const struct body_ksymbol *symbol = (const void *)(header + 1);

	if (header->type == PERF_RECORD_KSYMBOL)
		return sizeof(*symbol) + ALIGN8(strlen(symbol->name) + 1);
	if (header->type == PERF_RECORD_BPF_EVENT)
		return sizeof(struct body_bpf);
	return header->size - sizeof(*header) - sizeof(struct sample_id);
}

static void __attribute__((noinline))
take_sideband(struct live *live, const struct perf_event_header *header, size_t ring)
{
	size_t size = body_size(header), event;
	struct sample_id sample_id = *(const struct sample_id *)((const char *)(header + 1) + size);
	uint16_t misc = header->misc;

	if (header->type == PERF_RECORD_LOST) {
		handle_fail(live->source.mon, rings_report_losses(live, sample_id.time));
		return;
	}
	if (!covers(&live->rings.each[ring], sample_id.time))
		return;
	if (header->type == PERF_RECORD_CGROUP) {
		take_cgroup(live, &sample_id, (const void *)(header + 1));
		return;
	}
	producers_enrich(live, &(struct record){ .header = header,
						 .pid = sample_id.pid,
						 .tid = sample_id.tid,
						 .cpu = sample_id.cpu,
						 .time = sample_id.time,
						 .body = header + 1,
						 .size = size });
	/* Those kernels also leak another listener's wish for build ids into our flags. */
	if (header->type == PERF_RECORD_MMAP2 && !live->rings.evsels[EVSEL_SIDEBAND]->attr.build_id)
		misc &= ~PERF_RECORD_MISC_MMAP_BUILD_ID;

	event = evlist_find_event(live->rings.evlist, ring, sample_id.id);
	sample_id.id =
		event < live->rings.output_event ? evsel_own_id(live->rings.evsels[event]) : 0;
	emit_kernel_record(&live->queue, &sample_id, header->type, misc, header + 1, size, NULL);
}

/* Floods are mostly of these, which have one size and come only from the first event. */
static void take_fork_or_exit(struct live *live, const struct task_record *record, size_t ring)
{
	struct task_record *copy;

	if (!covers(&live->rings.each[ring], record->sample_id.time))
		return;
	copy = queue_push(&live->queue, record->sample_id.time, sizeof(*copy));
	if (!copy)
		return;
	*copy = *record;
	copy->sample_id.id = 1 + EVSEL_SIDEBAND;
}

static void take_record(const struct perf_event_header *header, size_t ring, void *context)
{
	struct live *live = context;

	live->batch.records++;
	if (header->type == PERF_RECORD_FORK || header->type == PERF_RECORD_EXIT)
		take_fork_or_exit(live, (const void *)header, ring);
	else if (header->type == PERF_RECORD_SAMPLE)
		take_sample(live, header, ring);
	else
		take_sideband(live, header, ring);
}

int ingest_rings(struct live *live, uint64_t now)
{
	for (size_t ring = 0; ring < live->rings.cpus.count; ring++) {
		size_t used = evlist_drain(live->rings.evlist, ring, take_record, live);

		if (used > live->batch.fullest)
			live->batch.fullest = used;
	}
	if (live->batch.fullest && live->batch.fullest + RECORD_MAX_SIZE > live->rings.size)
		return rings_report_losses(live, now);
	return 0;
}
