// SPDX-License-Identifier: GPL-2.0-only
/*
 * A gzipped pprof profile. Messages that follow each other read as one, with
 * their lists joined, so each sample is written as a profile of its own.
 */
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

#include "command.h"
#include "format.h"
#include "output/text.h"
#include "report/pprof.pb-c.h"

#define GZIP_WINDOW_BITS (16 + MAX_WBITS)
#define MEMORY_LEVEL 8
#define BATCH_SIZE 65536

struct writer {
	const struct report *report;
	struct out *out;
	z_stream stream;
	uint8_t *batch;
	size_t batch_size, batch_capacity;
	struct set strings, mappings, functions;
	uint64_t *locations;
	size_t locations_capacity;
};

static void compress_batch(struct writer *writer, int flush)
{
	uint8_t packed[BATCH_SIZE];

	writer->stream.next_in = writer->batch;
	writer->stream.avail_in = writer->batch_size;
	do {
		writer->stream.next_out = packed;
		writer->stream.avail_out = sizeof(packed);
		deflate(&writer->stream, flush);
		out_bytes(writer->out, packed, sizeof(packed) - writer->stream.avail_out);
	} while (!writer->stream.avail_out);
	writer->batch_size = 0;
}

static void send_part(struct writer *writer, const Pprof__Profile *part)
{
	grow(&writer->batch, &writer->batch_capacity,
	     writer->batch_size + pprof__profile__get_packed_size(part), 1);
	writer->batch_size += pprof__profile__pack(part, writer->batch + writer->batch_size);
	if (writer->batch_size >= BATCH_SIZE)
		compress_batch(writer, Z_NO_FLUSH);
}

/* Writes a profile whose list @field has just @item. */
#define send_one(writer, field, item)                        \
	do {                                                 \
		Pprof__Profile part_ = PPROF__PROFILE__INIT; \
		__typeof__(item) items_[] = { item };        \
		part_.field = items_;                        \
		part_.n_##field = 1;                         \
		send_part(writer, &part_);                   \
	} while (0)

static int64_t string_id(struct writer *writer, const char *name)
{
	return name ? set_number(set_text(&writer->strings, text_of(name, NULL, 0))) : 0;
}

static void send_type(struct writer *writer, const char *name, const char *unit)
{
	Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;

	type.type = string_id(writer, name);
	type.unit = string_id(writer, unit);
	send_one(writer, sample_type, &type);
}

/* Each says that it is named already, so that pprof looks for no file. */
static uint64_t mapping_id(struct writer *writer, const struct site *site)
{
	const char *key[] = { site->key.binary, site->key.build_id };
	Pprof__Mapping mapping = PPROF__MAPPING__INIT;
	size_t known = writer->mappings.count;

	mapping.id = 1 + set_number(set_get(&writer->mappings, key, sizeof(key), 0));
	if (mapping.id <= known)
		return mapping.id;
	mapping.filename = string_id(writer, site->key.binary ?: "[unknown]");
	mapping.build_id = string_id(writer, site->key.build_id);
	mapping.has_functions = mapping.has_filenames = true;
	mapping.has_line_numbers = mapping.has_inline_frames = true;
	send_one(writer, mapping, &mapping);
	return mapping.id;
}

static uint64_t function_id(struct writer *writer, const struct site *site)
{
	const char *key[] = { site->key.label, site->key.file };
	Pprof__Function function = PPROF__FUNCTION__INIT;
	size_t known = writer->functions.count;

	function.id = 1 + set_number(set_get(&writer->functions, key, sizeof(key), 0));
	if (function.id <= known)
		return function.id;
	function.name = string_id(writer, site->key.label);
	function.filename = string_id(writer, site->key.file);
	send_one(writer, function, &function);
	return function.id;
}

static void send_location(struct writer *writer, const struct site *site)
{
	Pprof__Location location = PPROF__LOCATION__INIT;
	Pprof__Line line = PPROF__LINE__INIT, *lines[] = { &line };

	line.function_id = function_id(writer, site);
	line.line = site->key.line;
	location.id = 1 + set_number(site);
	location.mapping_id = mapping_id(writer, site);
	location.line = lines;
	location.n_line = 1;
	send_one(writer, location, &location);
}

static Pprof__Label label_of(struct writer *writer, const char *key, const char *text,
			     int64_t number)
{
	Pprof__Label label = PPROF__LABEL__INIT;

	label.key = string_id(writer, key);
	label.str = string_id(writer, text);
	label.num = number;
	return label;
}

static void send_sample(struct writer *writer, const struct entry *entry)
{
	Pprof__Label comm = label_of(writer, "comm", entry->key.comm, 0);
	Pprof__Label state = label_of(writer, "state", state_name(entry->key.state), 0);
	Pprof__Label pid = label_of(writer, "pid", NULL, entry->key.thread->key.pid);
	Pprof__Label tid = label_of(writer, "tid", NULL, entry->key.thread->key.tid);
	Pprof__Label *labels[] = { &comm, &state, &pid, &tid };
	int64_t values[] = { (int64_t)entry->samples, (int64_t)entry->weight };
	Pprof__Sample sample = PPROF__SAMPLE__INIT;
	uint32_t depth = entry->key.depth;

	grow(&writer->locations, &writer->locations_capacity, depth, sizeof(*writer->locations));
	for (uint32_t i = 0; i < depth; i++)
		writer->locations[i] = 1 + entry->key.sites[depth - 1 - i];
	sample.location_id = writer->locations;
	sample.n_location_id = depth;
	sample.value = values;
	sample.n_value = sizeof(values) / sizeof(*values);
	sample.label = labels;
	sample.n_label = sizeof(labels) / sizeof(Pprof__Label *);
	send_one(writer, sample, &sample);
}

static void send_all(struct writer *writer)
{
	const struct report *report = writer->report;
	const struct recording *recording = report->recording;
	Pprof__Profile last = PPROF__PROFILE__INIT;

	string_id(writer, "");
	send_type(writer, "samples", "count");
	send_type(writer, recording->in_time ? "time" : recording->unit,
		  recording->in_time ? "nanoseconds" : "count");
	for (size_t i = 0; i < report->sites.count; i++)
		send_location(writer, report->sites.all[i]);
	for (size_t i = 0; i < report->entries.count; i++)
		send_sample(writer, report->entries.all[i]);

	last.string_table = (char **)writer->strings.all;
	last.n_string_table = writer->strings.count;
	last.duration_nanos = (int64_t)(recording->last_ns - recording->first_ns);
	send_part(writer, &last);
	compress_batch(writer, Z_FINISH);
}

static bool write_pprof(struct report *report, struct out *out)
{
	struct writer writer = { .report = report, .out = out };

	if (deflateInit2(&writer.stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY)) {
		complain("cannot compress the profile: out of memory");
		return false;
	}
	send_all(&writer);
	deflateEnd(&writer.stream);
	set_release(&writer.strings);
	set_release(&writer.mappings);
	set_release(&writer.functions);
	free(writer.batch);
	free(writer.locations);
	return true;
}

static const struct report_format pprof = {
	.name = "pprof",
	.endings = (const char *const[]){ ".pprof", ".pb.gz", NULL },
	.details = DETAIL_THREADS | DETAIL_STATES | DETAIL_BINARIES | DETAIL_LINES,
	.binary = true,
	.write = write_pprof,
};
FORMAT(pprof);
