// SPDX-License-Identifier: GPL-2.0-only
/* The names that mean the same on every machine. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lookup.h"
#include "util.h"

#define TRACEFS "/sys/kernel/tracing"

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name
#define MAX_SPELLINGS 6

static const struct symbol {
	uint32_t type;
	uint64_t config;
	const char *name, *alias;
} symbols[] = {
	{ HARDWARE(CPU_CYCLES), "cycles", "cpu-cycles" },
	{ HARDWARE(INSTRUCTIONS), "instructions", NULL },
	{ HARDWARE(CACHE_REFERENCES), "cache-references", NULL },
	{ HARDWARE(CACHE_MISSES), "cache-misses", NULL },
	{ HARDWARE(BRANCH_INSTRUCTIONS), "branches", "branch-instructions" },
	{ HARDWARE(BRANCH_MISSES), "branch-misses", NULL },
	{ HARDWARE(BUS_CYCLES), "bus-cycles", NULL },
	{ HARDWARE(STALLED_CYCLES_FRONTEND), "stalled-cycles-frontend", "idle-cycles-frontend" },
	{ HARDWARE(STALLED_CYCLES_BACKEND), "stalled-cycles-backend", "idle-cycles-backend" },
	{ HARDWARE(REF_CPU_CYCLES), "ref-cycles", NULL },
	{ SOFTWARE(CPU_CLOCK), "cpu-clock", NULL },
	{ SOFTWARE(TASK_CLOCK), "task-clock", NULL },
	{ SOFTWARE(PAGE_FAULTS), "page-faults", "faults" },
	{ SOFTWARE(CONTEXT_SWITCHES), "context-switches", "cs" },
	{ SOFTWARE(CPU_MIGRATIONS), "cpu-migrations", "migrations" },
	{ SOFTWARE(PAGE_FAULTS_MIN), "minor-faults", NULL },
	{ SOFTWARE(PAGE_FAULTS_MAJ), "major-faults", NULL },
	{ SOFTWARE(ALIGNMENT_FAULTS), "alignment-faults", NULL },
	{ SOFTWARE(EMULATION_FAULTS), "emulation-faults", NULL },
	{ SOFTWARE(DUMMY), "dummy", NULL },
	{ SOFTWARE(BPF_OUTPUT), "bpf-output", NULL },
	{ SOFTWARE(CGROUP_SWITCHES), "cgroup-switches", NULL },
	{ EVENT_TYPE_DURATION, 0, "duration_time", NULL },
};

/* A cache event is a cache, then perhaps an operation, then perhaps a result. */
typedef const char *const spellings[MAX_SPELLINGS];

static spellings caches[] = {
	[PERF_COUNT_HW_CACHE_L1D] = { "L1-dcache", "l1-d", "l1d", "L1-data" },
	[PERF_COUNT_HW_CACHE_L1I] = { "L1-icache", "l1-i", "l1i", "L1-instruction" },
	[PERF_COUNT_HW_CACHE_LL] = { "LLC", "L2" },
	[PERF_COUNT_HW_CACHE_DTLB] = { "dTLB", "d-tlb", "Data-TLB" },
	[PERF_COUNT_HW_CACHE_ITLB] = { "iTLB", "i-tlb", "Instruction-TLB" },
	[PERF_COUNT_HW_CACHE_BPU] = { "branch", "bpu", "btb", "bpc" },
	[PERF_COUNT_HW_CACHE_NODE] = { "node" },
};

static spellings operations[] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "load", "loads", "read" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "store", "stores", "write" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "prefetch", "prefetches", "speculative-read",
					      "speculative-load" },
};

static spellings results[] = {
	[PERF_COUNT_HW_CACHE_RESULT_ACCESS] = { "refs", "Reference", "ops", "access" },
	[PERF_COUNT_HW_CACHE_RESULT_MISS] = { "misses", "miss" },
};

/* Steps over one of @words and its dash. Returns its index, or -1. */
static int take_word(const char **text, spellings *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		for (const char *const *word = words[i]; *word; word++) {
			size_t length = strlen(*word);
			const char *rest;

			if (strncasecmp(*text, *word, length))
				continue;
			rest = *text + length;
			if (*rest && (*rest != '-' || !rest[1]))
				continue;
			*text = rest + !!*rest;
			return (int)i;
		}
	}
	return -1;
}

static int find_cache(struct named_event *event, const char *name)
{
	int cache = take_word(&name, caches, ARRAY_SIZE(caches));
	int operation = take_word(&name, operations, ARRAY_SIZE(operations));
	int result = take_word(&name, results, ARRAY_SIZE(results));

	if (cache < 0 || *name)
		return NOT_FOUND;
	event->attr.type = PERF_TYPE_HW_CACHE;
	event->attr.config = cache | (operation < 0 ? 0 : operation) << 8 | (result > 0) << 16;
	return 0;
}

static int find_raw(struct named_event *event, const char *name)
{
	const char *digits = name + (strncasecmp(name, "r0x", 3) ? 1 : 3);
	size_t length = *name == 'r' ? strspn(digits, "0123456789abcdefABCDEF") : 0;

	if (!length || length > 16 || digits[length])
		return NOT_FOUND;
	event->attr.type = PERF_TYPE_RAW;
	event->attr.config = strtoull(digits, NULL, 16);
	return 0;
}

static void use_symbol(struct named_event *event, const struct symbol *symbol)
{
	event->attr.type = symbol->type;
	event->attr.config = symbol->config;
	event->plain = true;
	if (symbol->type == EVENT_TYPE_DURATION)
		strcpy(event->unit, "ns");
	if (symbol->type == PERF_TYPE_SOFTWARE && symbol->config <= PERF_COUNT_SW_TASK_CLOCK) {
		strcpy(event->unit, "msec");
		event->scale = 1e-6;
	}
}

int generic_find(struct named_event *event, const char *name)
{
	for (const struct symbol *each = symbols; each < symbols + ARRAY_SIZE(symbols); each++) {
		if (!strcasecmp(name, each->name) ||
		    (each->alias && !strcasecmp(name, each->alias))) {
			use_symbol(event, each);
			return 0;
		}
	}
	return find_cache(event, name) ? find_raw(event, name) : 0;
}

int tracepoint_find(struct named_event *event, const char *name)
{
	const char *colon = strchr(name, ':');
	char path[PATH_MAX], id[32];
	int length;

	if (!colon)
		return NOT_FOUND;
	snprintf(path, sizeof(path), TRACEFS "/events/%.*s/%s/id", (int)(colon - name), name,
		 colon + 1);
	length = read_text_at(AT_FDCWD, path, id, sizeof(id));
	/* A few have capitals, so the name is first tried as it was typed. */
	if (length == -ENOENT) {
		for (char *at = path; *at; at++)
			*at = (char)tolower((unsigned char)*at);
		length = read_text_at(AT_FDCWD, path, id, sizeof(id));
	}
	if (length == -EACCES)
		return fail(length,
			    "no permission to look '%s' up in " TRACEFS
			    ": run as root, or with CAP_DAC_READ_SEARCH",
			    name);
	if (length <= 0)
		return NOT_FOUND;
	event->attr.type = PERF_TYPE_TRACEPOINT;
	event->attr.config = strtoull(id, NULL, 10);
	return 0;
}

void generic_list(name_visitor visit, void *context)
{
	char name[EVENT_NAME_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
		visit(symbols[i].name, context);
		if (symbols[i].alias)
			visit(symbols[i].alias, context);
	}
	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
			snprintf(name, sizeof(name), "%s-%s", caches[cache][0], operations[i][1]);
			visit(name, context);
			snprintf(name, sizeof(name), "%s-%s-misses", caches[cache][0],
				 operations[i][0]);
			visit(name, context);
		}
	}
}
