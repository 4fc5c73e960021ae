// SPDX-License-Identifier: GPL-2.0-only
/* The input is only records, behind a sound start, so that no effort goes into the header. */
#include "perfdata/format.h"
#include "replay.h"

struct described {
	struct perf_event_header header;
	struct perf_event_attr attr;
	uint64_t id;
};

#define DESCRIBED(number, fields)                                     \
	{                                                             \
		{ RECORD_ATTR, 0, sizeof(struct described) },         \
			{ .size = sizeof(struct perf_event_attr),     \
			  .sample_type = LIVE_SAMPLE_TYPE | (fields), \
			  .sample_id_all = 1 },                       \
			number                                        \
	}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static const struct {
		struct stream_header header;
		struct described events[2];
	} start = {
		{ { 'P', 'E', 'R', 'F', 'I', 'L', 'E', '2' }, sizeof(start.header) },
		{ DESCRIBED(1, 0),
		  DESCRIBED(2, PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN) },
	};

	return replay(file_of(&start, sizeof(start), bytes, size));
}
