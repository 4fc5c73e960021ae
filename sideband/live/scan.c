// SPDX-License-Identifier: GPL-2.0-only
/*
 * A scan tells what already exists, in records like those that its creation
 * would have made. It has one entry in the queue, which waits at the head while
 * a worker looks. So what happens meanwhile is applied over what the scan finds.
 */
#include <errno.h>
#include <stdlib.h>

#include "encode.h"
#include "live.h"

#define SCAN_MIN_GAP_NS (10 * NSEC_PER_MSEC)

static void run(struct job *job)
{
	struct live *live = container_of(job, struct live, scanner.job);
	struct scanner *scanner = &live->scanner;
	struct scan *scan = &scanner->scan;
	int error;

	emit_record(&scan->queue, &scan->sample_id, RECORD_SCAN_BEGIN, NULL, 0);
	error = scan_cgroups(live, scan, &scanner->cgroups_found) ?: scan_tasks(live, scan);
	error = error ?: producers_scan(live, scan);
	if (!error && scan->queue.lost[SBMON_LOSS_MEMORY])
		error = fail_no_memory();
	error_keep(&scanner->error, error);
}

int scan_queue(struct live *live)
{
	struct scanner *scanner = &live->scanner;
	uint64_t now = clocks_now(&live->clocks);
	struct perf_event_header *entry;

	if (scanner->stage != SCAN_IDLE)
		return POLL_AGAIN;
	/* The last one has stalled, and was given up. */
	if (scanner->job.pending)
		return 0;
	entry = queue_push(&live->queue, now, sizeof(*entry));
	if (!entry)
		return live->started ? 0 : fail_no_memory();
	*entry = (struct perf_event_header){ .type = ENTRY_SCAN };

	scanner->scan = (struct scan){ .queue.clocks = &live->clocks,
				       .sample_id = { .time = now, .cpu = CPU_SCANNED },
				       .first = !live->state->scan };
	scanner->stage = SCAN_QUEUED;
	scanner->due = false;
	return producers_poll(live, POLL_SCAN, NULL);
}

static void start(struct live *live)
{
	struct scanner *scanner = &live->scanner;

	scanner->job = (struct job){ .kind = JOB_URGENT, .run = run };
	scanner->error.code = 0;
	scanner->scan.needs = live->plan.needs;
	scanner->began = clocks_now(&live->clocks);
	scanner->stage = SCAN_STARTED;
	workers_submit(live->workers, &scanner->job);
}

static int apply(const struct perf_event_header *header, void *live)
{
	return live_apply(live, header, NULL);
}

static int finish(struct live *live)
{
	struct scanner *scanner = &live->scanner;
	struct scan *scan = &scanner->scan;
	struct record_scan_end end = { .flags = scan->lacks_progs ? SCAN_NO_PROGS : 0 };
	int error = error_raise(&scanner->error);
	uint64_t now;

	/* The end of a scan that has gaps would sweep away the living. A later one will do. */
	error = error ?: order_release(&scan->queue.order, UINT64_MAX, apply, live);
	if (!error) {
		emit_record(&live->queue, NULL, RECORD_SCAN_END, &end, sizeof(end));
		queue_join(&live->queue, &scan->queue);
		scanner->cgroups = scanner->cgroups_found;
	}
	scan_release(scanner);

	now = clocks_now(&live->clocks);
	scanner->earliest = now + SCAN_MIN_GAP_NS + 9 * (now - scanner->began);
	if (is_shortage(error) && !scan->first) {
		scanner->due = true;
		error = 0;
	}
	if (scanner->due)
		live_rescan(live->source.mon);
	return error;
}

int scan_deliver(struct live *live)
{
	struct scanner *scanner = &live->scanner;

	if (scanner->stage == SCAN_QUEUED)
		start(live);
	if (scanner->job.pending && !(scanner->job.stalled && live->source.mon->stop_requested))
		return ORDER_HOLD;
	scanner->stage = SCAN_IDLE;
	if (!scanner->job.pending)
		return finish(live);
	if (live->state->scan)
		return 0;
	return fail(-ETIMEDOUT,
		    "cannot list the tasks: /proc, or a file that one maps, has stalled");
}

void scan_release(struct scanner *scanner)
{
	order_free(&scanner->scan.queue.order);
	free(scanner->scan.threads);
	scanner->scan.threads = NULL;
}
