// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "cursor.h"
#include "reader.h"
#include "util.h"

/* Small enough to stay in the processor's cache between the read and its use. */
#define CHUNK (128 << 10)
#define MAX_PIPED_HEADER (16 << 20)
/* Real recordings shrink by a factor of ten, or a few hundred with stack copies. */
#define MAX_RATIO 4096
#define FREE_DECOMPRESSION (256 << 20)

static size_t held(const struct backlog *backlog)
{
	return backlog->end - backlog->start;
}

static int make_room(struct backlog *backlog)
{
	if (backlog->start) {
		memmove(backlog->bytes, backlog->bytes + backlog->start, held(backlog));
		backlog->end -= backlog->start;
		backlog->start = 0;
	}
	return array_reserve(&backlog->bytes, &backlog->capacity, backlog->end + CHUNK, 1);
}

static int check_magic(const struct backlog *start)
{
	size_t size = held(start) < 8 ? held(start) : 8;

	if (!memcmp(start->bytes, PERFDATA_MAGIC, size))
		return 0;
	if (!memcmp(start->bytes, "2ELIFREP", size))
		return fail(
			-ENOTSUP,
			"the magic at offset 0 is of a big-endian machine: convert it with perf inject");
	if (!memcmp(start->bytes, "PERFFILE", size))
		return fail(
			-ENOTSUP,
			"the magic at offset 0 is of a perf older than 3.4: convert it with perf inject");
	return fail(-EBADMSG, "not a perf.data file: the magic at offset 0 is not " PERFDATA_MAGIC);
}

static int start_file(struct reader *reader, const struct file_header *header)
{
	struct window window = { .fd = reader->fd, .size = reader->stats->bytes_total };

	if (header->data.offset < header->start.size ||
	    header->data.size > INT64_MAX - header->data.offset || header->data.offset > INT64_MAX)
		return fail(-EBADMSG, "the header at offset %zu puts the data where it cannot be",
			    offsetof(struct file_header, data));
	if (!window.size) {
		if (held(&reader->outer) < header->data.offset &&
		    held(&reader->outer) < MAX_PIPED_HEADER)
			return 0;
		window = (struct window){ .bytes = reader->outer.bytes,
					  .size = held(&reader->outer) };
	}
	reader->in_data = true;
	reader->to_skip = header->data.offset;
	reader->unfinished = !header->data.size;
	reader->data_end =
		reader->unfinished ? UINT64_MAX : header->data.offset + header->data.size;
	return describe_file(&reader->description, header, &window);
}

/* Sets in_data, unless more of the header has to come first. */
static int start(struct reader *reader)
{
	size_t size = held(&reader->outer);
	struct file_header header = {};
	int error = check_magic(&reader->outer);

	if (error || size < sizeof(header.start))
		return error;
	memcpy(&header.start, reader->outer.bytes, sizeof(header.start));
	if (header.start.size == sizeof(header.start)) {
		reader->in_data = true;
		reader->to_skip = sizeof(header.start);
		reader->data_end = UINT64_MAX;
		return 0;
	}
	if (header.start.size != sizeof(header) &&
	    header.start.size != offsetof(struct file_header, features))
		return fail(-EBADMSG,
			    "the header's size at offset 8 is %" PRIu64 ", which no perf writes",
			    header.start.size);
	if (size < header.start.size)
		return 0;
	memcpy(&header, reader->outer.bytes, header.start.size);
	return start_file(reader, &header);
}

/* Takes the next record, if all of it is there. Returns its size, or 0. */
static inline int next_record(struct reader *reader, struct backlog *backlog,
			      const struct perf_event_header **record)
{
	const char *at = backlog->bytes + backlog->start;
	struct perf_event_header header;

	if (held(backlog) < sizeof(header))
		return 0;
	memcpy(&header, at, sizeof(header));
	if (header.size < sizeof(header))
		return fail(-EBADMSG, "a record has the impossible size %u", header.size);
	if (held(backlog) < header.size)
		return 0;

	*record = (uintptr_t)at % 8 ? memcpy(reader->aligned, at, header.size) : at;
	backlog->start += header.size;
	if (header.type < SBMON_RECORD_TYPES && sbmon_record_name(header.type))
		reader->stats->records[header.type]++;
	else
		reader->stats->unknown++;
	return header.size;
}

static inline int visit(struct reader *reader, const struct perf_event_header *header)
{
	int error = header->type >= PERF_RECORD_USER_TYPE_START ?
			    describe_record(&reader->description, header) :
			    0;

	return error || !reader->visit ? error : reader->visit(header, reader->context);
}

static int visit_inner(struct reader *reader)
{
	const struct perf_event_header *header;
	int size, error = 0;

	while (!error && (size = next_record(reader, &reader->inner, &header)) > 0)
		error = visit(reader, header);
	return error ?: size;
}

/* All compressed records are pieces of one stream, and a record inside may span several. */
static int decompress(struct reader *reader, const void *bytes, size_t size)
{
	ZSTD_inBuffer input = { .src = bytes, .size = size };
	ZSTD_outBuffer output;
	int error;

	reader->zstd = reader->zstd ?: ZSTD_createDCtx();
	if (!reader->zstd)
		return fail_no_memory();
	do {
		size_t result;

		if (make_room(&reader->inner))
			return -ENOMEM;
		output = (ZSTD_outBuffer){ .dst = reader->inner.bytes + reader->inner.end,
					   .size = CHUNK };
		result = ZSTD_decompressStream(reader->zstd, &output, &input);
		if (ZSTD_isError(result))
			return fail(-EBADMSG, "compressed data is damaged (%s)",
				    ZSTD_getErrorName(result));
		reader->inner.end += output.pos;
		reader->decompressed += output.pos;
		if (reader->decompressed > FREE_DECOMPRESSION + MAX_RATIO * reader->offset)
			return fail(-EBADMSG, "compressed data grows over %d times", MAX_RATIO);
		error = visit_inner(reader);
	} while (!error && (input.pos < input.size || output.pos == output.size));
	return error;
}

/* Handles the types that hold, or are followed by, something other than a body. */
static int unwrap(struct reader *reader, const struct perf_event_header *header)
{
	/* Not from @header: that may be a copy, whose place the records inside need. */
	size_t size = header->size - sizeof(*header);
	struct cursor body = { .at = reader->outer.bytes + reader->outer.start - size,
			       .left = size };
	const void *bytes;

	switch (header->type) {
	case PERF_RECORD_HEADER_TRACING_DATA:
		reader->to_skip = take_u32(&body);
		return 0;
	case PERF_RECORD_AUXTRACE:
		reader->to_skip = take_u64(&body);
		return 0;
	case PERF_RECORD_COMPRESSED2:
		size = take_u64(&body);
		/* fall through */
	case PERF_RECORD_COMPRESSED:
		bytes = take(&body, size, 1);
		return body.overrun ? fail(-EBADMSG, "a compressed record is malformed") :
				      decompress(reader, bytes, size);
	default:
		return visit(reader, header);
	}
}

static void skip(struct reader *reader)
{
	size_t size =
		held(&reader->outer) < reader->to_skip ? held(&reader->outer) : reader->to_skip;

	reader->outer.start += size;
	reader->offset += size;
	reader->to_skip -= size;
}

static int visit_outer(struct reader *reader)
{
	const struct perf_event_header *header;
	int size, error;

	/* The features after the data are no records. */
	if (held(&reader->outer) > reader->data_end - reader->offset)
		reader->outer.end = reader->outer.start + (reader->data_end - reader->offset);

	for (skip(reader); (size = next_record(reader, &reader->outer, &header)) > 0;) {
		error = header->type < PERF_RECORD_USER_TYPE_START ? visit(reader, header) :
								     unwrap(reader, header);
		if (error)
			return error;
		reader->offset += size;
		if (reader->to_skip)
			skip(reader);
	}
	if (size || reader->offset + held(&reader->outer) < reader->data_end)
		return size ?: 1;
	if (held(&reader->outer) || reader->to_skip || held(&reader->inner))
		return fail(-EBADMSG, "a record reaches beyond the end of the data");
	if (reader->description.cut)
		reader->stats->cut_at = reader->stats->bytes_total;
	return 0;
}

static int end(struct reader *reader)
{
	if (!reader->in_data && !held(&reader->outer))
		return fail(-EBADMSG, "it is empty");
	if (!reader->in_data)
		return fail(-EBADMSG, "it ends at offset %zu, within its header",
			    held(&reader->outer));
	if (held(&reader->outer) || held(&reader->inner) || reader->to_skip || reader->unfinished ||
	    reader->data_end != UINT64_MAX)
		reader->stats->cut_at = reader->offset;
	return 0;
}

int reader_step(struct reader *reader)
{
	struct stat file;
	ssize_t got;
	int result;

	if (!reader->stats->bytes_read && !fstat(reader->fd, &file) && S_ISREG(file.st_mode))
		reader->stats->bytes_total = file.st_size;
	if (make_room(&reader->outer))
		return -ENOMEM;
	got = read(reader->fd, reader->outer.bytes + reader->outer.end, CHUNK);
	if (got < 0)
		return errno == EAGAIN || errno == EINTR ? 1 : fail(-errno, "cannot be read: %m");
	if (!got)
		return end(reader);
	reader->outer.end += got;
	reader->stats->bytes_read += got;

	if (!reader->in_data) {
		result = start(reader);
		if (result || !reader->in_data)
			return result ?: 1;
	}
	result = visit_outer(reader);
	if (result == -EBADMSG || result == -EINVAL || result == -E2BIG)
		return fail(-EBADMSG, "damaged at offset %" PRIu64 ": %s", reader->offset,
			    sbmon_error());
	return result;
}

void reader_release(struct reader *reader)
{
	ZSTD_freeDCtx(reader->zstd);
	free(reader->outer.bytes);
	free(reader->inner.bytes);
	description_release(&reader->description);
}
