// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <zstd.h>

#include "create.h"
#include "util.h"
#include "writer.h"

/* Our records are in order already, but perf keeps all in memory until it sees a round end. */
#define ROUND_SIZE (1 << 20)

struct writer {
	const char *path;
	int fd;
	bool seekable, failed;
	struct file_header header;
	struct trailer trailer;
	ZSTD_CCtx *zstd;
	size_t round_size;
	char draft[DRAFT_NAME_SIZE]; /* empty once it is published */
};

static int explain(struct writer *writer, int error)
{
	if (!error)
		return 0;
	writer->failed = true;
	return fail(error, "cannot write the dump to %s: %m%s",
		    strcmp(writer->path, "-") ? writer->path : "standard output",
		    error == -ENOSPC ? ": make room, or compress it" : "");
}

static int update_header(struct writer *writer)
{
	struct file_header header = writer->header;

	return writer->seekable && pwrite(writer->fd, &header, sizeof(header), 0) < 0 ? -errno : 0;
}

/* If the disk fills, the data ends with the last record that is whole. */
static int write_records(struct writer *writer, const char *bytes, size_t size)
{
	size_t written, whole = 0;
	int error = write_all(writer->fd, bytes, size, &written);
	struct perf_event_header header;

	while (error && written - whole >= sizeof(header)) {
		memcpy(&header, bytes + whole, sizeof(header));
		if (header.size > written - whole)
			break;
		whole += header.size;
	}
	writer->header.data.size += error ? whole : size;
	return error;
}

static int write_compressed(struct writer *writer, const char *bytes, size_t size)
{
	struct {
		struct perf_event_header header;
		char bytes[RECORD_MAX_SIZE - sizeof(struct perf_event_header)];
	} record;
	ZSTD_inBuffer input = { .src = bytes, .size = size };
	size_t left;
	int error;

	do {
		ZSTD_outBuffer output = { .dst = record.bytes, .size = sizeof(record.bytes) };

		left = ZSTD_compressStream2(writer->zstd, &output, &input, ZSTD_e_flush);
		if (ZSTD_isError(left))
			return -ENOMEM;
		record.header = (struct perf_event_header){ PERF_RECORD_COMPRESSED, 0,
							    sizeof(record.header) + output.pos };
		error = write_records(writer, (char *)&record, record.header.size);
	} while (!error && left);
	return error;
}

static int write_span(struct writer *writer, const void *bytes, size_t size)
{
	if (!size)
		return 0;
	writer->round_size += size;
	return writer->zstd ? write_compressed(writer, bytes, size) :
			      write_records(writer, bytes, size);
}

static int end_round_if_due(struct writer *writer)
{
	static const struct perf_event_header end = { PERF_RECORD_FINISHED_ROUND, 0, sizeof(end) };

	if (writer->round_size < ROUND_SIZE)
		return 0;
	writer->round_size = 0;
	return write_span(writer, &end, sizeof(end));
}

static void keep_clock(struct writer *writer, const struct record_header *record)
{
	const struct record_clock *body = (const void *)(record + 1);

	if (!writer->trailer.clock.version)
		writer->trailer.clock =
			(struct feature_clock){ .version = 1,
						.clock = CLOCK_MONOTONIC,
						.wall_ns = record->time + body->wall_offset_ns,
						.clock_ns = record->time };
}

/* Takes out the records that belong to the file's features, and leaves the size of the rest. */
static int divert_features(struct writer *writer, char *bytes, size_t *size)
{
	size_t kept = 0;
	int error = 0;

	for (size_t at = 0, length; !error && at < *size; at += length) {
		const struct record_header *record = (const void *)(bytes + at);
		uint32_t kind = record->header.type == PERF_RECORD_SBMON ? record->kind : 0;

		length = record->header.size;
		if (kind == RECORD_CLOCK)
			keep_clock(writer, record);
		if (kind == RECORD_FEATURE) {
			if (writer->seekable)
				error = trailer_add_piece(&writer->trailer, writer->path, record);
			continue;
		}
		if (kept != at)
			memmove(bytes + kept, record, length);
		kept += length;
	}
	*size = kept;
	return error;
}

int writer_add(struct writer *writer, void *records, size_t size)
{
	int feature_error = divert_features(writer, records, &size);
	int error = end_round_if_due(writer) ?: write_span(writer, records, size);
	int header_error = update_header(writer);

	return explain(writer, error ?: header_error ?: feature_error);
}

static long begin_record(FILE *to, uint32_t type)
{
	long start = ftell(to);

	PUT(to, struct perf_event_header, .type = type);
	return start;
}

static void end_record(FILE *to, long start)
{
	long end;

	while ((end = ftell(to)) % 8)
		fputc(0, to);
	fseek(to, start + (long)offsetof(struct perf_event_header, size), SEEK_SET);
	PUT(to, uint16_t, end - start);
	fseek(to, end, SEEK_SET);
}

static void put_file_start(struct writer *writer, FILE *to)
{
	const struct evsels *evsels = writer->trailer.evsels;
	struct file_header *header = &writer->header;

	header->start.size = sizeof(*header);
	header->attr_size = DUMP_ATTR_SIZE + sizeof(struct section);
	header->attrs.offset = sizeof(*header) + evsels->count * sizeof(uint64_t);
	header->attrs.size = evsels->count * header->attr_size;
	header->data.offset = header->attrs.offset + header->attrs.size;

	fwrite(header, sizeof(*header), 1, to);
	for (size_t i = 0; i < evsels->count; i++)
		PUT(to, uint64_t, evsel_own_id(evsels->all[i]));
	for (size_t i = 0; i < evsels->count; i++) {
		put_attr(to, evsels->all[i]);
		PUT(to, struct section, sizeof(*header) + i * sizeof(uint64_t), sizeof(uint64_t));
	}
}

static void put_stream_start(struct writer *writer, FILE *to)
{
	static const enum feature_bit features[] = { FEATURE_ARCH, FEATURE_NRCPUS,
						     FEATURE_COMPRESSED };
	const struct evsels *evsels = writer->trailer.evsels;

	writer->header.start.size = sizeof(writer->header.start);
	fwrite(&writer->header.start, sizeof(writer->header.start), 1, to);
	for (size_t i = 0; i < evsels->count; i++) {
		long start = begin_record(to, PERF_RECORD_HEADER_ATTR);

		put_attr(to, evsels->all[i]);
		PUT(to, uint64_t, evsel_own_id(evsels->all[i]));
		end_record(to, start);
	}
	for (size_t i = 0; i < ARRAY_SIZE(features) - !writer->zstd; i++) {
		long start = begin_record(to, PERF_RECORD_HEADER_FEATURE);

		PUT(to, uint64_t, features[i]);
		trailer_describe(&writer->trailer, features[i], to);
		end_record(to, start);
	}
}

/* In records, because a file whose writer was killed has no features. */
static void put_names(const struct evsels *evsels, FILE *to)
{
	for (size_t i = 0; i < evsels->count; i++) {
		long start = begin_record(to, PERF_RECORD_EVENT_UPDATE);

		PUT(to, struct body_event_update, EVENT_UPDATE_NAME, evsel_own_id(evsels->all[i]));
		fprintf(to, "%.1024s%c", evsels->all[i]->public.name, 0);
		end_record(to, start);
	}
}

static int write_start(struct writer *writer)
{
	char *bytes = NULL;
	size_t size;
	FILE *to = open_memstream(&bytes, &size);
	int error;

	if (!to)
		return -ENOMEM;
	memcpy(writer->header.start.magic, PERFDATA_MAGIC, sizeof(writer->header.start.magic));
	if (writer->seekable)
		put_file_start(writer, to);
	else
		put_stream_start(writer, to);
	put_names(writer->trailer.evsels, to);

	error = fclose(to) ? -ENOMEM : write_all(writer->fd, bytes, size, NULL);
	free(bytes);
	writer->header.data.size = size - writer->header.data.offset;
	return error ?: update_header(writer);
}

int writer_open(struct writer **result, const char *path, const struct evsels *evsels,
		bool compress, uint32_t reader)
{
	struct writer *writer = calloc(1, sizeof(*writer));
	int error;

	if (!writer)
		return fail_no_memory();
	writer->path = path;
	writer->trailer.evsels = evsels;
	writer->trailer.compressed = compress;
	writer->zstd = compress ? ZSTD_createCCtx() : NULL;
	if (writer->zstd)
		ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, 1);

	writer->fd =
		compress && !writer->zstd ? fail_no_memory() : dump_create(path, writer->draft);
	writer->seekable = *writer->draft;
	if (writer->seekable && reader)
		dump_allow_reader(writer->fd, reader);
	error = writer->fd < 0 ? writer->fd : explain(writer, write_start(writer));
	if (error) {
		writer->failed = true;
		writer_close(writer);
		return error;
	}
	*result = writer;
	return 0;
}

int writer_publish(struct writer *writer)
{
	int error = *writer->draft ? dump_publish(writer->path, writer->draft) : 0;

	if (!error)
		*writer->draft = '\0';
	return error;
}

int writer_close(struct writer *writer)
{
	int error = 0;

	if (!writer->failed && writer->seekable) {
		error = trailer_write(&writer->trailer, writer->fd, &writer->header);
		error = explain(writer, error ?: update_header(writer));
	}
	if (writer->fd >= 0 && close(writer->fd) && !writer->failed)
		error = explain(writer, -errno);
	if (*writer->draft)
		unlink(writer->draft);
	trailer_release(&writer->trailer);
	ZSTD_freeCCtx(writer->zstd);
	free(writer);
	return error;
}
