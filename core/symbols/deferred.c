// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>

#include "deferred.h"
#include "encode.h"

struct catch_up {
	struct sample_id sample_id;
	record_sink sink;
	void *context;
	int error;
};

bool mapping_is_deferred(const struct state *state, const struct record *record)
{
	const struct perf_event_header *header = record->header;
	const struct body_mmap *body = record->body;
	const struct task *task;

	if (header->type != PERF_RECORD_MMAP2)
		return record->kind == RECORD_CHANGED;
	if (header->misc & PERF_RECORD_MISC_MMAP_DATA || body->pid < 0)
		return false;
	/* Without the tracepoints, its first mapping tells that an exec has succeeded. */
	task = state->lifecycle ? NULL : tasks_find(&state->tasks, body->tid);
	return !task || !task->process.execing;
}

static void put(struct catch_up *catch_up, const struct perf_event_header *header)
{
	catch_up->error = catch_up->error ?: catch_up->sink(header, catch_up->context);
}

/* What tells the binary from others, beside the fields of its mapping. */
static void put_identity(struct catch_up *catch_up, const struct record_binary *key, void *room)
{
	struct record_changed changed = { key->inode, key->changed_ns };
	struct record_jit jit = { .pid = key->pid, .version = key->version };

	if (key->kind == BINARY_JIT)
		put(catch_up,
		    encode_sbmon_record(room, &catch_up->sample_id, RECORD_JIT, &jit, sizeof(jit)));
	else if (key->inode)
		put(catch_up, encode_sbmon_record(room, &catch_up->sample_id, RECORD_CHANGED,
						  &changed, sizeof(changed)));
}

static void put_mapping(const struct mapping *mapping, void *context)
{
	const struct record_binary *key = &mapping->binary->key;
	struct catch_up *catch_up = context;
	struct body_mmap2 body = {
		.mmap = { catch_up->sample_id.pid, catch_up->sample_id.tid, mapping->start,
			  mapping->end - mapping->start, mapping->offset },
		.major = key->major,
		.minor = key->minor,
		.inode = key->inode,
		.generation = key->kind == BINARY_JIT ? 0 : key->version,
		.prot = PROT_READ | PROT_EXEC,
		.flags = MAP_PRIVATE,
	};
	uint64_t room[(sizeof(struct perf_event_header) + sizeof(body) + PATH_MAX +
		       sizeof(struct sample_id)) /
		      8];
	uint16_t misc = PERF_RECORD_MISC_USER;

	if (key->build_id_size) {
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		body.build_id_size = key->build_id_size;
		memcpy(body.build_id, key->build_id, sizeof(body.build_id));
	}
	put_identity(catch_up, key, room);
	put(catch_up,
	    encode_kernel_record(room, &catch_up->sample_id, PERF_RECORD_MMAP2, misc, &body,
				 sizeof(body),
				 key->kind == BINARY_JIT ? "//anon" : mapping->binary->path));
}

int mappings_catch_up(struct symbols *symbols, const struct record *sample, record_sink sink,
		      void *context)
{
	struct address_space *process = symbols_address_space(symbols, sample->pid);
	struct catch_up catch_up = {
		.sample_id = { sample->pid, sample->tid, symbols->state->now, CPU_SCANNED, 0, 0 },
		.sink = sink,
		.context = context,
	};

	if (!process || process->saved == process->space)
		return 0;
	/* After a process's exit, readers take a mapping for the first of a new one. */
	space_visit_changes(process->space, process->prev ? NULL : process->saved, put_mapping,
			    &catch_up);
	space_drop(process->saved);
	process->saved = space_hold(process->space);
	return catch_up.error;
}
