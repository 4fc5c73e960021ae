// SPDX-License-Identifier: GPL-2.0-only
/* Tells of the mappings that processes have already, as the kernel tells of new ones. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "hash.h"
#include "mappings.h"
#include "symbols/elf_file.h"
#include "util.h"

/* A file that a process has mapped. Most are mapped by many. */
struct seen_file {
	uint64_t key[2]; /* the device and the inode */
	struct build_id build_id;
	UT_hash_handle hh;
};

struct mappings {
	struct seen_file *files; /* of the scan under way, as a number may be reused later */
	int32_t last_pid;	 /* a process's threads come one after another */
};

FILE *mappings_open_proc(struct sbmon *mon, const char *path)
{
	int fd = openat(live_proc_fd(mon), path, O_RDONLY | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

	if (!file)
		close_fd(&fd);
	return file;
}

/* The link leads to the very file, even one that is deleted or in a container. */
static bool read_build_id(struct sbmon *mon, const struct body_mmap *mmap, struct build_id *id)
{
	struct elf_file file;
	char link[64];

	snprintf(link, sizeof(link), "%d/map_files/%" PRIx64 "-%" PRIx64, mmap->tid, mmap->address,
		 mmap->address + mmap->size);
	if (elf_file_open(&file, live_proc_fd(mon), link))
		return false;
	*id = file.build_id;
	elf_file_close(&file);
	return true;
}

static struct build_id find_build_id(struct sbmon *mon, struct mappings *mappings,
				     const struct body_mmap2 *body)
{
	struct seen_file wanted = { .key = { makedev(body->major, body->minor), body->inode } };
	unsigned int hash = hash_number(body->inode);
	struct seen_file *seen;

	HASH_FIND_BYHASHVALUE(hh, mappings->files, wanted.key, sizeof(wanted.key), hash, seen);
	if (seen)
		return seen->build_id;
	if (!body->inode || !read_build_id(mon, &body->mmap, &wanted.build_id))
		return (struct build_id){};

	seen = malloc(sizeof(*seen));
	if (seen) {
		*seen = wanted;
		HASH_ADD_BYHASHVALUE(hh, mappings->files, key, sizeof(seen->key), hash, seen);
		if (!hash_added(seen))
			free(seen);
	}
	return wanted.build_id;
}

/* Reads a number, and steps over the character after it. */
static uint64_t take_number(char **rest, int base)
{
	uint64_t number = strtoull(*rest, rest, base);

	*rest += **rest != '\0';
	return number;
}

/* The only escape in a path is that for a newline. */
static const char *take_path(char *rest)
{
	char *path = rest + strspn(rest, " ");

	path[strcspn(path, "\n")] = '\0';
	for (char *at = path; (at = strstr(at, "\\012")); *at++ = '\n')
		memmove(at + 1, at + 4, strlen(at + 4) + 1);
	return *path && strlen(path) < PATH_MAX ? path : "//anon";
}

/* "START-END rwxp OFFSET MAJOR:MINOR INODE PATH". Returns the path, or NULL unless it is code. */
static const char *parse_line(char *rest, struct body_mmap2 *body)
{
	body->mmap.address = take_number(&rest, 16);
	body->mmap.size = take_number(&rest, 16) - body->mmap.address;
	if (strnlen(rest, 4) < 4 || rest[2] != 'x')
		return NULL;
	body->prot =
		PROT_EXEC | (rest[0] == 'r' ? PROT_READ : 0) | (rest[1] == 'w' ? PROT_WRITE : 0);
	body->flags = rest[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	rest += 4;
	body->mmap.offset = take_number(&rest, 16);
	body->major = take_number(&rest, 16);
	body->minor = take_number(&rest, 16);
	body->inode = take_number(&rest, 10);
	return take_path(rest);
}

static void emit_line(struct sbmon *mon, struct mappings *mappings, const struct sample_id *sample_id,
		      char *line)
{
	struct body_mmap2 body = { .mmap = { .pid = sample_id->pid, .tid = sample_id->tid } };
	const char *path = parse_line(line, &body);
	uint16_t misc = PERF_RECORD_MISC_USER;
	struct build_id id;

	if (!path)
		return;
	id = find_build_id(mon, mappings, &body);
	if (id.size) {
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		body.major = 0;
		body.build_id_size = id.size;
		memcpy(body.build_id, id.bytes, sizeof(body.build_id));
	}
	live_emit(mon, sample_id, PERF_RECORD_MMAP2, misc, &body, sizeof(body), path);
}

/* Only a first scan for a command or for plain numbers can tell who will never be a target. */
static bool may_be_target(const struct state *state, int32_t pid, int32_t tid)
{
	const struct target *target = &state->target;

	if (state->scan || !target_has_tasks(target) || target->comm.count ||
	    target->cgroups.count || target->flags & SBMON_TARGET_TREE)
		return true;
	return numbers_has(&target->pids, pid) || numbers_has(&target->pids, tid) ||
	       numbers_has(&target->tids, tid);
}

static int mappings_scan_thread(struct sbmon *mon, void *self, const struct sample_id *sample_id)
{
	struct mappings *mappings = self;
	char name[32], *line = NULL;
	size_t capacity = 0;
	FILE *maps;

	if (sample_id->pid == mappings->last_pid ||
	    !may_be_target(handle_state(mon), sample_id->pid, sample_id->tid))
		return 0;
	/* A leader that has exited shows none, so this goes by the thread. */
	snprintf(name, sizeof(name), "%d/maps", sample_id->tid);
	maps = mappings_open_proc(mon, name);
	if (!maps)
		return 0;
	while (getline(&line, &capacity, maps) > 0) {
		emit_line(mon, mappings, sample_id, line);
		mappings->last_pid = sample_id->pid;
	}
	free(line);
	fclose(maps);
	return 0;
}

static int mappings_prepare(struct sbmon *mon, void *self)
{
	live_want_mappings(mon, true);
	return 0;
}

/* This follows the threads. */
static int mappings_scan(struct sbmon *mon, void *self, uint64_t time)
{
	struct mappings *mappings = self;

	hash_destroy(mappings->files, free);
	mappings->last_pid = 0;
	if (!handle_state(mon)->scan)
		mappings_scan_kernel(mon, time);
	return 0;
}

static void mappings_release(void *self)
{
	struct mappings *mappings = self;

	hash_destroy(mappings->files, free);
	free(mappings);
}

static const struct feature_ops mappings_ops = {
	.prepare = mappings_prepare,
	.scan_thread = mappings_scan_thread,
	.scan = mappings_scan,
	.release = mappings_release,
};

int mappings_add(struct sbmon *mon)
{
	struct mappings *mappings = calloc(1, sizeof(*mappings));

	return mappings ? live_add_feature(mon, &mappings_ops, mappings) : fail_no_memory();
}

bool mappings_added(struct sbmon *mon)
{
	return live_find_feature(mon, &mappings_ops);
}
