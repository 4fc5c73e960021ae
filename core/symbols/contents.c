// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "contents.h"
#include "lines.h"
#include "load.h"
#include "unwind/cfi.h"
#include "util.h"

/* Past this, all CFI or all symbols are forgotten, and what is still in use is read again. */
#define MAX_PART_SIZE (384UL << 20)

/* perf leaves a JIT's names in /tmp, where anyone can write. */
static int load_left_map(struct table *table, const char *path)
{
	struct stat status;
	int fd = open_regular(AT_FDCWD, path, O_NOFOLLOW, &status), error = -EPERM;

	if (fd < 0)
		return fd;
	if (!status.st_uid || status.st_uid == geteuid())
		error = load_jit_symbols(table, fd);
	close(fd);
	return error;
}

static int read_symbols(struct table *table, const struct binary *binary,
			const struct mapping_owner *owner, const struct elf_file *file)
{
	const struct search *search = binary->search;

	switch (binary->key.kind) {
	case BINARY_KERNEL:
		return load_kernel_symbols(table, search,
					   search->proc_fd < 0 ? &search->kernel : NULL);
	case BINARY_JIT:
		if (binary->pinned_fd >= 0)
			return load_jit_symbols(table, binary->pinned_fd);
		return search->foreign ? load_left_map(table, binary->path) : -ENOENT;
	default:
		return file ? load_elf_symbols(table, binary, owner, file) : -ENOENT;
	}
}

static struct contents empty_contents(const struct binary *binary, const struct elf_file *file)
{
	if (!file)
		return (struct contents){ .key.fileless = binary };
	return (struct contents){ .key = { file->status.st_dev, file->status.st_ino,
					   file_time_ns(&file->status.st_ctim), NULL } };
}

static unsigned int hash_key(const struct contents *contents)
{
	return hash_number(contents->key.inode ^ (uintptr_t)contents->key.fileless);
}

/* The contents of the file that @like has the key of; NULL if there are none yet. */
static struct contents *find(const struct binaries *binaries, const struct contents *like)
{
	struct contents *contents;

	HASH_FIND_BYHASHVALUE(hh, binaries->by_file, &like->key, sizeof(like->key), hash_key(like),
			      contents);
	return contents;
}

static uint32_t known_parts(struct binaries *binaries, const struct contents *like)
{
	const struct contents *known;
	uint32_t parts;

	pthread_mutex_lock(&binaries->files_lock);
	known = find(binaries, like);
	parts = known ? known->parts : 0;
	pthread_mutex_unlock(&binaries->files_lock);
	return parts;
}

void contents_read(struct binaries *binaries, struct contents *fresh, const struct binary *binary,
		   const struct mapping_owner *owner, const struct elf_file *file, uint32_t parts)
{
	*fresh = empty_contents(binary, file);
	parts &= ~known_parts(binaries, fresh);
	if (parts & PART_CFI && (!file || !cfi_load(file, &fresh->cfi)))
		fresh->parts |= PART_CFI;
	if (parts & PART_LINES && (!file || !lines_open(binary, owner, file, &fresh->lines)))
		fresh->parts |= PART_LINES;
	if (parts & PART_SYMBOLS) {
		int error = read_symbols(&fresh->table, binary, owner, file);

		table_sort(&fresh->table);
		fresh->unavailable = error;
		fresh->refused = error == -EFBIG;
		fresh->parts |= error == -ENOMEM ? 0 : PART_SYMBOLS;
	}
	fresh->refused |= fresh->cfi && fresh->cfi->refused;
}

/* Gives the binary the contents of the file that @like has the key of. */
static int attach(struct binaries *binaries, struct binary *binary, const struct contents *like)
{
	struct contents *contents;

	binary->contents = find(binaries, like) ?: binary->contents;
	if (binary->contents)
		return 0;

	contents = calloc(1, sizeof(*contents));
	if (!contents)
		return fail_no_memory();
	contents->key = like->key;
	HASH_ADD_BYHASHVALUE(hh, binaries->by_file, key, sizeof(contents->key), hash_key(like),
			     contents);
	if (!hash_added(contents)) {
		free(contents);
		return fail_no_memory();
	}
	binary->contents = contents;
	return 0;
}

static void drop_parts(struct binaries *binaries, struct contents *contents, uint32_t parts)
{
	if (parts & PART_SYMBOLS) {
		binaries->symbols_size -= table_size(&contents->table);
		table_release(&contents->table);
	}
	if (parts & PART_CFI && contents->cfi) {
		binaries->cfi_size -= contents->cfi->size;
		cfi_free(contents->cfi);
		contents->cfi = NULL;
	}
	contents->parts &= ~parts;
}

void contents_evict(struct binaries *binaries, struct contents *contents, uint32_t parts)
{
	pthread_mutex_lock(&binaries->files_lock);
	drop_parts(binaries, contents, parts);
	pthread_mutex_unlock(&binaries->files_lock);
}

static void make_room(struct binaries *binaries, size_t size, enum contents_part part)
{
	for (struct contents *each = binaries->by_file; size > MAX_PART_SIZE && each;
	     each = each->hh.next)
		drop_parts(binaries, each, part);
}

static void take_parts(struct binaries *binaries, struct contents *to, struct contents *from)
{
	uint32_t parts = from->parts & ~to->parts;

	if (parts & PART_SYMBOLS) {
		make_room(binaries, binaries->symbols_size + table_size(&from->table),
			  PART_SYMBOLS);
		swap(to->table, from->table);
		binaries->symbols_size += table_size(&to->table);
		to->unavailable = from->unavailable;
	}
	if (parts & PART_CFI && from->cfi) {
		make_room(binaries, binaries->cfi_size + from->cfi->size, PART_CFI);
		swap(to->cfi, from->cfi);
		binaries->cfi_size += to->cfi->size;
	}
	if (parts & PART_LINES)
		swap(to->lines, from->lines);
	binaries->refused += from->refused && !to->refused;
	to->refused |= from->refused;
	to->parts |= parts;
}

int contents_merge(struct binaries *binaries, struct binary *binary, struct contents *fresh)
{
	int error;

	pthread_mutex_lock(&binaries->files_lock);
	error = attach(binaries, binary, fresh);
	if (!error)
		take_parts(binaries, binary->contents, fresh);
	pthread_mutex_unlock(&binaries->files_lock);
	contents_clear(fresh);
	return error;
}

int contents_load(struct binaries *binaries, struct binary *binary, enum contents_part part)
{
	struct elf_file opened, *file;
	struct contents fresh;

	if (binary_has(binary, part))
		return 0;
	file = binary_open(binary, &binary->owner, &opened) ? NULL : &opened;
	contents_read(binaries, &fresh, binary, &binary->owner, file, part);
	contents_merge(binaries, binary, &fresh);
	if (file)
		elf_file_close(file);
	return binary_has(binary, part) ? 0 : fail_no_memory();
}

void contents_clear(struct contents *contents)
{
	table_release(&contents->table);
	cfi_free(contents->cfi);
	lines_free(contents->lines);
	*contents = (struct contents){};
}

static void contents_free(struct contents *contents)
{
	contents_clear(contents);
	free(contents);
}

void contents_release_all(struct binaries *binaries)
{
	hash_destroy(binaries->by_file, contents_free);
}
