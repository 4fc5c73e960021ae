// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <string.h>
#include <unistd.h>

#include "sharing.h"
#include "util.h"

/* The number is the version of the two structs below. */
#define DIRECTORY_NAME "sbmon_shares_1"
#define PATIENCE_MS 1000

/* A group, whole. The key of zeros is there once the directory is complete. */
struct share_key {
	struct {
		uint64_t type, config, config1, config2, modifiers;
	} events[COUNT_MAX_PMU_EVENTS];
	uint64_t count;
};

struct share {
	uint32_t map_ids[COUNT_MAX_PMU_EVENTS]; /* 0 for an event that is not supported */
};

static const struct share_key complete;

static void make_key(const struct pmu_group *group, struct share_key *key)
{
	*key = (struct share_key){ .count = group->count };
	for (size_t i = 0; i < group->count; i++) {
		struct perf_event_attr attr = pmu_attr(group->events[i]);

		key->events[i].type = attr.type;
		key->events[i].config = attr.config;
		key->events[i].config1 = attr.config1;
		key->events[i].config2 = attr.config2;
		/* The bit-fields have no name as a whole. */
		memcpy(&key->events[i].modifiers,
		       (char *)&attr + offsetof(struct perf_event_attr, read_format) +
			       sizeof(attr.read_format),
		       sizeof(uint64_t));
	}
}

static struct bpf_map_info info_of(int fd)
{
	struct bpf_map_info info = {};
	uint32_t size = sizeof(info);

	if (fd >= 0)
		bpf_obj_get_info_by_fd(fd, &info, &size);
	return info;
}

static int open_directory(uint32_t id)
{
	int fd = bpf_map_get_fd_by_id(id);
	struct bpf_map_info info = info_of(fd);

	if (info.type != BPF_MAP_TYPE_HASH || !(info.map_flags & BPF_F_ZERO_SEED) ||
	    info.key_size != sizeof(struct share_key) || info.value_size != sizeof(struct share) ||
	    strcmp(info.name, DIRECTORY_NAME) != 0)
		close_fd(&fd);
	return fd;
}

static bool is_complete(int directory)
{
	struct share share;

	return !bpf_map_lookup_elem(directory, &complete, &share);
}

/*
 * Of runs that start together, each waits for those whose directory is older.
 * It lets go in between, or that of a run that was killed would stay.
 */
static void find_others(struct sharing *sharing)
{
	uint32_t own_id = info_of(sharing->directory).id;
	int patience = PATIENCE_MS;

	for (uint32_t id = 0;
	     sharing->nr_others < SHARING_MAX_OTHERS && !bpf_map_get_next_id(id, &id);) {
		int fd = id == own_id ? -1 : open_directory(id);

		while (fd >= 0 && id < own_id && !is_complete(fd) && patience-- > 0) {
			close(fd);
			usleep(1000);
			fd = open_directory(id);
		}
		if (fd >= 0)
			sharing->others[sharing->nr_others++] = fd;
	}
}

static void begin(struct sharing *sharing)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = BPF_F_ZERO_SEED);

	sharing->began = true;
	sharing->directory =
		bpf_map_create(BPF_MAP_TYPE_HASH, DIRECTORY_NAME, sizeof(struct share_key),
			       sizeof(struct share), COUNT_MAX_PMU_EVENTS + 1, &opts);
	if (sharing->directory >= 0)
		find_others(sharing);
}

static bool take(int directory, const struct share_key *key, struct pmu_group *group)
{
	struct share share;
	bool whole = true;

	if (bpf_map_lookup_elem(directory, key, &share))
		return false;
	for (size_t i = 0; i < group->count; i++) {
		group->maps[i] = share.map_ids[i] ? bpf_map_get_fd_by_id(share.map_ids[i]) : -1;
		whole &= group->maps[i] >= 0 || !share.map_ids[i];
	}
	/* Their last user has ended meanwhile. */
	if (!whole)
		pmu_close(group);
	return whole;
}

bool sharing_join(struct sharing *sharing, struct pmu_group *group)
{
	struct share_key key;

	if (!sharing->began)
		begin(sharing);
	make_key(group, &key);
	for (size_t i = 0; i < sharing->nr_others; i++)
		if (take(sharing->others[i], &key, group))
			return true;
	/* One run may name an event twice. */
	return sharing->directory >= 0 && take(sharing->directory, &key, group);
}

void sharing_offer(struct sharing *sharing, const struct pmu_group *group)
{
	struct share share = {};
	struct share_key key;
	bool any = false;

	for (size_t i = 0; i < group->count; i++) {
		share.map_ids[i] = info_of(group->maps[i]).id;
		any |= share.map_ids[i] != 0;
	}
	make_key(group, &key);
	if (any && sharing->directory >= 0)
		bpf_map_update_elem(sharing->directory, &key, &share, BPF_ANY);
}

int sharing_finish(struct sharing *sharing)
{
	static const struct share nothing;

	while (sharing->nr_others)
		close(sharing->others[--sharing->nr_others]);
	if (sharing->directory >= 0)
		bpf_map_update_elem(sharing->directory, &complete, &nothing, BPF_ANY);
	return sharing->directory;
}
