// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <sbmon/sbmon.h>
#include <stdlib.h>
#include <unistd.h>

#include "cursor.h"
#include "describe.h"
#include "util.h"

#define MAX_IDS (1 << 20)
#define MAX_SECTION (64 << 20)

static bool lies_within(const struct window *window, struct section section)
{
	return section.offset <= window->size && section.size <= window->size - section.offset;
}

/* The caller frees *@bytes. */
static int load(const struct window *window, struct section section, const char *what, char **bytes)
{
	*bytes = NULL;
	if (!lies_within(window, section))
		return fail(-EBADMSG, "the %s at offset %" PRIu64 " reach beyond %s", what,
			    section.offset,
			    window->bytes ? "what a pipe can give: replay it from a file" :
					    "the end");
	if (section.size > MAX_SECTION)
		return fail(-EBADMSG, "the %s at offset %" PRIu64 " take over %d MiB", what,
			    section.offset, MAX_SECTION >> 20);
	*bytes = calloc(1, section.size + 1);
	if (!*bytes)
		return fail_no_memory();

	if (window->bytes)
		memcpy(*bytes, window->bytes + section.offset, section.size);
	else if (pread(window->fd, *bytes, section.size, (off_t)section.offset) < 0)
		return fail(-errno, "cannot read the %s at offset %" PRIu64 ": %m", what,
			    section.offset);
	return 0;
}

static int add_ids(struct description *description, struct evsel *evsel, struct cursor ids)
{
	int error = 0;

	description->nr_ids += ids.left / sizeof(uint64_t);
	if (description->nr_ids > MAX_IDS)
		return fail(-EBADMSG, "the events have over %d ids", MAX_IDS);
	while (!error && ids.left >= sizeof(uint64_t))
		error = evsels_add_id(description->evsels, evsel, take_u64(&ids));
	return error;
}

static int add_attr(struct description *description, const char *entry, size_t size,
		    const struct window *window)
{
	struct section section;
	struct evsel *evsel;
	char *ids;
	int error;

	size -= sizeof(section);
	memcpy(&section, entry + size, sizeof(section));
	error = load(window, section, "ids of an event", &ids);
	error = error ?: evsels_add(description->evsels, entry, size, &evsel);
	if (!error)
		error = add_ids(description, evsel,
				(struct cursor){ .at = ids, .left = section.size });
	free(ids);
	return error;
}

static int name_events(struct evsels *evsels, struct cursor cursor)
{
	uint32_t count = take_u32(&cursor), attr_size = take_u32(&cursor);
	int error = 0;

	for (uint32_t i = 0; !error && !cursor.overrun && i < count; i++) {
		uint32_t nr_ids, length;
		struct evsel *evsel;
		struct cursor ids;
		const char *name;

		take(&cursor, attr_size, 1);
		nr_ids = take_u32(&cursor);
		length = take_u32(&cursor);
		name = take(&cursor, length, 1);
		ids = cursor;
		take(&cursor, nr_ids, sizeof(uint64_t));

		evsel = nr_ids ? evsels_find(evsels, take_u64(&ids)) : NULL;
		if (!evsel && i < evsels->count)
			evsel = evsels->all[i];
		if (evsel && !cursor.overrun)
			error = evsel_set_name(evsel, name, length);
	}
	return cursor.overrun ? fail(-EBADMSG, "the names of the events are malformed") : error;
}

static int apply_feature(struct description *description, uint64_t bit, struct cursor cursor)
{
	struct feature_clock clock;

	switch (bit) {
	case FEATURE_EVENT_DESC:
		return name_events(description->evsels, cursor);
	case FEATURE_CLOCK_DATA:
		take_into(&cursor, &clock, sizeof(clock));
		description->clock->wall_offset_ns = (int64_t)(clock.wall_ns - clock.clock_ns);
		return 0;
	default:
		return 0;
	}
}

static int read_feature(struct description *description, unsigned int bit, struct section section,
			const struct window *window)
{
	char *bytes;
	int error;

	if (bit != FEATURE_BUILD_ID && bit != FEATURE_EVENT_DESC && bit != FEATURE_CLOCK_DATA)
		return 0;
	error = load(window, section, "contents of a feature", &bytes);
	if (!error && bit == FEATURE_BUILD_ID) {
		description->build_ids = bytes;
		description->build_ids_size = section.size;
		return 0;
	}
	if (!error) {
		error = apply_feature(description, bit,
				      (struct cursor){ .at = bytes, .left = section.size });
		if (error)
			set_error(error, "%s at offset %" PRIu64, sbmon_error(), section.offset);
	}
	free(bytes);
	return error;
}

static int read_features(struct description *description, const struct file_header *header,
			 const struct window *window)
{
	struct section entry = { header->data.offset + header->data.size, sizeof(entry) };
	int error = 0;

	for (unsigned int bit = 0; !error && bit < 8 * sizeof(header->features); bit++) {
		struct section section;

		if (!(header->features[bit / 64] >> bit % 64 & 1))
			continue;
		if (pread(window->fd, &section, entry.size, (off_t)entry.offset) !=
			    sizeof(section) ||
		    !lies_within(window, section)) {
			description->cut = true;
			break;
		}
		error = read_feature(description, bit, section, window);
		entry.offset += entry.size;
	}
	return error;
}

int describe_file(struct description *description, const struct file_header *header,
		  const struct window *window)
{
	uint64_t size = header->attr_size;
	char *attrs;
	int error;

	if (header->features[0] >> FEATURE_DIR_FORMAT & 1)
		return fail(
			-ENOTSUP,
			"it is one part of a recording with --threads: join the parts with perf inject");
	if (size < PERF_ATTR_SIZE_VER0 + sizeof(struct section) || !header->attrs.size ||
	    header->attrs.size % size)
		return fail(-EBADMSG, "the header at offset %zu describes no whole event",
			    offsetof(struct file_header, attr_size));

	error = load(window, header->attrs, "events", &attrs);
	for (uint64_t at = 0; !error && at < header->attrs.size; at += size)
		error = add_attr(description, attrs + at, size, window);
	free(attrs);

	/* A writer that was killed has left the size 0, and no features. */
	if (error || window->bytes || !header->data.size)
		return error;
	return read_features(description, header, window);
}

static int describe_attr(struct description *description, struct cursor cursor)
{
	struct cursor start = cursor;
	struct evsel *evsel;
	uint32_t size;
	int error;

	take_u32(&start);
	size = take_u32(&start) ?: PERF_ATTR_SIZE_VER0;
	start = cursor;
	if (size < PERF_ATTR_SIZE_VER0 || !take(&cursor, size, 1))
		return fail(-EBADMSG, "an ATTR record is malformed");
	error = evsels_add(description->evsels, start.at, size, &evsel);
	return error ?: add_ids(description, evsel, cursor);
}

static int describe_update(struct description *description, struct cursor cursor)
{
	uint64_t type = take_u64(&cursor);
	struct evsel *evsel = evsels_find(description->evsels, take_u64(&cursor));

	return type == EVENT_UPDATE_NAME && evsel ? evsel_set_name(evsel, cursor.at, cursor.left) :
						    0;
}

int describe_record(struct description *description, const struct perf_event_header *header)
{
	struct cursor cursor = { .at = (const char *)(header + 1),
				 .left = header->size - sizeof(*header) };
	uint64_t bit;

	switch (header->type) {
	case PERF_RECORD_HEADER_ATTR:
		return describe_attr(description, cursor);
	case PERF_RECORD_EVENT_UPDATE:
		return describe_update(description, cursor);
	case PERF_RECORD_HEADER_FEATURE:
		bit = take_u64(&cursor);
		return apply_feature(description, bit, cursor);
	default:
		return 0;
	}
}

int describe_build_ids(const struct description *description,
		       int (*visit)(const struct perf_event_header *header, void *context),
		       void *context)
{
	struct cursor cursor = { .at = description->build_ids,
				 .left = description->build_ids_size };
	uint64_t words[RECORD_MAX_SIZE / 8 + 1];
	struct perf_event_header *header = (void *)words;
	int error = 0;

	while (!error && cursor.left) {
		take_into(&cursor, header, sizeof(*header));
		if (header->size >= sizeof(*header))
			take_into(&cursor, header + 1, header->size - sizeof(*header));
		if (cursor.overrun || header->size < sizeof(*header))
			return fail(-EBADMSG, "the table of build ids is malformed");
		header->type = PERF_RECORD_HEADER_BUILD_ID;
		error = visit(header, context);
	}
	return error;
}

void description_release(struct description *description)
{
	free(description->build_ids);
}
