// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "mapped_files.h"
#include "unwind/cfi.h"

/* A process that was there before the run will most likely still be there when it is sampled. */
#define READ_AHEAD_OLD_SIZE (32UL << 20)
/* A job can miss for want of memory, or if what it found known is evicted before it is done. */
#define MAX_MISSES 3

/* A process that has gone already most likely had the same root as its ancestors. */
static bool open_through_ancestors(const struct read_job *read, struct elf_file *file)
{
	struct mapping_owner owner = read->owner;

	for (size_t i = 0; binary_open(read->file->binary, &owner, file); i++) {
		if (i == MAX_ANCESTORS || read->ancestors[i] <= 0)
			return false;
		owner.pid = read->ancestors[i];
	}
	return true;
}

/* What a build, a test or "go run" has just started is often gone by its stacks' turn. */
static bool may_be_deleted(const struct read_job *read)
{
	return read->reason == READ_AHEAD && !starts_with(read->file->binary->path, "/usr/");
}

static void run(struct job *job)
{
	struct read_job *read = container_of(job, struct read_job, job);
	struct mapped_files *files = read->file->files;
	const struct binary *binary = read->file->binary;
	struct elf_file file;
	bool at_path, opened;

	if (read->reason == READ_AHEAD_OLD && files->read_ahead_old >= READ_AHEAD_OLD_SIZE)
		return;
	at_path = binary->key.kind == BINARY_FILE && !binary_open_by_path(binary, &file);
	opened = at_path || open_through_ancestors(read, &file);
	if (read->reason == READ_NEEDED || (opened && (!at_path || may_be_deleted(read))))
		contents_read(&files->symbols->binaries, &read->fresh, binary, &read->owner,
			      opened ? &file : NULL, read->parts);
	if (read->reason == READ_AHEAD_OLD)
		files->read_ahead_old += table_size(&read->fresh.table) +
					 (read->fresh.cfi ? read->fresh.cfi->size : 0);
	/* Another process may yet lead to it. */
	read->failed = !opened;
	if (!opened)
		return;
	if (read->may_pin && !at_path)
		read->pin = dup_unpinned(file.fd);
	elf_file_close(&file);
}

static void done(struct job *job);

static void submit(struct read_job *read, enum job_kind kind, uint32_t parts,
		   const struct mapping_owner *owner)
{
	struct sbmon *mon = read->file->files->mon;
	int32_t pid = owner->pid;

	read->job = (struct job){ .kind = kind, .run = run, .done = done };
	read->parts = parts;
	read->owner = *owner;
	read->submitted = live_now(mon);
	for (size_t i = 0; i < MAX_ANCESTORS; i++) {
		const struct task *process = tasks_find(&mon->state.tasks, pid);

		pid = read->ancestors[i] = process ? process->public.ppid : 0;
	}
	live_submit(mon, &read->job);
}

/* After a prefetch, which may bring them, and whose process may be the last way to the file. */
static void ask_symbols(struct mapped_file *file)
{
	struct mapped_files *files = file->files;
	uint32_t parts = binary_has(file->binary, PART_SYMBOLS) ? 0 : PART_SYMBOLS;

	if (!file->wants_symbols || file->urgent.job.pending || file->symbols.job.pending)
		return;
	/* The caller will name frames itself, and needs the file for their lines. */
	file->symbols.may_pin = files->symbols->tracked && files->pins_left && !file->tried_pin;
	file->tried_pin = true;
	file->wants_symbols = false;
	files->pins_left -= file->symbols.may_pin;
	if ((parts && file->symbols.misses < MAX_MISSES) || file->symbols.may_pin)
		submit(&file->symbols, JOB_BACKGROUND, parts, &file->binary->owner);
}

static void done(struct job *job)
{
	struct read_job *read = container_of(job, struct read_job, job);
	struct mapped_file *file = read->file;

	/* First, so that what has just been read is there for the stack that waits. */
	mapped_files_evict(file->files);
	if (read->fresh.parts || read->fresh.key.inode)
		contents_merge(&file->files->symbols->binaries, file->binary, &read->fresh);
	if (read->reason != READ_NEEDED)
		file->prefetched = !read->failed;
	else if (read->parts)
		read->misses = binary_has(file->binary, read->parts) ? 0 : read->misses + 1;
	if (read->pin >= 0)
		file->binary->pinned_fd = read->pin;
	else
		file->files->pins_left += read->may_pin;
	read->pin = -1;
	read->reason = READ_NEEDED;
	ask_symbols(file);
}

static void file_free(struct mapped_file *file)
{
	contents_clear(&file->urgent.fresh);
	contents_clear(&file->symbols.fresh);
	close_fd(&file->symbols.pin);
	jit_map_free(file->jit);
	unsaved_release(&file->unsaved);
	free(file);
}

struct mapped_file *mapped_files_get(struct mapped_files *files, struct binary *binary)
{
	struct mapped_file *file;

	HASH_FIND_PTR(files->all, &binary, file);
	if (file)
		return file;
	file = malloc(sizeof(*file));
	if (!file)
		return NULL;
	*file = (struct mapped_file){ .binary = binary,
				      .files = files,
				      .urgent = { .file = file, .pin = -1 },
				      .symbols = { .file = file, .pin = -1 } };
	if (binary->key.kind == BINARY_JIT)
		file->jit = jit_map_new(files->mon, binary, &files->pins_left);
	if (binary->key.kind != BINARY_JIT || file->jit)
		HASH_ADD_PTR(files->all, binary, file);
	if (hash_added(file))
		return file;
	file_free(file);
	return NULL;
}

void mapped_files_prefetch(struct mapped_files *files, const struct mapping *mapping, int32_t pid,
			   bool old)
{
	struct mapped_file *file = mapped_files_get(files, mapping->binary);

	if (!file || file->prefetched || file->urgent.job.pending)
		return;
	file->prefetched = true;
	if (file->jit)
		jit_map_find(file->jit);
	if (mapping->binary->key.kind != BINARY_FILE)
		return;
	file->urgent.reason = old ? READ_AHEAD_OLD : READ_AHEAD;
	submit(&file->urgent, JOB_URGENT, PART_CFI | PART_SYMBOLS,
	       &(struct mapping_owner){ pid, mapping->start, mapping->end });
}

bool mapped_files_await_cfi(struct mapped_files *files, const struct mapping *mapping, int32_t pid)
{
	struct mapped_file *file = mapped_files_get(files, mapping->binary);

	if (!file || file->urgent.misses >= MAX_MISSES)
		return false;
	if (!file->urgent.job.pending)
		submit(&file->urgent, JOB_URGENT, PART_CFI,
		       &(struct mapping_owner){ pid, mapping->start, mapping->end });
	return job_is_awaited(&file->urgent.job) &&
	       live_now(files->mon) - file->urgent.submitted < CFI_DEADLINE_NS;
}

void mapped_file_want_symbols(struct mapped_file *file)
{
	file->wants_symbols = !file->jit;
	ask_symbols(file);
}

bool mapped_file_is_awaited(const struct mapped_file *file)
{
	return job_is_awaited(&file->symbols.job) ||
	       (file->wants_symbols && job_is_awaited(&file->urgent.job));
}

void mapped_files_release(struct mapped_files *files)
{
	hash_destroy(files->all, file_free);
}
