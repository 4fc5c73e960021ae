// SPDX-License-Identifier: GPL-2.0-only
/* One screen for a person: the threads with their times, and then the heaviest stacks. */
#include <inttypes.h>
#include <sys/param.h>

#include "format.h"
#include "output/text.h"
#include "text_stack.h"

#define DEFAULT_THREADS 8
#define DEFAULT_STACKS 5
#define MAX_WAKERS 3
#define DEFAULT_FUNCTIONS 5

#define BOLD "\033[1m"

static void write_heading(struct out *out, const char *heading)
{
	out_char(out, '\n');
	out_paint(out, BOLD);
	out_string(out, heading);
	out_paint(out, PLAIN);
	out_char(out, '\n');
}

static void write_thread(const struct report *report, const struct thread *thread, struct out *out)
{
	static const enum sbmon_state columns[] = { SBMON_RUNNING, SBMON_RUNNABLE, SBMON_BLOCKED,
						    SBMON_UNINTERRUPTIBLE };
	uint64_t ns;

	out_printf(out, "%7d %7d  ", thread->key.pid, thread->key.tid);
	out_name(out, thread->comm, SBMON_COMM_SIZE - 1);
	for (size_t i = 0; i < sizeof(columns) / sizeof(*columns); i++)
		out_printf(out, "%*s", columns[i] == SBMON_UNINTERRUPTIBLE ? 19 : 10,
			   thread_time(report, thread, columns[i], &ns) ? duration_text(ns) : "-");
	out_char(out, '\n');
}

static void write_threads(const struct report *report, size_t count, struct out *out)
{
	const struct set *threads = &report->recording->threads;
	size_t left = MIN(count, report->limit ?: DEFAULT_THREADS), hidden = count - left;

	if (!count)
		return;
	write_heading(
		out,
		"    PID     TID  COMM              RUNNING  RUNNABLE   BLOCKED  (UNINTERRUPTIBLE)");
	for (size_t i = 0; left; i++)
		if (((const struct thread *)threads->all[i])->shown) {
			write_thread(report, threads->all[i], out);
			left--;
		}
	if (hidden)
		out_printf(out, "%17s... and %zu more thread%s\n", "", hidden, plural(hidden));
}

static void write_wakers(const struct entry *entry, struct out *out)
{
	const struct wake *wake = entry->wakes;

	if (!wake)
		return;
	out_printf(out, "%*s  ", INDENT - 2, "woken by");
	for (int i = 0; wake && i < MAX_WAKERS; wake = wake->next, i++) {
		const struct sbmon_waker *waker = &wake->key.waker;

		out_string(out, i ? ", " : "");
		out_name(out, *waker->comm ? waker->comm : wake_cause_name(waker->cause), 0);
		if (*waker->comm && waker->cause != SBMON_WOKEN_BY_TASK)
			out_printf(out, " (%s)", wake_cause_name(waker->cause));
		out_printf(out, " %.0f%%", percent(wake->weight, entry->weight));
	}
	out_string(out, wake ? ", ...\n" : "\n");
}

static void write_stack(const struct report *report, const struct entry *entry, struct out *out)
{
	out_char(out, '\n');
	out_paint(out, BOLD);
	out_printf(out, "%5.1f%%  ", percent(entry->weight, report->weight));
	out_weight(out, report, entry->weight);
	out_printf(out, " %s",
		   report->recording->in_time ? state_name(entry->key.state) :
						text_of(report->recording->unit, NULL, 0));
	out_paint(out, PLAIN);
	out_string(out, " in ");
	out_name(out, entry->key.comm, 0);
	if (entry->threads > 1)
		out_printf(out, " (%u threads)", entry->threads);
	else
		out_printf(out, " (thread %d)", entry->first_thread->key.tid);
	out_printf(out, ", %" PRIu64 " sample%s\n", entry->samples, plural(entry->samples));
	write_wakers(entry, out);
	if (report->verbose)
		write_stack_fully(report, entry, out);
	else
		write_stack_briefly(report, entry, out);
}

struct function {
	uint64_t weight;
	const char *key; /* its label */
};

static int hottest_first(const void *a, const void *b)
{
	return ascending(((const struct function *)b)->weight,
			 ((const struct function *)a)->weight);
}

/* A hot function is spread over many stacks, of which none may be heavy. */
static void write_hottest(const struct report *report, struct out *out)
{
	struct set functions = {};
	uint64_t total = 0;

	for (size_t i = 0; i < report->entries.count; i++) {
		const struct entry *entry = report->entries.all[i];
		const struct site *leaf = site_at(report, entry, entry->key.depth - 1);

		if (entry->key.state != SBMON_RUNNING)
			continue;
		set_item(&functions, struct function, &leaf->key.label)->weight += entry->weight;
		total += entry->weight;
	}
	set_sort(&functions, hottest_first);
	/* Beside long waits, a moment on the CPU is not worth the rows. */
	for (size_t i = 0; total > report->weight / 10 &&
			   i < MIN(functions.count, report->limit ?: DEFAULT_FUNCTIONS);
	     i++) {
		const struct function *function = functions.all[i];

		if (!i)
			write_heading(out, "  SELF  HOTTEST FUNCTIONS");
		out_printf(out, "%5.1f%%  ", percent(function->weight, report->weight));
		out_name(out, function->key, 0);
		out_char(out, '\n');
	}
	set_release(&functions);
}

static bool write_text(struct report *report, struct out *out)
{
	const struct recording *recording = report->recording;
	size_t stacks = MIN(report->entries.count, report->limit ?: DEFAULT_STACKS);
	size_t threads = 0, hidden = report->entries.count - stacks;
	uint64_t rest = report->weight;

	for (size_t i = 0; i < recording->threads.count; i++)
		threads += ((const struct thread *)recording->threads.all[i])->shown;
	out_printf(out, "%" PRIu64 " sample%s of %zu thread%s", report->samples,
		   plural(report->samples), threads, plural(threads));
	if (recording->last_ns > recording->first_ns)
		out_printf(out, " over %s",
			   duration_text(recording->last_ns - recording->first_ns));
	out_char(out, '\n');
	write_threads(report, recording->in_time ? threads : 0, out);
	write_hottest(report, out);

	sort_by_weight(report);
	for (size_t i = 0; i < stacks; i++) {
		const struct entry *entry = report->entries.all[i];

		write_stack(report, entry, out);
		rest -= entry->weight;
	}
	if (hidden)
		out_printf(out, "\n%5.1f%%  in %zu more stack%s: see --limit\n",
			   percent(rest, report->weight), hidden, plural(hidden));
	return true;
}

/* On the CPU, lines would split one hot function into many stacks. */
static const struct report_format text_report = {
	.name = "text",
	.details = DETAIL_STATES | DETAIL_BINARIES | DETAIL_WAKERS | DETAIL_WAIT_LINES |
		   DETAIL_THREAD_COUNTS,
	.write = write_text,
};
FORMAT(text_report);
