// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the memory for binaries in proportion to what the target is using. */
#include <sys/param.h>

#include "mapped_files.h"

#define BUDGET (48UL << 20)
/* If what is in use exceeds that, this much must be read between two evictions. */
#define MIN_GROWTH (24UL << 20)

static size_t memory_used(const struct mapped_files *files)
{
	return files->symbols->binaries.cfi_size + files->symbols->binaries.symbols_size;
}

static void mark(const struct mapping *mapping, void *unused)
{
	if (mapping->binary->contents)
		mapping->binary->contents->is_mapped = true;
}

static struct contents *contents_of(const struct mapped_file *file)
{
	return file->binary->key.kind == BINARY_FILE ? file->binary->contents : NULL;
}

static void evict_unmapped(struct mapped_files *files)
{
	struct binaries *binaries = &files->symbols->binaries;

	for (struct contents *each = binaries->by_file; each; each = each->hh.next)
		each->is_mapped = false;
	symbols_visit_living(files->symbols, mark, NULL);
	for (struct mapped_file *file = files->all; file; file = file->hh.next) {
		if (!contents_of(file) || contents_of(file)->is_mapped)
			continue;
		contents_evict(binaries, contents_of(file), PART_SYMBOLS | PART_CFI);
		file->prefetched = false;
	}
}

/* A living process still leads to these. What was needed again after its eviction stays. */
static void evict_idle(struct mapped_files *files)
{
	for (struct mapped_file *file = files->all; file; file = file->hh.next) {
		struct contents *contents = contents_of(file);

		if (!contents || !contents->is_mapped || contents->was_idle)
			continue;
		contents->was_idle = true;
		contents_evict(&files->symbols->binaries, contents,
			       PART_SYMBOLS | (file->unsaved.announced ? 0 : PART_CFI));
	}
}

void mapped_files_evict(struct mapped_files *files)
{
	if (memory_used(files) <= MAX(BUDGET, files->kept + MIN_GROWTH))
		return;
	for (struct mapped_file *file = files->all; file; file = file->hh.next)
		if (contents_of(file))
			mapped_file_save(file);
	evict_unmapped(files);
	if (memory_used(files) > BUDGET)
		evict_idle(files);
	files->kept = memory_used(files);
}
