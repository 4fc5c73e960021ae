// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "contents.h"
#include "naming.h"
#include "spaces.h"
#include "util.h"

#define KERNEL_PATH "[kernel.kallsyms]"
#define MISC_BUILD_ID_SIZE (1 << 15)

struct body_build_id {
	int32_t pid;
	uint8_t bytes[BUILD_ID_MAX], size, reserved[3];
	char path[];
};

struct listed_id {
	struct build_id id;
	UT_hash_handle hh;
	char path[];
};

/* Most of perf's files have one table of build ids, and none in their mappings. */
static int list_build_id(struct symbols *symbols, const struct record *record)
{
	const char *path = record_string(record, sizeof(struct body_build_id));
	const struct body_build_id *body = record->body;
	struct listed_id *listed;

	if (!path || !symbols->binaries.search.foreign)
		return 0;
	HASH_FIND_STR(symbols->listed_ids, path, listed);
	if (listed) {
		/* Two files had this path, so only their inodes tell which is which. */
		if (memcmp(listed->id.bytes, body->bytes, listed->id.size) != 0)
			listed->id = (struct build_id){};
		return 0;
	}
	listed = malloc(sizeof(*listed) + strlen(path) + 1);
	if (!listed)
		return fail_no_memory();
	memcpy(listed->path, path, strlen(path) + 1);
	build_id_set(&listed->id, body->bytes,
		     record->header->misc & MISC_BUILD_ID_SIZE ? body->size : BUILD_ID_MAX);
	HASH_ADD_STR(symbols->listed_ids, path, listed);
	if (hash_added(listed))
		return 0;
	free(listed);
	return fail_no_memory();
}

static struct build_id build_id_of(const struct symbols *symbols, const struct sbmon_mmap *mmap,
				   const char *path)
{
	struct listed_id *listed = NULL;
	struct build_id id;

	build_id_set(&id, mmap->build_id, mmap->build_id_size);
	if (!id.size)
		HASH_FIND_STR(symbols->listed_ids, path, listed);
	return listed ? listed->id : id;
}

/* The name goes on with the symbol whose address the offset is. */
static void map_kernel(struct symbols *symbols, const struct sbmon_mmap *mmap)
{
	struct kernel_image *image = &symbols->binaries.search.kernel;

	if (!starts_with(mmap->path, KERNEL_PATH))
		return;
	image->build_id = build_id_of(symbols, mmap, KERNEL_PATH);
	image->anchor_address = mmap->offset;
	snprintf(image->anchor, sizeof(image->anchor), "%s", mmap->path + strlen(KERNEL_PATH));
}

static bool is_anonymous(const char *path)
{
	static const char *const starts[] = { "//anon", "/memfd:", "/dev/zero", "/anon_hugepage",
					      "/SYSV",	"[heap]",  "[stack",	"[anon" };

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (starts_with(path, starts[i]))
			return true;
	return !*path;
}

static struct binary *jit_of(struct symbols *symbols, const struct address_space *process)
{
	struct record_binary key = { .kind = BINARY_JIT,
				     .pid = process->pid,
				     .version = process->begin_ns };
	struct binary *binary;
	char path[32];

	if (symbols->jit.pid) {
		key.pid = symbols->jit.pid;
		key.version = symbols->jit.version;
		symbols->jit.pid = 0;
	}
	snprintf(path, sizeof(path), JIT_MAP_FORMAT, key.pid);
	binary = binaries_get(&symbols->binaries, &key, path);
	if (binary)
		binary->seen_ns = process->begin_wall_ns;
	return binary;
}

static struct binary *file_of(struct symbols *symbols, const struct sbmon_event *event,
			      const struct build_id *id)
{
	const struct sbmon_mmap *mmap = event->mmap;
	struct record_binary key = { .kind = strcmp(mmap->path, "[vdso]") ? BINARY_FILE :
									    BINARY_VDSO,
				     .build_id_size = id->size };
	struct binary *binary;

	memcpy(key.build_id, id->bytes, sizeof(key.build_id));
	if (!id->size) {
		key.major = mmap->major;
		key.minor = mmap->minor;
		key.inode = mmap->inode;
		key.version = symbols->generation;
		key.changed_ns =
			symbols->changed.inode == mmap->inode ? symbols->changed.changed_ns : 0;
	}
	binary = binaries_get(&symbols->binaries, &key, mmap->path);
	if (binary && !binary->has_mapping) {
		binary->seen_ns = event->wall_ns ?: symbols->dump_wall_ns;
		binary->has_mapping = true;
	}
	return binary;
}

static int map(struct symbols *symbols, const struct sbmon_event *event)
{
	const struct sbmon_mmap *mmap = event->mmap;
	struct mapping mapping = { mmap->address, mmap->address + mmap->size, mmap->offset, NULL };
	struct address_space *process;
	struct build_id id;

	if (mmap->pid < 0)
		map_kernel(symbols, mmap);
	if (mmap->pid <= 0 || !mmap->executable)
		return 0;
	process = spaces_get(symbols, event, mmap->pid);
	if (!process)
		return fail_no_memory();

	id = build_id_of(symbols, mmap, mmap->path);
	if (!id.size && is_anonymous(mmap->path)) {
		mapping.offset = mapping.start;
		mapping.binary = jit_of(symbols, process);
	} else {
		mapping.binary = file_of(symbols, event, &id);
	}
	/* Even without memory, the old mapping must go. */
	return spaces_map(symbols, process, &mapping) ?: mapping.binary ? 0 : fail_no_memory();
}

static int map_ksymbol(struct symbols *symbols, const struct record *record)
{
	const struct record_binary key = { .kind = BINARY_KSYMBOL };
	const struct body_ksymbol *body = record->body;
	const char *name = record_string(record, sizeof(*body));
	struct mapping mapping = { body->address, body->address + body->size, 0, NULL };
	bool wanted = name && *name && !(body->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER);

	if (wanted)
		mapping.binary = binaries_get(&symbols->binaries, &key, name);
	if (wanted && !mapping.binary)
		return fail_no_memory();
	return spaces_map(symbols, &symbols->ksymbols, &mapping);
}

/* Records are used where they can be, as the first scan holds back the events of tasks. */
static int follow_record(struct symbols *symbols, const struct sbmon_event *event)
{
	const struct perf_event_header *header = event->record;
	const struct body_mmap2 *mmap = (const void *)(header + 1);
	const struct body_task *fork = (const void *)(header + 1);
	const struct body_comm *comm = (const void *)(header + 1);
	struct record record;

	if (header->type == PERF_RECORD_SAMPLE ||
	    record_decode(&symbols->state->evsels, header, &record))
		return 0;
	switch (header->type) {
	case PERF_RECORD_FORK:
		if (record.scanned || header->misc & PERF_RECORD_MISC_FORK_EXEC ||
		    fork->pid != fork->tid)
			return 0;
		return spaces_fork(symbols, event, fork->pid, fork->ppid);
	case PERF_RECORD_COMM:
		if (record.scanned || !(header->misc & PERF_RECORD_MISC_COMM_EXEC))
			return 0;
		return spaces_begin(symbols, event, comm->pid) ? 0 : fail_no_memory();
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		symbols->generation = header->type == PERF_RECORD_MMAP2 ? mmap->generation : 0;
		return 0;
	case PERF_RECORD_KSYMBOL:
		return map_ksymbol(symbols, &record);
	case PERF_RECORD_HEADER_BUILD_ID:
		return list_build_id(symbols, &record);
	default:
		return 0;
	}
}

static int on_event(const struct sbmon_event *event, void *context)
{
	struct symbols *symbols = context;

	switch (event->kind) {
	case SBMON_BEGIN:
		symbols->binaries.search.foreign = event->begin->foreign;
		return 0;
	case SBMON_RECORD:
		return follow_record(symbols, event);
	case SBMON_MMAP:
		return map(symbols, event);
	default:
		if (event->exit->last)
			spaces_end(symbols, event->task->pid);
		return 0;
	}
}

static int add_saved(struct binary *binary, const struct record *record, size_t at)
{
	int error = 0;

	while (!error && at < record->size) {
		const struct record_symbol *body = (const void *)((const char *)record->body + at);
		const char *name = record_string(record, at + sizeof(*body));
		struct symbol symbol;

		if (!name)
			return record_malformed(record);
		symbol = (struct symbol){ .start = body->start,
					  .size = body->size,
					  .rank = body->rank };
		error = table_add(&binary->saved, &symbol, name, strlen(name));
		at += sizeof(*body) + ALIGN8(strlen(name) + 1);
	}
	return error;
}

static int apply_symbols(struct symbols *symbols, const struct record *record)
{
	const char *path = record_string(record, sizeof(struct record_binary));
	struct binary *binary;

	if (!path)
		return record_malformed(record);
	binary = binaries_get(&symbols->binaries, record->body, path);
	if (!binary)
		return fail_no_memory();
	binary->has_saved = true;
	return add_saved(binary, record, sizeof(struct record_binary) + ALIGN8(strlen(path) + 1));
}

static int keep(void *to, size_t size, const struct record *record)
{
	if (record->size < size)
		return record_malformed(record);
	memcpy(to, record->body, size);
	return 0;
}

static int apply(const struct record *record, void *context)
{
	struct symbols *symbols = context;

	switch (record->kind) {
	case RECORD_CHANGED:
		return keep(&symbols->changed, sizeof(symbols->changed), record);
	case RECORD_JIT:
		return keep(&symbols->jit, sizeof(symbols->jit), record);
	case RECORD_SYMBOLS:
		return apply_symbols(symbols, record);
	default:
		return 0;
	}
}

static void release(void *context)
{
	struct symbols *symbols = context;

	for (size_t id = 0; id < symbols->stacks.nr_frames; id++)
		frame_forget_names(symbols->stacks.frames[id]);
	stacks_release(&symbols->stacks);
	spaces_release(symbols);
	contents_release_all(&symbols->binaries);
	binaries_release(&symbols->binaries);
	hash_destroy(symbols->listed_ids, free);
	free(symbols);
}

struct symbols *symbols_register(struct state *state)
{
	struct consumer consumer = {
		.rank = RANK_STATE,
		.mask = SBMON_BEGIN | SBMON_RECORD | SBMON_MMAP | SBMON_EXIT | EVENT_FLAGS,
		.callback = on_event,
		.family = RECORD_FAMILY_SYMBOLS,
		.apply = apply,
		.release = release,
	};
	struct symbols *symbols = symbols_of(state);

	if (symbols)
		return symbols;
	consumer.context = symbols = calloc(1, sizeof(*symbols));
	if (!symbols)
		return NULL;
	symbols->state = state;
	symbols->binaries.search.proc_fd = -1;
	symbols->ksymbols.version = ++symbols->last_version;
	return dispatch_add(&state->dispatch, &consumer) ? NULL : symbols;
}
