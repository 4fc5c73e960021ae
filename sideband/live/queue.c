// SPDX-License-Identifier: GPL-2.0-only
/* The ways into the queue. What the kernel wrote is put into the form that a dump has. */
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

static void *push(struct live *live, uint64_t time, size_t size)
{
	void *room = order_push(&live->order, time, size);

	live->unqueued += !room;
	if (!live->draining)
		live_set_timer(live, TIMER_DRAIN, 0);
	return room;
}

static void *put_padded(void *to, const void *from, size_t size)
{
	if (size % 8)
		memset((char *)to + ALIGN8(size) - 8, 0, 8);
	if (size)
		memcpy(to, from, size);
	return (char *)to + ALIGN8(size);
}

static void emit(struct live *live, const struct sample_id *sample_id, struct perf_event_header header,
		 const void *body, size_t size, const char *name)
{
	size_t name_size = name ? strlen(name) + 1 : 0;
	struct sample_id *end;
	void *at;

	header.size = sizeof(header) + size + ALIGN8(name_size) + sizeof(*sample_id);
	at = push(live, sample_id->time, header.size);
	if (!at)
		return;
	at = mempcpy(at, &header, sizeof(header));
	end = put_padded(mempcpy(at, body, size), name, name_size);
	*end = *sample_id;
	end->id = sample_id->id ?: 1 + EVSEL_SIDEBAND;
}

void live_emit(struct sbmon *mon, const struct sample_id *sample_id, uint32_t type, uint16_t misc,
	       const void *body, size_t size, const char *name)
{
	emit(live_of(mon), sample_id, (struct perf_event_header){ type, misc, 0 }, body, size, name);
}

void live_note(struct sbmon *mon, const struct sample_id *sample_id, uint32_t kind, const void *body,
	       size_t size)
{
	struct sample_id now = { .time = sample_id ? 0 : live_now(mon), .cpu = -1 };
	struct record_header *note;

	sample_id = sample_id ?: &now;
	note = push(live_of(mon), sample_id->time, sizeof(*note) + ALIGN8(size));
	if (!note)
		return;
	*note = (struct record_header){ .header = { PERF_RECORD_SBMON, 0, sizeof(*note) + ALIGN8(size) },
			       .magic = RECORD_MAGIC,
			       .kind = kind,
			       .pid = sample_id->pid,
			       .tid = sample_id->tid,
			       .time = sample_id->time,
			       .cpu = sample_id->cpu,
			       .size = size };
	put_padded(note + 1, body, size);
}

void live_note_loss(struct sbmon *mon, enum sbmon_loss cause, uint64_t count)
{
	struct record_loss note = { .count = count, .cause = cause };

	if (count)
		live_note(mon, NULL, RECORD_LOSS, &note, sizeof(note));
}

static void peek(struct live *live, const struct record *record)
{
	for (size_t i = 0; i < live->nr_features; i++) {
		const struct feature *feature = &live->features[i];

		if (feature->ops->peek_type != record->header->type)
			continue;
		live->batch.urgent |= feature->ops->peek_is_urgent &&
				      feature->ops->peek_is_urgent(live->source.mon);
		live_end_if(live, feature->ops->peek(live->source.mon, feature->self, record));
	}
}

static void take_cgroup(struct live *live, struct sample_id *sample_id, const char *body)
{
	const char *path;
	uint64_t id;

	memcpy(&id, body, sizeof(id));
	path = hierarchy_localize(&live->hierarchy, id, body + sizeof(id));
	sample_id->id = 0;
	if (path)
		live_emit(live->source.mon, sample_id, PERF_RECORD_CGROUP, 0, &id, sizeof(id), path);
	else if (!live->hierarchy.namespace_root && !live->state->lifecycle)
		live_rescan(live->source.mon);
}

static void take_note(struct live *live, const struct output_sample *sample)
{
	struct sample_id sample_id = { sample->pid, sample->tid, sample->time, sample->cpu, 0, 0 };
	uint32_t kind = sample->prefix.kind, size = sample->prefix.size;

	/* A rename changes the path of each descendant, which only a scan can tell. */
	if (kind == RECORD_CGROUP_RENAME)
		live_rescan(live->source.mon);
	else if (kind == RECORD_CGROUP_CREATE)
		take_cgroup(live, &sample_id, sample->body);
	else if (kind == RECORD_FORK_COMM)
		live_emit(live->source.mon, &sample_id, PERF_RECORD_COMM, 0, sample->body, size, NULL);
	else if (size > RECORD_MAX_BODY)
		live->unqueued++;
	else
		live_note(live->source.mon, &sample_id, kind, sample->body, size);
}

static bool is_on_duty(const struct ring *ring, uint64_t time)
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
		take_note(live, (const void *)header);
		return;
	}
	/* The id, perhaps an address, and the task come before the time. */
	evsel = live->rings.evsels[event];
	time = words[evsel->attr.sample_type & PERF_SAMPLE_IP ? 3 : 2];
	copy = is_on_duty(&live->rings.each[ring], time) ? push(live, time, header->size) : NULL;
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
	struct perf_event_header ours = *header;

	if (header->type == PERF_RECORD_LOST) {
		live_end_if(live, rings_report_losses(live, sample_id.time));
		return;
	}
	if (!is_on_duty(&live->rings.each[ring], sample_id.time))
		return;
	if (header->type == PERF_RECORD_CGROUP) {
		take_cgroup(live, &sample_id, (const void *)(header + 1));
		return;
	}
	peek(live, &(struct record){ .header = header,
				     .pid = sample_id.pid,
				     .tid = sample_id.tid,
				     .cpu = sample_id.cpu,
				     .time = sample_id.time,
				     .body = header + 1,
				     .size = size });
	/* Those kernels also leak another listener's wish for build ids into our flags. */
	if (header->type == PERF_RECORD_MMAP2 && !live->rings.evsels[EVSEL_SIDEBAND]->attr.build_id)
		ours.misc &= ~PERF_RECORD_MISC_MMAP_BUILD_ID;

	event = evlist_find_event(live->rings.evlist, ring, sample_id.id);
	sample_id.id = event < live->rings.output_event ? evsel_own_id(live->rings.evsels[event]) : 0;
	emit(live, &sample_id, ours, header + 1, size, NULL);
}

/* Floods are mostly of these, which have one size and come only from the first event. */
static void take_fork_or_exit(struct live *live, const struct task_record *record, size_t ring)
{
	struct task_record *copy;

	if (!is_on_duty(&live->rings.each[ring], record->sample_id.time))
		return;
	copy = push(live, record->sample_id.time, sizeof(*copy));
	if (!copy)
		return;
	*copy = *record;
	copy->sample_id.id = 1 + EVSEL_SIDEBAND;
}

void queue_from_ring(const struct perf_event_header *header, size_t ring, void *context)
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
