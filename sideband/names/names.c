// SPDX-License-Identifier: GPL-2.0-only
/*
 * Only the recorder is sure to reach the names: by the time of a report, a
 * container is gone, a binary is replaced, and the reader may not see the
 * kernel's addresses. So each symbol that a sample uses goes into a note, once.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "jit_map.h"
#include "live/feature.h"
#include "loader.h"
#include "names.h"
#include "symbols/load.h"
#include "symbols/symbols.h"
#include "util.h"

/* Pins may take this share of the descriptors. Beyond it, files are reached through /proc. */
#define PIN_SHARE 4

struct origin {
	struct binary *binary;
	struct load load;
	struct jit_writer writer;
	bool secured, queued, announced;
	/* The frames whose symbols are still to be noted. */
	const struct place **waiting;
	size_t nr_waiting, capacity;
	UT_hash_handle hh;
};

struct names {
	struct symbols *symbols;
	const struct target *target;
	struct loader loader;
	struct origin *origins;
	size_t frames_seen;
	rlim_t pins_left;
	struct timespec began;
	size_t note_size;
	_Alignas(8) char note[NOTE_MAX_BODY];
};

/* NULL if out of memory. */
static struct origin *get_origin(struct names *names, struct binary *binary)
{
	struct origin *origin;

	HASH_FIND_PTR(names->origins, &binary, origin);
	if (origin)
		return origin;
	origin = calloc(1, sizeof(*origin));
	if (!origin)
		return NULL;
	origin->load.binary = origin->binary = binary;
	jit_writer_init(&origin->writer, binary);
	HASH_ADD_PTR(names->origins, binary, origin);
	if (hash_added(origin))
		return origin;
	free(origin);
	return NULL;
}

static void pin(struct names *names, struct binary *binary, int fd)
{
	if (fd < 0)
		return;
	binary->pinned_fd = fd;
	names->pins_left--;
}

/* A file that is not at its path can be reached only while its process lives. */
static bool secure_file(struct names *names, const struct mapping *mapping, int32_t pid)
{
	struct elf_file file;

	if (binary_open_by_path(mapping->binary, &file)) {
		if (mapping_open(mapping, pid, &file))
			return false;
		pin(names, mapping->binary, fcntl(file.fd, F_DUPFD_CLOEXEC, 0));
	}
	elf_file_close(&file);
	return true;
}

/* So can a container's /tmp, though the map may come later. One descriptor is held for either. */
static void secure_jit_map(struct names *names, struct origin *origin)
{
	struct binary *binary = origin->binary;

	if (binary->pinned_fd >= 0 || !symbols_lives(names->symbols, binary->key.pid))
		return;
	names->pins_left += origin->writer.tmp_fd >= 0;
	if (!names->pins_left)
		return;
	jit_writer_update(&origin->writer, binary);
	pin(names, binary, jit_map_open(&origin->writer));
	if (binary->pinned_fd >= 0)
		close_fd(&origin->writer.tmp_fd);
	names->pins_left -= origin->writer.tmp_fd >= 0;
}

/* A process joins by its name or its cgroup, or at the first scan, only after its mappings. */
static bool may_be_sampled(const struct names *names, const struct sbmon_event *event)
{
	return event->flags != SBMON_UNTARGETED || names->target->comm.count ||
	       names->target->cgroups.count;
}

static int see_mapping(struct names *names, const struct sbmon_event *event)
{
	const struct sbmon_mmap *mmap = event->mmap;
	const struct mapping *mapping =
		space_find(symbols_space(names->symbols, mmap->pid), mmap->address);
	struct origin *origin;

	if (!mapping || !names->pins_left || !may_be_sampled(names, event))
		return 0;
	origin = get_origin(names, mapping->binary);
	if (!origin || origin->secured)
		return origin ? 0 : fail_no_memory();
	if (mapping->binary->key.kind == BINARY_JIT)
		secure_jit_map(names, origin);
	origin->secured =
		mapping->binary->key.kind != BINARY_FILE || secure_file(names, mapping, mmap->pid);
	return 0;
}

/* NULL if out of memory. */
static struct origin *want(struct names *names, struct binary *binary)
{
	struct origin *origin = get_origin(names, binary);

	if (!origin || origin->queued)
		return origin;
	origin->queued = true;
	origin->load.witness = binary->witness;
	if (binary->key.kind == BINARY_JIT)
		secure_jit_map(names, origin);
	else
		loader_add(&names->loader, &origin->load);
	return origin;
}

static int see_sample(struct names *names, const struct sbmon_event *event)
{
	const struct stacks *stacks = &names->symbols->stacks;
	int error = stacks_resolve(names->symbols, event);

	for (; !error && names->frames_seen < stacks->nr_frames; names->frames_seen++) {
		const struct place *place = &stacks->frames[names->frames_seen]->place;
		struct origin *origin;

		if (!place->binary || place->binary->key.kind == BINARY_KSYMBOL)
			continue;
		origin = want(names, place->binary);
		if (!origin || array_reserve(&origin->waiting, &origin->capacity,
					     origin->nr_waiting + 1, sizeof(struct place *)))
			return fail_no_memory();
		origin->waiting[origin->nr_waiting++] = place;
	}
	return error;
}

/* Without memory, a frame is tried again at the next sample, or is named from its file. */
static int on_event(const struct sbmon_event *event, void *names)
{
	int error = 0;

	if (event->kind == SBMON_MMAP)
		error = see_mapping(names, event);
	else if (!event->flags)
		error = see_sample(names, event);
	return error == -ENOMEM ? 0 : error;
}

static int64_t ns_of(const struct timespec *time)
{
	return time->tv_sec * (int64_t)NSEC_PER_SEC + time->tv_nsec;
}

static int names_peek(struct sbmon *mon, void *self, const struct record *record)
{
	struct stamp stamp = { record->pid, record->tid, record->time, record->cpu, 0, 0 };
	int64_t mapped_ns = (int64_t)record->time + handle_state(mon)->clock.wall_offset_ns;
	const struct names *names = self;
	struct note_changed note;
	struct sbmon_mmap mmap;
	struct stat status;

	if (record_decode_mmap(record, &mmap) || !mmap.inode || stat(mmap.path, &status) ||
	    status.st_ino != mmap.inode || ns_of(&status.st_ctim) < ns_of(&names->began))
		return 0;
	/* If it has changed again since, what was mapped is a version of its own. */
	note = (struct note_changed){ mmap.inode, MIN(ns_of(&status.st_ctim), mapped_ns) };
	live_note(mon, &stamp, NOTE_CHANGED, &note, sizeof(note));
	return 0;
}

static void note_append(struct names *names, const void *fixed, size_t fixed_size, const char *text)
{
	char *at = names->note + names->note_size;
	size_t room = ALIGN8(strlen(text) + 1);

	memcpy(at, fixed, fixed_size);
	strncpy(at + fixed_size, text, room);
	names->note_size += fixed_size + room;
}

static void note_send(struct sbmon *mon, struct names *names)
{
	if (names->note_size)
		live_note(mon, NULL, NOTE_SYMBOLS, names->note, names->note_size);
	names->note_size = 0;
}

static void note_open(struct names *names, struct origin *origin)
{
	if (!names->note_size)
		note_append(names, &origin->binary->key, sizeof(struct note_binary),
			    origin->binary->path);
	origin->announced = true;
}

static void save(struct sbmon *mon, struct names *names, struct origin *origin)
{
	const size_t longest = sizeof(struct note_symbol) + ALIGN8(SYMBOL_MAX_NAME + 1);
	struct table *table = &origin->load.table;

	/* Even a note without symbols tells that the file was there. */
	if (origin->nr_waiting && !origin->announced && !origin->load.error)
		note_open(names, origin);
	for (size_t i = 0; i < origin->nr_waiting; i++) {
		const struct place *place = origin->waiting[i];
		struct symbol *symbol = table_find(table, place->offset, place->returns);
		struct note_symbol note;

		if (!symbol || symbol->saved)
			continue;
		symbol->saved = true;
		if (names->note_size + longest > sizeof(names->note))
			note_send(mon, names);
		note_open(names, origin);
		note = (struct note_symbol){ symbol->start, symbol->size, symbol->rank };
		note_append(names, &note, sizeof(note), table_name(table, symbol));
	}
	origin->nr_waiting = 0;
	note_send(mon, names);
}

static int names_check(struct sbmon *mon, void *self)
{
	struct names *names = self;

	for (struct origin *origin = names->origins; origin; origin = origin->hh.next)
		if (origin->load.done)
			save(mon, names, origin);
		else if (origin->binary->key.kind == BINARY_JIT)
			secure_jit_map(names, origin);
	return 0;
}

/* A JIT's map grows for as long as it runs, so it is read last. */
static void save_jit(struct sbmon *mon, struct names *names, struct origin *origin)
{
	int pinned_fd = origin->binary->pinned_fd;
	int fd = pinned_fd < 0 ? jit_map_open(&origin->writer) : pinned_fd;

	origin->load.error = fd < 0 ? fd : load_jit_symbols(&origin->load.table, fd);
	save(mon, names, origin);
	table_release(&origin->load.table);
	if (pinned_fd < 0)
		close_fd(&fd);
}

static int names_finish(struct sbmon *mon, void *self)
{
	struct names *names = self;

	loader_stop(&names->loader);
	for (struct origin *origin = names->origins; origin; origin = origin->hh.next)
		if (origin->binary->key.kind == BINARY_JIT && origin->nr_waiting)
			save_jit(mon, names, origin);
		else
			save(mon, names, origin);
	return 0;
}

/* Nearly every profile needs the kernel's symbols. Read now, they cost no time at the end. */
static int names_prepare(struct sbmon *mon, void *self)
{
	struct names *names = self;
	struct binary *kernel = symbols_kernel(names->symbols);
	struct rlimit files;
	int error = loader_start(&names->loader);

	if (error)
		return error;
	clock_gettime(CLOCK_REALTIME_COARSE, &names->began);
	names->pins_left = getrlimit(RLIMIT_NOFILE, &files) ? 0 : files.rlim_cur / PIN_SHARE;
	return kernel && want(names, kernel) ? 0 : fail_no_memory();
}

static void origin_free(struct origin *origin)
{
	table_release(&origin->load.table);
	close_fd(&origin->writer.tmp_fd);
	free(origin->waiting);
	free(origin);
}

static void names_release(void *self)
{
	struct names *names = self;

	loader_stop(&names->loader);
	hash_destroy(names->origins, origin_free);
	free(names);
}

static const struct feature_ops names_ops = {
	.prepare = names_prepare,
	.peek_type = PERF_RECORD_MMAP2,
	.peek = names_peek,
	.check = names_check,
	.finish = names_finish,
	.release = names_release,
};

int names_add(struct sbmon *mon)
{
	struct symbols *symbols;
	struct names *names;
	int error;

	if (live_find_feature(mon, &names_ops))
		return 0;
	symbols = symbols_enable(handle_state(mon));
	names = symbols ? calloc(1, sizeof(*names)) : NULL;
	if (!names)
		return fail_no_memory();
	names->symbols = symbols;
	names->target = &handle_state(mon)->target;
	symbols->binaries.search.proc_fd = live_proc_fd(mon);
	error = live_add_feature(mon, &names_ops, names) ?:
							   handle_subscribe(
								   mon, SBMON_MMAP | SBMON_SAMPLE | SBMON_SCANNED | SBMON_UNTARGETED,
								   on_event, names);
	return error < 0 ? error : 0;
}
