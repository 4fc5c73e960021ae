// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sbmon/sbmon.h>
#include <string.h>

#include "evsels.h"
#include "record.h"
#include "util.h"

/* As "perf report --stat" prints them. */
static const char *const names[SBMON_RECORD_TYPES] = {
	[1] = "MMAP",
	"LOST",
	"COMM",
	"EXIT",
	"THROTTLE",
	"UNTHROTTLE",
	"FORK",
	"READ",
	"SAMPLE",
	"MMAP2",
	"AUX",
	"ITRACE_START",
	"LOST_SAMPLES",
	"SWITCH",
	"SWITCH_CPU_WIDE",
	"NAMESPACES",
	"KSYMBOL",
	"BPF_EVENT",
	"CGROUP",
	"TEXT_POKE",
	"AUX_OUTPUT_HW_ID",
	[PERF_RECORD_USER_TYPE_START] = "ATTR",
	"EVENT_TYPE",
	"TRACING_DATA",
	"BUILD_ID",
	"FINISHED_ROUND",
	"ID_INDEX",
	"AUXTRACE_INFO",
	"AUXTRACE",
	"AUXTRACE_ERROR",
	"THREAD_MAP",
	"CPU_MAP",
	"STAT_CONFIG",
	"STAT",
	"STAT_ROUND",
	"EVENT_UPDATE",
	"TIME_CONV",
	"FEATURE",
	"COMPRESSED",
	"FINISHED_INIT",
	"COMPRESSED2",
};

/* The least that a body holds, for the types that are looked into. */
static const uint8_t min_sizes[PERF_RECORD_USER_TYPE_START] = {
	[PERF_RECORD_MMAP] = sizeof(struct body_mmap),
	[PERF_RECORD_LOST] = sizeof(struct body_lost),
	[PERF_RECORD_COMM] = sizeof(struct body_comm),
	[PERF_RECORD_EXIT] = offsetof(struct body_task, time),
	[PERF_RECORD_FORK] = offsetof(struct body_task, time),
	[PERF_RECORD_MMAP2] = sizeof(struct body_mmap2),
	[PERF_RECORD_KSYMBOL] = sizeof(struct body_ksymbol),
	[PERF_RECORD_BPF_EVENT] = sizeof(struct body_bpf),
	[PERF_RECORD_CGROUP] = sizeof(struct body_cgroup),
};

const char *sbmon_record_name(uint32_t type)
{
	return type < ARRAY_SIZE(names) ? names[type] : NULL;
}

int record_malformed(const struct record *record)
{
	if (record->kind)
		return fail(-EBADMSG, "an sbmon record of kind %#x and %zu bytes is malformed",
			    record->kind, record->size);
	return fail(-EBADMSG, "a %s record of %u bytes is malformed",
		    sbmon_record_name(record->header->type) ?: "foreign", record->header->size);
}

const char *record_string(const struct record *record, size_t offset)
{
	const char *string = (const char *)record->body + offset;

	return offset < record->size && memchr(string, 0, record->size - offset) ? string : NULL;
}

static int decode_sbmon_record(struct record *record)
{
	const struct record_header *own = (const void *)record->header;

	if (own->header.size < sizeof(*own) || own->magic != RECORD_MAGIC)
		return 0;
	if (!own->kind || own->size > own->header.size - sizeof(*own))
		return record_malformed(record);

	record->kind = own->kind;
	record->pid = own->pid;
	record->tid = own->tid;
	record->time = own->time;
	record->cpu = own->cpu;
	record->body = own + 1;
	record->size = own->size;
	return 0;
}

/* Which of a sample's 8-byte words holds @field. It is one of those before the period. */
static size_t sample_word(uint64_t fields, uint64_t field)
{
	static const uint64_t order[] = { PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_IP,   PERF_SAMPLE_TID,
					  PERF_SAMPLE_TIME,	  PERF_SAMPLE_ADDR, PERF_SAMPLE_ID,
					  PERF_SAMPLE_STREAM_ID,  PERF_SAMPLE_CPU };
	size_t word = 0;

#pragma GCC unroll 8
	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		if (order[i] == field)
			break;
		word += !!(fields & order[i]);
	}
	return word;
}

/* All events of a file keep their id in the same place, so the first tells where. */
static const struct evsel *find_evsel(const struct evsels *evsels, const struct record *record)
{
	const struct evsel *first = evsels->all[0];
	uint64_t fields = first->attr.sample_type;
	const uint64_t *words = record->body;
	size_t count = record->size / 8, word = count;

	if (evsels->count == 1)
		return first;
	if (record->header->type != PERF_RECORD_SAMPLE)
		word = count - first->id_at / 8;
	else if (fields & PERF_SAMPLE_IDENTIFIER)
		word = 0;
	else if (fields & PERF_SAMPLE_ID)
		word = sample_word(fields, PERF_SAMPLE_ID);
	/* perf leaves the id out of the records that it makes up. */
	return (word < count ? evsels_find(evsels, words[word]) : NULL) ?: first;
}

static int decode_sample_head(struct record *record)
{
	uint64_t fields = record->evsel->attr.sample_type;
	const uint64_t *words = record->body;

	if (record->size < 8 * sample_word(fields, PERF_SAMPLE_PERIOD))
		return record_malformed(record);
	if (fields & PERF_SAMPLE_TID) {
		const int32_t *task = (const void *)&words[sample_word(fields, PERF_SAMPLE_TID)];

		record->pid = task[0];
		record->tid = task[1];
	}
	if (fields & PERF_SAMPLE_TIME)
		record->time = words[sample_word(fields, PERF_SAMPLE_TIME)];
	if (fields & PERF_SAMPLE_CPU)
		record->cpu = *(const int32_t *)&words[sample_word(fields, PERF_SAMPLE_CPU)];
	return 0;
}

static int decode_sample_id(const struct evsels *evsels, struct record *record)
{
	const char *end = (const char *)record->body + record->size;
	const struct evsel *evsel = record->evsel;

	if (record->size < (size_t)evsel->sample_id_size + min_sizes[record->header->type])
		return record_malformed(record);
	record->size -= evsel->sample_id_size;

	if (evsel->tid_at) {
		memcpy(&record->pid, end - evsel->tid_at, sizeof(record->pid));
		memcpy(&record->tid, end - evsel->tid_at + 4, sizeof(record->tid));
	}
	if (evsel->time_at)
		memcpy(&record->time, end - evsel->time_at, sizeof(record->time));
	if (evsel->cpu_at)
		memcpy(&record->cpu, end - evsel->cpu_at, sizeof(record->cpu));
	/* perf marks what its own scan found by the time 0. */
	record->scanned =
		evsels->own ? record->cpu == CPU_SCANNED : evsel->time_at && !record->time;
	return 0;
}

int record_decode(const struct evsels *evsels, const struct perf_event_header *header,
		  struct record *record)
{
	*record = (struct record){ .header = header,
				   .pid = -1,
				   .tid = -1,
				   .cpu = -1,
				   .body = header + 1,
				   .size = header->size - sizeof(*header) };

	if (header->type == PERF_RECORD_SBMON)
		return decode_sbmon_record(record);
	if (header->type >= PERF_RECORD_USER_TYPE_START || !names[header->type])
		return 0;
	if (!evsels->count)
		return fail(-EBADMSG, "a record comes before any event is described");

	record->evsel = find_evsel(evsels, record);
	if (header->type == PERF_RECORD_SAMPLE)
		return decode_sample_head(record);
	return decode_sample_id(evsels, record);
}

int record_decode_mmap(const struct record *record, struct sbmon_mmap *mmap)
{
	const struct body_mmap2 *body = record->body;
	bool second = record->header->type == PERF_RECORD_MMAP2;

	*mmap = (struct sbmon_mmap){
		.pid = body->mmap.pid,
		.address = body->mmap.address,
		.size = body->mmap.size,
		.offset = body->mmap.offset,
		.path = record_string(record, second ? sizeof(*body) : sizeof(body->mmap)),
		.executable = !(record->header->misc & PERF_RECORD_MISC_MMAP_DATA),
	};
	if (!mmap->path)
		return record_malformed(record);
	if (!second)
		return 0;

	if (!(record->header->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
		mmap->major = body->major;
		mmap->minor = body->minor;
		mmap->inode = body->inode;
	} else if (body->build_id_size <= sizeof(body->build_id)) {
		mmap->build_id = body->build_id;
		mmap->build_id_size = body->build_id_size;
	}
	return 0;
}
