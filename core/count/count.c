// SPDX-License-Identifier: GPL-2.0-only
/* Routes the records, and follows the cgroups from their creation to their last charge. */
#include <errno.h>
#include <stdlib.h>

#include "count.h"
#include "util.h"

/* A cgroup can be removed while its last task is still being torn down. */
#define TOMBSTONE_NS NSEC_PER_SEC
#define MAX_DEFERRED_SIZE (32 << 20)

static bool is_set_up(const struct counts *counts)
{
	return counts->counters && counts->public.nr_counters == counts->nr_announced;
}

static int open_cgroup(struct counts *counts, const char *path)
{
	struct sbmon_row like = { .kind = SBMON_ROW_CGROUP };
	const struct patterns *patterns = &counts->patterns;

	if (!(counts->public.kinds & SBMON_ROW_CGROUP) || !*path || counts_find_path(counts, path))
		return 0;
	if (patterns->count && !patterns_match_cgroup(patterns, path))
		return 0;
	while (like.pattern < patterns->count &&
	       !pattern_match_cgroup(patterns->all[like.pattern], path))
		like.pattern++;
	return counts_add_split(counts, path, strlen(path) + 1, &like);
}

static void free_tombstone(struct tombstone *tombstone)
{
	cgroup_assign(&tombstone->cgroup, NULL);
	free(tombstone);
}

static int add_tombstone(struct counts *counts, const struct sbmon_event *event)
{
	struct account *account = counts_find_path(counts, event->cgroup->path);
	struct tombstone *tombstone = malloc(sizeof(*tombstone));

	if (account)
		account->removed = event->time_ns;
	if (!tombstone)
		return fail_no_memory();
	*tombstone = (struct tombstone){ .id = event->cgroup->id, .removed = event->time_ns };
	cgroup_assign(&tombstone->cgroup, event->cgroup);
	hash_add(counts->tombstones, id, tombstone);
	if (hash_added(tombstone))
		return 0;
	free_tombstone(tombstone);
	return fail_no_memory();
}

static void clear_tombstones(struct counts *counts, uint64_t time)
{
	struct tombstone *tombstone, *next;

	HASH_ITER(hh, counts->tombstones, tombstone, next) {
		if (tombstone->removed + TOMBSTONE_NS >= time)
			break;
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it is the head, which moves on */
		HASH_DELETE(hh, counts->tombstones, tombstone);
		free_tombstone(tombstone);
	}
}

static int charge_each(struct counts *counts, const char *charges, size_t count)
{
	size_t size = charge_size(counts->public.kinds, counts->nr_pmu_events);
	int error = 0;

	for (size_t i = 0; !error && i < count; i++)
		error = counts_charge(counts, charges + i * size);
	return error;
}

static int charge_deferred(struct counts *counts)
{
	size_t count = counts->nr_deferred;

	counts->awaits_scan = false;
	counts->nr_deferred = 0;
	return charge_each(counts, counts->deferred, count);
}

/* A later scan may have found that cgroups were renamed, which has no event. */
static int after_scan(struct counts *counts)
{
	const struct cgroup *cgroup = counts->state->scan > 1 ? counts->state->cgroups.by_id : NULL;
	int error = 0;

	for (; cgroup && !error; cgroup = cgroup->hh.next)
		error = open_cgroup(counts, cgroup->public.path);
	return error ?: charge_deferred(counts);
}

static int on_event(const struct sbmon_event *event, void *context)
{
	struct counts *counts = context;

	if (!is_set_up(counts))
		return 0;
	switch (event->kind) {
	case SBMON_CGROUP_CREATE:
		return open_cgroup(counts, event->cgroup->path);
	case SBMON_CGROUP_REMOVE:
		return add_tombstone(counts, event);
	case SBMON_LOST:
		counts->awaits_scan |= event->lost->cause <= SBMON_LOSS_MEMORY;
		return 0;
	default:
		return after_scan(counts);
	}
}

static int apply_event(struct counts *counts, const struct record *record)
{
	struct account_key key = { .kind = SBMON_ROW_TOTAL };
	struct sbmon_row like = { .kind = SBMON_ROW_TOTAL };
	int error = counts_add_event(counts, record);

	if (error || !is_set_up(counts) || !(counts->public.kinds & SBMON_ROW_TOTAL))
		return error;
	return counts_add_split(counts, &key, sizeof(key), &like);
}

static int apply_charges(struct counts *counts, const struct record *record)
{
	size_t size = charge_size(counts->public.kinds, counts->nr_pmu_events);
	int error = 0;

	if (record->size % size)
		return record_malformed(record);
	/* The scan is not coming. The loss has been reported. */
	if (counts->nr_deferred * size > MAX_DEFERRED_SIZE)
		error = charge_deferred(counts);
	return error ?: charge_each(counts, record->body, record->size / size);
}

static int apply_reading(struct counts *counts, const struct record *record)
{
	const struct record_count_reading *reading = record->body;
	int error = 0;

	if (record->size < sizeof(*reading) ||
	    (counts->public.last && reading->flags & READING_DELIVER))
		return record_malformed(record);
	if (reading->flags & READING_LAST)
		error = charge_deferred(counts);
	clear_tombstones(counts, reading->time);
	return error || !(reading->flags & READING_DELIVER) ? error :
							      counts_report(counts, reading);
}

static int apply(const struct record *record, void *context)
{
	struct counts *counts = context;
	bool lacks_setup =
		record->kind == RECORD_COUNT_EVENT ? !counts->counters : !is_set_up(counts);

	if (lacks_setup && record->kind != RECORD_COUNT_SETUP)
		return fail(-EBADMSG,
			    "the counters' setup is missing: the run had no memory for it");
	switch (record->kind) {
	case RECORD_COUNT_SETUP:
		return counts_set_up(counts, record);
	case RECORD_COUNT_EVENT:
		return apply_event(counts, record);
	case RECORD_COUNT_CHARGES:
		return apply_charges(counts, record);
	case RECORD_COUNT_READING:
		return apply_reading(counts, record);
	default:
		return 0;
	}
}

static void release(void *context)
{
	struct counts *counts = context;

	accounts_release(&counts->accounts);
	hash_destroy(counts->tombstones, free_tombstone);
	counts_release_setup(counts);
	free((void *)counts->public.rows);
	free(counts->deferred);
	free(counts);
}

int counts_register(struct state *state)
{
	struct counts *counts = calloc(1, sizeof(*counts));
	struct consumer consumer = {
		.rank = RANK_STATE,
		.mask = SBMON_CGROUP_CREATE | SBMON_CGROUP_REMOVE | SBMON_LOST | SBMON_READY |
			EVENT_FLAGS,
		.callback = on_event,
		.context = counts,
		.family = RECORD_FAMILY_COUNT,
		.apply = apply,
		.release = release,
	};

	if (!counts)
		return fail_no_memory();
	counts->state = state;
	return dispatch_add(&state->dispatch, &consumer);
}

static const struct counts *counts_of(const struct state *state)
{
	const struct consumer *owner = dispatch_owner(&state->dispatch, RECORD_FAMILY_COUNT);

	return owner ? owner->context : NULL;
}

const char *counts_unmatched(const struct state *state)
{
	return counts_of(state) ? patterns_unmatched(&counts_of(state)->patterns) : NULL;
}

bool counts_want_cgroup(const struct state *state, const struct sbmon_cgroup *cgroup)
{
	const struct counts *counts = counts_of(state);

	/* Without its path, it is too early to say no. */
	if (!counts || !*cgroup->path)
		return true;
	if (!target_is_all(&state->target) && !cgroup->targeted)
		return false;
	if (counts->public.kinds != SBMON_ROW_CGROUP)
		return true;
	while (cgroup && !counts_find_path(counts, cgroup->path))
		cgroup = cgroup->parent;
	return cgroup || counts_find_path(counts, "/");
}
