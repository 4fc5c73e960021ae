// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hash.h"
#include "maps.h"
#include "util.h"

/* Some maps grow as they fill. About this many are asked again in each round. */
#define RENEWALS 32
#define FIELD "memlock:"

struct map_size {
	uint32_t id;
	uint32_t round; /* the last in which a program had it */
	uint64_t bytes;
	UT_hash_handle hh;
};

static int measure(struct map_size *map, int proc_fd)
{
	int fd = bpf_map_get_fd_by_id(map->id), length;
	char path[48], text[512];
	const char *field;

	/* It has gone with its program. */
	if (fd < 0 && errno == ENOENT)
		return 0;
	/* A security module may keep a map from us. */
	if (fd < 0)
		return errno == EPERM || errno == EACCES ?
			       0 :
			       fail(-errno, "cannot open BPF map %u: %m", map->id);
	snprintf(path, sizeof(path), "thread-self/fdinfo/%d", fd);
	length = read_text_at(proc_fd, path, text, sizeof(text));
	close(fd);
	if (length < 0)
		return fail(length, "cannot read /proc/%s: %m", path);
	field = strstr(text, FIELD);
	map->bytes = field ? strtoull(field + strlen(FIELD), NULL, 10) : 0;
	return 0;
}

static struct map_size *add(struct map_sizes *sizes, uint32_t id)
{
	struct map_size *map = calloc(1, sizeof(*map));

	if (!map)
		return NULL;
	map->id = id;
	hash_add(sizes->by_id, id, map);
	if (hash_added(map))
		return map;
	free(map);
	return NULL;
}

static bool is_due(const struct map_sizes *sizes, const struct map_size *map)
{
	return map->round != sizes->round &&
	       hash_number(map->id) % sizes->period == sizes->round % sizes->period;
}

int map_sizes_of(struct map_sizes *sizes, int proc_fd, const struct sbmon_prog *prog,
		 uint64_t *bytes)
{
	for (uint32_t i = 0; i < prog->nr_maps; i++) {
		uint32_t id = prog->map_ids[i];
		struct map_size *map;
		int error = 0;

		hash_find(sizes->by_id, id, map);
		if (!map) {
			map = add(sizes, id);
			error = map ? measure(map, proc_fd) : fail_no_memory();
		} else if (is_due(sizes, map)) {
			error = measure(map, proc_fd);
		}
		if (error)
			return error;
		map->round = sizes->round;
		*bytes += map->bytes;
	}
	return 0;
}

uint64_t map_sizes_end_round(struct map_sizes *sizes)
{
	struct map_size *map, *next;
	uint64_t bytes = 0;
	uint32_t kept = 0;

	HASH_ITER(hh, sizes->by_id, map, next) {
		if (map->round == sizes->round) {
			bytes += map->bytes;
			kept++;
			continue;
		}
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot follow uthash's head. */
		HASH_DELETE(hh, sizes->by_id, map);
		free(map);
	}
	sizes->round++;
	sizes->period = 1 + kept / RENEWALS;
	return bytes;
}

void map_sizes_release(struct map_sizes *sizes)
{
	hash_destroy(sizes->by_id, free);
}
