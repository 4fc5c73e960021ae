// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "members.h"
#include "state.h"
#include "util.h"

/* A function's symbol is this, the tag in hex, and "_name" if it has one. */
#define SYMBOL_PREFIX "bpf_prog_"
#define TAG_DIGITS (2 * (size_t)SBMON_TAG_SIZE)
/* A program has at most 256 functions, so this allows for many loaders at once. */
#define MAX_WAITING_SYMBOLS 4096

struct prog_symbol {
	struct prog_symbol *prev, *next;
	int32_t tid, cpu;
	struct sbmon_jit_range range;
	char text[]; /* from the tag on */
};

struct prog *progs_find(const struct progs *progs, uint32_t id)
{
	struct prog *prog;

	hash_find(progs->by_id, id, prog);
	return prog;
}

static void drop_symbol(struct progs *progs, struct prog_symbol *symbol)
{
	DL_DELETE(progs->symbols, symbol);
	progs->nr_symbols--;
	free(symbol);
}

void progs_forget_symbols(struct progs *progs)
{
	while (progs->symbols)
		drop_symbol(progs, progs->symbols);
}

int progs_symbol(struct state *state, const struct record *record)
{
	const struct body_ksymbol *body = record->body;
	const char *name = record_string(record, sizeof(*body));
	struct progs *progs = &state->progs;
	struct prog_symbol *symbol;

	if (!name)
		return record_malformed(record);
	if (strncmp(name, SYMBOL_PREFIX, strlen(SYMBOL_PREFIX)) != 0)
		return 0;
	name += strlen(SYMBOL_PREFIX);

	symbol = malloc(sizeof(*symbol) + strlen(name) + 1);
	if (!symbol)
		return fail_no_memory();
	symbol->tid = record->tid;
	symbol->cpu = record->cpu;
	symbol->range = (struct sbmon_jit_range){ body->address, body->size };
	memcpy(symbol->text, name, strlen(name) + 1);

	if (progs->nr_symbols == MAX_WAITING_SYMBOLS)
		drop_symbol(progs, progs->symbols);
	DL_APPEND(progs->symbols, symbol);
	progs->nr_symbols++;
	return 0;
}

int progs_details(struct state *state, const struct record *record)
{
	const struct record_prog *body = record->body;
	struct record_prog *copy;

	if (body->nr_maps > (record->size - offsetof(struct record_prog, map_ids)) / sizeof(__u32))
		return record_malformed(record);
	copy = malloc(record->size);
	if (!copy)
		return fail_no_memory();
	memcpy(copy, body, record->size);
	copy->name[sizeof(copy->name) - 1] = copy->type[sizeof(copy->type) - 1] = '\0';

	free(state->progs.details);
	state->progs.details = copy;
	return 0;
}

/* Tasks outside our pid namespace share the id 0; there the CPU has to tell them apart. */
static bool same_writer(const struct prog_symbol *symbol, const struct record *record)
{
	return symbol->tid == record->tid && (record->tid > 0 || symbol->cpu == record->cpu);
}

/* Tags are not unique, but the main function's symbol is the writer's newest with this one. */
static struct prog_symbol *find_main(const struct progs *progs, const struct record *record)
{
	const struct body_bpf *body = record->body;
	struct prog_symbol *symbol, *found = NULL;
	char tag[TAG_DIGITS + 1];

	for (size_t i = 0; i < SBMON_TAG_SIZE; i++)
		snprintf(tag + 2 * i, 3, "%02x", body->tag[i]);
	DL_FOREACH(progs->symbols, symbol)
		if (same_writer(symbol, record) && !strncmp(symbol->text, tag, TAG_DIGITS))
			found = symbol;
	return found;
}

static int take_symbols(struct progs *progs, const struct record *record, struct prog *prog)
{
	struct prog_symbol *first = find_main(progs, record), *symbol, *next;
	const char *name = prog->details ? prog->details->name : "";
	struct sbmon_jit_range *ranges = NULL;
	size_t count = 0, capacity = 0;

	if (first && first->text[TAG_DIGITS])
		name = first->text + TAG_DIGITS + 1;
	prog->public.name = strdup(name);
	if (!prog->public.name)
		return fail_no_memory();

	DL_FOREACH_SAFE(first, symbol, next) {
		if (!same_writer(symbol, record))
			continue;
		if (array_reserve(&ranges, &capacity, count + 1, sizeof(*ranges)))
			return -ENOMEM;
		ranges[count++] = symbol->range;
		prog->public.ranges = ranges;
		prog->public.nr_ranges = count;
		drop_symbol(progs, symbol);
	}
	return 0;
}

static void take_details(struct progs *progs, struct prog *prog)
{
	struct record_prog *details = progs->details;

	if (!details || details->id != prog->public.id)
		return;
	progs->details = NULL;
	prog->details = details;
	if (!(details->flags & PROG_DETAILS))
		return;
	prog->public.load_ns = details->load_ns;
	prog->public.type = details->type;
	prog->public.xlated_size = details->xlated_size;
	prog->public.map_ids = details->map_ids;
	prog->public.nr_maps = details->nr_maps;
}

static int set_loader(struct state *state, struct prog *prog, const struct record *record)
{
	const struct task *task = tasks_find(&state->tasks, record->tid);
	const struct sbmon_cgroup *cgroup = task ? task->public.cgroup : NULL;

	prog->public.load_ns = (int64_t)state->now;
	prog->flags = members_flag(state, members_has(task));
	if (record->pid > 0) {
		prog->public.pid = record->pid;
		prog->public.tid = record->tid;
	}
	if (task)
		memcpy(prog->public.comm, task->public.comm, SBMON_COMM_SIZE);
	if (!cgroup || !*cgroup->path)
		return 0;
	prog->public.cgroup = strdup(cgroup->path);
	return prog->public.cgroup ? 0 : fail_no_memory();
}

static void prog_free(struct prog *prog)
{
	free((char *)prog->public.name);
	free((char *)prog->public.cgroup);
	free((void *)prog->public.ranges);
	free(prog->details);
	free(prog);
}

/* A program as far as this BPF_EVENT and what waited for it tell. NULL if out of memory. */
static struct prog *join(struct state *state, const struct record *record)
{
	const struct body_bpf *body = record->body;
	bool loaded_now = body->type == PERF_BPF_EVENT_PROG_LOAD && !record->scanned;
	struct prog *prog = calloc(1, sizeof(*prog));

	if (!prog)
		return NULL;
	prog->public.id = body->id;
	memcpy(prog->public.tag, body->tag, SBMON_TAG_SIZE);
	prog->scan = state->scan;
	prog->flags = members_flag(state, false);
	take_details(&state->progs, prog);

	if (take_symbols(&state->progs, record, prog) ||
	    (loaded_now && set_loader(state, prog, record))) {
		prog_free(prog);
		return NULL;
	}
	if (prog->details && prog->details->flags & PROG_OWN)
		prog->flags = SBMON_UNTARGETED;
	return prog;
}

static void emit(struct state *state, struct prog *prog, enum sbmon_kind kind, uint32_t flags)
{
	struct sbmon_event event = { .kind = kind,
				     .flags = flags | prog->flags,
				     .prog = &prog->public };

	if (state->seeding)
		return;
	prog->announced = true;
	state_emit(state, &event);
}

static void drop(struct progs *progs, struct prog *prog)
{
	hash_remove(progs->by_id, prog);
	prog_free(prog);
}

static int load(struct state *state, struct prog *prog, bool scanned)
{
	struct prog *known = progs_find(&state->progs, prog->public.id);

	/* A scan and the load's own record both saw it. The record knows the loader. */
	if (known && scanned) {
		known->scan = state->scan;
		prog_free(prog);
		return 0;
	}
	if (known) {
		prog->announced = known->announced && (prog->flags || !known->flags);
		drop(&state->progs, known);
	}

	hash_add(state->progs.by_id, public.id, prog);
	if (!hash_added(prog)) {
		prog_free(prog);
		return fail_no_memory();
	}
	if (!prog->announced && !(scanned && state->scanning))
		emit(state, prog, SBMON_BPF_LOAD, scanned ? SBMON_SCANNED : 0);
	return 0;
}

static void unload(struct state *state, struct prog *joined)
{
	struct prog *known = progs_find(&state->progs, joined->public.id);

	if (known && !known->announced)
		emit(state, known, SBMON_BPF_LOAD, SBMON_SCANNED);
	emit(state, known ?: joined, SBMON_BPF_UNLOAD, 0);
	if (known)
		drop(&state->progs, known);
	prog_free(joined);
}

int progs_event(struct state *state, const struct record *record)
{
	const struct body_bpf *body = record->body;
	struct prog *prog;

	if (body->type != PERF_BPF_EVENT_PROG_LOAD && body->type != PERF_BPF_EVENT_PROG_UNLOAD)
		return 0;
	prog = join(state, record);
	if (!prog)
		return fail_no_memory();
	if (body->type == PERF_BPF_EVENT_PROG_LOAD)
		return load(state, prog, record->scanned);
	unload(state, prog);
	return 0;
}

void progs_sweep(struct state *state)
{
	struct prog *prog, *next;

	HASH_ITER(hh, state->progs.by_id, prog, next) {
		if (prog->scan == state->scan)
			continue;
		emit(state, prog, SBMON_BPF_UNLOAD, SBMON_SCANNED);
		drop(&state->progs, prog);
	}
}

void progs_announce(struct state *state)
{
	for (struct prog *prog = state->progs.by_id; prog; prog = prog->hh.next)
		if (!prog->announced)
			emit(state, prog, SBMON_BPF_LOAD, SBMON_SCANNED);
}

void progs_release(struct progs *progs)
{
	hash_destroy(progs->by_id, prog_free);
	progs_forget_symbols(progs);
	free(progs->details);
}
