// SPDX-License-Identifier: GPL-2.0-only
/* Adds one charge to every row that covers it. */
#include <errno.h>
#include <stdlib.h>

#include "count.h"
#include "util.h"

struct charge {
	const struct count_owner *owner;
	const struct count_task *task; /* NULL without rows of tasks */
	size_t row;		       /* which of an account's, if it is split by CPU */
	struct sbmon_value values[COUNT_MAX_EVENTS];
};

static struct sbmon_value value_of(const struct counter *counter, const uint64_t *words)
{
	struct sbmon_value value = { 0, words[WORD_TIME], words[WORD_TIME] };

	switch (counter->source) {
	case SOURCE_NONE:
	case SOURCE_DURATION:
		return (struct sbmon_value){};
	case SOURCE_PMU:
		words += COUNT_WORDS(counter->slot);
		return (struct sbmon_value){ words[0], words[1], words[2] };
	case SOURCE_TIME:
		value.count = words[WORD_TIME];
		break;
	case SOURCE_SWITCHES:
		value.count = words[WORD_SWITCHES];
		break;
	case SOURCE_FAULTS:
		value.count = words[WORD_MINOR_FAULTS] + words[WORD_MAJOR_FAULTS];
		break;
	case SOURCE_MINOR_FAULTS:
		value.count = words[WORD_MINOR_FAULTS];
		break;
	case SOURCE_MAJOR_FAULTS:
		value.count = words[WORD_MAJOR_FAULTS];
		break;
	}
	return value;
}

int counts_add_split(struct counts *counts, const void *key, size_t size,
		     const struct sbmon_row *like)
{
	bool split = counts->public.flags & SBMON_COUNT_PER_CPU;
	struct account *account;
	int error = accounts_add(&counts->accounts, key, size, like, split ? counts->cpus.count : 1,
				 &account);

	for (size_t i = 0; !error && i < account->nr_rows; i++)
		account->rows[i].cpu = split ? counts->cpus.all[i] : -1;
	return error;
}

static void add_to(struct counts *counts, struct account *account, const struct charge *charge)
{
	if (account)
		row_add(&counts->accounts, &account->rows[charge->row], charge->values);
}

static int charge_task(struct counts *counts, const struct charge *charge, struct account_key key,
		       struct sbmon_row like, const char *comm)
{
	struct account *account;

	if (!(counts->public.kinds & like.kind))
		return 0;
	key.kind = like.kind;
	like.cpu = -1;
	like.root = charge->task->root;
	account = accounts_find(&counts->accounts, &key, sizeof(key));
	if (!account) {
		int error = accounts_add(&counts->accounts, &key, sizeof(key), &like, 1, &account);

		if (error)
			return error;
	}
	/* A task loses its ids a moment before its last switch. */
	account->rows->pid = account->rows->pid ?: like.pid;
	account->rows->tid = account->rows->tid ?: like.tid;
	if (comm && charge->task->named >= account->named) {
		account->named = charge->task->named;
		copy_comm(account->comm, comm, SBMON_COMM_SIZE - 1);
	}
	row_add(&counts->accounts, account->rows, charge->values);
	return 0;
}

/* A root that only waits for its children never runs, so its name may have to be looked up. */
static int charge_root(struct counts *counts, const struct charge *charge)
{
	const struct count_task *task = charge->task;
	const struct task *root = tasks_find(&counts->state->tasks, task->root);
	const char *comm = root ? root->public.comm : NULL;

	if (!task->root)
		return 0;
	if (task->root == task->tid)
		comm = task->comm;
	return charge_task(counts, charge, (struct account_key){ .tid = task->root },
			   (struct sbmon_row){ .kind = SBMON_ROW_ROOT, .pid = task->root }, comm);
}

static int charge_tasks(struct counts *counts, const struct charge *charge)
{
	const struct count_task *task = charge->task;
	struct account_key process_key = { .tid = task->process,
					   .start_time = task->process_start_time };
	struct account_key thread_key = { .tid = charge->owner->thread,
					  .start_time = charge->owner->start_time };
	struct sbmon_row process = { .kind = SBMON_ROW_PROCESS, .pid = task->pid };
	struct sbmon_row thread = { .kind = SBMON_ROW_THREAD, .pid = task->pid, .tid = task->tid };

	return charge_root(counts, charge)						     ?:
		       charge_task(counts, charge, process_key, process, task->process_comm) ?:
		       charge_task(counts, charge, thread_key, thread, task->comm);
}

static const struct sbmon_cgroup *find_cgroup(const struct counts *counts, uint64_t id)
{
	const struct cgroup *cgroup = cgroups_find(&counts->state->cgroups, id);
	const struct tombstone *tombstone;

	if (cgroup && *cgroup->public.path)
		return &cgroup->public;
	hash_find(counts->tombstones, id, tombstone);
	return tombstone && *tombstone->cgroup->path ? tombstone->cgroup : NULL;
}

/* Whatever cgroup we cannot see lies beneath the root. */
static void charge_cgroups(struct counts *counts, const struct sbmon_cgroup *cgroup,
			   const struct charge *charge)
{
	for (; cgroup && strcmp(cgroup->path, "/") != 0; cgroup = cgroup->parent)
		add_to(counts, counts_find_path(counts, cgroup->path), charge);
	add_to(counts, counts_find_path(counts, "/"), charge);
}

static int defer_delta(struct counts *counts, const void *bytes)
{
	size_t size = charge_size(counts->public.kinds, counts->nr_pmu_events);

	if (array_reserve(&counts->deferred, &counts->deferred_capacity, counts->nr_deferred + 1,
			  size))
		return -ENOMEM;
	memcpy(counts->deferred + size * counts->nr_deferred++, bytes, size);
	return 0;
}

static int compare_cpus(const void *a, const void *b)
{
	return *(const int32_t *)a - *(const int32_t *)b;
}

/* Returns false if the charge is from a CPU that has no row. */
static bool decode(const struct counts *counts, const void *bytes, struct charge *charge)
{
	const struct count_owner *owner = bytes;
	const void *words = owner + 1;
	const int32_t cpu = owner->cpu, *found;

	charge->owner = owner;
	charge->task = counts->public.kinds & ROWS_OF_TASKS ? words : NULL;
	if (charge->task)
		words = charge->task + 1;
	for (size_t i = 0; i < counts->public.nr_counters; i++)
		charge->values[i] = value_of(&counts->counters[i], words);

	found = bsearch(&cpu, counts->cpus.all, counts->cpus.count, sizeof(cpu), compare_cpus);
	charge->row =
		found && counts->public.flags & SBMON_COUNT_PER_CPU ? found - counts->cpus.all : 0;
	return found;
}

int counts_charge(struct counts *counts, const void *bytes)
{
	static const struct account_key total = { .kind = SBMON_ROW_TOTAL };
	const struct sbmon_cgroup *cgroup;
	struct charge charge;

	if (!decode(counts, bytes, &charge))
		return 0;
	cgroup = find_cgroup(counts, charge.owner->cgroup);
	if (!cgroup && charge.owner->cgroup && counts->awaits_scan)
		return defer_delta(counts, bytes);
	/* The kernel charges a cgroup before it knows whether the target covers it. */
	if (!target_is_all(&counts->state->target) && !(charge.owner->flags & OWNER_MEMBER) &&
	    !(cgroup && cgroup->targeted))
		return 0;

	add_to(counts, accounts_find(&counts->accounts, &total, sizeof(total)), &charge);
	if (charge.owner->flags & OWNER_IDLE)
		return 0;
	if (counts->public.kinds & SBMON_ROW_CGROUP)
		charge_cgroups(counts, cgroup, &charge);
	return charge.task ? charge_tasks(counts, &charge) : 0;
}
