// SPDX-License-Identifier: GPL-2.0-only
/* The table of address spaces. */
#include <errno.h>
#include <stdlib.h>
#include <utlist.h>

#include "spaces.h"
#include "util.h"

/* A process is still sampled after its EXIT, so this many that have ended are kept. */
#define MAX_ENDED 1024

struct address_space *symbols_address_space(const struct symbols *symbols, int32_t pid)
{
	struct address_space *process;

	hash_find(symbols->by_pid, pid, process);
	return process;
}

struct space *symbols_space(const struct symbols *symbols, int32_t pid)
{
	const struct address_space *process = symbols_address_space(symbols, pid);

	return process ? process->space : NULL;
}

/* An exit during the first scan has no event, so only the table of tasks tells of it. */
bool symbols_lives(const struct symbols *symbols, int32_t pid)
{
	const struct address_space *process = symbols_address_space(symbols, pid);

	return process && !process->prev && tasks_find(&symbols->state->tasks, pid);
}

void symbols_visit_living(const struct symbols *symbols, mapping_visitor visit, void *context)
{
	for (const struct address_space *each = symbols->by_pid; each; each = each->hh.next)
		if (symbols_lives(symbols, each->pid))
			space_visit(each->space, visit, context);
}

static void address_space_free(struct address_space *process)
{
	space_drop(process->space);
	space_drop(process->saved);
	free(process);
}

static void forget(struct symbols *symbols, struct address_space *process)
{
	if (process->prev) {
		DL_DELETE(symbols->ended, process);
		symbols->nr_ended--;
	}
	HASH_DELETE(hh, symbols->by_pid, process);
	address_space_free(process);
}

struct address_space *spaces_begin(struct symbols *symbols, const struct sbmon_event *event,
				   int32_t pid)
{
	struct address_space *process = symbols_address_space(symbols, pid);

	if (process)
		forget(symbols, process);
	process = malloc(sizeof(*process));
	if (!process)
		return NULL;
	*process = (struct address_space){
		.pid = pid,
		.version = ++symbols->last_version,
		.begin_ns = event->time_ns,
		.begin_wall_ns = event->flags & SBMON_SCANNED ? 0 : event->wall_ns,
	};
	hash_add(symbols->by_pid, pid, process);
	if (hash_added(process))
		return process;
	free(process);
	return NULL;
}

struct address_space *spaces_get(struct symbols *symbols, const struct sbmon_event *event,
				 int32_t pid)
{
	struct address_space *process = symbols_address_space(symbols, pid);

	return process && !process->prev ? process : spaces_begin(symbols, event, pid);
}

int spaces_fork(struct symbols *symbols, const struct sbmon_event *event, int32_t pid, int32_t ppid)
{
	struct address_space *child = spaces_begin(symbols, event, pid),
			     *parent = symbols_address_space(symbols, ppid);

	if (!child)
		return fail_no_memory();
	if (parent && parent != child) {
		child->space = space_hold(parent->space);
		child->saved = space_hold(parent->saved);
		child->version = parent->version;
	}
	return 0;
}

int spaces_map(struct symbols *symbols, struct address_space *process,
	       const struct mapping *mapping)
{
	process->version = ++symbols->last_version;
	return space_map(&process->space, mapping);
}

void spaces_end(struct symbols *symbols, int32_t pid)
{
	struct address_space *process = symbols_address_space(symbols, pid);

	/* perf writes its off-CPU samples after all else. */
	if (!process || process->prev || symbols->binaries.search.foreign)
		return;
	DL_APPEND(symbols->ended, process);
	if (++symbols->nr_ended > MAX_ENDED)
		forget(symbols, symbols->ended);
}

void spaces_release(struct symbols *symbols)
{
	hash_destroy(symbols->by_pid, address_space_free);
	space_drop(symbols->ksymbols.space);
}
