// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdlib.h>

#include "origins.h"
#include "util.h"

/* Pins may take this share of the descriptors. Beyond it, files are reached through /proc. */
#define PIN_SHARE 4
#define MAX_ELDERS 3

void origins_init(struct origins *origins, const struct sbmon *mon, const struct symbols *symbols)
{
	struct rlimit files;

	*origins = (struct origins){ .mon = mon, .symbols = symbols };
	origins->pins_left = getrlimit(RLIMIT_NOFILE, &files) ? 0 : files.rlim_cur / PIN_SHARE;
}

static void origin_free(struct origin *origin)
{
	table_release(&origin->load.table);
	close_fd(&origin->writer.tmp_fd);
	free(origin->waiting);
	free(origin);
}

void origins_release(struct origins *origins)
{
	hash_destroy(origins->all, origin_free);
}

struct origin *origins_get(struct origins *origins, struct binary *binary)
{
	struct origin *origin;

	HASH_FIND_PTR(origins->all, &binary, origin);
	if (origin)
		return origin;
	origin = calloc(1, sizeof(*origin));
	if (!origin)
		return NULL;
	origin->load.binary = origin->binary = binary;
	jit_writer_init(&origin->writer, binary);
	HASH_ADD_PTR(origins->all, binary, origin);
	if (hash_added(origin))
		return origin;
	free(origin);
	return NULL;
}

static void pin(struct origins *origins, struct binary *binary, int fd)
{
	if (fd < 0)
		return;
	binary->pinned_fd = fd;
	origins->pins_left--;
}

/* A process that has gone already most likely had the same root as its elders. */
static int open_through_family(const struct origins *origins, const struct mapping *mapping,
			       int32_t pid, struct elf_file *file)
{
	int error = -ENOENT;

	for (int i = 0; error && pid > 0 && i <= MAX_ELDERS; i++) {
		const struct sbmon_task *process = sbmon_find_task(origins->mon, pid);

		error = mapping_open(mapping, pid, file);
		pid = process ? process->ppid : 0;
	}
	return error;
}

/* A file that is not at its path can be reached only through a living process. */
static bool secure_file(struct origins *origins, const struct mapping *mapping, int32_t pid)
{
	struct elf_file file;

	if (binary_open_by_path(mapping->binary, &file)) {
		if (open_through_family(origins, mapping, pid, &file))
			return false;
		pin(origins, mapping->binary, fcntl(file.fd, F_DUPFD_CLOEXEC, 0));
	}
	elf_file_close(&file);
	return true;
}

/* So can a container's /tmp, though the map may come later. One descriptor is held for either. */
void origins_secure_jit_map(struct origins *origins, struct origin *origin)
{
	struct binary *binary = origin->binary;

	if (binary->pinned_fd >= 0 || !symbols_lives(origins->symbols, binary->key.pid))
		return;
	origins->pins_left += origin->writer.tmp_fd >= 0;
	if (!origins->pins_left)
		return;
	jit_writer_update(&origin->writer, binary);
	pin(origins, binary, jit_map_open(&origin->writer));
	if (binary->pinned_fd >= 0)
		close_fd(&origin->writer.tmp_fd);
	origins->pins_left -= origin->writer.tmp_fd >= 0;
}

int origins_secure(struct origins *origins, const struct mapping *mapping, int32_t pid)
{
	uint32_t kind = mapping->binary->key.kind;
	struct origin *origin;

	if (!origins->pins_left)
		return 0;
	origin = origins_get(origins, mapping->binary);
	if (!origin || origin->secured)
		return origin ? 0 : fail_no_memory();
	if (kind == BINARY_JIT)
		origins_secure_jit_map(origins, origin);
	origin->secured = kind != BINARY_FILE || secure_file(origins, mapping, pid);
	return 0;
}

static bool may_let_go(const struct origins *origins, const struct origin *origin)
{
	if (origin->binary->pinned_fd < 0 && origin->writer.tmp_fd < 0)
		return false;
	return !origin->queued || (origin->load.done && !origins->symbols->tracked);
}

static void let_go(struct origins *origins, struct origin *origin)
{
	int fd = atomic_exchange(&origin->binary->pinned_fd, -1);

	origins->pins_left += (fd >= 0) + (origin->writer.tmp_fd >= 0);
	close_fd(&fd);
	close_fd(&origin->writer.tmp_fd);
	/* One that has been read needs no pin when it is mapped again. */
	origin->secured = origin->queued;
}

void origins_sweep(struct origins *origins, const struct state *state)
{
	struct origin *origin;
	bool any = false;

	for (origin = origins->all; origin; origin = origin->hh.next) {
		origin->binary->in_use = false;
		any |= may_let_go(origins, origin);
	}
	if (!any)
		return;
	symbols_mark_in_use(origins->symbols, state);
	for (origin = origins->all; origin; origin = origin->hh.next)
		if (!origin->binary->in_use && may_let_go(origins, origin))
			let_go(origins, origin);
}
