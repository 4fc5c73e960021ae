// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "hash.h"
#include "live/proc.h"
#include "mappings.h"
#include "symbols/elf_file.h"
#include "util.h"

/* A file that a process has mapped. Most are mapped by many. */
struct seen_file {
	uint64_t key[2]; /* the device and the inode */
	struct build_id build_id;
	UT_hash_handle hh;
};

struct walk {
	int proc_fd;
	struct scan *scan;
	struct seen_file *files; /* of this scan only, as an inode may be reused later */
};

/* The link leads to the very file, even one that is deleted or in a container. */
static bool read_build_id(int proc_fd, const struct body_mmap *mmap, struct build_id *id)
{
	struct elf_file file;
	char link[64];

	snprintf(link, sizeof(link), "%d/map_files/%" PRIx64 "-%" PRIx64, mmap->tid, mmap->address,
		 mmap->address + mmap->size);
	if (elf_file_open(&file, proc_fd, link))
		return false;
	*id = file.build_id;
	elf_file_close(&file);
	return true;
}

static struct build_id find_build_id(struct walk *walk, const struct body_mmap2 *body)
{
	struct seen_file wanted = { .key = { makedev(body->major, body->minor), body->inode } };
	unsigned int hash = hash_number(body->inode);
	struct seen_file *seen;

	HASH_FIND_BYHASHVALUE(hh, walk->files, wanted.key, sizeof(wanted.key), hash, seen);
	if (seen)
		return seen->build_id;
	if (!body->inode || scan_visit(walk->scan, wanted.key[0]) ||
	    !read_build_id(walk->proc_fd, &body->mmap, &wanted.build_id))
		return (struct build_id){};

	seen = malloc(sizeof(*seen));
	if (seen) {
		*seen = wanted;
		HASH_ADD_BYHASHVALUE(hh, walk->files, key, sizeof(seen->key), hash, seen);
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

static void emit_line(struct walk *walk, const struct sample_id *sample_id, char *line)
{
	struct body_mmap2 body = { .mmap = { .pid = sample_id->pid, .tid = sample_id->tid } };
	const char *path = parse_line(line, &body);
	uint16_t misc = PERF_RECORD_MISC_USER;
	struct build_id id;

	if (!path)
		return;
	id = find_build_id(walk, &body);
	if (id.size) {
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		body.major = 0;
		body.build_id_size = id.size;
		memcpy(body.build_id, id.bytes, sizeof(body.build_id));
	}
	emit_kernel_record(&walk->scan->queue, sample_id, PERF_RECORD_MMAP2, misc, &body,
			   sizeof(body), path);
}

/* Only a first scan for a command or for plain ids can tell who will never be a target. */
static bool may_be_target(const struct target *target, const struct scan *scan,
			  const struct thread_id *thread)
{
	if (!scan->first || !target_is_ids(target) || target->flags & SBMON_TARGET_TREE)
		return true;
	return numbers_has(&target->pids, thread->pid) || numbers_has(&target->pids, thread->tid) ||
	       numbers_has(&target->tids, thread->tid);
}

/* Returns whether it has any. A leader that has exited shows none, so this goes by the thread. */
static bool scan_thread(struct walk *walk, const struct thread_id *thread)
{
	struct sample_id sample_id = walk->scan->sample_id;
	uint64_t place = PLACE_OF_PROCESS(thread->pid);
	char name[32], *line = NULL;
	size_t capacity = 0;
	bool any = false;
	FILE *maps;

	snprintf(name, sizeof(name), "%d/maps", thread->tid);
	maps = scan_visit(walk->scan, place) ? NULL : proc_open_file(walk->proc_fd, name);
	if (!maps)
		return false;
	sample_id.pid = thread->pid;
	sample_id.tid = thread->tid;
	for (; !scan_visit(walk->scan, place) && getline(&line, &capacity, maps) > 0; any = true)
		emit_line(walk, &sample_id, line);
	free(line);
	fclose(maps);
	return any;
}

int scan_mappings(const struct sbmon *mon, struct scan *scan)
{
	struct walk walk = { .proc_fd = live_proc_fd(mon), .scan = scan };
	int32_t done = 0;

	for (size_t i = 0; i < scan->nr_threads; i++) {
		const struct thread_id *thread = &scan->threads[i];

		if (thread->pid != done && may_be_target(&mon->state.target, scan, thread) &&
		    scan_thread(&walk, thread))
			done = thread->pid;
	}
	hash_destroy(walk.files, free);
	return scan_visit(scan, 0);
}
