/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CORE_TABLES_CGROUPS_H
#define CORE_TABLES_CGROUPS_H

#include "hash.h"
#include "record.h"

struct state;

/* It outlives its removal while a task or a child points to it. */
struct cgroup {
	struct sbmon_cgroup public; /* the path is empty if its creation was lost */
	size_t references;
	uint32_t scan; /* the last one that it is known to have lived through */
	bool announced;
	bool made_by_target;
	bool has_path;
	UT_hash_handle hh, path_hh;
};

struct cgroups {
	struct cgroup *by_id, *by_path;
};

static inline struct cgroup *cgroup_of(const struct sbmon_cgroup *public)
{
	return (struct cgroup *)public;
}

struct cgroup *cgroups_find(const struct cgroups *cgroups, uint64_t id);
struct cgroup *cgroups_find_path(const struct cgroups *cgroups, const char *path);
/* Makes an entry without a path if there is none. NULL if out of memory. */
struct cgroup *cgroups_get(struct state *state, uint64_t id);
void cgroups_release(struct cgroups *cgroups);

/* Points @holder to @cgroup, and keeps count. Either may be NULL. */
void cgroup_assign(const struct sbmon_cgroup **holder, const struct sbmon_cgroup *cgroup);

int cgroups_create(struct state *state, const struct record *record);
int cgroups_create_child(struct state *state, const struct record *record);
int cgroups_remove(struct state *state, const struct record *record);

/* A scan ends: the first drops what it missed, the second announces what it found. */
void cgroups_sweep(struct state *state);
void cgroups_announce(struct state *state);

#endif
