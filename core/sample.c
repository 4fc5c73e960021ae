// SPDX-License-Identifier: GPL-2.0-only
/* A sample has no fixed layout: its event's sample_type lists the fields that follow. */
#include "cursor.h"
#include "evsels.h"
#include "record.h"
#include "util.h"

static void skip_words(struct cursor *cursor, uint64_t fields)
{
	take(cursor, __builtin_popcountll(fields), sizeof(uint64_t));
}

static void skip_read(struct cursor *cursor, uint64_t format)
{
	uint64_t members = format & PERF_FORMAT_GROUP ? take_u64(cursor) : 1;
	size_t words = 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));

	skip_words(cursor,
		   format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	take(cursor, members, words * sizeof(uint64_t));
}

static void take_raw(struct cursor *cursor, struct sbmon_sample *sample)
{
	sample->raw_size = take_u32(cursor);
	sample->raw =
		take(cursor, ALIGN8(sizeof(uint32_t) + sample->raw_size) - sizeof(uint32_t), 1);
}

static void skip_branches(struct cursor *cursor, const struct perf_event_attr *attr)
{
	const uint64_t with_counters = 1 << 19; /* newer than the oldest headers that we take */
	uint64_t count = take_u64(cursor);

	skip_words(cursor, attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX);
	take(cursor, count, sizeof(struct perf_branch_entry));
	if (attr->branch_sample_type & with_counters)
		take(cursor, count, sizeof(uint64_t));
}

static const uint64_t *take_registers(struct cursor *cursor, uint64_t mask)
{
	if (take_u64(cursor) == PERF_SAMPLE_REGS_ABI_NONE)
		return NULL;
	return take(cursor, __builtin_popcountll(mask), sizeof(uint64_t));
}

static void take_stack(struct cursor *cursor, struct sbmon_sample *sample)
{
	uint64_t room = take_u64(cursor), used;

	if (!room)
		return;
	sample->user_stack = take(cursor, room, 1);
	used = take_u64(cursor);
	sample->user_stack_size = used < room ? used : room;
}

int record_decode_sample(const struct record *record, struct sbmon_sample *sample)
{
	const struct perf_event_attr *attr = &record->evsel->attr;
	struct cursor cursor = { .at = record->body, .left = record->size };
	uint64_t fields = attr->sample_type;

	*sample = (struct sbmon_sample){ .source = &record->evsel->public };

	skip_words(&cursor, fields & PERF_SAMPLE_IDENTIFIER);
	if (fields & PERF_SAMPLE_IP)
		sample->ip = take_u64(&cursor);
	skip_words(&cursor, fields & (PERF_SAMPLE_TID | PERF_SAMPLE_TIME));
	if (fields & PERF_SAMPLE_ADDR)
		sample->address = take_u64(&cursor);
	skip_words(&cursor, fields & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
	if (fields & PERF_SAMPLE_PERIOD)
		sample->period = take_u64(&cursor);
	else if (!attr->freq)
		sample->period = attr->sample_period;
	if (fields & PERF_SAMPLE_READ)
		skip_read(&cursor, attr->read_format);
	if (fields & PERF_SAMPLE_CALLCHAIN) {
		uint64_t count = take_u64(&cursor);

		sample->callchain = take(&cursor, count, sizeof(uint64_t));
		sample->callchain_size = count;
	}
	if (fields & PERF_SAMPLE_RAW)
		take_raw(&cursor, sample);
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(&cursor, attr);
	if (fields & PERF_SAMPLE_REGS_USER)
		sample->user_regs = take_registers(&cursor, attr->sample_regs_user);
	if (fields & PERF_SAMPLE_STACK_USER)
		take_stack(&cursor, sample);
	if (fields & PERF_SAMPLE_CGROUP) {
		skip_words(&cursor, fields & (PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC |
					      PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_PHYS_ADDR));
		if (fields & PERF_SAMPLE_REGS_INTR)
			take_registers(&cursor, attr->sample_regs_intr);
		sample->cgroup_id = take_u64(&cursor);
	}
	return cursor.overrun ? record_malformed(record) : 0;
}
