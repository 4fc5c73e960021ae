// SPDX-License-Identifier: GPL-2.0-only
/* One screen for a person: the threads with their times, and then the heaviest stacks. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "format.h"
#include "output/text.h"

#define DEFAULT_THREADS 8
#define DEFAULT_STACKS 5
#define MAX_WAKERS 3

#define WIDTH 100
#define INDENT 12
#define MAX_KERNEL_ROWS 1
#define MAX_USER_ROWS 4
#define MORE_WIDTH 10 /* of " < 12 more" */
#define FUNCTION_WIDTH 36
#define BINARY_WIDTH 16

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static void paint(struct out *out, const char *attribute)
{
	if (out->colour)
		out_printf(out, "\033[%sm", attribute);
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
	paint(out, "1");
	out_printf(out, "\n%7s %7s  %-15s%10s%10s%10s%19s", "PID", "TID", "COMM", "RUNNING",
		   "RUNNABLE", "BLOCKED", "(UNINTERRUPTIBLE)");
	paint(out, "0");
	out_char(out, '\n');
	for (size_t i = 0; left; i++)
		if (((const struct thread *)threads->all[i])->shown) {
			write_thread(report, threads->all[i], out);
			left--;
		}
	if (hidden)
		out_printf(out, "%17s... and %zu more thread%s\n", "", hidden, plural(hidden));
}

/* Every wait, or every system call, passes through these. */
static bool is_plumbing(const struct site *site)
{
	static const char *const names[] = { "__schedule",	 "schedule",
					     "do_syscall_64",	 "x64_sys_call",
					     "entry_SYSCALL_64", "entry_SYSCALL_64_after_hwframe" };

	for (size_t i = 0; site->key.kernel && i < sizeof(names) / sizeof(*names); i++)
		if (!strcmp(site->key.label, names[i]))
			return true;
	return false;
}

/* The frames from @first to before @end, each followed by its caller, as far as there is room. */
static void write_chain(const struct report *report, const struct entry *entry, uint32_t first,
			uint32_t end, struct out *out)
{
	bool kernel = site_at(report, entry, first)->key.kernel;
	int rows = kernel ? MAX_KERNEL_ROWS : MAX_USER_ROWS, column = INDENT;

	while (end - first > 1 && is_plumbing(site_at(report, entry, first)))
		first++;
	while (end - first > 1 && entry->key.state != SBMON_RUNNING &&
	       is_plumbing(site_at(report, entry, end - 1)))
		end--;

	out_printf(out, "%*s  ", INDENT - 2, kernel ? "kernel" : "user");
	for (uint32_t depth = end; depth-- > first;) {
		const char *text = text_of(site_caption(site_at(report, entry, depth)), NULL, 0);
		int width = text_width(text);

		if (depth + 1 < end &&
		    column + width > WIDTH - (rows > 1 ? (int)strlen(" <") : MORE_WIDTH)) {
			if (!--rows) {
				out_printf(out, " %u more", depth + 1 - first);
				break;
			}
			out_printf(out, "\n%*s", INDENT, "");
			column = INDENT;
		} else if (depth + 1 < end) {
			out_char(out, ' ');
		}
		out_string(out, text);
		out_string(out, depth > first ? " <" : "");
		column += width + (int)strlen(" < ");
	}
	out_char(out, '\n');
}

static void write_briefly(const struct report *report, const struct entry *entry, struct out *out)
{
	for (uint32_t end = entry->key.depth, first; end; end = first) {
		bool kernel = site_at(report, entry, end - 1)->key.kernel;

		for (first = end; first && site_at(report, entry, first - 1)->key.kernel == kernel;)
			first--;
		write_chain(report, entry, first, end, out);
	}
}

static void write_fully(const struct report *report, const struct entry *entry, struct out *out)
{
	for (uint32_t depth = entry->key.depth; depth--;) {
		const struct site *site = site_at(report, entry, depth);

		out_spaces(out, INDENT);
		out_name(out, site->key.label, FUNCTION_WIDTH);
		out_string(out, "  ");
		out_name(out, site->key.inlined ? "(inlined)" : basename(site->key.binary ?: "-"),
			 site->key.file ? BINARY_WIDTH : 0);
		if (site->key.file)
			out_printf(out, "  %s:%u", text_of(site->key.file, NULL, 0),
				   site->key.line);
		out_char(out, '\n');
	}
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
	paint(out, "1");
	out_printf(out, "%5.1f%%  ", percent(entry->weight, report->weight));
	out_weight(out, report, entry->weight);
	out_printf(out, " %s",
		   report->recording->in_time ? state_name(entry->key.state) :
						text_of(report->recording->unit, NULL, 0));
	paint(out, "0");
	out_string(out, " in ");
	out_name(out, entry->key.comm, 0);
	if (entry->threads > 1)
		out_printf(out, " (%u threads)", entry->threads);
	else
		out_printf(out, " (thread %d)", entry->first_thread->key.tid);
	out_printf(out, ", %" PRIu64 " sample%s\n", entry->samples, plural(entry->samples));
	write_wakers(entry, out);
	if (report->verbose)
		write_fully(report, entry, out);
	else
		write_briefly(report, entry, out);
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
