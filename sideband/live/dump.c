// SPDX-License-Identifier: GPL-2.0-only
/* The consumer that saves a run. It fills buffers, and ordered jobs compress and write them. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "live.h"
#include "perfdata/writer.h"
#include "profile/records.h"
#include "symbols/deferred.h"

/* With this many on their way, the run waits for the output. */
#define MAX_BUFFERS 16

struct buffer {
	struct job job;
	struct dump *dump;
	struct error error;
	bool publishes; /* the run has started */
	size_t used;
	_Alignas(8) char bytes[DUMP_BUFFER_SIZE];
};

struct dump {
	struct live *live;
	struct buffer *filling, *spare;
	size_t in_flight;
	int error; /* for the callback to return */
	bool begun, closing, released;
	struct dump *next;

	/* For the jobs. */
	struct job close_job;
	struct error close_error;
	struct writer *writer;
	uint32_t reader;
	bool compress, opened, discarded;
	char path[];
};

static void free_if_unused(struct dump *dump)
{
	if (!dump->released || dump->in_flight || dump->close_job.pending)
		return;
	free(dump->filling);
	free(dump->spare);
	free(dump);
}

static int close_writer(struct dump *dump)
{
	int error = dump->writer ? writer_close(dump->writer) : 0;

	dump->writer = NULL;
	return error;
}

static void write_buffer(struct job *job)
{
	struct buffer *buffer = container_of(job, struct buffer, job);
	struct dump *dump = buffer->dump;
	int error = 0;

	if (!dump->opened)
		error = writer_open(&dump->writer, dump->path, &dump->live->state->evsels,
				    dump->compress, dump->reader);
	dump->opened = true;
	if (dump->writer && buffer->used)
		error = writer_add(dump->writer, buffer->bytes, buffer->used);
	if (dump->writer && buffer->publishes)
		error = error ?: writer_publish(dump->writer);
	error_keep(&buffer->error, error);
	if (error)
		close_writer(dump);
}

/* It fails the start. Later it is this consumer's failure, and the run goes on. */
static void report_failure(struct dump *dump, const struct error *error)
{
	struct live *live = dump->live;

	if (!error->code)
		return;
	dump->error = error_raise(error);
	if (!live->started)
		handle_fail(live->source.mon, dump->error);
	error_keep(&live->state->dispatch.failure, dump->error);
	live->idle_due = true;
	queue_wake(&live->queue);
}

static void on_written(struct job *job)
{
	struct buffer *buffer = container_of(job, struct buffer, job);
	struct dump *dump = buffer->dump;

	report_failure(dump, &buffer->error);
	dump->live->full_dumps -= dump->in_flight-- == MAX_BUFFERS;
	free(dump->spare);
	dump->spare = buffer;
	free_if_unused(dump);
}

static void submit_buffer(struct dump *dump)
{
	if (!dump->filling)
		return;
	dump->live->full_dumps += ++dump->in_flight == MAX_BUFFERS;
	workers_submit(dump->live->workers, &dump->filling->job);
	dump->filling = NULL;
}

/* The buffer that is being filled, with room for @size bytes. NULL if out of memory. */
static struct buffer *buffer_for(struct dump *dump, size_t size)
{
	struct buffer *buffer;

	if (dump->filling && size > DUMP_BUFFER_SIZE - dump->filling->used)
		submit_buffer(dump);
	if (dump->filling)
		return dump->filling;
	buffer = dump->filling = dump->spare ?: malloc(sizeof(*buffer));
	dump->spare = NULL;
	if (!buffer)
		return NULL;
	buffer->job = (struct job){ .kind = JOB_ORDERED, .run = write_buffer, .done = on_written };
	buffer->dump = dump;
	buffer->error.code = 0;
	buffer->publishes = false;
	buffer->used = 0;
	return buffer;
}

int dumps_publish(struct live *live)
{
	for (struct dump *dump = live->dumps; dump; dump = dump->next) {
		if (!dump->begun || dump->closing)
			continue;
		if (!buffer_for(dump, 0))
			return fail_no_memory();
		dump->filling->publishes = true;
		submit_buffer(dump);
	}
	return 0;
}

static int add_record(struct dump *dump, const struct perf_event_header *header)
{
	struct buffer *buffer = buffer_for(dump, header->size);

	if (!buffer)
		return fail_no_memory();
	memcpy(buffer->bytes + buffer->used, header, header->size);
	buffer->used += header->size;

	/* Or a file whose disk filled at once would pass for one that is whole and empty. */
	if (!dump->begun)
		submit_buffer(dump);
	dump->begun = true;
	return 0;
}

static int add_to_all(const struct perf_event_header *header, void *context)
{
	const struct live *live = context;
	int error = 0;

	for (struct dump *dump = live->dumps; !error && dump; dump = dump->next)
		error = dump->closing ? 0 : add_record(dump, header);
	return error;
}

static int save_record(struct dump *dump, const struct perf_event_header *header)
{
	struct state *state = dump->live->state;
	struct record record;
	int error = 0;

	if (!dump->live->plan.defers_mappings || record_decode(&state->evsels, header, &record))
		return add_record(dump, header);
	if (mapping_is_deferred(state, &record))
		return 0;
	if (header->type == PERF_RECORD_SAMPLE || record.kind == RECORD_WAKER)
		error = mappings_catch_up(symbols_of(state), &record, add_to_all, dump->live);
	return error ?: add_record(dump, header);
}

static void run_close(struct job *job)
{
	struct dump *dump = container_of(job, struct dump, close_job);
	int error = dump->writer && !dump->discarded ? writer_publish(dump->writer) : 0;

	error_keep(&dump->close_error, error);
	error_keep(&dump->close_error, close_writer(dump));
}

static void on_closed(struct job *job)
{
	struct dump *dump = container_of(job, struct dump, close_job);

	report_failure(dump, &dump->close_error);
	free_if_unused(dump);
}

static void close_dump(struct dump *dump)
{
	if (!dump->begun || dump->closing)
		return;
	dump->closing = true;
	dump->discarded = !dump->live->started && dump->live->source.mon->failed;
	submit_buffer(dump);
	dump->close_job = (struct job){ .kind = JOB_ORDERED, .run = run_close, .done = on_closed };
	workers_submit(dump->live->workers, &dump->close_job);
}

static int on_event(const struct sbmon_event *event, void *context)
{
	struct dump *dump = context;
	int error = dump->error;

	if (!error && event->kind == SBMON_RECORD)
		error = save_record(dump, event->record);
	else if (!error && event->kind == SBMON_IDLE && !dump->live->provisional)
		submit_buffer(dump);
	if (error || event->kind == SBMON_END)
		close_dump(dump);
	return error;
}

static void release(void *context)
{
	struct dump *dump = context;

	close_dump(dump);
	LL_DELETE(dump->live->dumps, dump);
	dump->released = true;
	free_if_unused(dump);
}

int sbmon_save(struct sbmon *mon, const struct sbmon_save_opts *opts)
{
	struct consumer consumer = { .mask = SBMON_RECORD | SBMON_IDLE | SBMON_END,
				     .callback = on_event,
				     .release = release };
	struct sbmon_save_opts ours;
	struct dump *dump;
	int error = handle_configurable(mon, __func__) ?: copy_opts(&ours, sizeof(ours), opts);

	if (error)
		return error;
	if (!ours.path || !*ours.path || ours.flags & ~(uint64_t)SBMON_SAVE_ZSTD)
		return fail(-EINVAL, "a dump needs a path, and flags that libsbmon %s knows",
			    sbmon_version());
	consumer.context = dump = calloc(1, sizeof(*dump) + strlen(ours.path) + 1);
	if (!dump)
		return fail_no_memory();
	dump->live = live_of(mon);
	dump->compress = ours.flags & SBMON_SAVE_ZSTD;
	dump->reader = ours.reader_uid;
	LL_PREPEND(dump->live->dumps, dump);
	memcpy(dump->path, ours.path, strlen(ours.path));

	dump->live->command.without_stdout |= !strcmp(ours.path, "-");
	return dispatch_add(&mon->state.dispatch, &consumer);
}
