// SPDX-License-Identifier: GPL-2.0-only
/*
 * A scan tells what already exists, in records like those that its creation
 * would have made. It has one entry in the queue, which waits at the head while
 * a worker looks. So what happens meanwhile is applied over what the scan finds.
 */
#include <errno.h>
#include <stdlib.h>
#include <utlist.h>

#include "encode.h"
#include "live.h"

#define SCAN_MIN_GAP_NS (10 * NSEC_PER_MSEC)

#define MAX_ABANDONED 16
#define PLACE_ABANDONED UINT64_MAX

struct scan_job {
	struct job job;
	struct live *live;
	struct scan scan;
	struct error error;
	size_t cgroups;
	_Atomic uint64_t place;
	uint64_t avoided[MAX_ABANDONED];
	size_t nr_avoided;

	/* Once it is abandoned. */
	uint64_t stalled_at;
	struct scan_job *next;
};

int scan_visit(struct scan *scan, uint64_t place)
{
	struct scan_job *job = container_of(scan, struct scan_job, scan);
	uint64_t last = job->place;

	for (size_t i = 0; place && i < job->nr_avoided; i++)
		if (job->avoided[i] == place)
			return -EAGAIN;
	job->job.progress++;
	if (last == PLACE_ABANDONED || !atomic_compare_exchange_strong(&job->place, &last, place))
		return -ECANCELED;
	return 0;
}

static void run(struct job *base)
{
	struct scan_job *job = container_of(base, struct scan_job, job);
	struct scan *scan = &job->scan;
	int error;

	emit_record(&scan->queue, &scan->sample_id, RECORD_SCAN_BEGIN, NULL, 0);
	error = scan_cgroups(job->live, scan, &job->cgroups) ?: scan_tasks(job->live, scan);
	error = error ?: producers_scan(job->live, scan);
	if (!error && scan->queue.lost[SBMON_LOSS_MEMORY])
		error = fail_no_memory();
	error_keep(&job->error, error);
}

static void job_free(struct scan_job *job)
{
	if (!job)
		return;
	order_free(&job->scan.queue.order);
	free(job->scan.threads);
	free(job);
}

static struct scan_job *job_new(struct live *live)
{
	struct scan_job *job = malloc(sizeof(*job));

	if (job)
		*job = (struct scan_job){
			.job = { .kind = JOB_URGENT, .run = run },
			.live = live,
			.scan = { .queue.clocks = &live->clocks,
				  .sample_id = { .time = live->scanner.time, .cpu = CPU_SCANNED },
				  .first = !live->state->scan },
		};
	return job;
}

int scan_queue(struct live *live)
{
	struct scanner *scanner = &live->scanner;
	struct perf_event_header *entry = NULL;

	if (scanner->stage != SCAN_IDLE)
		return POLL_AGAIN;
	/* The last one has stalled where no other could get past it. */
	if (scanner->current && scanner->current->job.pending)
		return 0;
	job_free(scanner->current);
	scanner->time = clocks_now(&live->clocks);
	scanner->current = job_new(live);
	if (scanner->current)
		entry = queue_push(&live->queue, scanner->time, sizeof(*entry));
	if (!entry)
		return live->started ? 0 : fail_no_memory();
	*entry = (struct perf_event_header){ .type = ENTRY_SCAN };

	scanner->stage = SCAN_QUEUED;
	scanner->due = false;
	return producers_poll(live, POLL_SCAN, NULL);
}

static void start(struct live *live)
{
	struct scanner *scanner = &live->scanner;
	struct scan_job *job = scanner->current;

	for (const struct scan_job *each = scanner->abandoned; each; each = each->next)
		job->avoided[job->nr_avoided++] = each->stalled_at;
	job->scan.needs = live->plan.needs;
	scanner->began = clocks_now(&live->clocks);
	scanner->stage = SCAN_STARTED;
	workers_submit(live->workers, &job->job);
}

static void on_abandoned_done(struct job *base)
{
	struct scan_job *job = container_of(base, struct scan_job, job);

	LL_DELETE(job->live->scanner.abandoned, job);
	job_free(job);
}

static void replace_stalled(struct live *live)
{
	struct scanner *scanner = &live->scanner;
	struct scan_job *stalled = scanner->current, *job;
	uint64_t place = stalled->place;

	if (!place || stalled->nr_avoided == MAX_ABANDONED)
		return;
	job = job_new(live);
	if (!job || !atomic_compare_exchange_strong(&stalled->place, &place, PLACE_ABANDONED)) {
		job_free(job);
		return;
	}
	stalled->stalled_at = place;
	stalled->job.done = on_abandoned_done;
	LL_PREPEND(scanner->abandoned, stalled);
	scanner->current = job;
	start(live);
}

static int apply(const struct perf_event_header *header, void *live)
{
	return live_apply(live, header, NULL);
}

static int finish(struct live *live)
{
	struct scanner *scanner = &live->scanner;
	struct scan_job *job = scanner->current;
	struct scan *scan = &job->scan;
	struct record_scan_end end = { .flags = scan->lacks_progs ? SCAN_NO_PROGS : 0 };
	int error = error_raise(&job->error);
	uint64_t now;

	/* The end of a scan that has gaps would sweep away the living. A later one will do. */
	error = error ?: order_release(&scan->queue.order, UINT64_MAX, apply, live);
	if (!error) {
		emit_record(&live->queue, NULL, RECORD_SCAN_END, &end, sizeof(end));
		queue_join(&live->queue, &scan->queue);
		scanner->cgroups = job->cgroups;
	}

	now = clocks_now(&live->clocks);
	scanner->earliest = now + SCAN_MIN_GAP_NS + 9 * (now - scanner->began);
	if (is_shortage(error) && !scan->first) {
		scanner->due = true;
		error = 0;
	}
	job_free(job);
	scanner->current = NULL;
	if (scanner->due)
		live_rescan(live->source.mon);
	return error;
}

int scan_deliver(struct live *live)
{
	struct scanner *scanner = &live->scanner;
	const struct job *job;

	if (scanner->stage == SCAN_QUEUED)
		start(live);
	if (scanner->current->job.stalled)
		replace_stalled(live);
	job = &scanner->current->job;
	if (job->pending && !(job->stalled && live->source.mon->stop_requested))
		return ORDER_HOLD;
	scanner->stage = SCAN_IDLE;
	if (!job->pending)
		return finish(live);
	if (live->state->scan)
		return 0;
	return fail(-ETIMEDOUT, "cannot list the tasks: /proc has stalled");
}

void scan_release(struct scanner *scanner)
{
	struct scan_job *job, *next;

	job_free(scanner->current);
	LL_FOREACH_SAFE(scanner->abandoned, job, next)
		job_free(job);
}
