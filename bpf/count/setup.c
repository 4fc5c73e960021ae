// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>

#include "count/count.h"
#include "pmu.h"
#include "setup.h"
#include "sharing.h"
#include "util.h"

#define DEFAULT_EVENTS \
	"task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses"
#define MAX_TITLE 4096

static int check_cgroups(struct count_setup *setup, struct sbmon *mon, const char *list)
{
	int error = list ? live_resolve_cgroups(mon, list, &setup->cgroups) : 0;

	if (error || !list)
		return error;
	if (!*setup->cgroups)
		return fail(-EINVAL, "the list of cgroups is empty: name one, or write .* for all");
	setup->rows |= SBMON_ROW_CGROUP;
	return 0;
}

static enum count_source source_of(const struct named_event *event)
{
	if (event->attr.type == EVENT_TYPE_ABSENT)
		return SOURCE_NONE;
	if (event->attr.type == EVENT_TYPE_DURATION)
		return SOURCE_DURATION;
	if (event->attr.type != PERF_TYPE_SOFTWARE)
		return SOURCE_PMU;
	/* The kernel's clocks ignore modifiers too. */
	if (event->attr.config <= PERF_COUNT_SW_TASK_CLOCK)
		return SOURCE_TIME;

	switch (event->plain ? event->attr.config : PERF_COUNT_SW_MAX) {
	case PERF_COUNT_SW_CONTEXT_SWITCHES:
		return SOURCE_SWITCHES;
	case PERF_COUNT_SW_PAGE_FAULTS:
		return SOURCE_FAULTS;
	case PERF_COUNT_SW_PAGE_FAULTS_MIN:
		return SOURCE_MINOR_FAULTS;
	case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
		return SOURCE_MAJOR_FAULTS;
	default:
		return SOURCE_PMU;
	}
}

static int parse_events(struct count_setup *setup, const char *list)
{
	size_t nr_pmu_events = 0;
	int error = events_parse(&setup->events, list);

	for (size_t i = 0; !error && i < setup->events.count; i++) {
		setup->sources[i] = source_of(&setup->events.all[i]);
		nr_pmu_events += setup->sources[i] == SOURCE_PMU;
	}
	if (!error && nr_pmu_events > COUNT_MAX_PMU_EVENTS)
		return fail(
			-EINVAL,
			"%zu events need the PMU, and a run can read %d: split them between runs",
			nr_pmu_events, COUNT_MAX_PMU_EVENTS);
	return error;
}

int setup_init(struct count_setup *setup, struct sbmon *mon, const struct sbmon_count_opts *opts)
{
	const char *events = opts->events ?: "+";
	int error;

	*setup = (struct count_setup){ .rows = opts->rows, .flags = opts->flags, .directory = -1 };
	if (opts->rows & ~ROWS_KNOWN || opts->flags & ~(SBMON_COUNT_PER_CPU | SBMON_COUNT_FORGET))
		return fail(-EINVAL, "a kind of row or a flag is unknown to libsbmon %s",
			    sbmon_version());
	error = check_cgroups(setup, mon, opts->cgroups);
	if (error)
		return error;
	setup->rows = setup->rows ?: SBMON_ROW_TOTAL;
	setup->title = strndup(opts->title ?: "", MAX_TITLE);
	if (!setup->title)
		return fail_no_memory();
	setup->has_defaults = *events == '+';
	if (setup->has_defaults)
		error = parse_events(setup, DEFAULT_EVENTS);
	return error || !strcmp(events, "+") ? error :
					       parse_events(setup, events + setup->has_defaults);
}

/* The members of the group that starts at @leader and that need the PMU. */
static void gather_group(struct count_setup *setup, size_t leader, struct pmu_group *group)
{
	group->count = 0;
	for (size_t i = leader; i < setup->events.count && setup->events.all[i].leader == leader;
	     i++) {
		if (setup->sources[i] == SOURCE_PMU)
			group->events[group->count++] = &setup->events.all[i];
	}
}

static int open_group(struct count_setup *setup, struct sharing *sharing, struct pmu_group *group)
{
	int error = sharing_join(sharing, group) ? 0 : pmu_open(group);

	if (error)
		return error;
	for (size_t i = 0; i < group->count; i++) {
		size_t index = group->events[i] - setup->events.all;

		if (group->maps[i] < 0) {
			setup->sources[index] = SOURCE_NONE;
			continue;
		}
		setup->slots[index] = setup->nr_pmu_events;
		setup->pmu_maps[setup->nr_pmu_events++] = group->maps[i];
	}
	sharing_offer(sharing, group);
	return 0;
}

int setup_open(struct count_setup *setup, const struct target *target)
{
	bool whole_machine = target_is_all(target) && setup->rows == SBMON_ROW_TOTAL;
	struct sharing sharing = SHARING_NONE;
	struct pmu_group group;
	int error = 0;

	/* They are the same here, but scripts look for the name that perf prints. */
	if (setup->has_defaults && !target_has_tasks(target))
		memcpy(setup->events.all[0].name, "cpu-clock", sizeof("cpu-clock"));
	/* What a package does cannot be charged to a task. */
	for (size_t i = 0; i < setup->events.count; i++)
		if (setup->events.all[i].uncore && !whole_machine)
			setup->sources[i] = SOURCE_NONE;
	for (size_t i = 0; !error && i < setup->events.count; i++) {
		gather_group(setup, i, &group);
		if (group.count)
			error = open_group(setup, &sharing, &group);
	}
	setup->directory = sharing_finish(&sharing);
	return error;
}

int setup_revive(struct count_setup *setup, int cpu, uint32_t alive)
{
	struct pmu_group group;
	int error = 0;

	for (size_t leader = 0; !error && leader < setup->events.count; leader++) {
		bool dead = false;

		gather_group(setup, leader, &group);
		for (size_t i = 0; i < group.count; i++) {
			uint8_t slot = setup->slots[group.events[i] - setup->events.all];

			group.maps[i] = setup->pmu_maps[slot];
			dead |= !(alive >> slot & 1);
		}
		if (dead)
			error = pmu_reopen(&group, cpu);
	}
	return error;
}

static enum sbmon_meaning meaning_of(const struct perf_event_attr *attr, enum count_source source)
{
	static const enum sbmon_meaning hardware[] = {
		[PERF_COUNT_HW_CPU_CYCLES] = SBMON_MEANS_CYCLES,
		[PERF_COUNT_HW_INSTRUCTIONS] = SBMON_MEANS_INSTRUCTIONS,
		[PERF_COUNT_HW_CACHE_REFERENCES] = SBMON_MEANS_CACHE_REFERENCES,
		[PERF_COUNT_HW_CACHE_MISSES] = SBMON_MEANS_CACHE_MISSES,
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = SBMON_MEANS_BRANCHES,
		[PERF_COUNT_HW_BRANCH_MISSES] = SBMON_MEANS_BRANCH_MISSES,
	};

	if (source == SOURCE_TIME)
		return SBMON_MEANS_CPU_TIME;
	if (source == SOURCE_DURATION)
		return SBMON_MEANS_WALL_TIME;
	if (attr->type == PERF_TYPE_HARDWARE && attr->config < ARRAY_SIZE(hardware))
		return hardware[attr->config];
	return SBMON_MEANS_OTHER;
}

static void emit_event(const struct count_setup *setup, struct sbmon *mon, size_t index)
{
	const struct named_event *event = &setup->events.all[index];
	union {
		struct record_count_event fixed;
		char bytes[sizeof(struct record_count_event) + EVENT_NAME_MAX + EVENT_UNIT_SIZE];
	} body = { .fixed = { .source = setup->sources[index],
			      .slot = setup->slots[index],
			      .meaning = meaning_of(&event->attr, setup->sources[index]) } };
	char *end = body.bytes + offsetof(struct record_count_event, strings);

	memcpy(&body.fixed.scale, &event->scale, sizeof(event->scale));
	end = stpcpy(stpcpy(end, event->name) + 1, event->unit) + 1;
	emit_record(live_queue(mon), NULL, RECORD_COUNT_EVENT, &body, end - body.bytes);
}

/* CPUs that are offline now have rows too, for they may come up. */
static void write_cpus(FILE *to, const struct numbers *chosen)
{
	for (size_t i = 0; i < chosen->count; i++)
		fprintf(to, "%d,", chosen->all[i]);
	if (!chosen->count)
		fprintf(to, "0-%d", get_nprocs_conf() - 1);
	fputc('\0', to);
}

int setup_emit(const struct count_setup *setup, struct sbmon *mon)
{
	struct record_count_setup fixed = {
		.rows = setup->rows,
		.flags = setup->flags | (mon->opts.interval_ms ? COUNT_PERIODIC : 0),
		.nr_events = setup->events.count,
		.nr_pmu_events = setup->nr_pmu_events,
	};
	char *body = NULL;
	size_t size;
	FILE *to = open_memstream(&body, &size);
	int error = 0;

	if (!to)
		return fail_no_memory();
	fwrite(&fixed, sizeof(fixed), 1, to);
	fprintf(to, "%s%c%s%c", setup->title, '\0', setup->cgroups ?: "", '\0');
	write_cpus(to, &mon->state.target.cpus);
	if (fclose(to))
		error = fail_no_memory();
	else if (size > RECORD_MAX_BODY)
		error = fail(-EINVAL, "the cgroups' names take over %zu bytes: use a pattern",
			     RECORD_MAX_BODY);
	else
		emit_record(live_queue(mon), NULL, RECORD_COUNT_SETUP, body, size);
	free(body);

	for (size_t i = 0; !error && i < setup->events.count; i++)
		emit_event(setup, mon, i);
	return error;
}

void setup_release(struct count_setup *setup)
{
	close_fd(&setup->directory);
	while (setup->nr_pmu_events)
		close_fd(&setup->pmu_maps[--setup->nr_pmu_events]);
	events_release(&setup->events);
	free(setup->title);
	free(setup->cgroups);
}
