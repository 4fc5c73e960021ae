// SPDX-License-Identifier: GPL-2.0-only
/* Hands the rows to the subscribers, and starts the next interval. */
#include <errno.h>

#include "count.h"
#include "util.h"

/* Whether the table still has the task, and not a later one that reuses its id. */
static bool task_lives(const struct state *state, const struct account *account)
{
	const struct sbmon_row *row = account->rows;
	const struct task *task = tasks_find(&state->tasks, row->tid ?: row->pid);

	if (!task || (row->kind == SBMON_ROW_THREAD && task_has_exited(task)))
		return false;
	return task->public.start_ns <= account->named;
}

static bool has_ended(const struct state *state, const struct account *account, uint64_t time)
{
	switch (account->rows->kind) {
	case SBMON_ROW_CGROUP:
		/* If it went after the reading, the kernel may have more for it. */
		return account->removed < time &&
		       !cgroups_find_path(&state->cgroups, account->rows->name);
	case SBMON_ROW_PROCESS:
	case SBMON_ROW_THREAD:
		return !task_lives(state, account);
	case SBMON_ROW_ROOT:
		/* Its heirs may live on, and then they give it a new row. */
		return !tasks_find(&state->tasks, account->rows->root);
	default:
		return false;
	}
}

static void set_durations(const struct counts *counts, const struct sbmon_row *row)
{
	uint64_t total = counts->public.elapsed_ns, delta = counts->public.interval_ns;

	for (size_t i = 0; i < counts->public.nr_counters; i++) {
		if (counts->counters[i].source != SOURCE_DURATION)
			continue;
		((struct sbmon_value *)row->total)[i] = (struct sbmon_value){ total, total, total };
		((struct sbmon_value *)row->delta)[i] = (struct sbmon_value){ delta, delta, delta };
	}
}

static int list_rows(struct counts *counts, uint64_t time)
{
	const struct sbmon_row **rows;

	if (array_reserve((void *)&counts->public.rows, &counts->rows_capacity,
			  counts->accounts.nr_rows, sizeof(void *)))
		return -ENOMEM;
	rows = (const struct sbmon_row **)counts->public.rows;
	counts->public.nr_rows = counts->accounts.nr_rows;
	for (struct account *account = counts->accounts.by_key; account;
	     account = account->hh.next) {
		bool ended = has_ended(counts->state, account, time);

		for (size_t i = 0; i < account->nr_rows; i++) {
			account->rows[i].ended = ended;
			set_durations(counts, &account->rows[i]);
			*rows++ = &account->rows[i];
		}
	}
	return 0;
}

static void start_interval(struct counts *counts)
{
	struct account *account, *next;

	for (account = counts->accounts.by_key; account; account = next) {
		next = account->hh.next;
		for (size_t i = 0; i < account->nr_rows; i++)
			row_clear_delta(&counts->accounts, &account->rows[i]);
		if (account->rows->ended && counts->public.flags & SBMON_COUNT_FORGET)
			accounts_remove(&counts->accounts, account);
	}
}

int counts_report(struct counts *counts, const struct record_count_reading *body)
{
	struct sbmon_counts *reading = &counts->public;
	struct sbmon_event event = { .kind = SBMON_COUNTS, .counts = reading };
	uint64_t elapsed = body->time > body->began ? body->time - body->began : 0;
	int error;

	/* With no subscriber, a reading only forgets rows, and so it can wait for many. */
	if (!(counts->state->dispatch.subscribed & SBMON_COUNTS) &&
	    counts->accounts.nr_rows <= 2 * counts->rows_left)
		return 0;
	reading->interval_ns = elapsed > reading->elapsed_ns ? elapsed - reading->elapsed_ns : 0;
	reading->elapsed_ns += reading->interval_ns;
	reading->last = body->flags & READING_LAST;
	reading->user_ns = body->user_ns;
	reading->system_ns = body->system_ns;
	error = list_rows(counts, body->time);
	if (error)
		return error;
	state_emit(counts->state, &event);
	start_interval(counts);
	counts->rows_left = counts->accounts.nr_rows;
	return 0;
}
