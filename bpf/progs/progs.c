// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lists the programs that are loaded, and adds details to each new one's load.
 * A descriptor delays its program's unload, so none is kept.
 */
#include <bpf/bpf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "details.h"
#include "image.h"
#include "object/object.h"
#include "progs.h"
#include "util.h"

/* What it takes to ask about programs, in one thread. */
struct inquiry {
	struct queue *queue;
	struct details details;
	struct images images;
};

struct progs_producer {
	struct inquiry loads;
	/* For the scan's job, which may not look into the tables. */
	struct inquiry scan;
	struct numbers own, known;
};

static void emit_details(struct queue *queue, const struct sample_id *sample_id,
			 const struct details *details, uint32_t flags, int64_t load_ns)
{
	const struct bpf_prog_info *info = &details->info;
	const char *type = libbpf_bpf_prog_type_str(info->type);
	size_t maps_size = info->nr_map_ids * sizeof(*details->map_ids);
	union {
		struct record_prog fixed;
		char room[sizeof(struct record_prog) + sizeof(details->map_ids)];
	} body;

	body.fixed = (struct record_prog){ .id = info->id,
					   .flags = flags | PROG_DETAILS,
					   .load_ns = load_ns,
					   .xlated_size = info->xlated_prog_len,
					   .jited_size = info->jited_prog_len,
					   .nr_maps = info->nr_map_ids };
	memcpy(body.fixed.name, info->name, sizeof(body.fixed.name));
	if (type)
		snprintf(body.fixed.type, sizeof(body.fixed.type), "%s", type);
	else
		snprintf(body.fixed.type, sizeof(body.fixed.type), "type_%u", info->type);
	memcpy(body.room + sizeof(body.fixed), details->map_ids, maps_size);
	emit_record(queue, sample_id, RECORD_PROG, &body, sizeof(body.fixed) + maps_size);
}

/* Fills in the details. @with_code passes the program's code on to a dump. */
static int fetch(struct inquiry *inquiry, const struct sample_id *sample_id, uint32_t id,
		 bool with_code)
{
	int fd = bpf_prog_get_fd_by_id(id), error;

	if (fd < 0)
		return -errno;
	error = details_read(fd, &inquiry->details);
	if (!error && with_code)
		images_emit(inquiry->queue, &inquiry->images, sample_id, fd);
	close(fd);
	return error;
}

static void enrich(struct sbmon *mon, void *self, const struct record *record)
{
	struct sample_id sample_id = { record->pid, record->tid, record->time, record->cpu, 0, 0 };
	struct inquiry *loads = &((struct progs_producer *)self)->loads;
	const struct body_bpf *body = record->body;
	struct record_prog bare = { .id = body->id };
	uint32_t needs = live_plan(mon)->needs;
	bool with_code;

	/* A profile has the names without the details. */
	if (needs & NEED_PROG_DETAILS || !(needs & NEED_FEW_WAKEUPS))
		live_stay_alert(mon);
	if (body->type != PERF_BPF_EVENT_PROG_LOAD)
		return;
	bare.flags = object_owns(mon, body->id, record) ? PROG_OWN : 0;
	with_code =
		needs & NEED_PROG_CODE && !bare.flags && !progs_find(&mon->state.progs, body->id);
	if (!fetch(loads, &sample_id, body->id, with_code))
		emit_details(loads->queue, &sample_id, &loads->details, bare.flags,
			     (int64_t)record->time);
	else if (bare.flags)
		emit_record(loads->queue, &sample_id, RECORD_PROG, &bare, sizeof(bare));

	/* Nothing tells us of moves then, so the table may be stale. */
	if (!mon->state.lifecycle && record->tid > 0)
		live_emit_task_cgroup(mon, &sample_id);
}

static void emit_existing(struct scan *scan, const struct details *details, struct names *names,
			  uint32_t flags, int64_t boot_offset)
{
	const struct bpf_prog_info *info = &details->info;
	struct body_bpf load = { .type = PERF_BPF_EVENT_PROG_LOAD, .id = info->id };
	char name[PROG_MAX_NAME];

	for (uint32_t i = 0; i < info->nr_jited_ksyms; i++) {
		struct body_ksymbol symbol = { .address = details->addresses[i],
					       .size = details->sizes[i],
					       .type = PERF_RECORD_KSYMBOL_TYPE_BPF };

		details_symbol(details, i, names, name, sizeof(name));
		emit_kernel_record(&scan->queue, &scan->sample_id, PERF_RECORD_KSYMBOL, 0, &symbol,
				   sizeof(symbol), name);
	}
	emit_details(&scan->queue, &scan->sample_id, details, flags,
		     (int64_t)info->load_time - boot_offset);
	memcpy(load.tag, info->tag, sizeof(load.tag));
	emit_kernel_record(&scan->queue, &scan->sample_id, PERF_RECORD_BPF_EVENT, 0, &load,
			   sizeof(load), NULL);
}

static int scan(const struct sbmon *mon, void *self, struct scan *scan)
{
	int64_t boot_offset = clocks_boot_offset(live_clocks(mon));
	struct progs_producer *progs = self;
	struct names names = {};
	uint32_t id = 0;
	int error;

	progs->scan.queue = &scan->queue;
	while (!(error = bpf_prog_get_next_id(id, &id))) {
		bool own = numbers_has(&progs->own, (int32_t)id);

		error = fetch(&progs->scan, &scan->sample_id, id,
			      scan->needs & NEED_PROG_CODE && !own &&
				      !numbers_has(&progs->known, (int32_t)id));
		if (!error)
			emit_existing(scan, &progs->scan.details, &names, own ? PROG_OWN : 0,
				      boot_offset);
		else if (error != -ENOENT)
			break;
	}
	names_release(&names);

	/* Listing takes CAP_SYS_ADMIN, which nothing else needs. */
	scan->lacks_progs = error == -EPERM || error == -EACCES || error == -ENOSYS;
	if (scan->lacks_progs || error == -ENOENT)
		return 0;
	return fail(error, "cannot list the BPF programs: %m");
}

/* Without memory, a known program's code is saved twice; the table keeps what it knows of it. */
static int poll(struct sbmon *mon, void *self, enum poll_reason reason)
{
	struct progs_producer *progs = self;

	if (reason != POLL_SCAN)
		return 0;
	progs->own.count = progs->known.count = 0;
	for (const struct prog *each = mon->state.progs.by_id; each; each = each->hh.next)
		numbers_add_range(&progs->known, each->public.id, each->public.id);
	numbers_sort(&progs->known);
	if (object_list_ids(mon, &progs->own) && !mon->state.scan)
		return -ENOMEM;
	numbers_sort(&progs->own);
	return 0;
}

static void release(void *self)
{
	struct progs_producer *progs = self;

	numbers_release(&progs->own);
	numbers_release(&progs->known);
}

static const struct producer_ops ops = {
	.scan = scan,
	.poll = poll,
	.enriches = PERF_RECORD_BPF_EVENT,
	.enrich = enrich,
	.release = release,
};

int progs_add(struct sbmon *mon)
{
	struct progs_producer *progs = calloc(1, sizeof(*progs));

	if (!progs)
		return fail_no_memory();
	progs->loads.queue = live_queue(mon);
	return producer_add(mon, &ops, progs);
}
