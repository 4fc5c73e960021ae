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

struct programs {
	struct details details;
	struct images images;
	bool unlisted;
};

/* Load times are on the clock that runs on during a suspend. */
static int64_t boot_offset(struct sbmon *mon)
{
	return (int64_t)(live_boot_now(mon) - live_now(mon));
}

static void emit_details(struct sbmon *mon, const struct sample_id *sample_id,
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
	live_note(mon, sample_id, RECORD_PROG, &body, sizeof(body.fixed) + maps_size);
}

/* Fills in programs->details, and passes the program's code on to a dump. */
static int fetch(struct sbmon *mon, struct programs *programs, const struct sample_id *sample_id,
		 uint32_t id)
{
	int fd = bpf_prog_get_fd_by_id(id), error;

	if (fd < 0)
		return -errno;
	error = details_read(fd, &programs->details);
	if (!error && handle_wanted(mon) & SBMON_RECORD && !object_owns(mon, id, NULL))
		images_emit(mon, &programs->images, sample_id, fd);
	close(fd);
	return error;
}

static int progs_peek(struct sbmon *mon, void *self, const struct record *record)
{
	struct sample_id sample_id = { record->pid, record->tid, record->time, record->cpu, 0, 0 };
	const struct body_bpf *body = record->body;
	struct record_prog bare = { .id = body->id };
	struct programs *programs = self;

	if (body->type != PERF_BPF_EVENT_PROG_LOAD)
		return 0;
	bare.flags = object_owns(mon, body->id, record) ? PROG_OWN : 0;
	if (!fetch(mon, programs, &sample_id, body->id))
		emit_details(mon, &sample_id, &programs->details, bare.flags, (int64_t)record->time);
	else if (bare.flags)
		live_note(mon, &sample_id, RECORD_PROG, &bare, sizeof(bare));

	/* Nothing tells us of moves then, so the table may be stale. */
	if (!handle_state(mon)->lifecycle && record->tid > 0)
		live_note_placement(mon, &sample_id);
	return 0;
}

static void emit_existing(struct sbmon *mon, const struct sample_id *sample_id,
			  const struct details *details, struct names *names, int64_t offset)
{
	const struct bpf_prog_info *info = &details->info;
	struct body_bpf load = { .type = PERF_BPF_EVENT_PROG_LOAD, .id = info->id };
	char name[PROG_MAX_NAME];

	for (uint32_t i = 0; i < info->nr_jited_ksyms; i++) {
		struct body_ksymbol symbol = { .address = details->addresses[i],
					       .size = details->sizes[i],
					       .type = PERF_RECORD_KSYMBOL_TYPE_BPF };

		details_symbol(details, i, names, name, sizeof(name));
		live_emit(mon, sample_id, PERF_RECORD_KSYMBOL, 0, &symbol, sizeof(symbol), name);
	}
	emit_details(mon, sample_id, details, object_owns(mon, info->id, NULL) ? PROG_OWN : 0,
		     (int64_t)info->load_time - offset);
	memcpy(load.tag, info->tag, sizeof(load.tag));
	live_emit(mon, sample_id, PERF_RECORD_BPF_EVENT, 0, &load, sizeof(load), NULL);
}

/* A run that only counts has no use for them, and there may be thousands. */
static bool needs_list(const struct sbmon *mon)
{
	uint32_t wanted = handle_wanted(mon);

	return !(wanted & SBMON_COUNTS) ||
	       wanted & (SBMON_BPF_EVENTS | SBMON_BPF_USAGE | SBMON_RECORD | SBMON_SAMPLE);
}

static int progs_subscribed(struct sbmon *mon, void *self)
{
	const struct programs *programs = self;

	if (programs->unlisted && needs_list(mon))
		live_rescan(mon);
	return 0;
}

static int progs_scan(struct sbmon *mon, void *self, uint64_t time)
{
	struct sample_id sample_id = { .time = time, .cpu = CPU_SCANNED };
	int64_t offset = boot_offset(mon);
	struct programs *programs = self;
	struct names names = {};
	uint32_t id = 0;
	int error;

	programs->unlisted = !needs_list(mon);
	if (programs->unlisted) {
		live_scan_lacks_progs(mon);
		return 0;
	}
	while (!(error = bpf_prog_get_next_id(id, &id))) {
		error = fetch(mon, programs, &sample_id, id);
		if (!error)
			emit_existing(mon, &sample_id, &programs->details, &names, offset);
		else if (error != -ENOENT)
			break;
	}
	names_release(&names);

	/* Listing takes CAP_SYS_ADMIN, which nothing else needs. */
	if (error == -EPERM || error == -EACCES || error == -ENOSYS)
		live_scan_lacks_progs(mon);
	else if (error != -ENOENT)
		return fail(error, "cannot list the BPF programs: %m");
	return 0;
}

/* A profile has the names without it, and each wake-up disturbs what it measures. */
static bool is_in_a_hurry(const struct sbmon *mon)
{
	return handle_wanted(mon) & SBMON_BPF_LOAD || !(handle_wanted(mon) & SBMON_SAMPLE);
}

static const struct feature_ops progs_ops = {
	.scan = progs_scan,
	.subscribed = progs_subscribed,
	.peek_type = PERF_RECORD_BPF_EVENT,
	.peek_is_urgent = is_in_a_hurry,
	.peek = progs_peek,
	.release = free,
};

int progs_add(struct sbmon *mon)
{
	struct programs *programs = calloc(1, sizeof(*programs));

	return programs ? live_add_feature(mon, &progs_ops, programs) : fail_no_memory();
}
