// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "format.h"
#include "output/text.h"

static int heaviest_first(const void *a, const void *b)
{
	return ascending(((const struct entry *)b)->weight, ((const struct entry *)a)->weight);
}

void sort_by_weight(struct report *report)
{
	set_sort(&report->entries, heaviest_first);
}

static int compare_sites(const struct site *a, const struct site *b)
{
	int order = strcmp(a->key.label, b->key.label) ?: ascending(a->key.line, b->key.line);

	return order ?: ascending(set_number(a), set_number(b));
}

static int compare_names(const void *left, const void *right, void *report)
{
	const struct entry *a = *(void *const *)left, *b = *(void *const *)right;

	if (a->key.comm != b->key.comm)
		return strcmp(a->key.comm, b->key.comm);
	if (a->key.state != b->key.state)
		return ascending(a->key.state, b->key.state);
	for (uint32_t i = 0; i < MIN(a->key.depth, b->key.depth); i++)
		if (a->key.sites[i] != b->key.sites[i])
			return compare_sites(site_at(report, a, i), site_at(report, b, i));
	return ascending(a->key.depth, b->key.depth);
}

void sort_by_name(struct report *report)
{
	if (report->entries.count)
		qsort_r(report->entries.all, report->entries.count, sizeof(void *), compare_names,
			report);
}

bool thread_time(const struct report *report, const struct thread *thread, enum sbmon_state state,
		 uint64_t *ns)
{
	const uint32_t own_waits =
		1U << SBMON_RUNNABLE | 1U << SBMON_INTERRUPTIBLE | 1U << SBMON_UNINTERRUPTIBLE;
	uint32_t known = report->recording->sampled_states;

	*ns = thread->ns[state];
	if (state == SBMON_BLOCKED)
		*ns += thread->ns[SBMON_INTERRUPTIBLE] + thread->ns[SBMON_UNINTERRUPTIBLE];
	/* Where waits have states at all, a state without samples took no time. */
	if (known & own_waits)
		known |= own_waits | 1U << SBMON_BLOCKED;
	return thread->exact || known & 1U << state;
}

const char *site_caption(const struct site *site)
{
	static char caption[8192];

	if (!site->key.file)
		return site->key.label;
	snprintf(caption, sizeof(caption), "%s (%s:%u)", site->key.label, basename(site->key.file),
		 site->key.line);
	return caption;
}

void out_weight(struct out *out, const struct report *report, uint64_t weight)
{
	if (report->recording->in_time)
		out_duration(out, weight);
	else
		out_number(out, weight);
}

const char *wake_cause_name(enum sbmon_wake_cause cause)
{
	switch (cause) {
	case SBMON_WOKEN_BY_TASK:
		return "task";
	case SBMON_WOKEN_BY_TIMER:
		return "timer";
	case SBMON_WOKEN_BY_NETWORK:
		return "network";
	default:
		return "interrupt";
	}
}
