// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "members.h"
#include "state.h"
#include "util.h"

static const char no_path[] = "";

struct cgroup *cgroups_find(const struct cgroups *cgroups, uint64_t id)
{
	struct cgroup *cgroup;

	hash_find(cgroups->by_id, id, cgroup);
	return cgroup;
}

static struct cgroup *find_prefix(const struct cgroups *cgroups, const char *path, size_t length)
{
	struct cgroup *cgroup;

	HASH_FIND(path_hh, cgroups->by_path, path, length, cgroup);
	return cgroup;
}

struct cgroup *cgroups_find_path(const struct cgroups *cgroups, const char *path)
{
	return find_prefix(cgroups, path, strlen(path));
}

static struct cgroup *find_parent(const struct cgroups *cgroups, const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] ? find_prefix(cgroups, path, slash - path ?: 1) : NULL;
}

static void put(struct cgroup *cgroup)
{
	while (cgroup && !--cgroup->references) {
		struct cgroup *parent = cgroup_of(cgroup->public.parent);

		if (cgroup->public.path != no_path)
			free((char *)cgroup->public.path);
		free(cgroup);
		cgroup = parent;
	}
}

void cgroup_assign(const struct sbmon_cgroup **holder, const struct sbmon_cgroup *cgroup)
{
	if (cgroup)
		cgroup_of(cgroup)->references++;
	put(cgroup_of(*holder));
	*holder = cgroup;
}

struct cgroup *cgroups_get(struct state *state, uint64_t id)
{
	struct cgroup *cgroup = cgroups_find(&state->cgroups, id);

	if (cgroup)
		return cgroup;
	cgroup = malloc(sizeof(*cgroup));
	if (!cgroup)
		return NULL;
	*cgroup = (struct cgroup){ .public = { .id = id, .path = no_path },
				   .references = 1,
				   .scan = state->scan };
	hash_add(state->cgroups.by_id, public.id, cgroup);
	if (hash_added(cgroup))
		return cgroup;
	free(cgroup);
	return NULL;
}

static void unlist_path(struct cgroups *cgroups, struct cgroup *cgroup)
{
	if (cgroup->has_path)
		HASH_DELETE(path_hh, cgroups->by_path, cgroup);
	cgroup->has_path = false;
}

static bool descends_from(const struct sbmon_cgroup *cgroup, const struct sbmon_cgroup *ancestor)
{
	while (cgroup && cgroup != ancestor)
		cgroup = cgroup->parent;
	return cgroup;
}

/* Only cgroup v1 can rename, and only within the parent. */
static int set_path(struct cgroups *cgroups, struct cgroup *cgroup, const char *path)
{
	struct cgroup *namesake = cgroups_find_path(cgroups, path), *parent;
	char *copy;

	if (namesake == cgroup)
		return 0;
	copy = strdup(path);
	if (!copy)
		return fail_no_memory();
	if (namesake)
		unlist_path(cgroups, namesake);
	unlist_path(cgroups, cgroup);
	if (cgroup->public.path != no_path)
		free((char *)cgroup->public.path);
	cgroup->public.path = copy;

	/* Only a damaged file could close a loop, and only through an entry that is in use. */
	parent = find_parent(cgroups, copy);
	if (parent && !cgroup->public.parent &&
	    (cgroup->references == 1 || !descends_from(&parent->public, &cgroup->public)))
		cgroup_assign(&cgroup->public.parent, &parent->public);

	HASH_ADD_KEYPTR(path_hh, cgroups->by_path, copy, strlen(copy), cgroup);
	cgroup->has_path = cgroup->path_hh.tbl;
	return cgroup->has_path ? 0 : fail_no_memory();
}

static void emit(struct state *state, const struct cgroup *cgroup, enum sbmon_kind kind,
		 uint32_t flags, bool by_target)
{
	struct sbmon_event event = { .kind = kind, .flags = flags, .cgroup = &cgroup->public };

	event.flags |= members_flag(state, cgroup->public.targeted || by_target);
	if (!state->seeding)
		state_emit(state, &event);
}

static void adopt_if_named(struct state *state, struct cgroup *cgroup)
{
	struct sbmon_event event = { .kind = SBMON_ADOPT, .cgroup = &cgroup->public };
	const struct sbmon_cgroup *parent = cgroup->public.parent;

	if (cgroup->public.targeted || !cgroup->has_path)
		return;
	if (patterns_match_cgroup(&state->target.cgroups, cgroup->public.path) ||
	    (parent && parent->targeted)) {
		cgroup->public.targeted = true;
		state_emit(state, &event);
	}
}

static void announce(struct state *state, struct cgroup *cgroup, uint32_t flags)
{
	adopt_if_named(state, cgroup);
	cgroup->announced = true;
	emit(state, cgroup, SBMON_CGROUP_CREATE, flags, cgroup->made_by_target);
}

static bool is_by_target(const struct state *state, const struct record *record)
{
	return members_has(tasks_find(&state->tasks, record->tid));
}

static int create(struct state *state, const struct record *record, uint64_t id, const char *path)
{
	struct cgroup *cgroup = cgroups_get(state, id);
	int error;

	if (!cgroup)
		return fail_no_memory();
	cgroup->scan = state->scan;
	error = set_path(&state->cgroups, cgroup, path);
	if (error)
		return error;

	if (!record->scanned)
		cgroup->made_by_target = is_by_target(state, record);
	if (!cgroup->announced && !(record->scanned ? state->scanning : state->seeding))
		announce(state, cgroup, record->scanned ? SBMON_SCANNED : 0);
	return 0;
}

int cgroups_create(struct state *state, const struct record *record)
{
	const struct body_cgroup *body = record->body;
	const char *path = record_string(record, sizeof(*body));

	return path ? create(state, record, body->id, path) : record_malformed(record);
}

int cgroups_create_child(struct state *state, const struct record *record)
{
	const struct record_cgroup_child *body = record->body;
	const char *name = record_string(record, sizeof(*body));
	const struct cgroup *parent = cgroups_find(&state->cgroups, body->parent);
	char path[PATH_MAX];
	const char *folder;

	if (!name)
		return record_malformed(record);
	/* Its parent is outside our namespace, or a scan will bring both. */
	if (!parent || !parent->has_path)
		return 0;
	folder = strcmp(parent->public.path, "/") ? parent->public.path : "";
	if (snprintf(path, sizeof(path), "%s/%s", folder, name) < PATH_MAX)
		return create(state, record, body->id, path);
	state_emit_lost(state, SBMON_LOSS_CGROUPS, 1);
	return 0;
}

static void drop(struct cgroups *cgroups, struct cgroup *cgroup)
{
	unlist_path(cgroups, cgroup);
	hash_remove(cgroups->by_id, cgroup);
	put(cgroup);
}

int cgroups_remove(struct state *state, const struct record *record)
{
	const struct record_cgroup_remove *body = record->body;
	struct cgroup *cgroup = cgroups_get(state, body->id);

	if (!cgroup)
		return fail_no_memory();
	emit(state, cgroup, SBMON_CGROUP_REMOVE, 0,
	     cgroup->made_by_target || is_by_target(state, record));
	drop(&state->cgroups, cgroup);
	return 0;
}

void cgroups_sweep(struct state *state)
{
	struct cgroup *cgroup = state->cgroups.by_id, *previous;

	if (!cgroup)
		return;
	/* Backwards, so that children go before their parents. */
	for (cgroup = ELMT_FROM_HH(cgroup->hh.tbl, cgroup->hh.tbl->tail); cgroup;
	     cgroup = previous) {
		previous = cgroup->hh.prev;
		if (cgroup->scan == state->scan)
			continue;
		if (cgroup->announced)
			emit(state, cgroup, SBMON_CGROUP_REMOVE, SBMON_SCANNED,
			     cgroup->made_by_target);
		drop(&state->cgroups, cgroup);
	}
}

void cgroups_announce(struct state *state)
{
	for (struct cgroup *cgroup = state->cgroups.by_id; cgroup; cgroup = cgroup->hh.next) {
		if (cgroup->announced)
			adopt_if_named(state, cgroup);
		else
			announce(state, cgroup, SBMON_SCANNED);
	}
}

void cgroups_release(struct cgroups *cgroups)
{
	HASH_CLEAR(path_hh, cgroups->by_path);
	hash_destroy(cgroups->by_id, put);
}
