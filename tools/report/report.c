// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "report.h"

#define MAX_WARNINGS 5

/* The sites of one frame: its function, and those inlined into it. */
struct run {
	uint32_t first, count;
};

struct builder {
	struct report *report;
	struct run *runs; /* two for each frame, without lines and with; empty until named */
	size_t runs_capacity;
	uint32_t *run_sites;
	size_t nr_run_sites, run_sites_capacity;
	struct entry_key *key;
	size_t key_capacity;
	struct set unavailable, comms;
};

struct comm {
	const char *text; /* NULL until it has been judged */
	bool wanted;
	char key[SBMON_COMM_SIZE];
};

static const char *label_of(struct set *texts, const struct sbmon_frame *frame)
{
	char label[NAME_MAX + 3];

	if (frame->function || !frame->binary || *frame->binary == '[')
		return set_text(texts, frame->function ?: frame->binary ?: "[unknown]");
	snprintf(label, sizeof(label), "[%s]", basename(frame->binary));
	return set_text(texts, label);
}

static uint32_t get_site(struct report *report, const struct sbmon_frame *frame, bool inlined)
{
	struct set *texts = &report->texts;
	size_t count = report->sites.count;
	struct site *site;
	__typeof__(site->key) key = { .label = label_of(texts, frame),
				      .line = frame->line,
				      .kernel = frame->kernel };

	if (report->details & DETAIL_BINARIES) {
		key.function = set_text(texts, frame->function);
		key.binary = set_text(texts, frame->binary);
		key.build_id = set_text(texts, frame->build_id);
		key.file = set_text(texts, frame->file);
		key.inlined = inlined;
	} else if (frame->file) {
		key.file = set_text(texts, basename(frame->file));
	}
	site = set_item(&report->sites, struct site, &key);
	if (report->sites.count > count)
		site->wanted = filter_has_function(report->recording->filter, key.label);
	return set_number(site);
}

static int name_frame(struct builder *builder, uint32_t id, bool lines, struct run *run)
{
	const struct sbmon_frame *frame;
	int error = sbmon_name_frame(builder->report->recording->mon, id,
				     lines ? SBMON_NAME_LINES : 0, &frame);

	if (error)
		return error;
	if (frame->unavailable)
		set_text(&builder->unavailable, frame->binary);
	for (run->first = builder->nr_run_sites; frame; frame = frame->inlined) {
		grow(&builder->run_sites, &builder->run_sites_capacity, builder->nr_run_sites + 1,
		     sizeof(uint32_t));
		builder->run_sites[builder->nr_run_sites++] =
			get_site(builder->report, frame, run->count++);
	}
	return 0;
}

static size_t key_size(size_t depth)
{
	return offsetof(struct entry_key, sites) + depth * sizeof(uint32_t);
}

static void push_sites(struct builder *builder, const uint32_t *sites, uint32_t count)
{
	if (key_size(builder->key->depth + count) > builder->key_capacity)
		grow(&builder->key, &builder->key_capacity, key_size(builder->key->depth + count),
		     1);
	while (count--)
		builder->key->sites[builder->key->depth++] = *sites++;
}

static int push_stack(struct builder *builder, const struct sbmon_stack *stack, bool lines)
{
	if (!stack->depth) {
		uint32_t site = get_site(builder->report, &(struct sbmon_frame){}, false);

		push_sites(builder, &site, 1);
	}
	for (uint32_t i = stack->depth; i--;) {
		size_t index = 2 * (size_t)stack->frames[i] + lines;
		struct run *run;
		int error;

		if (index >= builder->runs_capacity)
			grow(&builder->runs, &builder->runs_capacity, index + 1,
			     sizeof(*builder->runs));
		run = &builder->runs[index];
		error = run->count ? 0 : name_frame(builder, stack->frames[i], lines, run);
		if (error)
			return error;
		push_sites(builder, builder->run_sites + run->first, run->count);
	}
	return 0;
}

static bool has_wanted_site(const struct report *report, const struct entry_key *key)
{
	for (uint32_t i = 0; i < key->depth; i++)
		if (((const struct site *)report->sites.all[key->sites[i]])->wanted)
			return true;
	return false;
}

static void add_wake(struct report *report, struct entry *entry, const struct tally *tally)
{
	struct wake *wake;
	__typeof__(wake->key) key = { .entry = entry, .waker = *tally->key.waker };

	if (!(report->details & DETAIL_THREADS))
		key.waker.pid = key.waker.tid = 0;
	wake = set_item(&report->wakes, struct wake, &key);
	wake->samples += tally->samples;
	wake->weight += tally->weight;
}

static void count_thread(struct report *report, struct entry *entry, const struct thread *thread)
{
	const void *visit[] = { entry, thread };
	size_t known = report->visits.count;

	set_get(&report->visits, visit, sizeof(visit), 0);
	entry->threads += report->visits.count - known;
}

static void add_entry(struct report *report, const struct entry_key *key, const struct tally *tally)
{
	struct entry *entry =
		set_get(&report->entries, key, key_size(key->depth), offsetof(struct entry, key));

	entry->samples += tally->samples;
	entry->weight += tally->weight;
	entry->first_thread = entry->first_thread ?: tally->key.thread;
	report->samples += tally->samples;
	report->weight += tally->weight;
	tally->key.thread->shown = true;
	if (report->details & DETAIL_THREAD_COUNTS)
		count_thread(report, entry, tally->key.thread);
	if (tally->key.waker && report->details & DETAIL_WAKERS)
		add_wake(report, entry, tally);
}

static const struct comm *judge_comm(struct builder *builder, const char name[SBMON_COMM_SIZE])
{
	struct comm *comm = set_item(&builder->comms, struct comm, name);

	if (!comm->text) {
		comm->text = set_text(&builder->report->texts, name);
		comm->wanted = filter_has_comm(builder->report->recording->filter, name);
	}
	return comm;
}

static int add_tally(struct builder *builder, const struct tally *tally)
{
	struct report *report = builder->report;
	const struct comm *comm = judge_comm(builder, tally->key.comm);
	uint32_t lines =
		tally->key.state == SBMON_RUNNING ? DETAIL_RUNNING_LINES : DETAIL_WAIT_LINES;
	int error;

	if (!tally->key.event->shown || !comm->wanted ||
	    !filter_has_state(report->recording->filter, tally->key.state))
		return 0;
	*builder->key = (struct entry_key){
		.comm = comm->text,
		.thread = report->details & DETAIL_THREADS ? tally->key.thread : NULL,
		.state = report->details & DETAIL_STATES ? tally->key.state : 0,
	};
	error = push_stack(builder, tally->key.stack, report->details & lines);
	if (!error && has_wanted_site(report, builder->key))
		add_entry(report, builder->key, tally);
	return error;
}

/* Most threads are blocked for most of the time, so that says least about them. */
static uint64_t activity(const struct thread *thread)
{
	return thread->ns[SBMON_RUNNING] + thread->ns[SBMON_RUNNABLE] +
	       thread->ns[SBMON_UNINTERRUPTIBLE];
}

static int busiest_first(const void *left, const void *right)
{
	const struct thread *a = left, *b = right;
	int order = ascending(activity(b), activity(a));

	order = order ?: ascending(b->ns[SBMON_BLOCKED], a->ns[SBMON_BLOCKED]);
	return order ?: ascending(a->key.tid, b->key.tid);
}

/* A thread that has times needs no sample to be shown, unless stacks are asked for. */
static void choose_threads(struct builder *builder)
{
	struct recording *recording = builder->report->recording;
	const struct filter *filter = recording->filter;

	for (size_t i = 0; !filter->functions.count && i < recording->threads.count; i++) {
		struct thread *thread = recording->threads.all[i];

		thread->shown |= thread->exact &&
				 filter_has_thread(filter, thread->key.pid, thread->key.tid) &&
				 judge_comm(builder, thread->comm)->wanted;
	}
	set_sort(&recording->threads, busiest_first);
}

static int lightest_wake_first(const void *a, const void *b)
{
	return ascending(((const struct wake *)a)->weight, ((const struct wake *)b)->weight);
}

static void link_wakes(struct report *report)
{
	set_sort(&report->wakes, lightest_wake_first);
	for (size_t i = 0; i < report->wakes.count; i++) {
		struct wake *wake = report->wakes.all[i];

		wake->next = wake->key.entry->wakes;
		wake->key.entry->wakes = wake;
	}
}

static void warn_of_binaries(const struct set *unavailable)
{
	for (size_t i = 0; i < unavailable->count && i < MAX_WARNINGS; i++) {
		const char *path = unavailable->all[i];

		if (!strcmp(path, "[kernel]"))
			complain(
				"no names for the kernel: this is not the one that was recorded, or its addresses are hidden; they take CAP_SYSLOG, and kernel.kptr_restrict below 2");
		else if (!fnmatch("/tmp/perf-*.map", path, 0))
			complain("no names for JIT code: %s is missing, stale or another user's",
				 path);
		else
			complain(
				"no names for %s: it is missing or unreadable, or not the file that was recorded",
				path);
	}
	if (unavailable->count > MAX_WARNINGS)
		complain("no names for %zu more files", unavailable->count - MAX_WARNINGS);
}

int report_build(struct report *report)
{
	const struct set *tallies = &report->recording->tallies;
	struct builder builder = { .report = report };
	int error = 0;

	grow(&builder.key, &builder.key_capacity, key_size(0), 1);
	for (size_t i = 0; !error && i < tallies->count; i++)
		error = add_tally(&builder, tallies->all[i]);
	choose_threads(&builder);
	link_wakes(report);
	warn_of_binaries(&builder.unavailable);

	set_release(&builder.unavailable);
	set_release(&builder.comms);
	free(builder.runs);
	free(builder.run_sites);
	free(builder.key);
	return error ? complain_sbmon(error) : 0;
}

void report_release(struct report *report)
{
	set_release(&report->entries);
	set_release(&report->sites);
	set_release(&report->texts);
	set_release(&report->wakes);
	set_release(&report->visits);
}
